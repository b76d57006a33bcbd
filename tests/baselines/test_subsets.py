"""CCM and FIR, which choose K features jointly."""

import numpy as np
import pytest
import torch
from scipy.optimize import minimize
from scipy.spatial.distance import cdist

from featsift.baselines import CCM, FIR
from featsift.baselines._ccm import _bandwidth, gradient, project
from featsift.baselines._fir_masks import as_bits, perturb, random_masks, search
from featsift.baselines._fir_operator import Operator
from featsift.neural.activations import SIGMOID
from featsift.neural.perceptron import Perceptron


def xor(n_samples):
    """Opposite corners of a cube in features 0 to 2 share a class, so no feature alone tells anything."""
    rng = np.random.default_rng(0)
    X, corners = rng.standard_normal((n_samples, 10)), rng.choice([-1, 1], size=(n_samples, 3))
    X[:, :3] += corners
    return X, 2 * (corners[:, 0] == corners[:, 1]) + (corners[:, 0] == corners[:, 2])


def test_ccm_gradient_matches_finite_differences():
    rng = np.random.default_rng(0)
    X, Y, weights = rng.standard_normal((15, 4)), rng.standard_normal((15, 2)), rng.random(4)
    Y -= Y.mean(axis=0)
    centring = np.eye(15) - 1 / 15

    def objective(w):
        G = centring @ np.exp(-cdist(X * w, X * w, "sqeuclidean") / 2) @ centring
        return np.trace(Y.T @ np.linalg.inv(G + 15 * 0.01 * np.eye(15)) @ Y)

    expected = [
        (objective(weights + nudge) - objective(weights - nudge)) / 2e-6 for nudge in 1e-6 * np.eye(4)
    ]
    np.testing.assert_allclose(gradient(X, Y, weights, 0.01), expected, rtol=1e-5)
    assert _bandwidth(X) == pytest.approx(np.median(cdist(X, X)))


def test_ccm_projection_is_the_nearest_feasible_point():
    for wished in np.random.default_rng(0).normal(0.4, 0.6, size=(10, 6)):
        nearest = minimize(
            lambda w, wished=wished: ((w - wished.clip(0, 1)) ** 2).sum(),
            np.zeros(6),
            bounds=[(0, 1)] * 6,
            tol=1e-12,
            constraints={"type": "ineq", "fun": lambda w: 2 - w.sum()},
        )
        np.testing.assert_allclose(project(wished, 2), nearest.x, atol=1e-4)


def test_ccm_solves_xor():
    selector = CCM(k=3, steps=100).fit(*xor(100))
    assert set(selector.order_[:3]) == {0, 1, 2}
    assert selector.scores_.sum() <= 3 + 1e-9 and selector.scores_.max() <= 1


def test_fir_search_on_a_linear_selector_finds_the_lowest_costs():
    selector = Perceptron([8, 1], np.random.default_rng(0), rate=1)
    costs = selector.weights[0][:, 0]
    mask, importance = search(selector, 3, rounds=5)
    assert set(mask) == set(costs.argsort()[:3])
    np.testing.assert_allclose(importance, -costs)


def test_fir_search_swaps_its_way_past_the_first_guess():
    """Features 0 and 1 look best from the centre, but are harmful together."""
    selector = Perceptron([4, 2, 1], np.random.default_rng(0), rate=1)
    selector.weights[0][:], selector.biases[0][:] = [[-3, 1], [-2, 1], [-1, 0], [0, 0]], [10, -1.5]
    selector.weights[1][:] = [[1], [20]]
    assert set(search(selector, 2, rounds=0)[0]) == {0, 1}
    assert set(search(selector, 2, rounds=5)[0]) in ({0, 2}, {1, 2})


def test_fir_masks_have_k_features():
    rng = np.random.default_rng(0)
    bits = as_bits(random_masks(rng, 4000, 3, 10), 10)
    assert (bits.sum(axis=1) == 3).all()
    np.testing.assert_allclose(bits.mean(axis=0), 0.3, atol=0.03)
    near = as_bits(perturb(rng, np.arange(4), 50, 10), 10)
    assert (near[:, :4].sum(axis=1) == 2).all() and (near.sum(axis=1) == 4).all()


def test_fir_operator_equals_a_dense_network_on_every_pair_of_sample_and_mask():
    rng = np.random.default_rng(0)
    operator, masks = Operator([14, 5, 3], rng, 1, SIGMOID), random_masks(rng, 4, 3, 7)
    X, y = rng.standard_normal((6, 7), dtype=np.float32), rng.integers(3, size=6)
    found = operator.measure(X, y, masks, learn=True)

    W1, W2, b1, b2 = parameters = [
        torch.tensor(each, requires_grad=True) for each in operator.weights + operator.biases
    ]
    inputs = [torch.tensor(np.hstack([X * bits, np.tile(bits, (6, 1))])) for bits in as_bits(masks, 7)]
    expected = torch.stack(
        [
            torch.nn.functional.cross_entropy((each @ W1 + b1).sigmoid() @ W2 + b2, torch.tensor(y))
            for each in inputs
        ]
    )
    expected.mean().backward()
    np.testing.assert_allclose(found, expected.detach(), rtol=1e-5)
    for ours, theirs in zip(operator.weight_gradients + operator.bias_gradients, parameters, strict=True):
        np.testing.assert_allclose(ours, theirs.grad, atol=1e-6)


def test_fir_solves_xor():
    assert {0, 1, 2} <= set(FIR(k=5, random_state=0).fit(*xor(512)).order_[:5])

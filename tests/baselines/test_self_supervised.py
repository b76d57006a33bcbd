"""SEFS, A-SFS, AEFS and SANs."""

from itertools import islice

import numpy as np
import pytest
import torch
from scipy.special import expit, softmax
from sklearn.datasets import make_moons
from sklearn.metrics import roc_auc_score
from torch.nn import functional

from featsift.baselines import AEFS, ASFS, SEFS, SANs
from featsift.baselines._asfs import corrupt
from featsift.baselines._copula import correlation_factor, uniform_batches
from featsift.baselines._dense import mlp
from featsift.baselines._sans import attend, global_scores, instance_scores
from featsift.neural.perceptron import Perceptron


def layers_of(network):
    pairs = zip(network.weights, network.biases, strict=True)
    return [tuple(torch.tensor(each, requires_grad=True) for each in pair) for pair in pairs]


def assert_same_gradients(network, layers, start=0):
    for depth in range(start, len(layers)):
        np.testing.assert_allclose(network.weight_gradients[depth], layers[depth][0].grad, atol=1e-5)
        np.testing.assert_allclose(network.bias_gradients[depth], layers[depth][1].grad, atol=1e-5)


def test_sefs_masks_agree_as_often_as_the_features_correlation_implies():
    X = np.random.default_rng(0).standard_normal((20000, 300))
    X[:, 299] = 0.9 * X[:, 0] + 0.19**0.5 * X[:, 299]
    masks = np.vstack(list(islice(uniform_batches(correlation_factor(X), 100, seed=0), 100))) < 0.5
    assert (masks[:, 0] == masks[:, 299]).mean() == pytest.approx(0.5 + np.arcsin(0.9) / np.pi, abs=0.015)
    assert (masks[:, 0] == masks[:, 1]).mean() == pytest.approx(0.5, abs=0.015)


def test_sefs_pretext_gradients_equal_torchs():
    rng = np.random.default_rng(0)
    networks = [Perceptron(widths, rng, 1) for widths in ([6, 9, 4], [4, 9, 6], [4, 9, 6])]
    samples = rng.random((5, 6), dtype=np.float32)
    masked = np.where(rng.random((5, 6)) < 0.5, samples, samples.mean(axis=0))
    logged = SEFS()._pretext_gradients(samples, masked, *networks)()

    encoder, restorer, detector = copies = [layers_of(network) for network in networks]
    code, kept = mlp(encoder, torch.tensor(masked)).relu(), torch.tensor(masked == samples).float()
    loss = (mlp(restorer, code).sigmoid() - torch.tensor(samples)).square().sum()
    loss += 10 * functional.binary_cross_entropy_with_logits(mlp(detector, code), kept, reduction="sum")
    (loss / 5).backward()
    assert logged == pytest.approx(loss.item() / 5, rel=1e-4)
    for network, layers in zip(networks, copies, strict=True):
        assert_same_gradients(network, layers)


def test_sefs_gate_gradients_equal_torchs_and_most_of_the_encoder_is_frozen():
    rng = np.random.default_rng(0)
    network, y = Perceptron([6, 9, 9, 4, 3], rng, 1, frozen=2), rng.integers(3, size=5)
    (X, noise), logits = rng.random((2, 5, 6), dtype=np.float32), rng.standard_normal(6, dtype=np.float32)
    found = SEFS()._gate_gradient(X, y, noise, logits, network)

    layers, theta = layers_of(network), torch.tensor(logits, requires_grad=True)
    gates = (theta + torch.tensor(noise).logit()).sigmoid()
    (
        functional.cross_entropy(mlp(layers, torch.tensor(X) * gates), torch.tensor(y))
        + theta.sigmoid().mean()
    ).backward()
    np.testing.assert_allclose(found, theta.grad, atol=1e-6)
    assert_same_gradients(network, layers, start=2)
    network.optimizer.step()
    moved = [
        not np.array_equal(now, before.detach())
        for now, (before, _) in zip(network.weights, layers, strict=True)
    ]
    assert moved == [False, False, True, True]


def test_sefs_finds_the_two_moons_among_noisy_copies():
    rng = np.random.default_rng(0)
    moons, y = make_moons(2020, noise=0.1, random_state=0)
    X = np.hstack([moons, rng.standard_normal((2020, 8))]).repeat(10, axis=1)
    X += 0.3 * rng.standard_normal(X.shape) * (np.arange(100) % 10 > 0)
    order = SEFS(k=2, random_state=0).fit(X, np.where(np.arange(2020) < 20, y, np.nan)).order_
    assert order[0] in (0, 10)  # a clean feature; the place of the other one among its copies is chance
    assert set(order[:5] // 10) == {0, 1}


def test_sefs_copes_with_duplicates_constants_and_fewer_samples_than_features():
    X = np.random.default_rng(0).standard_normal((12, 40))
    X[:, 1], X[:, 2] = X[:, 0], 7
    selector = SEFS(k=5, pretrain_steps=50, steps=50, random_state=0).fit(X, X[:, 0] > 0)
    assert len(set(selector.scores_)) > 30 and selector.order_[-1] == 2


def test_asfs_swaps_in_values_of_the_same_feature():
    X = np.column_stack([np.arange(2000), -np.arange(2000) - 0.5, np.ones(2000)])
    corrupted = corrupt(X, X, 0.3, np.random.default_rng(0))
    assert all(np.isin(corrupted[:, feature], X[:, feature]).all() for feature in range(3))
    np.testing.assert_allclose((corrupted != X).mean(axis=0), [0.3, 0.3, 0], atol=0.03)


def test_asfs_spots_swaps_only_in_features_that_others_vouch_for():
    rng = np.random.default_rng(0)
    X = rng.random((1000, 12), dtype=np.float32)
    X[:, 1:11] = X[:, :1] + 0.01 * X[:, 1:11]
    selector = ASFS(k=1, pretrain_steps=1500, pretrain_rate=0.01, steps=1, random_state=0).fit(X, X[:, 0])
    learnt, corrupted = selector.pretraining_, corrupt(X, X, 0.3, rng)
    code = np.maximum(corrupted @ learnt["encoder_weight"] + learnt["encoder_bias"], 0)
    found = roc_auc_score(corrupted != X, code @ learnt["mask_weight"], average=None)
    assert found[:11].mean() > 0.65 and abs(found[11] - 0.5) < 0.06
    assert np.abs(selector.reconstruct(X) - X)[:, :11].mean() < 0.06


def test_aefs_objective_is_the_formula_and_penalises_whole_rows():
    rng = np.random.default_rng(0)
    X, W1, b1, W2, b2 = parts = [rng.standard_normal(size) for size in [(7, 4), (4, 3), 3, (3, 4), 4]]
    error = ((X - expit(X @ W1 + b1) @ W2 - b2) ** 2).sum() / 14
    expected = error + 0.3 * np.linalg.norm(W1, axis=1).sum() + 0.015 * ((W1**2).sum() + (W2**2).sum())
    assert AEFS()._objective(torch.tensor(X), [*map(torch.tensor, parts[1:])], 0.3).item() == pytest.approx(
        expected
    )


def test_aefs_penalty_shuts_features_and_units_do_not_matter():
    rng = np.random.default_rng(0)
    X = rng.standard_normal((200, 3)) @ rng.standard_normal((3, 150)) + 0.5 * rng.standard_normal((200, 150))
    X[:, :8] = rng.standard_normal((200, 8))
    light, heavy = (AEFS(group_penalty=each, random_state=0).fit(X).scores_ for each in (0.01, 0.2))
    assert (light < 1e-3).sum() + 3 < (heavy < 1e-3).sum()
    rescaled = AEFS(group_penalty=0.2, random_state=0).fit(X * [1024, *[1] * 149]).scores_
    np.testing.assert_allclose(rescaled, heavy)


def test_aefs_eases_a_penalty_that_shuts_every_feature():
    X = np.random.default_rng(0).standard_normal((200, 8))
    X[:, 1:4] = X[:, :1] + 0.3 * X[:, 1:4]
    selector = AEFS(k=4, random_state=0).fit(X)
    assert selector.group_penalty_ < 0.3 and selector.scores_.max() > 0.1


def test_sans_attention_and_scores_follow_the_formulas():
    rng = np.random.default_rng(0)
    X, W, b = rng.random((5, 3)), rng.standard_normal((2, 3, 3)), rng.standard_normal((2, 3))
    arguments = [torch.tensor(each) for each in (X, W.reshape(6, 3), b.ravel())]
    logits = np.array([X @ W[head].T + b[head] for head in range(2)])
    np.testing.assert_allclose(attend(*arguments), X * softmax(logits, axis=2).mean(axis=0))
    np.testing.assert_allclose(
        global_scores(arguments[1]), np.mean([softmax(np.diag(each)) for each in W], 0)
    )
    np.testing.assert_allclose(instance_scores(*arguments), softmax(logits.mean(axis=0), axis=1).mean(axis=0))


@pytest.mark.parametrize("importance", ["global", "instance"])
def test_sans_finds_the_signal_when_trained_long_enough(importance):
    X = np.random.default_rng(0).random((400, 8))
    selector = SANs(k=2, importance=importance, heads=2, learning_rate=0.01, random_state=0)
    assert set(selector.fit(X, X[:, 2] + X[:, 5] > 1).order_[:2]) == {2, 5}

"""Batch attention, and the NumPy network and optimisers below it, against torch."""

import numpy as np
import pytest
import torch
from scipy.special import expit, softmax

from featsift.attention.fast_engine import FastEngine
from featsift.attention.torch_engine import TorchEngine
from featsift.neural import activations
from featsift.neural.optimizers import Adam, Nadam


@pytest.mark.parametrize(("ours", "theirs"), [(Adam, torch.optim.Adam), (Nadam, torch.optim.NAdam)])
def test_optimisers_equal_torchs(ours, theirs):
    values, gradients = np.ones(9, dtype=np.float32), np.zeros(9, dtype=np.float32)
    reference = torch.ones(9, requires_grad=True)
    optimizers = ours(values, gradients, 0.01), theirs([reference], 0.01, eps=ours.epsilon)
    for drawn in np.random.default_rng(0).standard_normal((200, 9)) * np.logspace(-8, 0, 9):
        gradients[:], reference.grad = drawn, torch.tensor(drawn).float()
        for optimizer in optimizers:
            optimizer.step()
    np.testing.assert_allclose(values, reference.detach(), atol=1e-5)


def test_compiled_activations_are_exact_to_rounding_and_pass_on_nan():
    values, bias = np.linspace(-39, 39, 20_001, dtype=np.float32)[:, None], np.zeros(1, dtype=np.float32)
    np.testing.assert_allclose(activations.sigmoid(values), expit(values.astype(float)), rtol=3e-6)
    np.testing.assert_allclose(
        activations.activate(values, bias, activations.TANH), np.tanh(values), atol=3e-7
    )
    ends = activations.sigmoid(np.float32([-np.inf, -1e30, 1e30, np.inf, np.nan]))
    np.testing.assert_allclose(ends, [0, 0, 1, 1, np.nan], atol=1e-17)
    assert np.isnan(activations.losses(np.float32([[0, np.nan], [np.inf, 0]]), np.array([0, 0]))[0]).all()


def engines(head, n_outputs):
    rng = np.random.default_rng(0)
    fast, X = FastEngine(11, 64, head, n_outputs, rng, 0.002), rng.random((30, 11), dtype=np.float32)
    return (
        fast,
        TorchEngine(fast, 0.002, "cpu"),
        X,
        X[:, 0] - X[:, 1] if n_outputs == 1 else X[:, :n_outputs].argmax(1),
    )


@pytest.mark.parametrize("head", [(64,), (64, 64)])
@pytest.mark.parametrize("n_outputs", [1, 2, 5])
def test_engines_agree_in_gradients_and_after_many_steps(head, n_outputs):
    fast, plain, X, y = engines(head, n_outputs)
    assert fast.step(X, y) == pytest.approx(plain.step(X, y), rel=1e-5)
    for ours, theirs in [(fast.attention, plain.attention), (fast.predictor, plain.predictor)]:
        for depth, linear in enumerate(theirs[::2]):
            np.testing.assert_allclose(
                ours.weight_gradients[depth].T, linear.weight.grad, atol=1e-7, rtol=1e-4
            )
            np.testing.assert_allclose(ours.bias_gradients[depth], linear.bias.grad, atol=1e-7, rtol=1e-4)
    for _ in range(30):
        assert fast.step(X, y) == pytest.approx(plain.step(X, y), rel=1e-3)
    np.testing.assert_allclose(fast.logits(X), plain.logits(X), atol=1e-2)


def test_one_attention_serves_the_batch_and_is_not_the_mean_of_the_samples():
    fast, _, X, y = engines((64,), 2)
    fast.attention.values *= 5
    loss = fast.set_gradients(X, y)
    assert fast.set_gradients(np.tile(X, (2, 1)), np.tile(y, 2)) == pytest.approx(loss)

    def loss_under(alpha):
        return -np.log(softmax(fast.predictor.forward(X * alpha), axis=1)[range(30), y]).mean()

    assert loss == pytest.approx(loss_under(softmax(fast.logits(X).mean(axis=0))), rel=1e-5)
    assert loss != pytest.approx(loss_under(softmax(fast.logits(X), axis=1).mean(axis=0)), rel=1e-4)

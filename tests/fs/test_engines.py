"""The numba engine against the torch engine, step for step."""

import numpy as np
import pytest

from featsift import GradEnFS
from featsift.scaling import standardize
from featsift.sparse import batches as tables
from featsift.sparse.training import build_network


def problem(samples, task):
    X = standardize(np.random.default_rng(1).standard_normal((samples, 70)), np.float32)
    signal = X[:, 0] + X[:, 1] * X[:, 2]
    return X, np.digitize(signal, [-0.5, 0.5]) if task == "classification" else standardize(
        signal, np.float32
    )


def matrices(layer):
    """A layer's mask, weights and two moments, as dense arrays."""
    dense = np.zeros((4, layer.n_inputs, layer.n_outputs))
    dense[0, layer.source, layer.target] = 1
    dense[1:, layer.source, layer.target] = layer.state
    return dense


def assert_close(actual, expected):
    assert np.abs(expected).max() > 0
    np.testing.assert_allclose(actual, expected, rtol=2e-3, atol=2e-4 * np.abs(expected).max())


@pytest.mark.parametrize("task", ["classification", "regression"])
@pytest.mark.parametrize(
    ("samples", "batch_size", "replay", "every", "regather"),
    [
        pytest.param(101, 30, 0, 4, False, id="epoch"),
        pytest.param(101, 30, 3, 1, False, id="batch"),
        pytest.param(101, 30, 3, 1, True, id="batch-wide-table"),
        pytest.param(501, 260, 2, 1, False, id="batch-of-three-tiles"),
    ],
)
def test_engines_agree_at_every_step(monkeypatch, task, samples, batch_size, replay, every, regather):
    if regather:
        monkeypatch.setattr(tables, "KEPT_BYTES", 0)
        monkeypatch.setattr(tables, "_fits", lambda *_: False)
        monkeypatch.setattr("featsift.sparse.connections._CONNECTIONS_PER_THREAD", 50)
    X, y = problem(samples, task)
    params = {"hidden": (40, 30), "epsilon": 5, "batch_size": batch_size, "replay": replay}
    params["update"] = "batch" if every == 1 and batch_size < 100 else "epoch"
    settings = [GradEnFS(engine=engine, **params)._settings() for engine in ("numba", "torch")]
    draws = [np.random.default_rng(0), np.random.default_rng(0)]
    fast, plain = (build_network(X, y, *pair) for pair in zip(settings, draws, strict=True))
    first_connections, grown = matrices(fast.layers[0])[0], 0

    for step in range(1, 13):
        batch = (step - 1) % len(fast.batches)
        for actual, expected in zip(fast.step(batch), plain.step(batch), strict=True):
            assert_close(actual, expected)
        if step % every == 0:
            fast.rewire(draws[0], regrow=step < 12)
            plain.rewire(draws[1], regrow=step < 12)
        for layer, weight, mask in zip(fast.layers, plain.weights, plain.masks, strict=True):
            connections, weights, first, second = matrices(layer)
            state = plain.optimizer.state[weight]
            np.testing.assert_array_equal(connections, mask)
            assert_close(weights, weight.detach().numpy())
            assert_close(first, (state["exp_avg"] * mask).numpy())
            assert_close(second, (state["exp_avg_sq"] * mask).numpy())
        grown += (matrices(fast.layers[0])[0] > first_connections).sum()
    assert grown > 100
    assert_close(fast.strength(), plain.strength())


@pytest.mark.parametrize("update", ["epoch", "batch"])
def test_engines_give_one_ranking(update):
    X, y = problem(120, "classification")
    fast, plain = (
        GradEnFS(hidden=(30, 30), epsilon=4, epochs=4, update=update, engine=engine, random_state=3).fit(X, y)
        for engine in ("numba", "torch")
    )
    assert_close(fast.scores_, plain.scores_)
    assert_close(fast.loss_curve_, plain.loss_curve_)


def test_replay_of_every_step_recovers_dense_adams_first_moment():
    X, y = problem(100, "classification")
    params = {"hidden": (40,), "epsilon": 3, "batch_size": 20, "replay": 5}
    fast, plain = (
        build_network(X, y, GradEnFS(engine=engine, **params)._settings(), np.random.default_rng(0))
        for engine in ("numba", "torch")
    )
    for batch in range(5):
        fast.step(batch)
        plain.step(batch)
    fast.rewire(np.random.default_rng(0), regrow=True)

    connections, _, first, _ = matrices(fast.layers[0])
    new = connections > plain.masks[0].numpy()
    assert new.sum() > 50
    assert_close(first[new], plain.optimizer.state[plain.weights[0]]["exp_avg"].numpy()[new])

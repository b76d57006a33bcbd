import tracemalloc

import numpy as np
import pytest
import torch
from scipy import sparse
from torch import nn

from featsift import GradEnFS
from featsift.neural.networks import draw_seed
from featsift.scaling import standardize
from featsift.sparse import batches as tables
from featsift.sparse.rules import draw_wirings
from featsift.sparse.training import build_network, cut_batches, steps


@pytest.mark.parametrize("update", ["epoch", "batch"])
def test_finds_an_interaction_with_the_default_network(xor, update):
    selector = GradEnFS(k=2, update=update, epochs=20, random_state=0).fit(*xor)
    assert set(selector.order_[:2]) == {3, 11}
    assert selector.loss_curve_[-1] < selector.loss_curve_[0] / 2


@pytest.mark.parametrize("beta", [0, 0.9, 0.42, 2])
def test_importance_is_equation_4_on_an_ordinary_torch_network(xor, beta):
    X, y = xor
    selector = GradEnFS(beta=beta, hidden=[8], epsilon=np.inf, epochs=5, batch_size=600, random_state=0)
    network = nn.Sequential(nn.Linear(20, 8, bias=False), nn.BatchNorm1d(8), nn.ReLU(), nn.Linear(8, 2))
    wirings = draw_wirings(np.random.default_rng(draw_seed(0)), [20, 8, 2], np.inf)
    for layer, wiring in zip(network[::3], wirings, strict=True):
        layer.weight.data = torch.tensor(wiring.weights).reshape(wiring.n_inputs, -1).T.contiguous()
    network[3].bias.data.zero_()

    optimizer, importance = torch.optim.Adam(network.parameters()), 0
    for _ in range(5):
        samples = torch.tensor(standardize(X, np.float32), requires_grad=True)
        optimizer.zero_grad()
        nn.functional.cross_entropy(network(samples), torch.tensor(y)).backward()
        optimizer.step()
        importance = beta * importance + (600 * samples.grad).abs().mean(dim=0).numpy()
    np.testing.assert_allclose(selector.fit(X, y).scores_ * max(beta, 1) ** 4, importance, rtol=1e-3)


def test_a_large_beta_does_not_overflow(xor):
    selector = GradEnFS(beta=2, hidden=[4], epochs=20, batch_size=10, random_state=0).fit(*xor)
    assert selector.scores_.max() < 10


@pytest.mark.parametrize("engine", ["numba", "torch"])
def test_divergence_raises(xor, engine):
    with pytest.raises(FloatingPointError, match="Lower learning_rate"):
        GradEnFS(hidden=[8], learning_rate=1e30, engine=engine, random_state=0).fit(*xor)


@pytest.mark.parametrize("released", [False, True])
def test_only_the_released_form_is_dense_between_updates(xor, released):
    settings = GradEnFS(hidden=[30], epsilon=2, engine="torch", released=released)._settings()
    rng = np.random.default_rng(0)
    network = build_network(standardize(xor[0], np.float32), xor[1], settings, rng)
    network.step(0)
    assert (network.weights[0].count_nonzero() > 100) == released
    network.rewire(rng, regrow=False)
    assert network.weights[0].count_nonzero() == 70
    assert network.masks[1].all()


@pytest.mark.parametrize(
    ("n_samples", "params", "sizes"),
    [
        (101, {}, [51, 50]),
        (5, {"batch_size": 2}, [3, 2]),
        (235, {"released": True}, [100, 100, 35]),
        (201, {"released": True}, [100, 101]),
    ],
)
def test_batches_hold_every_sample_and_none_alone(n_samples, params, sizes):
    assert [
        len(batch) for batch in cut_batches(np.arange(n_samples), GradEnFS(**params)._settings())
    ] == sizes


@pytest.mark.parametrize("engine", ["numba", "torch"])
def test_every_epoch_has_the_same_shuffled_batches(xor, engine):
    settings = GradEnFS(hidden=[8], alpha=0, epochs=3, learning_rate=1e-12, engine=engine)._settings()
    rng = np.random.default_rng(0)
    network = build_network(standardize(xor[0], np.float32), xor[1], settings, rng)
    samples = np.concatenate(network.batches).tolist()
    assert samples != sorted(samples) == list(range(600))

    # The network stands still at this rate, so a step's loss tells which batch it saw.
    first, *later = np.reshape([step.loss for step in steps(network, rng)], (3, 6))
    assert np.diff(np.sort(first)).min() > 1e-5
    np.testing.assert_allclose(later, [first, first], rtol=1e-6)


@pytest.mark.parametrize("kind", [np.asarray, sparse.csr_array])
def test_laying_batches_out_once_changes_no_bit(xor, kind, monkeypatch):
    X, y = kind(np.where(xor[0] > 2, xor[0], 0)), xor[1]
    selector = GradEnFS(update="batch", hidden=[30], epsilon=4, epochs=2, batch_size=70, random_state=0)
    once = selector.fit(X, y).scores_
    monkeypatch.setattr(tables, "_fits", lambda *_: False)
    np.testing.assert_array_equal(selector.fit(X, y).scores_, once)


@pytest.mark.parametrize(
    ("density", "batch_size", "once"), [(1, 100, True), (1, 50, True), (1, 10, False), (0.01, 100, False)]
)
def test_a_table_is_laid_out_once_unless_that_makes_it_much_larger(density, batch_size, once, monkeypatch):
    monkeypatch.setattr(tables, "_SMALL_TABLE_BYTES", 0)
    X = sparse.random_array((200, 300), density=density, format="csr", dtype=np.float32, rng=0)
    table = tables.Table(X.toarray() if density == 1 else X, np.split(np.arange(200), 200 // batch_size))
    assert (table[1] is table[1]) == once


def test_nothing_of_size_inputs_times_units_is_allocated():
    X = np.random.default_rng(0).standard_normal((12, 30_000))
    selector = GradEnFS(update="batch", hidden=[8000], epochs=2, random_state=0)
    selector.fit(X[:, :20], X[:, 0] > 0)  # compiles
    tracemalloc.start()
    selector.fit(X, X[:, 0] > 0)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 30_000 * 8000  # one byte a position


@pytest.mark.parametrize(
    ("params", "message"),
    [
        ({"hidden": []}, "hidden must list"),
        ({"hidden": [10, 0]}, "hidden must list"),
        ({"released": True}, "needs engine='torch'"),
        ({"released": True, "engine": "torch", "replay": 3}, "has no replay"),
        ({"device": "cuda"}, "needs engine='torch'"),
        ({"device": "cuda:99", "engine": "torch"}, "not available on this machine"),
    ],
)
def test_parameters_that_do_not_fit_together(params, message):
    with pytest.raises(ValueError, match=message):
        GradEnFS(**params).check_params()

import tracemalloc

import numpy as np
import pytest
import torch
from torch import nn

from featsift import GradEnFS
from featsift._networks import draw_seed
from featsift._scaling import standardize
from featsift.sparse.rules import draw_wirings
from featsift.sparse.training import build_network, cut_batches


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
        rows = torch.tensor(standardize(X, np.float32), requires_grad=True)
        optimizer.zero_grad()
        nn.functional.cross_entropy(network(rows), torch.tensor(y)).backward()
        optimizer.step()
        importance = beta * importance + (600 * rows.grad).abs().mean(dim=0).numpy()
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
    network.step(np.arange(100))
    assert (network.weights[0].count_nonzero() > 100) == released
    network.rewire(rng, regrow=False)
    assert network.weights[0].count_nonzero() == 70
    assert network.masks[1].all()


@pytest.mark.parametrize(
    ("rows", "params", "sizes"),
    [
        (101, {}, [51, 50]),
        (5, {"batch_size": 2}, [3, 2]),
        (235, {"released": True}, [100, 100, 35]),
        (201, {"released": True}, [100, 101]),
    ],
)
def test_batches_hold_every_row_and_none_alone(rows, params, sizes):
    assert [len(batch) for batch in cut_batches(np.arange(rows), GradEnFS(**params)._settings())] == sizes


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

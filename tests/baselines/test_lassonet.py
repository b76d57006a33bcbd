import numpy as np
import pytest
import torch
from scipy import sparse

from featsift.baselines import LassoNet
from featsift.baselines import _lassonet_kernels as kernels
from featsift.baselines import _lassonet_products as products
from featsift.baselines._dense import Problem
from featsift.baselines._lassonet_fast import FastNetwork
from featsift.baselines._lassonet_start import first_penalty
from featsift.baselines._lassonet_torch import TorchNetwork, hier_prox
from featsift.threads import grant


def test_hier_prox_exact_case():
    skip, first = torch.tensor([[1.0], [0.0]]), torch.tensor([[3, -0.5], [1.0, 1.0]])
    hier_prox(skip, first, step=1, M=1)
    assert skip.tolist() == [[1.5], [0]]
    assert first.tolist() == [[1.5, -0.5], [0, 0]]


@pytest.mark.parametrize(("step", "M"), [(0, 0.3), (0.5, 1), (5, 0.5), (150, 10)])
@pytest.mark.parametrize("guess", [0, 0.3, 100])
def test_hier_prox_agrees_with_the_lassonet_package(step, M, guess):
    reference = pytest.importorskip("lassonet.prox").prox
    rng = np.random.default_rng(0)
    skip, first = (torch.tensor(rng.standard_normal((50, width))) for width in (3, 20))
    expected_skip, expected_first = reference(skip.T, first.T, lambda_=step, lambda_bar=0, M=M)
    joined = kernels.joined(skip.float().numpy(), first.float().numpy())
    norms = np.full(50, guess, dtype=np.float32)
    kernels.hier_prox(joined, 20, 3, step, M, norms)
    np.testing.assert_allclose(joined[:, :23], torch.vstack([expected_first, expected_skip]).T, atol=2e-5)
    assert not joined[:, 23:].any()
    np.testing.assert_allclose(norms, expected_skip.norm(dim=0), atol=2e-5)
    hier_prox(skip, first, step, M)
    assert skip.any()
    np.testing.assert_allclose(skip, expected_skip.T, atol=1e-9)
    np.testing.assert_allclose(first, expected_first.T, atol=1e-9)


def lassonet_networks(X, y, task, *settings):
    start, plain = (TorchNetwork(Problem.of(X, y, task, "cpu", 0), *settings, 0.003) for _ in range(2))
    return FastNetwork(start, X), plain


@pytest.mark.parametrize("task", ["classification", "regression"])
@pytest.mark.parametrize(
    ("density", "hidden", "batch_size"),
    [
        (1, [16], None),
        (1, [16, 8], 50),
        (0.05, [16], None),
        (0.05, [16], 50),
        (1, [70, 8], None),
        (1, [16], 500),
    ],
)
def test_lassonets_two_networks_take_the_same_steps(task, density, hidden, batch_size):
    rng = np.random.default_rng(0)
    X = rng.random((200, 40)) * (rng.random((200, 40)) < density)
    X[:, 0] = 1e6 + rng.random(200)
    y = X[:, :9].sum(axis=1)
    fast, plain = lassonet_networks(
        X, y if task == "regression" else y > np.median(y), task, hidden, 2, batch_size
    )
    assert isinstance(fast.table, products.SparseTable) == (density < 1 and not batch_size)
    alive = []
    for epoch in range(60):
        for network in (fast, plain):
            if epoch == 10:
                network.switch_to_sgd()
            network.train_epoch(0 if epoch < 10 else epoch * hidden[0] / (64 if batch_size == 50 else 16))
        assert fast.held_loss() == pytest.approx(plain.held_loss(), rel=1e-3)
        np.testing.assert_allclose(fast.norms(), plain.norms(), atol=1e-4)
        masses = (np.abs(network.input_weights()[1]).sum(axis=1) for network in (fast, plain))
        np.testing.assert_allclose(*masses, atol=1e-3)
        alive.append(np.count_nonzero(fast.norms()))
    assert any(0 < count < 40 for count in alive)


@pytest.mark.parametrize("batch_size", [None, 200])
def test_lassonet_drops_an_interaction_last(xor, batch_size):
    selector = LassoNet(k=2, hidden=[32], multiplier=1.2, batch_size=batch_size, random_state=0)
    assert set(selector.fit(*xor).order_[:2]) == {3, 11}
    assert len(set(selector.scores_)) == 20


def test_lassonet_keeps_its_constraint_along_a_path_that_ends_empty(xor):
    selector = LassoNet(M=2, multiplier=1.5, dense_epochs=30, stage_epochs=10)
    network = lassonet_networks(*xor, "classification", [16], 2, None)[0]
    alive = []
    for _ in selector._path(network):
        assert (np.abs(network.input_weights()[1]).max(axis=1) <= 2 * network.norms() + 1e-6).all()
        alive.append(np.count_nonzero(network.norms()))
    assert (alive[0], alive[-1]) == (20, 0)


@pytest.mark.parametrize("task", ["classification", "regression"])
@pytest.mark.parametrize("seed", range(2))
def test_the_defaults_find_planted_linear_features(task, seed):
    rng = np.random.default_rng(seed)
    X = rng.standard_normal((400, 25))
    y = X[:, [4, 9, 20]] @ [1, -1, 1] + 0.3 * rng.standard_normal(400)
    selector = LassoNet(k=3, random_state=seed).fit(X, y if task == "regression" else y > 0)
    assert set(selector.order_[:3]) == {4, 9, 20}


@pytest.mark.parametrize("kind", ["kernel", "blas", "sparse"])
@pytest.mark.parametrize("shape", [(1, 2), (13, 600), (600, 13)])
def test_tables_multiply_as_numpy_does(kind, shape, monkeypatch):
    monkeypatch.setattr(products, "WIDE_REGISTERS", kind == "kernel")
    rng = np.random.default_rng(0)
    values = rng.standard_normal(shape, dtype=np.float32) * (rng.random(shape) < 0.5)
    table = products.DenseTable(values)
    if kind == "sparse":
        left, right = (rng.standard_normal(length, dtype=np.float32) for length in shape)
        table = products.SparseTable(sparse.csr_array(values), left, right)
        values = values + np.outer(left, right)
    odd = np.arange(1, shape[1], 2)
    for view, expected in [
        (table, values),
        (table.columns(odd).rows(slice(7)).transposed(), values[:7, odd].T),
        (table.columns(odd[:0]), values[:, :0]),
    ]:
        wide, out = (products.padded(length, 100) for length in expected.shape[::-1])
        wide[:], out[:] = rng.standard_normal(wide.shape), np.nan
        view.multiply(wide, out)
        np.testing.assert_allclose(out, expected @ wide, atol=1e-3)
        view.multiply(wide, out, add=True)
        np.testing.assert_allclose(out, 2 * expected @ wide, atol=1e-3)


def test_threads_do_not_change_the_scores(xor, monkeypatch):
    monkeypatch.setattr(products, "_PRODUCTS_PER_THREAD", 1)
    selector, scores = LassoNet(multiplier=1.5, dense_epochs=20, stage_epochs=10, random_state=0), []
    for threads in (1, 3):
        with grant(threads):
            scores.append(selector.fit(*xor).scores_)
    np.testing.assert_array_equal(*scores)


@pytest.mark.parametrize("density", [1, 0.05])
def test_a_sleeping_feature_wakes_with_the_velocity_that_it_would_have_had(density):
    rng = np.random.default_rng(0)
    X = rng.standard_normal((200, 40)) * (rng.random((200, 40)) < density)
    fast, plain = lassonet_networks(X, X[:, :5].sum(axis=1), "regression", [16], 2, None)
    for network in (fast, plain):
        network.switch_to_sgd()
    for penalty, n_awake in [(1e4, 0), (1e-3, 40)]:
        for _ in range(20):
            for network in (fast, plain):
                network.train_epoch(penalty)
        assert len(fast.awake) == n_awake
    assert fast.norms().all()
    for ours, expected in zip(fast.input_weights(), plain.input_weights(), strict=True):
        np.testing.assert_allclose(ours, expected, atol=1e-5)


# The search gives up on the smaller steps because they stall, or, with M = 1, because they take too long.
@pytest.mark.parametrize(
    ("n_hidden", "n_outputs", "M", "size"), [(2, 1, 1, 0.3), (8, 3, 10, 0.01), (20, 2, 10, 0.01)]
)
def test_the_first_penalty_is_the_one_that_the_package_searches_for(n_hidden, n_outputs, M, size):
    model = pytest.importorskip("lassonet.model").LassoNet(6, n_hidden, n_outputs)
    rng = np.random.default_rng(0)
    skip, first = (rng.uniform(-size, size, (6, width)).astype(np.float32) for width in (n_outputs, n_hidden))
    model.skip.weight.data, model.layers[0].weight.data = torch.tensor(skip.T), torch.tensor(first.T)
    assert first_penalty(skip, first, M, 0.001) == pytest.approx(model.lambda_start(M=M) / 0.001 / 10)


@pytest.mark.parametrize("size", [0, 1e-9])
def test_the_search_for_a_first_penalty_ends_on_weights_too_small_to_move(size):
    weights = np.full((3, 2), size, dtype=np.float32)
    assert first_penalty(weights, weights, 10.0, 0.001) > 0


def test_the_path_is_the_packages_from_the_same_weights():
    package = pytest.importorskip("lassonet")
    rng = np.random.default_rng(0)
    X = rng.standard_normal((105, 12))
    y = (X @ np.linspace(0, 1, 12) > 0).astype(int)
    selector = LassoNet(hidden=[8], multiplier=1.3, dense_epochs=50, stage_epochs=30, random_state=0).fit(
        X, y
    )
    start = TorchNetwork(Problem.of(X, y, "classification", "cpu", 0), [8], 10, None, 0.001)

    class FromOurWeights(package.LassoNetClassifier):
        def _init_model(self, *data):
            super()._init_model(*data)
            self.model.skip.weight.data = start.skip.detach().T
            for layer, (weight, bias) in zip(self.model.layers, start.layers, strict=True):
                layer.weight.data, layer.bias.data = weight.detach().T, bias.detach()

    # The package's search for a first penalty is slow, and has a test of its own.
    settings = {"lambda_start": selector.penalties_[1], "path_multiplier": 1.3, "n_iters": (50, 30)}
    theirs = FromOurWeights(hidden_dims=(8,), verbose=0, **settings)
    table, rest, held = start.problem.X.numpy(), start.rest.numpy(), start.held.numpy()
    path = theirs.path(table[rest], y[rest], X_val=table[held], y_val=y[held])
    np.testing.assert_allclose(selector.penalties_, [stage.lambda_ for stage in path])
    vanished_at = selector.penalties_[np.searchsorted(selector.penalties_, selector.scores_) - 1]
    assert len(set(vanished_at)) > 3
    np.testing.assert_allclose(vanished_at, theirs.feature_importances_, rtol=1e-6)


@pytest.mark.parametrize(("batch_size", "sizes"), [(40, [40, 40]), (500, [94]), (None, [94])])
def test_samples_are_held_out_and_batched_as_in_the_package(xor, batch_size, sizes):
    network = lassonet_networks(xor[0][:105], xor[1][:105], "classification", [4], 2, batch_size)[1]
    assert len(network.held) == 11
    assert [len(batch) for batch in network.batches()] == sizes

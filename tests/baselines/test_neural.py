import numpy as np
import pytest
import torch

from featsift import GradEnFS
from featsift.baselines import QS, STG, LassoNet, _lassonet_fast
from featsift.baselines._dense import Problem
from featsift.baselines._lassonet_torch import TorchNetwork, hier_prox


@pytest.mark.parametrize("seed", range(3))
def test_qs_finds_an_interaction(xor, seed):
    selector = QS(k=2, hidden=[100], epsilon=5, learning_rate=0.01, epochs=60, random_state=seed).fit(*xor)
    _, second, third = selector.scores_[selector.order_[:3]]
    assert set(selector.order_[:2]) == {3, 11}
    assert second > 1.3 * third  # batch norm narrows the gap, which is about 3 times without it


def test_qs_reads_the_network_that_gradenfs_trains(xor):
    params = {"hidden": [20], "epsilon": 3, "epochs": 3, "random_state": 0}
    assert QS(**params).training_spec() == GradEnFS(beta=0.5, **params).training_spec()
    shared = QS(**params).fit_from(*xor, GradEnFS(beta=0.5, **params).train(*xor))
    np.testing.assert_array_equal(shared.scores_, QS(**params).fit(*xor).scores_)


def test_qs_shuffles_inputs_that_have_no_link():
    X = np.random.default_rng(0).standard_normal((40, 300))
    selector = QS(hidden=[5], epsilon=0.2, epochs=2, random_state=0).fit(X, X[:, 0] > 0)
    unlinked = selector.order_[selector.scores_[selector.order_] == 0].tolist()
    assert len(unlinked) > 200
    assert unlinked != sorted(unlinked)


# From about one start in six, the penalty shuts every gate before the network has learnt anything.
@pytest.mark.parametrize("seed", [1, 2])
def test_stg_opens_exactly_the_two_gates(xor, seed):
    selector = STG(k=2, hidden=[32], learning_rate=0.01, weight_decay=0, epochs=150, random_state=seed)
    np.testing.assert_array_equal(selector.fit(*xor).gates_, np.isin(np.arange(20), [3, 11]))
    assert len(set(selector.scores_)) == 20


@pytest.mark.parametrize("width", [1, 500])
def test_stg_penalty_is_a_mean(width):
    assert STG(lam=2)._penalty(torch.zeros(width)).item() == pytest.approx(2 * 0.841345, abs=1e-6)


def test_hier_prox_exact_case():
    skip, first = torch.tensor([[1.0], [0.0]]), torch.tensor([[3, -0.5], [1.0, 1.0]])
    hier_prox(skip, first, step=1, M=1)
    assert skip.tolist() == [[1.5], [0]]
    assert first.tolist() == [[1.5, -0.5], [0, 0]]


@pytest.mark.parametrize(("step", "M"), [(0, 0.3), (0.5, 1), (5, 0.5), (150, 10)])
def test_hier_prox_agrees_with_the_lassonet_package(step, M):
    reference = pytest.importorskip("lassonet.prox").prox
    rng = np.random.default_rng(0)
    skip, first = (torch.tensor(rng.standard_normal((50, width))) for width in (3, 20))
    expected_skip, expected_first = reference(skip.T, first.T, lambda_=step, lambda_bar=0, M=M)
    joined, norms = torch.hstack([first, skip]).float().numpy(), np.empty(50, dtype=np.float32)
    _lassonet_fast.hier_prox(joined, 20, step, M, norms)
    np.testing.assert_allclose(joined, torch.vstack([expected_first, expected_skip]).T, atol=2e-5)
    np.testing.assert_allclose(norms, expected_skip.norm(dim=0), atol=2e-5)
    hier_prox(skip, first, step, M)
    assert skip.any()
    np.testing.assert_allclose(skip, expected_skip.T, atol=1e-9)
    np.testing.assert_allclose(first, expected_first.T, atol=1e-9)


def lassonet_networks(X, y, task, *settings):
    start, plain = (TorchNetwork(Problem.of(X, y, task, "cpu", 0), *settings, 0.003) for _ in range(2))
    return _lassonet_fast.FastNetwork(start, X), plain


@pytest.mark.parametrize("task", ["classification", "regression"])
@pytest.mark.parametrize(
    ("density", "hidden", "batch_size"), [(1, [16], None), (1, [16, 8], 50), (0.05, [16], None)]
)
def test_lassonets_two_networks_take_the_same_steps(task, density, hidden, batch_size):
    rng = np.random.default_rng(0)
    X = rng.random((200, 40)) * (rng.random((200, 40)) < density)
    X[:, 0] = 1e6 + rng.random(200)
    y = X[:, :9].sum(axis=1)
    fast, plain = lassonet_networks(
        X, y if task == "regression" else y > np.median(y), task, hidden, 2, batch_size
    )
    assert isinstance(fast.whole[0], _lassonet_fast._SparseRows) == (density < 1)
    alive = []
    for epoch in range(60):
        for network in (fast, plain):
            if epoch == 10:
                network.switch_to_sgd()
            network.train_epoch(0 if epoch < 10 else epoch / (4 if batch_size else 1))
        assert fast.held_loss() == pytest.approx(plain.held_loss(), rel=1e-3)
        np.testing.assert_allclose(fast.norms(), plain.norms(), atol=1e-4)
        np.testing.assert_allclose(fast.masses(), plain.masses(), atol=1e-3)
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
        assert (np.abs(network.weights[:, :16]).max(axis=1) <= 2 * network.norms() + 1e-6).all()
        alive.append(np.count_nonzero(network.norms()))
    assert (alive[0], alive[-1]) == (20, 0)


@pytest.mark.parametrize("method", [STG, LassoNet])
def test_divergence_names_the_learning_rate(xor, method):
    with pytest.raises(FloatingPointError, match="Lower learning_rate"):
        method(learning_rate=1e30, random_state=0).fit(*xor)


def test_torch_global_state_is_left_alone(xor):
    before = torch.get_rng_state()
    STG(hidden=[4], epochs=1, random_state=0).fit(*xor)
    assert torch.equal(before, torch.get_rng_state())
    assert torch.tensor(1e-30) * 1e-10 != 0

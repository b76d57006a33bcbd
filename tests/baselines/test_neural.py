import numpy as np
import pytest
import torch

from featsift import GradEnFS
from featsift.baselines import QS, STG, LassoNet
from featsift.baselines._dense import Problem
from featsift.baselines._lassonet import _Network, hier_prox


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
    hier_prox(skip, first, step, M)
    assert skip.any()
    np.testing.assert_allclose(skip, expected_skip.T, atol=1e-9)
    np.testing.assert_allclose(first, expected_first.T, atol=1e-9)


@pytest.mark.parametrize("batch_size", [None, 200])
def test_lassonet_drops_an_interaction_last(xor, batch_size):
    selector = LassoNet(k=2, hidden=[32], multiplier=1.2, batch_size=batch_size, random_state=0)
    assert set(selector.fit(*xor).order_[:2]) == {3, 11}
    assert len(set(selector.scores_)) == 20


def test_lassonet_keeps_its_constraint_along_a_path_that_ends_empty(xor):
    selector = LassoNet(M=2, multiplier=1.5, dense_epochs=30, stage_epochs=10)
    network = _Network(Problem.of(*xor, "classification", "cpu", 0), [16], 2, None)
    alive = []
    for _ in selector._path(network):
        assert (network.first.abs().amax(dim=1) <= 2 * network.norms() + 1e-6).all()
        alive.append(int(network.norms().count_nonzero()))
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

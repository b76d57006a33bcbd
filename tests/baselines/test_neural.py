import numpy as np
import pytest
import torch

from featsift import GradEnFS
from featsift.baselines import QS, STG, LassoNet


@pytest.mark.parametrize("seed", range(3))
def test_qs_finds_an_interaction(seed):
    X = np.random.default_rng(0).standard_normal((1500, 20))  # too many samples to learn by heart
    selector = QS(k=2, hidden=[100], epsilon=5, learning_rate=0.01, epochs=60, random_state=seed)
    selector.fit(X, X[:, 3] * X[:, 11] > 0)
    _, second, third = selector.scores_[selector.order_[:3]]
    assert set(selector.order_[:2]) == {3, 11}
    assert second > 1.3 * third  # batch norm narrows the gap, which is about 3 times without it


def test_qs_reads_the_network_that_gradenfs_trains(xor):
    params = {"hidden": [20], "epsilon": 3, "epochs": 3, "learning_rate": 0.001, "random_state": 0}
    assert QS(**params).training_spec() == GradEnFS(beta=0.5, **params).training_spec()
    shared = QS(**params).fit_from(*xor, GradEnFS(beta=0.5, **params).train(*xor))
    np.testing.assert_array_equal(shared.scores_, QS(**params).fit(*xor).scores_)


def test_qs_shuffles_inputs_that_have_no_connection():
    X = np.random.default_rng(0).standard_normal((40, 300))
    selector = QS(hidden=[5], epsilon=0.2, epochs=2, random_state=0).fit(X, X[:, 0] > 0)
    unconnected = selector.order_[selector.scores_[selector.order_] == 0].tolist()
    assert len(unconnected) > 200
    assert unconnected != sorted(unconnected)


# From about one start in six, the penalty shuts every gate before the network has learnt anything.
@pytest.mark.parametrize("seed", [1, 2])
def test_stg_opens_exactly_the_two_gates(xor, seed):
    selector = STG(k=2, hidden=[32], learning_rate=0.01, weight_decay=0, epochs=150, random_state=seed)
    np.testing.assert_array_equal(selector.fit(*xor).gates_, np.isin(np.arange(20), [3, 11]))
    assert len(set(selector.scores_)) == 20


@pytest.mark.parametrize("width", [1, 500])
def test_stg_penalty_is_a_mean(width):
    assert STG(lam=2)._penalty(torch.zeros(width)).item() == pytest.approx(2 * 0.841345, abs=1e-6)


@pytest.mark.parametrize("method", [STG, LassoNet])
def test_divergence_names_the_learning_rate(xor, method):
    with pytest.raises(FloatingPointError, match="Lower learning_rate"):
        method(learning_rate=1e30, random_state=0).fit(*xor)


def test_torch_global_state_is_left_alone(xor):
    before = torch.get_rng_state()
    STG(hidden=[4], epochs=1, random_state=0).fit(*xor)
    assert torch.equal(before, torch.get_rng_state())
    assert torch.tensor(1e-30) * 1e-10 != 0

"""Selectors that take a SciPy sparse table give what they give for the dense one, and never make it dense."""

import tracemalloc

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.base import clone

from featsift import GradEnFS
from featsift.baselines import CMIM, ICAP, JMI, MIM, QS, STG, Fisher, SemiJMI, SemiMIM

NETWORK = {"hidden": [12, 8], "epsilon": 3, "epochs": 2, "batch_size": 40, "random_state": 0}
SELECTORS = [Fisher(), MIM(), MIM(bins=None), CMIM(), ICAP(), JMI(), SemiMIM(), SemiJMI(), QS(**NETWORK)]
SELECTORS += [
    GradEnFS(update=update, engine=engine, **NETWORK)
    for update in ("epoch", "batch")
    for engine in ("numba", "torch")
]
each_selector = pytest.mark.parametrize("selector", SELECTORS, ids=lambda each: type(each).__name__)


@pytest.fixture
def data():
    """Rare and common features of both signs; two constants, a date, and one only on unlabelled samples."""
    rng = np.random.default_rng(0)
    X = rng.standard_normal((130, 30)) * (rng.random((130, 30)) < np.geomspace(0.03, 1, 30))
    X[:, 3], X[:, 4], X[:, 5], X[:, 6] = 0, 7, 1.7e9 + rng.integers(60, size=130), np.arange(130) >= 125
    return X, np.where(np.arange(130) < 120, np.digitize(X[:, 20:].sum(axis=1), [-1, 1]), np.nan)


@each_selector
@pytest.mark.parametrize("kind", [sparse.csr_matrix, sparse.csc_array])
def test_sparse_equals_dense(selector, kind, data, monkeypatch):
    X, y = data
    if kind is sparse.csc_array:
        monkeypatch.setattr("featsift.sparse.batches.KEPT_BYTES", 0)
    expected, found = clone(selector).fit(X, y), clone(selector).fit(kind(X), y)
    np.testing.assert_allclose(found.scores_, expected.scores_, rtol=2e-3)
    np.testing.assert_array_equal(found.transform(kind(X)).toarray(), expected.transform(X))


def test_repeated_entries_add_up_stored_zeros_are_zeros_and_the_input_is_untouched():
    samples, values = np.array([2, 0, 0, 1, 3, 3, 1]), np.array([1.0, 2, -1, 0, 5, -5, 4])
    X, y = sparse.csc_matrix((values.copy(), samples.copy(), [0, 4, 6, 7]), shape=(4, 3)), [0, 1, 0, 1]
    selector = MIM(k=1, task="classification").fit(X, y)
    assert (X.data.tolist(), X.indices.tolist()) == (values.tolist(), samples.tolist())
    np.testing.assert_allclose(selector.scores_, [1, 0, 0.311278], atol=1e-6)


def test_a_sparse_frame_of_counts_keeps_its_names():
    frame = pd.DataFrame({"noise": [0, 1, 1, 0] * 3, "signal": [0, 2] * 6}).astype(pd.SparseDtype(int, 0))
    assert Fisher(k=1).fit(frame, [0, 1] * 6).get_feature_names_out().tolist() == ["signal"]


@pytest.mark.parametrize("selector", [each for each in SELECTORS if getattr(each, "engine", "") != "torch"])
def test_the_table_is_never_dense(selector):
    X = sparse.random_array((2000, 50_000), density=3e-4, format="csr", rng=0)
    selector, y = clone(selector), np.arange(2000) % 2
    selector.fit(X[:100], y[:100])  # compiles
    tracemalloc.start()
    selector.fit(X, y)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 2000 * 50_000 / 2


def test_other_selectors_refuse_it(data):
    with pytest.raises(TypeError, match="dense data is required"):
        STG().fit(sparse.csr_array(data[0]), data[1])

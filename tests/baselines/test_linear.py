import numpy as np
import pytest
from sklearn.datasets import load_diabetes, load_digits
from sklearn.linear_model import lars_path
from sklearn.preprocessing import scale

from featsift.baselines import RFS, Lasso


@pytest.mark.parametrize("empty_samples", [0, 2], ids=["wide-form", "tall-form"])
def test_rfs_keeps_a_row_unshrunk_only_if_it_beats_gamma(empty_samples):
    X = np.vstack([np.diag([0.25, 0.5, 2, 4]), np.zeros((empty_samples, 4))])
    norms = RFS()._solve(X, np.eye(2)[np.arange(len(X)) % 2])
    np.testing.assert_allclose(norms, [0, 0, 0.5, 0.25], atol=2e-3)


def test_lasso_starts_where_theory_says():
    selector = Lasso(k=1, shrink=0.999).fit(*load_digits(return_X_y=True))
    assert selector.alpha_max_ == pytest.approx(0.247514, abs=1e-6)
    assert selector.order_.tolist() == [33]


def test_lasso_order_is_that_of_the_exact_lars_path():
    X, y = load_diabetes(return_X_y=True)
    path = lars_path(scale(X), scale(y), method="lasso")[2]
    entries = np.argsort((path != 0).argmax(axis=1))
    assert Lasso(k=10, shrink=0.99).fit(X, y).order_.tolist() == entries.tolist()


def test_lasso_gives_more_features_than_samples():
    X = np.random.default_rng(0).standard_normal((12, 80))
    order = Lasso(k=60).fit(X, X[:, 50] > 0).order_
    assert order[0] == 50
    assert len(set(order)) >= 60
    assert order[-20:].tolist() != sorted(order[-20:])

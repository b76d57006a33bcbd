"""RFE and the cross-validated Lasso."""

import numpy as np
import pytest
from sklearn import feature_selection, linear_model
from sklearn.datasets import load_wine, make_regression
from sklearn.model_selection import PredefinedSplit
from sklearn.neighbors import KNeighborsClassifier
from sklearn.preprocessing import scale
from sklearn.svm import LinearSVC

from featsift.baselines import RFE, LassoCV
from featsift.baselines._l1_path import l1_path


def test_rfe_equals_scikit_learns():
    X, y = load_wine(return_X_y=True)
    reference = feature_selection.RFE(LinearSVC(dual=False), n_features_to_select=1).fit(scale(X), y)
    assert RFE().fit(X, y).order_.tolist() == reference.ranking_.argsort().tolist()


def test_rfe_on_a_wide_table_equals_the_primal_solvers():
    X = np.random.default_rng(0).standard_normal((30, 40))
    y, exact = X[:, 0] + X[:, 1] > 0, LinearSVC(dual=False, tol=1e-8, max_iter=100_000)
    assert RFE().fit(X, y).order_.tolist() == RFE(estimator=exact).fit(X, y).order_.tolist()


@pytest.mark.parametrize(
    ("step", "widths"), [(1, [*range(13, 1, -1)]), (5, [13, 8, 3]), (0.5, [13, 7, 4, 2])]
)
def test_rfe_refits_after_each_removal(step, widths):
    seen = []

    class Recording(linear_model.Ridge):
        def fit(self, X, y):
            seen.append(X.shape[1])
            return super().fit(X, y)

    order = RFE(step=step, estimator=Recording()).fit(*load_wine(return_X_y=True)).order_
    assert seen == widths and sorted(order) == list(range(13))


def test_rfe_lets_one_copy_take_the_weight_of_all():
    z, u = np.tile([1.0, -1], 50), np.repeat([1.0, -1], 50)
    order = RFE(k=2, task="regression").fit(np.column_stack([u, z, z, z, z, z]), 3 * z + 2 * u).order_
    assert order[0] > 0 and order[1] == 0


def test_rfe_names_a_model_without_weights():
    with pytest.raises(ValueError, match=r"KNeighborsClassifier.* has neither"):
        RFE(estimator=KNeighborsClassifier()).fit(*load_wine(return_X_y=True))


def test_logistic_path_equals_scikit_learns():
    X, y = load_wine(return_X_y=True)
    X, y, penalties = scale(X), (y == 1).astype(float), np.geomspace(0.3, 0.01, 6)
    path, intercepts, _ = l1_path(X.T.copy(), y, penalties, True)
    for weights, intercept, penalty in zip(path, intercepts, penalties, strict=True):
        model = linear_model.LogisticRegression(
            alpha=penalty * len(y), l1_ratio=1, solver="saga", tol=1e-7, max_iter=10**5, random_state=0
        ).fit(X, y)
        np.testing.assert_allclose([*weights, intercept], [*model.coef_[0], *model.intercept_], atol=0.02)


def test_lasso_cv_equals_scikit_learns_on_the_same_folds():
    X, y = (scale(each) for each in make_regression(60, 30, n_informative=4, noise=30, random_state=0))
    penalties = np.abs(X.T @ y).max() / 60 * np.geomspace(1, 0.01, 21)[1:]
    folds = PredefinedSplit(y.argsort().argsort() % 5)
    reference, selector = (
        linear_model.LassoCV(alphas=penalties, cv=folds, tol=1e-8).fit(X, y),
        LassoCV().fit(X, y),
    )
    assert selector.alpha_ == pytest.approx(reference.alpha_)
    np.testing.assert_allclose(selector.weights_, np.abs(reference.coef_), atol=2e-3)

    path = linear_model.lasso_path(X, y, alphas=penalties, tol=1e-8)[1] != 0
    entry = np.where(path.any(axis=1), path.argmax(axis=1), 20)[
        selector.order_[np.count_nonzero(selector.weights_) :]
    ]
    assert len(set(entry)) > 3 and (np.diff(entry) >= -1).all() and entry[0] < entry[-1]


def test_lasso_cv_ranks_with_one_sample_to_a_class():
    X = np.random.default_rng(0).standard_normal((6, 20))
    X[:, 10:16] = np.eye(6)
    assert set(LassoCV(k=6, task="classification").fit(X, range(6)).order_[:6]) == set(range(10, 16))

"""The selectors that are built on trees."""

import numpy as np
import pytest
from lightgbm import LGBMClassifier, LGBMRegressor
from sklearn.preprocessing import scale
from xgboost import XGBClassifier

from featsift.baselines import FRUFS, LightGBM, XGBoost

each_booster = pytest.mark.parametrize("kind", [LightGBM, XGBoost])


def test_on_enough_samples_the_scores_are_the_libraries_own():
    X = scale(np.random.default_rng(0).standard_normal((300, 6)))
    y = (X[:, 1] > 0).astype(int) + (X[:, 4] * X[:, 2] > 0)
    for importance in ("split", "gain"):
        expected = (
            LGBMClassifier(importance_type=importance, verbose=-1, n_jobs=1).fit(X, y).feature_importances_
        )
        np.testing.assert_allclose(
            LightGBM(k=2, importance=importance).fit(X, y).scores_, expected, rtol=1e-6
        )
    scores = XGBoost(k=2).fit(X, y).scores_
    np.testing.assert_allclose(
        scores / scores.sum(), XGBClassifier(n_jobs=1).fit(X, y).feature_importances_, 1e-4
    )


@each_booster
@pytest.mark.parametrize("y", [np.arange(20) % 2, np.arange(20) % 10, np.arange(20), np.arange(20) / 7])
def test_twenty_samples_are_enough(kind, y):
    """Even with one sample to a class, when any feature can set a class at one of its ends apart."""
    X = np.random.default_rng(0).standard_normal((20, 5))
    X[:, 3] = y + 0.01 * X[:, 3]
    selector = kind(k=1, importance="gain", task="regression" if y.dtype == float else "classification").fit(
        X, y
    )
    assert selector.scores_[3] > 0
    assert selector.order_[0] == 3 or y.max() == 19


@each_booster
def test_features_without_a_split_follow_by_correlation(kind):
    y, noise = np.arange(20) % 2, np.random.default_rng(0).standard_normal((20, 3))
    noise -= np.array([noise[y == each].mean(axis=0) for each in y])
    selector = kind(k=3).fit(np.column_stack([y[:, None] + noise * [50, 1, 4], y]), y)
    assert not selector.scores_[:3].any()
    assert selector.order_.tolist() == [3, 1, 2, 0]


def copies_and_loud_noise():
    rng = np.random.default_rng(0)
    return np.hstack(
        [
            rng.standard_normal((150, 1)) + 0.5 * rng.standard_normal((150, 4)),
            10 * rng.standard_normal((150, 4)),
        ]
    )


def test_frufs_prefers_copies_to_loud_independent_features():
    selector = FRUFS(k=4, model="tree", random_state=0).fit(copies_and_loud_noise())
    assert set(selector.order_[:4]) == {0, 1, 2, 3}
    assert selector.scores_.sum() == pytest.approx(1)


def test_frufs_equals_one_lightgbm_model_for_each_feature():
    X = scale(copies_and_loud_noise())
    models = [
        LGBMRegressor(n_estimators=10, verbose=-1, n_jobs=1).fit(np.delete(X, j, 1), X[:, j])
        for j in range(8)
    ]
    expected = np.mean(
        [np.insert(model.feature_importances_, j, 0) for j, model in enumerate(models)], axis=0
    )
    np.testing.assert_allclose(FRUFS(k=4, n_estimators=10).fit(X).scores_, expected)


def test_frufs_can_keep_to_the_labelled_samples():
    X, y = copies_and_loud_noise(), np.append(np.arange(20) % 2, [np.nan] * 130)
    scores = FRUFS(k=4, rows="labelled", n_estimators=5).fit(X, y).scores_
    assert scores.any()
    np.testing.assert_array_equal(scores, FRUFS(k=4, n_estimators=5).fit(X[:20]).scores_)

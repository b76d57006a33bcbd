"""Reading a target, and telling counts from class codes."""

from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy import sparse
from sklearn.datasets import load_digits, load_iris

from featsift.baselines import Fisher, Lasso
from featsift.target import read_target
from featsift.task import infer_task

CASES = Path(__file__).parents[1] / "cases"
DAYS = np.array([1, 2, 2, 1, 2, 1] * 5)


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def classes(rng, codes, shares=None, n_samples=400):
    """Each class has a centre of its own, in 4 of 10 features."""
    X, y = rng.normal(size=(n_samples, 10)), rng.choice(len(codes), n_samples, p=shares)
    X[:, :4] += rng.normal(size=(len(codes), 4))[y]
    return X, np.asarray(codes)[y]


@pytest.mark.parametrize("mean", [1, 3, 10, 60])
def test_counts_are_regression(mean, rng):
    X = rng.normal(size=(400, 10))
    y = rng.poisson(mean * np.exp(0.5 * X[:, 3]))
    assert infer_task(y, X) == infer_task(y, sparse.csr_array(X)) == "regression"
    assert Lasso(k=1).fit(X, y).task_ == "regression"


def test_whole_days_are_regression_and_a_classifier_says_how_to_overrule_that():
    X = pd.read_csv(CASES / "count_target.csv")
    y = X.pop("days")
    assert Lasso(k=3).fit(X, y).task_ == "regression"
    with pytest.raises(ValueError, match="pass task='classification'"):
        Fisher(k=3).fit(X, y)


def test_a_skewed_percentage_with_a_pile_at_zero_and_few_labels_is_regression(rng):
    X = rng.lognormal(size=(4000, 8))
    y = np.where(X[:, 0] > 6, 0, (99 - 12 * X[:, 1] ** 0.7 - 2 * X[:, 2] ** 0.5).round().clip(55))
    y[819:] = np.nan
    X[rng.random(X.shape) < 0.05] = np.nan
    assert len(np.unique(y[:819])) < 50 and infer_task(y, X) == "regression"


def test_a_bell_of_counts_is_regression_without_any_feature(rng):
    assert infer_task(rng.poisson(12, 500)) == "regression"


@pytest.mark.parametrize(
    ("codes", "shares"),
    [
        (range(1, 27), None),
        (range(1, 21), None),
        (range(60), None),
        ([10, 20, 30], None),
        (range(10, 90, 10), None),
        ([3, 17, 18, 40, 41, 77, 250, 999], None),
        (range(8), [0.05, 0.4, 0.02, 0.2, 0.03, 0.1, 0.15, 0.05]),
        (range(7), [0.4, 0.25, 0.15, 0.1, 0.05, 0.03, 0.02]),
    ],
)
def test_class_codes_are_classes(codes, shares, rng):
    X, y = classes(rng, codes, shares, n_samples=800)
    assert infer_task(y, X) == "classification"


@pytest.mark.parametrize("load", [load_digits, load_iris])
def test_real_class_codes_are_classes_with_or_without_their_features(load):
    X, y = load(return_X_y=True)
    assert infer_task(y, X) == infer_task(y) == "classification"


def test_ratings_cannot_be_told_and_are_then_classes(rng):
    X = rng.normal(size=(400, 5))
    y = (3 + X[:, 0]).round().clip(1, 5)
    assert infer_task(y, X) is None
    assert Lasso(k=1).fit(X, y).task_ == "classification"


def test_a_classifier_takes_a_few_counts_as_classes(rng):
    X = rng.normal(size=(400, 5))
    y = rng.poisson(np.exp(0.5 * X[:, 3]))
    assert infer_task(y, X) == "regression" and Fisher(k=1).fit(X, y).order_[0] == 3


@pytest.mark.parametrize(
    "y",
    [
        DAYS.astype("timedelta64[D]").astype("timedelta64[ns]"),
        pd.Series(pd.to_timedelta(DAYS, unit="D")),
        pd.to_timedelta(DAYS, unit="D").to_pytimedelta().tolist(),
        pl.Series(DAYS.astype("timedelta64[D]").astype("timedelta64[us]")),
    ],
)
def test_a_duration_is_a_regression_target_in_seconds(y):
    target = read_target(y, "auto")
    assert target.task == "regression" and target.values.tolist() == (86400 * DAYS).tolist()


def test_a_missing_duration_is_unlabelled():
    assert read_target(pd.to_timedelta([1, None, 2], unit="D"), "auto").labelled.tolist() == [1, 0, 1]


@pytest.mark.parametrize(
    ("y", "task"),
    [
        (pl.Series(["a", "b", None]), "classification"),
        (pl.Series(["a", "b", None], dtype=pl.Categorical), "classification"),
        (pl.Series([True, False, None]), "classification"),
        (pl.Series([0.5, 1.5, None]), "regression"),
        (pl.DataFrame({"y": [0.5, 1.5, None]}), "regression"),
        (pd.DataFrame({"y": ["a", "b", None]}), "classification"),
        (pd.Categorical([7, 100, None]), "classification"),
    ],
)
def test_series_and_single_columns_are_read(y, task):
    target = read_target(y, "auto")
    assert target.task == task and target.labelled.tolist() == [True, True, False]


def test_a_survival_target_is_refused_by_name():
    X = pd.read_csv(CASES / "survival.csv")
    outcome = pd.DataFrame({"event": X.pop("event") > 0, "time": X.pop("time")})
    for y in (outcome.to_records(index=False), outcome, pl.from_pandas(outcome).to_struct()):
        with pytest.raises(ValueError, match=r"'event' and 'time'.* survival analysis is not supported"):
            Lasso(k=1).fit(X, y)


@pytest.mark.parametrize(
    "build",
    [
        np.asarray,
        pd.DataFrame,
        pl.DataFrame,
        sparse.csr_array,
        np.ndarray.tolist,
        lambda y: pd.Series(list(y)),
    ],
)
def test_several_outputs_are_refused_by_name(build, rng):
    with pytest.raises(ValueError, match="multi-output targets are not supported"):
        Lasso(k=1).fit(rng.normal(size=(20, 3)), build(rng.normal(size=(20, 2))))

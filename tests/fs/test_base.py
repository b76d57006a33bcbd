from decimal import Decimal

import numpy as np
import pandas as pd
import pytest

from featsift import Ranking, Selector
from featsift.scaling import standardize
from featsift.target import read_target


class Given(Selector):
    def __init__(self, k=1, *, scores=(1, 2), task="auto"):
        super().__init__(k, task=task)
        self.scores = scores

    def _rank(self, X, y):
        return Ranking.by_score(self.scores)


X, Y = np.arange(12.0).reshape(6, 2), [0, 1] * 3


@pytest.mark.parametrize(
    ("y", "task"),
    [
        (["a", "b", None], "classification"),
        ([True, False], "classification"),
        (pd.Series([True, None, False], dtype="boolean"), "classification"),
        (pd.Series(["a", "b", None], dtype="category"), "classification"),
        (pd.Series([1, 2] * 3 + [None], dtype="Int64"), "classification"),
        ([-1.0, 1.0] * 3 + [np.nan], "classification"),
        ([0.5, 1.5] * 10, "regression"),
        ([Decimal("0.5"), Decimal("1.5")] * 10, "regression"),
        ([0, 1, 0, 1, 0], "regression"),
        (np.arange(150) % 50, "classification"),
        (np.arange(510) % 51, "regression"),
    ],
)
def test_automatic_task(y, task):
    assert read_target(y, "auto").task == task


def test_minus_one_is_a_class():
    target = read_target([-1, 1, np.nan, -1], "classification")
    assert target.values.tolist() == [0, 1, 0]
    assert target.labelled.tolist() == [True, True, False, True]


@pytest.mark.parametrize(
    ("selector", "table", "y", "message"),
    [
        (Given(), X, [None] * 6, "no labelled sample"),
        (Given(), X, ["a"] * 6, "only 1 class"),
        (Given(), X, [1, 2, 3, "n/a", 1, 2], "mixes numbers with text such as 'n/a'"),
        (Given(), X, [0, 1, np.inf] * 2, "infinity"),
        (Given(), X, Y * 2, "X has 6 samples but y has 12"),
        (Given(), np.ones((6, 2)), Y, "Every feature of X is constant"),
        (Given(task="regression"), X, list("ababab"), "needs numbers"),
        (Given(k=0), X, Y, "'k' parameter"),
    ],
)
def test_bad_input_is_named(selector, table, y, message):
    with pytest.raises(ValueError, match=message):
        selector.fit(table, y)


def test_scores_that_are_not_finite_raise():
    with pytest.raises(FloatingPointError, match="not finite"):
        Given(scores=(np.nan, 1)).fit(X, Y)


def test_equal_scores_warn():
    with pytest.warns(UserWarning, match="same score"):
        Given(scores=(1, 1)).fit(X, Y)


def test_ties_go_to_the_tiebreak_and_then_the_lowest_index():
    assert Ranking.by_score([1, 2, 1, 1], tiebreak=[0, 0, 5, 0]).order.tolist() == [1, 2, 0, 3]


def test_standardize_survives_extreme_units():
    feature = np.array([0.0, 1, 2, 5])
    scaled = standardize(np.column_stack([feature + 1e12, feature * 1e200, feature * 1e-200]), np.float32)
    np.testing.assert_allclose(scaled.T, [(feature - 2) / feature.std()] * 3, atol=1e-6)

"""Numbers, categories and dates as the columns that a method ranks."""

import numpy as np
import pandas as pd
import pytest
from sklearn.preprocessing import TargetEncoder

from featsift.dates import PARTS, cycles
from featsift.encoding import CATEGORY, DATE, NUMBER, Encoding
from featsift.ranking import Ranking, rank_by_source

NAN = np.nan


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.fixture
def towns(rng):
    """1,000 samples of 200 towns, and a target that the town nearly settles."""
    codes = rng.integers(200, size=1000)
    return codes[:, None].astype(float), rng.normal(size=200)[codes] + 0.3 * rng.normal(size=1000)


def seconds(dates):
    return (pd.DatetimeIndex(dates) - pd.Timestamp(0)).total_seconds().to_numpy()


def test_missing_numbers_get_the_median_and_few_values_get_indicators():
    values = np.array([[1, 7, 5], [2, 7, 5], [9, 8, 5], [NAN, 8, 6], [NAN, NAN, 6], [NAN, NAN, 6]])
    encoding = Encoding(values, [NUMBER, CATEGORY, NUMBER])
    assert encoding.sources.tolist() == [0, 0, 1, 1, 1, 2]
    assert encoding.training[[0, 5]].tolist() == [[1, 0, 1, 0, 0, 5], [2, 1, 0, 0, 1, 6]]
    assert encoding(np.array([[4, 99, NAN]])).tolist() == [[4, 0, 0, 0, 0, 5.5]]
    np.testing.assert_array_equal(encoding(values), encoding.training)


@pytest.mark.parametrize("n_samples", [12, 300])
@pytest.mark.parametrize("labelled", [True, False])
def test_text_that_never_repeats_and_empty_features_get_no_column(n_samples, labelled, rng):
    values = np.column_stack([np.arange(n_samples), np.full((n_samples, 3), NAN), rng.random(n_samples)])
    y = rng.random(n_samples) if labelled else None
    encoding = Encoding(values, [CATEGORY, NUMBER, DATE, CATEGORY, NUMBER], y)
    assert encoding.sources.tolist() == [4]


def test_many_values_become_one_column_of_scikit_learns_target_means(towns):
    values, y = towns
    encoding = Encoding(values, [CATEGORY], y)
    reference = TargetEncoder(target_type="continuous", smooth=2.0).fit(values, y).transform(values)
    np.testing.assert_allclose(encoding(values), (reference - y.mean()) / y.std(), atol=1e-9)
    assert np.corrcoef(encoding.training[:, 0], y)[0, 1] > 0.9
    assert encoding(np.array([[777.0], [NAN]])).tolist() == [[0], [0]]


@pytest.mark.parametrize("size", [1, 10])
def test_no_sample_is_encoded_with_a_label_of_its_own_group(size, towns):
    (values, y), groups = towns, np.arange(1000) // size
    y = 1.0 * (y > 0)
    flipped = np.where(groups == 0, 1 - y, y)
    first, second = (
        Encoding(values, [CATEGORY], each, groups=groups if size > 1 else None).training[:, 0]
        for each in (y, flipped)
    )
    np.testing.assert_allclose(np.abs(first[:size]), np.abs(second[:size]), atol=1e-12)
    assert not np.allclose(np.abs(first), np.abs(second))


def test_a_category_that_only_names_the_group_predicts_nothing(towns):
    values, y = towns
    columns = Encoding(values, [CATEGORY], y, groups=values[:, 0]).training
    assert columns.shape[1] == 1 and set(columns[:, 0]) == {0, 1}


def test_unlabelled_samples_are_encoded_from_all_the_labels(towns):
    values, y = towns
    encoding = Encoding(values, [CATEGORY], np.where(np.arange(1000) < 700, y, NAN))
    np.testing.assert_array_equal(encoding.training[700:], encoding(values[700:]))
    assert np.corrcoef(encoding.training[700:, 0], y[700:])[0, 1] > 0.85


def test_many_classes_give_three_columns_even_if_one_has_a_single_sample(towns, rng):
    values, _ = towns
    y = rng.integers(40, size=200)[values[:, 0].astype(int)]
    y[0] = 40
    encoding = Encoding(values, [CATEGORY], y, "classification")
    assert encoding.training.shape == (1000, 3) and encoding(values[:0]).shape == (0, 3)
    within = pd.DataFrame(encoding.training).groupby(y).transform("mean") - encoding.training
    assert (within.var() < 0.3 * encoding.training.var(axis=0)).all()


@pytest.mark.parametrize("n_classes", [0, 2, 8])
def test_noise_with_many_values_seldom_gets_target_means(n_classes, rng):
    values = rng.integers(100, size=(500, 20)).astype(float)
    y = rng.integers(n_classes, size=500) if n_classes else rng.normal(size=500)
    columns = Encoding(values, [CATEGORY] * 20, y).training
    assert np.isin(columns, [0, 1]).all(axis=0).sum() >= 18


def test_calendar_parts_are_those_of_pandas():
    dates = pd.date_range("1965-02-25 03:00", periods=400, freq="3001h")
    expected = {"hour": dates.hour, "weekday": dates.day_of_week, "month": dates.month - 1}
    for name, values in (expected | {"day of month": dates.day - 1}).items():
        assert PARTS[name](seconds(dates)).tolist() == values.tolist()


@pytest.mark.parametrize(
    ("frequency", "count", "expected"),
    [
        ("h", 10, []),
        ("h", 72, ["hour"]),
        ("D", 4, []),
        ("D", 14, ["weekday"]),
        ("D", 200, ["weekday", "day of month"]),
        ("D", 365, ["weekday", "day of month", "month"]),
        ("W", 100, ["day of month", "month"]),
        ("MS", 12, ["month"]),
        ("ME", 36, ["month"]),
        ("YS", 30, []),
    ],
)
def test_a_date_has_the_cycles_that_it_varies_in_and_spans(frequency, count, expected):
    found = cycles(seconds(pd.date_range("2021-01-01", periods=count, freq=frequency)))
    assert [cycle.codes for cycle in found] == expected


def test_a_date_keeps_its_trend_beyond_the_fitted_samples_and_may_be_missing(rng):
    values = seconds(pd.date_range("2021-01-01", periods=500))[:, None].copy()
    values[[3, 450]] = NAN
    encoding = Encoding(values[:400], [DATE], rng.normal(size=400))
    later = encoding(values[400:])
    assert set(encoding.sources) == {0} and np.isfinite(later).all() and np.isfinite(encoding.training).all()
    assert later[-1, 0] == values[-1, 0]


def test_a_method_is_asked_for_more_columns_until_they_cover_k_features():
    asked = []

    def rank(count):
        asked.append(count)
        return Ranking.by_position(np.arange(count), 7)

    ranking = rank_by_source(rank, np.array([1, 1, 1, 1, 2, 3, 3]), width=4, k=2)
    assert asked == [2, 4, 7] and ranking.order.tolist() == [1, 2, 3, 0]
    assert ranking.scores.tolist() == [0, 7, 3, 2]


@pytest.mark.parametrize(("joint", "expected"), [(False, [2]), (True, [2, 4])])
def test_a_joint_choice_must_itself_cover_k_features(joint, expected):
    asked = []

    def rank(count):
        asked.append(count)
        return Ranking.by_position(np.arange(6), 6)

    rank_by_source(rank, np.array([0, 0, 0, 1, 2, 2]), width=3, k=2, joint=joint)
    assert asked == expected


def test_with_times_no_sample_is_encoded_by_a_later_label(rng):
    codes, times = rng.integers(8, size=(300, 1)).astype(float), np.arange(300)
    y = codes[:, 0] % 2 == 0
    first, second = (
        np.abs(Encoding(codes, [CATEGORY], each, times=times).training[:, 0])
        for each in (y, y ^ (times >= 240))
    )
    assert np.allclose(first[:270], second[:270]) and not np.allclose(first[270:], second[270:])

import subprocess
import sys
from itertools import combinations

import numpy as np
import pytest
from scipy.stats import rankdata
from sklearn.kernel_ridge import KernelRidge
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.metrics import mutual_info_score
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.model_selection import LeaveOneOut, cross_val_predict

from featsift import AutoSelector
from featsift.auto import criteria, race, screening, selector
from featsift.auto.candidates import CANDIDATES, Candidates
from featsift.auto.forward import Neighbours
from featsift.auto.kernel import leave_one_out_slopes
from featsift.auto.subsample import Subsample


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.fixture
def correlated(rng):
    """120 samples of 8 correlated features, and a score that depends on four."""
    X = rng.normal(size=(120, 8)) @ (np.eye(8) + 0.4 * rng.normal(size=(8, 8)))
    return X, X[:, :4].sum(axis=1) + 2 * rng.normal(size=120)


def gains_after(criterion, picks):
    gains = next(criterion)
    for pick in picks:
        gains = criterion.send(pick)
    return np.delete(gains, picks)


def classes_of(score, count):
    return np.searchsorted(np.quantile(score, np.arange(1, count) / count), score)


def test_the_kernels_slopes_are_those_of_a_real_leave_one_out_error(rng):
    X, targets, weights = rng.normal(size=(25, 4)), rng.normal(size=(25, 2)), np.array([0.1, 0.2, 0.3, 0.4])

    def error(weights):
        model = KernelRidge(alpha=0.2, kernel="rbf", gamma=1)
        return ((cross_val_predict(model, X * weights**0.5, targets, cv=LeaveOneOut()) - targets) ** 2).sum()

    expected = [(error(weights + step) - error(weights - step)) / 2e-5 for step in 1e-5 * np.eye(4)]
    np.testing.assert_allclose(leave_one_out_slopes(X, targets, weights), expected, rtol=1e-5)


def test_the_ridge_gains_are_those_of_refitting_for_every_feature(correlated):
    data = Subsample.of(*correlated, False)

    def objective(features):
        table, y = data.X[:, features].astype(float), data.targets[:, 0]
        model = Ridge(50, fit_intercept=False).fit(table, y)
        return ((model.predict(table) - y) ** 2).sum() + 50 * (model.coef_**2).sum()

    expected = [objective([6, 7]) - objective([6, 7, feature]) for feature in range(6)]
    np.testing.assert_allclose(
        gains_after(criteria.ridge(data.X, data.targets, 50), [6, 7]), expected, atol=1e-3
    )


def test_the_discriminants_gains_are_the_fall_in_bhattacharyyas_bound(correlated):
    data = Subsample.of(correlated[0], y := classes_of(correlated[1], 3), True)
    means, shrink = np.array([data.X[y == each].mean(axis=0) for each in range(3)]), criteria.shrinkage(120)
    within = np.cov(data.X - means[y], rowvar=False, ddof=3)
    shrunken = (within + np.diag(shrink * (within.diagonal() + 0.1) + 0.1)) / (1 + shrink)

    def bound(features):
        inverse = np.linalg.inv(shrunken[np.ix_(features, features)])
        gaps = [first - second for first, second in combinations(means[:, features], 2)]
        return sum(np.exp(-gap @ inverse @ gap / 8) for gap in gaps)

    expected = np.array([bound([6, 7]) - bound([6, 7, feature]) for feature in range(6)])
    gains = gains_after(criteria.discriminant(data), [6, 7])
    np.testing.assert_allclose(gains / gains.sum(), expected / expected.sum(), atol=1e-4)


def test_the_logistic_gains_follow_those_of_refitting_for_every_feature(correlated):
    data = Subsample.of(correlated[0], y := classes_of(correlated[1], 3), True)

    def objective(features):
        model = LogisticRegression(alpha=criteria.PENALTY).fit(table := data.X[:, features], y)
        fit = model.predict_log_proba(table)[np.arange(120), y].sum()
        return criteria.PENALTY / 2 * (model.coef_**2).sum() - fit

    expected = [objective([6, 7]) - objective([6, 7, feature]) for feature in range(6)]
    assert np.corrcoef(gains_after(criteria.logistic(data), [6, 7]), expected)[0, 1] > 0.98


def test_naive_bayes_starts_from_the_mutual_information_and_its_reverse(rng):
    X = rng.normal(size=(4000, 3))
    data = Subsample.of(X, y := classes_of(X @ [0.3, 0.2, 0.1] + rng.normal(size=4000), 3), True)
    # The two directions of a divergence are about equal when it is small.
    expected = [2 * 4000 * mutual_info_score(bins, y) for bins in data.bins.T]
    np.testing.assert_allclose(next(criteria.naive_bayes(data)), expected, rtol=0.03)


def test_the_neighbours_errors_are_those_of_a_weighted_mean_of_the_other_samples(correlated):
    data = Subsample.of(*correlated, False)
    weights = rbf_kernel(data.X[:, [2]], gamma=8) * (1 - np.eye(120))
    predictions = weights @ data.targets / (weights.sum(axis=1, keepdims=True) + 1e-3)
    np.testing.assert_allclose(Neighbours(data).errors(2), (predictions - data.targets)[:, 0] ** 2, atol=1e-4)


def test_equal_values_share_the_quartile_of_their_middle_rank(rng):
    X = np.column_stack(
        [rng.normal(size=200), rng.random(200) < 0.03, rng.random(200) < 0.97, rng.poisson(1, 200)]
    )
    np.testing.assert_array_equal(Subsample.of(X, X[:, 0], False).bins, (rankdata(X, axis=0) - 0.5) // 50)


@pytest.mark.parametrize("name", CANDIDATES)
@pytest.mark.parametrize("classes", [0, 2, 3])
def test_each_candidate_finds_a_plain_signal(name, classes, rng):
    X = rng.normal(size=(200, 30))
    y = X[:, 4] - X[:, 17]
    data = Subsample.of(X, classes_of(y, classes) if classes else y, bool(classes))
    order = Candidates(data, 10, rng).order(name)
    assert set(order[:2]) == {4, 17} and sorted(order) == list(range(30))


@pytest.mark.parametrize("name", ["committee", "step functions", "forward ridge"])
def test_a_copy_of_a_strong_feature_does_not_beat_a_weak_one(name, rng):
    X = rng.normal(size=(500, 12))
    X[:, 1] = X[:, 0]
    data = Subsample.of(X, 1 * (2 * X[:, 0] + X[:, 5] + rng.normal(size=500) > 0), True)
    assert Candidates(data, 10, rng).order(name)[1] == 5


def test_only_features_that_interact_gain_from_a_product(rng):
    X = rng.normal(size=(300, 600))
    X[:, 300:] = X[:, 300:] > 2  # two rare features that meet once are no evidence
    found = screening.screen(Subsample.of(X, X[:, 0] + X[:, 7] * X[:, 290], False), rng)
    assert set(found.order[found.interactions > 0]) == set(found.order[:2]) == {7, 290}


def test_a_pure_interaction_is_found(xor):
    fitted = AutoSelector(k=2, random_state=0).fit(*xor)
    variance, weight = fitted.race_["variance"], fitted.race_["weight"]
    assert set(fitted.order_[:2]) == {3, 11} and weight.sum() == pytest.approx(1)
    assert variance["kernel elimination"] > 0.3 > 0.1 > variance["forward ridge"]
    assert weight["forward ridge"] == 0


def test_the_candidate_that_suits_the_data_wins_and_is_named(rng):
    X = rng.integers(2, size=(400, 12))
    fitted = AutoSelector(k=3, random_state=0).fit(X, X[:, [2, 5, 9]].sum(axis=1) % 2)
    assert set(fitted.order_[:3]) == {2, 5, 9} and fitted.race_["weight"]["kernel elimination"] == 1
    assert "took one ranking (kernel elimination)" in fitted.explanation_


def test_on_noise_no_candidate_explains_anything(rng):
    fitted = AutoSelector(k=10, random_state=0).fit(rng.normal(size=(60, 500)), rng.integers(2, size=60))
    assert fitted.race_["variance"].max() < 0.1


def test_a_large_table_is_sampled_by_class(rng, monkeypatch):
    monkeypatch.setattr(selector, "_MOST_SAMPLES", 100)
    X = rng.normal(size=(5000, 50))
    y = X[:, 40] + X[:, 45] > 3.5  # 100 samples drawn at random would have one of these, or none
    assert set(AutoSelector(k=2, random_state=0).fit(X, y).order_[:2]) == {40, 45}


def test_an_interaction_survives_the_screening_of_a_wide_table(rng):
    X = rng.normal(size=(500, 3000))
    assert set(AutoSelector(k=2, random_state=0).fit(X, X[:, 70] * X[:, 2900] > 0).order_[:2]) == {70, 2900}


def test_groups_stay_in_one_inner_fold(rng):
    X, groups = rng.normal(size=(60, 5)), np.arange(60) // 4
    folds = race.inner_folds(Subsample.of(X, X[:, 0], False), groups, None, seed=0)
    assert (sum(test for _, test in folds) == 1).all()
    assert all(set(groups[train]).isdisjoint(groups[test]) for train, test in folds)
    with pytest.raises(ValueError, match="each of the 60 samples"):
        AutoSelector(k=2).fit(X, X[:, 0], groups[1:])


def test_recognising_a_subject_explains_nothing_once_groups_are_given(rng):
    groups = np.arange(160) // 8
    X, y = rng.normal(size=(20, 60))[groups], np.where(groups < 2, np.nan, rng.normal(size=20)[groups])
    ungrouped, grouped = (AutoSelector(random_state=0).fit(X, y, each).race_ for each in (None, groups))
    assert ungrouped["variance"].min() > 0.8 and grouped["variance"].max() < 0.4


def test_with_times_an_inner_fold_trains_on_its_past(rng):
    X, times = rng.normal(size=(60, 5)), rng.permutation(60) // 2
    folds = race.inner_folds(Subsample.of(X, X[:, 3], False), None, times, seed=0)
    assert len(folds) == 4 and all(times[train].max() < times[test].min() for train, test in folds)
    readouts = AutoSelector(random_state=0).train(X, X[:, 3], times=times)
    assert AutoSelector(1, random_state=0).fit_from(X, X[:, 3], readouts).order_[0] == 3
    with pytest.raises(ValueError, match="each of the 60 samples"):
        AutoSelector(k=2).fit(X, X[:, 3], times=times[1:])
    with pytest.raises(ValueError, match="times has too few values"):
        AutoSelector(k=2).fit(X, X[:, 3], times=0 * times)


def test_a_drift_explains_nothing_once_times_are_given(rng):
    walks = rng.normal(size=(200, 21)).cumsum(axis=0)
    X, y = walks[:, 1:], walks[:, 0] + np.arange(200)
    shuffled, in_time = (
        AutoSelector(random_state=0).fit(X, y, times=each).race_ for each in (None, range(200))
    )
    assert shuffled["variance"].min() > 0.8 and in_time["variance"].max() < 0.4


def test_a_fit_loads_no_heavy_library():
    script = """
import sys, numpy as np, featsift
X = np.random.default_rng(0).normal(size=(120, 8))
featsift.AutoSelector(2).fit(X, X[:, 0] > 0)
print(*sys.modules)
"""
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert "featsift.auto.kernel" in loaded and not {"numba", "torch", "lightgbm"} & set(loaded)

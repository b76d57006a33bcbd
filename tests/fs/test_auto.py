import numpy as np
import pytest
from sklearn.kernel_ridge import KernelRidge
from sklearn.linear_model import Ridge
from sklearn.model_selection import LeaveOneOut, cross_val_predict

from featsift import AutoSelector
from featsift.auto import candidates, selector
from featsift.auto.subsample import Subsample


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def test_the_kernels_slopes_are_those_of_a_real_leave_one_out_error(rng):
    X, targets, weights = rng.normal(size=(25, 4)), rng.normal(size=(25, 2)), np.array([0.1, 0.2, 0.3, 0.4])

    def error(weights):
        model = KernelRidge(alpha=0.2, kernel="rbf", gamma=1)
        return ((cross_val_predict(model, X * weights**0.5, targets, cv=LeaveOneOut()) - targets) ** 2).sum()

    expected = [(error(weights + step) - error(weights - step)) / 2e-5 for step in 1e-5 * np.eye(4)]
    np.testing.assert_allclose(candidates.leave_one_out_slopes(X, targets, weights), expected, rtol=1e-5)


def test_the_forward_search_is_the_one_that_refits_for_every_feature(rng):
    X = (rng.normal(size=(50, 8)) @ rng.normal(size=(8, 8))).astype(np.float32)
    data, picks = Subsample(X, X[:, :4].sum(axis=1) + rng.normal(size=50), False), []

    def objective(features):
        model = Ridge(50, fit_intercept=False).fit(
            table := data.clipped[:, features], y := data.targets[:, 0]
        )
        return ((model.predict(table) - y) ** 2).sum() + 50 * (model.coef_**2).sum()

    while len(picks) < 8:
        picks.append(min(set(range(8)) - set(picks), key=lambda feature: objective([*picks, feature])))
    assert candidates.forward(data, rng).tolist() == picks


@pytest.mark.parametrize("name", candidates.CANDIDATES)
@pytest.mark.parametrize("classes", [0, 2, 3])
def test_each_candidate_finds_a_plain_signal(name, classes, rng):
    X = rng.normal(size=(200, 30)).astype(np.float32)
    y = X[:, 4] - X[:, 17]
    y = np.searchsorted(np.quantile(y, np.arange(1, classes) / classes), y) if classes else y
    order = candidates.CANDIDATES[name](Subsample(X, y, bool(classes)), rng)
    assert set(order[:2]) == {4, 17} and sorted(order) == list(range(30))


def test_the_candidate_that_suits_the_data_wins_and_is_named(xor):
    fitted = AutoSelector(k=2, random_state=0).fit(*xor)
    race = fitted.race_
    assert set(fitted.order_[:2]) == {3, 11} and race["weight"].sum() == pytest.approx(1)
    assert race["variance"]["kernel elimination"] > 0.5 > 0.1 > race["variance"]["forward ridge"]
    assert race["weight"]["forward ridge"] < 0.01 and "kernel elimination" in fitted.explanation_


def test_on_noise_no_candidate_explains_anything(rng):
    fitted = AutoSelector(k=10, random_state=0).fit(rng.normal(size=(60, 500)), rng.integers(2, size=60))
    assert fitted.race_["variance"].max() < 0.1


def test_groups_stay_in_one_inner_fold(rng):
    X, groups = rng.normal(size=(60, 5)), np.arange(60) // 4
    y = np.where(np.arange(60) < 8, np.nan, X[:, 0])
    readouts = AutoSelector(random_state=0).train(X, y, groups)
    assert len(set(zip(groups[8:][readouts["rows"]], readouts["folds"], strict=True))) == 13
    with pytest.raises(ValueError, match="each of the 60 samples"):
        AutoSelector(k=2).fit(X, y, groups[1:])


def test_a_large_table_is_sampled_and_screened(rng, monkeypatch):
    for name, value in {"_FEWEST_SAMPLES": 100, "_MOST_SAMPLES": 100, "_RANKED_CELLS": 1000}.items():
        monkeypatch.setattr(selector, name, value)
    X = rng.normal(size=(2000, 50))
    y = X[:, 40] + X[:, 45] > 3
    assert y[AutoSelector(random_state=0).train(X, y)["rows"]].sum() == y.sum()
    assert set(AutoSelector(k=2, random_state=0).fit(X, y).order_[:2]) == {40, 45}


def test_with_times_an_inner_fold_trains_on_its_past(rng):
    X, times = rng.normal(size=(60, 5)), rng.permutation(60) // 2
    readouts = AutoSelector(random_state=0).train(X, X[:, 3], times=times)
    own = times[readouts["rows"]]
    assert len(readouts["pasts"]) == 5
    for fold, past in enumerate(readouts["pasts"]):
        assert own[past].max() < own[readouts["folds"] == fold].min()
    assert AutoSelector(1, random_state=0).fit_from(X, X[:, 3], readouts).order_[0] == 3
    with pytest.raises(ValueError, match="each of the 60 samples"):
        AutoSelector(k=2).fit(X, X[:, 3], times=times[1:])

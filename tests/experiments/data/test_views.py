"""What selectors see under the settings for few labels."""

from dataclasses import replace

import numpy as np
import pytest

from featsift.datasets import Dataset
from featsift.experiments.data.protocols import Protocol
from featsift.experiments.data.views import View
from featsift.experiments.errors import UsageError
from featsift.experiments.specs.catalog import Catalog

PROTOCOLS = {
    name: Catalog().load("protocol", name, Protocol) for name in ("gfs", "gfs_strict", "holdout", "cv")
}
# Every cell holds its row's number, from 1.
DATA = Dataset(
    np.arange(1.0, 1001)[:, None].repeat(20, axis=1), np.repeat([0, 1, 2], [600, 380, 20]), "classification"
)


def view(name, seed=0, dataset=DATA, **settings):
    return View(replace(PROTOCOLS[name], **settings), dataset, seed)


def rows_of(X):
    return set(X.max(axis=1).astype(int) - 1)


def test_gfs_labels_a_tenth_of_all_rows_from_the_training_part_and_shows_every_row():
    seen = view("gfs")
    X, y = seen.selector_input()
    assert [len(part) for part in seen.split] == [700, 0, 300]
    assert len(X) == len(seen.pretraining_input()) == 1000
    assert set(np.flatnonzero(~np.isnan(y))) == set(seen.labelled) < set(seen.split.train)
    np.testing.assert_array_equal(y[seen.labelled], DATA.y[seen.labelled])
    # The small class gives all it has, and the others make up the rest evenly.
    first, second, small = np.bincount(DATA.y[seen.labelled])
    assert first + second + small == 100 and abs(first - second) <= 1
    assert small == (DATA.y[seen.split.train] == 2).sum()
    assert len(seen.evaluator_split.train) == 700
    assert set(seen.labelled) != set(view("gfs", seed=1).labelled)


def test_amounts_are_labelled_at_random():
    amounts = Dataset(DATA.X[:79], np.arange(79.0), "regression")
    assert len(view("gfs", dataset=amounts).labelled) == 8


def test_labels_per_class_decides_and_more_labels_extend_fewer():
    one, five = (view("gfs", labels_per_class=count).labelled for count in (1, 5))
    assert DATA.y[one].tolist() == [0, 1, 2] and len(five) == 15
    assert set(one) < set(five) < set(view("gfs").labelled)


def test_a_shared_pretraining_sees_the_same_whole_rows_for_every_seed():
    first, second = (view("gfs", seed, unlabelled=200, missing_rate=0.3) for seed in (0, 1))
    np.testing.assert_array_equal(first.pretraining_input(), second.pretraining_input())
    assert len(first.pretraining_input()) == 200 and not np.ptp(first.pretraining_input(), axis=1).any()
    X, _ = first.selector_input()
    assert rows_of(X) == rows_of(first.pretraining_input()) | set(first.labelled)
    assert (X.min() == X).mean() == pytest.approx(0.3, abs=0.03)


@pytest.mark.parametrize("name", ["holdout", "cv", "gfs_strict"])
@pytest.mark.parametrize(
    ("settings", "counts"),
    [
        ({"label_fraction": 0.05, "unlabelled": 0}, (50, 0)),
        ({"labels_per_class": 2, "unlabelled": 30, "missing_rate": 0.2}, (6, 30)),
    ],
)
def test_other_protocols_never_show_a_test_or_validation_row(name, settings, counts):
    seen = view(name, **settings)
    X, y = seen.selector_input()
    assert rows_of(X) == rows_of(seen.pretraining_input()) < set(seen.split.train)
    assert ((~np.isnan(y)).sum(), np.isnan(y).sum()) == counts


def test_the_strict_evaluator_has_only_the_selectors_labels():
    assert view("gfs_strict").evaluator_split.train.tolist() == view("gfs").labelled.tolist()


def test_too_few_labels_are_refused():
    with pytest.raises(UsageError, match="leaves 0 of 1000 samples labelled"):
        view("gfs", label_fraction=0.0001).selector_input()


@pytest.mark.parametrize(
    "setting",
    [
        {"label_fraction": 0},
        {"labels_per_class": 0},
        {"missing_rate": 1},
        {"unlabelled": -1},
        {"metric": "f1"},
    ],
)
def test_bad_settings_are_named(setting):
    with pytest.raises(UsageError, match=rf"protocol\.{next(iter(setting))} must"):
        replace(PROTOCOLS["holdout"], **setting).check()

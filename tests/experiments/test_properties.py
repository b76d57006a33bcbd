"""Properties of splits, keys and store merging, on generated cases."""

from dataclasses import replace
from itertools import combinations
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from featsift.datasets import Dataset
from featsift.experiments.data.protocols import Protocol
from featsift.experiments.data.views import View
from featsift.experiments.execution.jobs import harness_code
from featsift.experiments.specs.catalog import Catalog
from featsift.experiments.specs.runs import Evaluation
from featsift.experiments.specs.sweep import sweep_runs
from featsift.experiments.store.files import Store
from featsift.experiments.store.keys import Keys
from featsift.experiments.store.merging import merge_store
from featsift.experiments.store.versions import Versions

quick = settings(derandomize=True, database=None, deadline=None, max_examples=40)
class_sizes = st.lists(st.integers(10, 60), min_size=2, max_size=5)
seeds = st.integers(0, 2**32 - 1)


def dataset_of(sizes):
    y = np.repeat(np.arange(len(sizes)), sizes)
    return Dataset(np.arange(len(y), dtype=float)[:, None], y, "classification")


@quick
@given(class_sizes, seeds, st.floats(0.1, 0.6), st.floats(0, 0.4))
def test_a_split_is_a_partition_in_proportion_to_the_classes(sizes, seed, test_fraction, validation_fraction):
    dataset = dataset_of(sizes)
    split = Protocol("any", test_fraction, validation_fraction).split(dataset, seed)
    assert sorted(np.concatenate(split)) == list(range(sum(sizes)))
    tested = np.bincount(dataset.y[split.test], minlength=len(sizes))
    assert np.abs(tested - test_fraction * np.array(sizes)).max() <= 2


@quick
@given(class_sizes, seeds, st.integers(2, 10))
def test_folds_test_each_sample_once(sizes, seed, folds):
    splits = [Protocol("cv", folds=folds).split(dataset_of(sizes), seed, fold) for fold in range(folds)]
    assert sorted(np.concatenate([each.test for each in splits])) == list(range(sum(sizes)))


@quick
@given(class_sizes, seeds, st.integers(2, 8), st.integers(0, 6), st.none() | st.integers(0, 20))
def test_a_selector_sees_only_training_samples_and_more_labels_extend_fewer(
    sizes, seed, few, more, unlabelled
):
    views = [
        View(Protocol("any", labelled=n, unlabelled=unlabelled), dataset_of(sizes), seed)
        for n in (few, few + more)
    ]
    assert views[1].labelled[:few].tolist() == views[0].labelled.tolist()
    for view in views:
        X, y = view.selector_input()
        assert set(X.ravel()) <= set(view.split.train) and np.isfinite(y).sum() == len(view.labelled)


(RUN,) = sweep_runs(Catalog(), ["method=mim", "k=2"], multirun=False)
VERSIONS = Versions(Store(Path("no such home")), harness_code())
# What settles a selection, then what settles its evaluation, and then a name that settles nothing.
cases = st.tuples(
    *(st.sampled_from(values) for values in (["one", "two"], [0, 1], [0, 1], [None, 3, 5], [0.2, 0.3])),
    *(st.sampled_from(values) for values in ([1, 2], [1, 10], ["first", "second"])),
)


def keys_of(data, seed, fold, bins, test_fraction, k, penalty, study):
    run = replace(
        RUN,
        method=replace(RUN.method.with_params({"bins": bins}), label=study),
        protocol=replace(RUN.protocol, test_fraction=test_fraction),
        evaluations=(Evaluation(RUN.evaluations[0].evaluator.with_params({"C": penalty}), k),),
        seed=seed,
        fold=fold,
        study=study,
    )
    return Keys.of(run, data, VERSIONS)


@quick
@given(st.lists(cases, min_size=8, max_size=12))
def test_keys_are_equal_just_where_the_work_is(runs):
    keys = {case: keys_of(*case) for case in runs}
    for first, second in combinations(keys, 2):
        assert (keys[first].selection == keys[second].selection) == (first[:5] == second[:5])
        assert (keys[first].evaluations.keys() == keys[second].evaluations.keys()) == (
            first[:7] == second[:7]
        )


# A store has some selections, each with an order and the K at which it was scored.
contents = st.dictionaries(
    st.sampled_from(["aa", "bb", "cc"]), st.tuples(st.permutations(range(3)), st.sets(st.integers(1, 3)))
)


def store_of(folder, content):
    store = Store(folder)
    for key, (order, sizes) in content.items():
        store.write("selection", key, {}, {"order": np.array(order)})
        for k in sizes:
            store.write("evaluation", f"{key}{k}", {"source": key, "k": k, "features": sorted(order[:k])}, {})
    return store


def files_of(store):
    return {path: path.read_bytes() for path in store.folder.rglob("*.npz")}


@quick
@given(contents, contents)
def test_a_merge_loses_nothing_and_scores_only_the_features_that_it_keeps(mine, other):
    with TemporaryDirectory() as folder:
        ours, theirs = store_of(Path(folder, "ours"), mine), store_of(Path(folder, "theirs"), other)
        before, read_only = files_of(ours), files_of(theirs)
        counts = merge_store(theirs, ours)
        assert before.items() <= files_of(ours).items() and files_of(theirs) == read_only
        assert ours.keys("selection") == sorted(mine | other)
        assert len({*theirs.keys("evaluation")} - {*ours.keys("evaluation")}) == counts["disagree"]
        for meta in (ours.meta("evaluation", key) for key in ours.keys("evaluation")):
            assert meta["features"] == sorted(ours.arrays("selection", meta["source"])["order"][: meta["k"]])
        assert merge_store(theirs, ours)["copied"] == 0

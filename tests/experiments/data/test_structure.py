import numpy as np
import pandas as pd
import pytest
from sklearn import datasets

from featsift.datasets.tables import Reading, sheet_from_frame
from featsift.experiments.data.problem import make_problem
from featsift.experiments.data.protocols import Protocol
from featsift.experiments.data.roles import Roles
from featsift.experiments.data.table_splits import TableView
from featsift.experiments.data.tables import as_table

SAMPLES = np.arange(200)
DAYS = pd.date_range("2020-01-01", periods=200)
PROTOCOLS = [Protocol("holdout"), Protocol("cv", folds=4)]


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def problem_of(frame, **roles):
    return make_problem(sheet_from_frame(frame), Reading("y"), Roles(**roles))


def split_of(frame, **roles):
    rule = problem_of(frame, **roles).rule
    return rule.kind, rule.column


def features(values):
    return pd.DataFrame(values.round(3)).add_prefix("x")


def shuffled(frame):
    return frame.sample(frac=1, random_state=0)


def independent(rng):
    frame = features(rng.normal(size=(200, 5)) @ (np.eye(5) + rng.normal(0, 0.5, (5, 5))))
    return frame.assign(y=np.sin(2 * frame["x0"]) + frame["x1"] + rng.normal(0, 0.3, 200))


def subjects(rng, noise=0.6):
    traits = rng.normal(size=(40, 8)).repeat(5, axis=0)
    return features(traits + rng.normal(0, noise, (200, 8))).assign(y=rng.integers(2, size=40).repeat(5))


def walks(rng, n_series=1):
    values = rng.normal(size=(n_series, 200 // n_series, 6)).cumsum(axis=1).reshape(200, 6)
    return features(values[:, :5]).assign(y=values[:, 5])


@pytest.mark.parametrize(
    ("column", "spell"),
    [
        ("record", "P{}-v{}".format),
        (
            "file",
            lambda subject, visit: f"img_{subject:02}_{['left', 'right', 'up', 'down', 'back'][visit]}.png",
        ),
        ("sample_id", "v{1}_S{0}".format),
        ("id", lambda subject, visit: 1000 + 100 * subject + visit),
        ("patient", lambda subject, _: 37 * subject),
        ("who", lambda subject, _: 5000 + 37 * subject),
        ("who", lambda subject, _: f"p{subject}"),
    ],
)
def test_subjects_are_found_however_they_are_spelt(column, spell, rng):
    frame = subjects(rng).assign(**{column: [spell(*divmod(each, 5)) for each in range(200)]})
    problem = problem_of(frame := shuffled(frame))
    assert (problem.rule.kind, problem.rule.column) == ("groups", column) and column not in problem.names
    assert (
        len(set(problem.rule.groups))
        == len(set(zip(problem.rule.groups, frame.index // 5, strict=True)))
        == 40
    )
    assert split_of(frame, drop=[column]) == ("groups", column)


def test_subjects_without_a_name_are_near_copies_or_blocks(rng):
    assert split_of(shuffled(subjects(rng, noise=0.1))) == ("groups", None)
    assert (
        split_of(subjects(rng)) == split_of(subjects(rng).sort_values("y", kind="stable")) == ("blocks", None)
    )


def test_a_series_is_found_by_a_date_a_counter_or_the_files_order(rng):
    frame = walks(rng)
    assert split_of(shuffled(frame.assign(when=DAYS))) == ("time", "when")
    assert split_of(shuffled(frame.assign(step=SAMPLES))) == ("time", "step")
    assert split_of(shuffled(frame.assign(id=SAMPLES))) == ("blocks", "id")
    assert split_of(frame) == split_of(frame.assign(km=rng.random(200).cumsum())) == ("blocks", None)
    assert split_of(frame, split_by="shuffled") == ("shuffled", None)


def test_lots_and_batches_of_one_series_are_no_subjects(rng):
    frame = walks(rng).assign(lot=SAMPLES // 7, batch_id=SAMPLES // 10)
    assert split_of(frame) == ("blocks", None)
    problem = problem_of(shuffled(frame.assign(date=DAYS)))
    assert problem.rule.kind == "time" and problem.rule.groups is None


def test_a_panel_is_split_in_time_or_by_subject_or_both(rng):
    stores = shuffled(walks(rng, 4).assign(store_id=SAMPLES // 50, date=np.tile(DAYS[:50], 4)))
    assert split_of(stores) == ("time", "date") and "store_id" in problem_of(stores).names
    assert split_of(stores.sort_values(["date", "store_id"]).drop(columns="date")) == ("blocks", None)
    patients = walks(rng, 10).assign(patient=SAMPLES // 20, date=np.tile(DAYS[:20], 10))
    assert split_of(patients) == ("groups", "patient")
    problem = problem_of(patients.assign(y=np.tile(3 * rng.normal(size=20).cumsum(), 10) + patients["y"]))
    rule = problem.rule
    assert rule.kind == "time"
    for train, test in rule.folds(SAMPLES, problem.y, False, 5, 0):
        assert rule.times[train].max() < rule.times[test].min() and not set(train // 20) & set(test // 20)


@pytest.mark.parametrize("keys", [["y"], ["x0"], ["age"], ["class", "x1"], ["town", "y"]])
def test_a_sorted_table_is_split_as_a_shuffled_one(keys, rng):
    for _ in range(5):
        frame = independent(rng).assign(
            town=rng.choice(list("abcdefghijkl"), 200), date=rng.permutation(DAYS)
        )
        frame["age"], frame["class"] = (50 + 8 * frame["x1"]).round(), frame["y"] > 0
        ordered = frame.sort_values(keys).assign(id=SAMPLES)
        rule = problem_of(ordered).rule
        assert rule.kind == "shuffled" and (ordered.index[rule.order] == problem_of(frame).rule.order).all()


def test_a_time_along_which_samples_are_independent_changes_nothing_unless_it_is_named(rng):
    frame = independent(rng).assign(date=DAYS, day=SAMPLES)
    frame = frame.assign(year=(2000 + 4 * frame["x1"]).round(), born=DAYS[frame["y"].rank().astype(int) - 1])
    assert split_of(frame) == ("shuffled", None) and split_of(frame, time="day") == ("time", "day")


@pytest.mark.parametrize("name", ["wine", "breast_cancer", "diabetes"])
def test_a_faint_trace_of_the_order_of_collection_is_no_series(name):
    frame = getattr(datasets, f"load_{name}")(as_frame=True).frame.rename(columns={"target": "y"})
    assert split_of(frame) == ("shuffled", None)


@pytest.mark.parametrize(("width", "related"), [(3, 0), (6, 0), (10, 0), (8, 1)])
def test_binary_features_repeat_honestly(width, related, rng):
    X = 1 * (rng.normal(size=(400, width)) + related * rng.normal(size=(400, 1)) > 0)
    assert split_of(features(X).assign(y=X[:, 0] ^ X[:, 1])) == ("shuffled", None)


def test_oversampling_is_undone(rng):
    X, y, parents = (
        rng.normal(size=(180, 8)),
        np.repeat([1, 0, 1], [30, 150, 120]),
        rng.integers(30, size=120),
    )
    for noise in (0, 0.02):
        groups = problem_of(
            features(np.r_[X, X[parents] + rng.normal(0, noise, (120, 8))]).assign(y=y)
        ).rule.groups
        assert (groups[180:] == groups[parents]).all() and len(set(groups)) > 170
    neighbours = np.argsort(((X[:30, None] - X[:30]) ** 2).sum(axis=2))[parents, rng.integers(1, 6, 120)]
    made = X[parents] + rng.uniform(size=(120, 1)) * (X[neighbours] - X[parents])
    problem = problem_of(features(np.r_[X, made]).assign(y=y))
    assert problem.labelled[:180].all() and problem.labelled[180:].sum() < 6 and "SMOTE" in problem.notes[0]


@pytest.mark.parametrize("protocol", PROTOCOLS)
def test_run_follows_the_same_splits(protocol, rng):
    dated = as_table(problem_of(shuffled(walks(rng).assign(date=DAYS))))
    named = as_table(problem_of(subjects(rng).assign(patient=SAMPLES // 5)))
    undated = as_table(problem_of(walks(rng)))
    for fold in range(protocol.folds or 1):
        train, validation, test = (
            dated.rule.times[each] for each in TableView.of(protocol, dated, 0, fold).split
        )
        assert train.max() < validation.min() and validation.max() < test.min()
        assert sum(len(set(each // 5)) for each in TableView.of(protocol, named, 0, fold).split) == 40
        train, _, test = TableView.of(protocol, undated, 0, fold).split
        assert np.ptp(test) == len(test) - 1 and np.abs(train[:, None] - test).min() > 1


def test_a_papers_protocol_stays_as_published_and_the_digest_covers_the_split(rng):
    frame, protocol = walks(rng).assign(date=DAYS), Protocol("gradenfs")
    table = as_table(problem_of(frame))
    for part, usual in zip(TableView.of(protocol, table, 0, 0).split, protocol.split(table, 0), strict=True):
        assert (part == usual).all()
    kinds = ("auto", "shuffled", "blocks", "time")
    assert len({as_table(problem_of(frame, split_by=kind)).digest for kind in kinds}) == 4

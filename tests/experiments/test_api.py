"""``featsift.compare``."""

from functools import partial
from importlib import import_module

import numpy as np
import pandas as pd
import polars
import pytest
from sklearn import metrics
from sklearn.datasets import load_breast_cancer, load_diabetes, load_wine
from sklearn.ensemble import ExtraTreesClassifier
from sklearn.feature_selection import RFE, SelectKBest
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

import featsift
from featsift.baselines import CMIM
from featsift.experiments.specs.fingerprints import Pickled
from featsift.experiments.store.files import Store

WINE = load_wine(return_X_y=True, as_frame=True)
CELL = """
import functools
import numpy as np
from featsift import Ranking, Selector

POWER = 2


@functools.cache
def sign():
    return 1


class Mine(Selector):
    '''Ranks by spread.'''

    unit: str = "none"

    def __init__(self, k=1, *, lam=1.0, task="auto"):
        super().__init__(k, task=task)
        self.lam = lam

    @staticmethod
    def spread(X):
        return np.array([abs(each - each.mean()).mean() ** POWER for each in X.T])

    def _rank(self, X, y):
        if self.lam < 0:
            raise ValueError("lam is negative")
        return Ranking.by_score(sign() * self.spread(X))
"""
TYPED = """
from typing import TYPE_CHECKING

from sklearn.base import BaseEstimator

if TYPE_CHECKING:
    from numpy import ndarray


class Widest(BaseEstimator):
    def fit(self, X: ndarray, y: ndarray):
        self.scores_ = X.std(axis=0)
        return self


def hits(y_true: ndarray, y_pred: ndarray):
    return (y_true == y_pred).mean()
"""


def cell(text=CELL, **params):
    """An instance of the class that a notebook's cell defines."""
    exec(text, names := {"__name__": "__main__"})
    return names["Mine"](**params)


@pytest.fixture
def compare(run):
    """``run`` is here for its quick workers."""
    return partial(featsift.compare, k=2, seeds=2, evaluator="knn", jobs=1, tracking=False)


def test_objects_give_what_ids_and_the_command_give(compare, run, capsys):
    assert (
        run("method=cmim", "method.bins=3", "dataset=breast_cancer", "seed=0,1", "k=2", "evaluator=knn") == 0
    )
    expected = featsift.load_results()
    data = {"arrays": load_breast_cancer(return_X_y=True), "breast_cancer": "breast_cancer"}
    study = compare({"three": CMIM(bins=3)}, data, study="objects")
    assert "To compute: nothing" in capsys.readouterr().err.splitlines()[-1]
    assert list(study.scores.columns) == list(expected.columns)
    assert study.scores["test"].tolist() == 2 * expected["test"].tolist()
    row = study.summary().iloc[0]
    assert (row["method"], row["dataset"], row["k"], row["splits"]) == ("three", "arrays", 2, 2)
    assert (row["mean"], row["std"]) == pytest.approx((expected["test"].mean(), expected["test"].std()))
    again = compare({"three": CMIM(bins=3)}, data, evaluator=KNeighborsClassifier())
    assert again.scores["test"].tolist() == study.scores["test"].tolist()


@pytest.mark.parametrize(
    ("old", "new", "changes"),
    [
        ("\nPOWER", "\n\n\n# moved down\nPOWER", False),
        ("Ranks by spread", "Another docstring", False),
        ("POWER = 2", "POWER = 2\nX = lam = 'unused'", False),
        ("POWER = 2", "POWER = 3", True),
        ("return 1", "return -1", True),
        ("each.mean()", "each.max()", True),
        ("lam < 0", "lam < 1", True),
    ],
)
def test_a_cells_code_is_known_by_what_it_does(old, new, changes):
    before, after = (Pickled(each, type(each)).code for each in (cell(), cell(CELL.replace(old, new))))
    assert (before != after) == changes


def test_reading_a_cells_annotations_does_not_change_its_code():
    kind = type(mine := cell())
    before = Pickled(mine, kind).code
    assert kind.__annotations__ == {"unit": str}
    assert Pickled(mine, kind).code == before


def test_an_annotation_may_name_what_only_a_type_checker_imports(compare, user_folder, monkeypatch):
    (user_folder / "typed.py").write_text(TYPED)
    monkeypatch.syspath_prepend(user_folder)
    typed = import_module("typed")
    study = compare({"mine": typed.Widest()}, {"wine": WINE}, metric=typed.hits)
    assert study.scores["selected"].iloc[0] == ("proline", "magnesium")
    assert study.scores["test"].between(0.5, 1).all()


def test_redefining_a_class_reruns_only_that_method(compare, capsys, tmp_path):
    def computed(mine):
        study = compare({"mine": mine, "fisher": "fisher"}, {"wine": WINE})
        return study, capsys.readouterr().err.split("To compute: ")[1].splitlines()[0]

    first, _ = computed(cell())
    assert first.scores.query("method == 'mine'")["selected"].iloc[0] == ("proline", "magnesium")
    assert computed(cell())[1] == "nothing."
    second, work = computed(cell(CELL.replace("return 1", "return -1")))
    assert work == "2 selections, 2 evaluations." and len(second.scores) == 4
    compare(["mim"], {"wine": WINE})  # in the same study, and not in this call's report
    page = second.report(tmp_path / "paper", font_size=9)
    reported = pd.read_csv(page.with_name("scores.csv"))
    assert reported["method"].tolist() == ["mine", "Fisher"]
    assert sorted(reported["mean"]) == pytest.approx(sorted(second.summary()["mean"]))


def test_scikit_learns_selectors_and_any_predictor(compare, home):
    X, y = load_wine(return_X_y=True)
    methods = {"f": SelectKBest(), "rfe": RFE(ExtraTreesClassifier(5), step=4)}
    predictor = make_pipeline(FunctionTransformer(lambda X: X**3), LogisticRegression())
    scores = compare(methods, {"wine": (X, y)}, evaluator=predictor, seeds=[3]).scores
    assert (
        scores["evaluator"].str.startswith("Pipeline").all() and methods["rfe"].estimator.random_state is None
    )
    store = Store(home)
    arrays = store.arrays("selection", store.keys("selection")[0])
    train = np.setdiff1d(np.arange(len(y)), [*arrays["test_rows"], *arrays["validation_rows"]])
    assert {*scores["selected"][0]} == {*SelectKBest(k=2).fit(X[train], y[train]).get_support(indices=True)}
    other = make_pipeline(FunctionTransformer(lambda X: 0 * X), LogisticRegression())
    assert compare(methods, {"wine": (X, y)}, evaluator=other, seeds=[3]).scores["test"].max() < 50


def test_a_frame_as_it_is_loaded_with_groups(compare, home):
    rng = np.random.default_rng(0)
    frame = polars.DataFrame(
        {"city": rng.choice(["a", "b", "c"], 120), "noise": [None, *rng.normal(size=119)]}
    )
    y, groups = np.where(frame["city"] == "b", "yes", "no"), np.arange(120) // 6
    study = compare(["fisher"], {"<b>": (frame, y, groups)}, k=1, seeds=1)
    assert study.scores["selected"].tolist() == [("city",)] and study.scores["test"].item() == 100
    tested = Store(home).arrays("selection", *Store(home).keys("selection"))["test_rows"]
    assert set(np.bincount(groups[tested])) <= {0, 6}
    assert "<table" in study._repr_html_() and "<b>" not in study._repr_html_()


@pytest.mark.parametrize(
    ("function", "data", "name", "as_built_in"),
    [
        (metrics.roc_auc_score, "breast_cancer", "auroc", lambda value: 100 * value),
        (partial(metrics.f1_score, average="macro"), "breast_cancer", "macro_f1", lambda value: 100 * value),
        (lambda y, guess: np.mean((y - guess) ** 2), "diabetes", "rmse", np.sqrt),
    ],
)
def test_any_callable_is_a_metric(function, data, name, as_built_in, compare):
    own, usual = (compare(["lasso"], [data], metric=each).scores for each in (function, name))
    assert as_built_in(own["test"]).tolist() == pytest.approx(usual["test"].tolist())


def test_a_report_knows_which_way_a_metric_is_better(compare, tmp_path):
    data = {"diabetes": load_diabetes(return_X_y=True)}
    study = compare(
        ["lasso", "random"], data, evaluator=Ridge(), metric=metrics.median_absolute_error, seeds=4
    )
    assert study.summary().sort_values("mean")["method"].iloc[0] == "lasso"
    assert pd.read_csv(study.report(tmp_path / "out").with_name("ranks.csv"))["method"][0] == "Lasso"


def test_a_failure_is_told_and_costs_no_other_method(compare):
    with pytest.warns(UserWarning, match="lam is negative"):
        study = compare({"good": cell(), "bad": cell(lam=-1)}, {"wine": WINE})
    assert set(study.scores["method"]) == {"good"} and "Failed: selection bad" in repr(study)
    with pytest.raises(RuntimeError, match="lam is negative"):
        compare({"bad": cell(lam=-1)}, {"wine": WINE})


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"methods": ["fischer"]}, "Did you mean fisher"),
        ({"methods": [CMIM()]}, "a dict such as"),
        ({"methods": {"mine": CMIM}}, r"Give an instance, such as CMIM\(\)"),
        ({"methods": {"mine": CMIM(bins=1)}}, "'bins' parameter"),
        ({"methods": {"fisher": "cmim"}}, "name of another method"),
        ({"datasets": {"wine": WINE[0]}}, r"\(X, y\)"),
        ({"datasets": {"wine": (WINE[0], WINE[1][:5])}}, "178 samples but y has 5"),
        ({"evaluator": Ridge()}, "No evaluator does classification"),
        ({"metric": metrics.get_scorer("accuracy")}, "must take y_true and y_pred"),
        ({"k": [0]}, "from 1 up"),
        ({"protocol": {"name": "cv", "folds": 1}}, "at least 2"),
    ],
)
def test_mistakes_are_refused_before_any_work(arguments, message, compare, home):
    with pytest.raises(ValueError, match=message):
        compare(**{"methods": ["fisher"], "datasets": {"wine": WINE}} | arguments)
    assert not (home / "store").exists()

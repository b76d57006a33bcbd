import pickle

import numpy as np
import pytest
from sklearn import feature_selection as theirs
from sklearn.datasets import load_wine
from sklearn.ensemble import ExtraTreesClassifier
from sklearn.linear_model import RidgeClassifier
from sklearn.preprocessing import scale

from featsift import load_results
from featsift.experiments.cli import main
from featsift.experiments.errors import UsageError
from featsift.experiments.execution import jobs
from featsift.experiments.execution.planner import make_plan
from featsift.experiments.specs.catalog import Catalog
from featsift.experiments.specs.methods import Method
from featsift.experiments.specs.sweep import sweep_runs
from featsift.experiments.store.files import Store

RIDGE = {"_target_": "sklearn.linear_model.RidgeClassifier", "alpha": 3}
TREES = {"_target_": "sklearn.ensemble.ExtraTreesClassifier", "n_estimators": 5}


def plain(name, **params):
    method = Method("plain", "Plain", f"sklearn.feature_selection.{name}", params)
    method.check()
    return method


@pytest.mark.parametrize(
    ("name", "params", "reference", "yields"),
    [
        ("SelectKBest", {}, theirs.SelectKBest(k=4), "order"),
        (
            "SelectKBest",
            {"score_func": "sklearn.feature_selection.chi2"},
            theirs.SelectKBest(theirs.chi2, k=4),
            "order",
        ),
        (
            "SelectFromModel",
            {"estimator": TREES},
            theirs.SelectFromModel(
                ExtraTreesClassifier(5, random_state=7), max_features=4, threshold=-np.inf
            ),
            "order",
        ),
        (
            "RFE",
            {"estimator": RIDGE, "step": 2},
            theirs.RFE(RidgeClassifier(3), n_features_to_select=4, step=2),
            "subset",
        ),
        (
            "SequentialFeatureSelector",
            {"estimator": RIDGE, "cv": 2},
            theirs.SequentialFeatureSelector(RidgeClassifier(3), n_features_to_select=4, cv=2),
            "subset",
        ),
    ],
)
def test_a_scikit_learn_selector_chooses_what_it_does_alone(name, params, reference, yields):
    X, y = load_wine(return_X_y=True)
    method = plain(name, **params)
    chosen = method.build(4, "auto", seed=7).fit(X, y).get_support()
    assert chosen.tolist() == reference.fit(X, y).get_support().tolist()
    assert (method.tags.yields, method.tags.tasks) == (yields, ("classification",))


def test_scaling_seeds_and_tasks_of_a_scikit_learn_selector():
    X, y = load_wine(return_X_y=True)
    scaled = plain("SelectFromModel", estimator=RIDGE, _scale_="standard").build(3, "auto", 0).fit(X, y)
    np.testing.assert_allclose(scaled.scores_, np.abs(RidgeClassifier(3).fit(scale(X), y).coef_).sum(axis=0))
    informed = plain("SelectKBest", score_func="sklearn.feature_selection.mutual_info_classif")
    expected = theirs.mutual_info_classif(X, y, random_state=5)
    np.testing.assert_allclose(informed.build(3, "auto", 5).fit(X, y).scores_, expected)
    assert plain("SelectKBest", score_func="sklearn.feature_selection.f_regression").tags.tasks == (
        "regression",
    )
    assert plain("VarianceThreshold").build(1, "auto", 0).fit(X, y).order_[0] == X.var(axis=0).argmax()


@pytest.mark.parametrize(
    ("config", "message"),
    [
        ("_target_: sklearn.feature_selection.SelectKBest\nk: 3", "k= gives K"),
        ("_target_: sklearn.feature_selection.SelectKBest\nscore_fun: 3", "Did you mean score_func"),
        (
            "_target_: sklearn.feature_selection.SelectKBest\nscore_func: f_classif",
            "No module named 'f_classif'",
        ),
        ("_target_: sklearn.feature_selection.RFE", "missing 1 required"),
        (
            "_target_: sklearn.feature_selection.RFE\nestimator: {_target_: sklearn.svm.SVC, C: -1}",
            "'C' parameter",
        ),
        ("_target_: sklearn.feature_selection.chi2", "not a scikit-learn estimator class"),
        ("_target_: select.Mine", "a library has the name of"),
        ("label: Nothing", "needs a _target_"),
    ],
)
def test_a_faulty_config_is_refused(config, message, user_folder, run, capsys):
    (user_folder / "method/faulty.yaml").write_text(config)
    (user_folder / "select.py").write_text("")
    assert run("method=faulty") == 2
    assert message in capsys.readouterr().err


PLAIN = """
import numpy as np
from sklearn.base import BaseEstimator
from sklearn.feature_selection import SelectorMixin

import spreads


class Widest(SelectorMixin, BaseEstimator):
    def __init__(self, k=1, centre=np.median):
        self.k, self.centre = k, centre

    def fit(self, X, y):
        self.kept_ = np.argsort(-spreads.spread(X - self.centre(X, axis=0)), kind="stable")[: self.k]
        self.n_features_in_ = X.shape[1]
        return self

    def _get_support_mask(self):
        return np.isin(np.arange(self.n_features_in_), self.kept_)
"""


def test_editing_a_helper_reruns_only_the_method_that_imports_it(user_folder, run, edit, capsys):
    (user_folder / "method/widest.py").write_text(PLAIN)
    (user_folder / "method/widest.yaml").write_text("_target_: widest.Widest")
    (user_folder / "spreads.py").write_text("def spread(X):\n    return abs(X).mean(axis=0)\n")
    sweep = ("method=mine,widest,fisher", "k=3")
    assert run(*sweep) == 0
    edit("spreads.py", "mean", "max")
    capsys.readouterr()
    assert run(*sweep, "--dry-run") == 0
    assert {line.split()[1] for line in capsys.readouterr().out.splitlines()[:-1]} == {"widest"}
    assert run(*sweep) == 0
    assert load_results().groupby("method")["code"].nunique().to_dict() == {
        "fisher": 1,
        "mine": 1,
        "widest": 2,
    }


def test_code_that_was_edited_while_a_job_waited_stores_nothing(user_folder, edit, home):
    def plan():
        return make_plan(sweep_runs(Catalog(user_folder), ["method=mine"], False), Store(home))

    job = next(iter(plan().jobs.values()))
    edit("mine.py", "X.var", "X.mean")
    with pytest.raises(UsageError, match="edited since the work was planned"):
        jobs.execute(pickle.loads(pickle.dumps(job)), Store(home))
    assert not home.exists()


@pytest.mark.parametrize(
    ("ranking", "complaint"),
    [
        ("Ranking.by_score(X.var(axis=0))", None),
        ("Ranking.by_score(np.random.random(X.shape[1]))", "Two fits differ"),
        ("Ranking(np.argsort(X.var(axis=0)), X.var(axis=0))", "higher is better"),
        ("Ranking.by_score(np.subtract(X, 1, out=X).var(axis=0))", "wrote into its arguments"),
        ("Ranking.by_position(np.argsort(X.var(axis=0))[: self.k], X.shape[1])", '_yields = "prefix"'),
    ],
)
def test_the_contract_suite_finds_a_users_faults(ranking, complaint, user_folder, edit, capsys):
    edit("mine.py", "Ranking.by_score(X.var(axis=0))", ranking)
    assert main(["check", "mine", f"--config-dir={user_folder}"]) == int(bool(complaint))
    assert (complaint or "mine passes 9 of 9 checks") in capsys.readouterr().out

import re
from types import SimpleNamespace

import pytest
import yaml

from featsift import load_results
from featsift.experiments.execution.tuning import Search, _summary, settings
from featsift.experiments.specs.catalog import Catalog
from featsift.experiments.specs.methods import Method
from featsift.experiments.store.files import Store
from featsift.experiments.store.rescoring import Rescorer
from featsift.experiments.store.results import Score


def test_settings_are_distinct_and_start_with_the_methods_own():
    method = Method.from_config(Catalog().load("method", "cmim", dict))
    drawn = [each.params.get("bins", 5) for each in settings(method, 30, seed=1)]
    assert drawn[0] == 5 and len(set(drawn)) == 30 and min(drawn) >= 2 and max(drawn) <= 64
    assert [each.params.get("bins", 5) for each in settings(method, 8, seed=1)] == drawn[:8]


def test_an_override_is_not_searched(sweep):
    (run,) = sweep("method=stg", "method.lam=2")
    assert {each.params["lam"] for each in settings(run.method, 5, 0)} == {2}


@pytest.mark.parametrize(
    ("method", "dataset", "name", "values", "best"),
    [("cmim", "digits", "bins", "5,2,3,9", max), ("lgb", "diabetes", "n_estimators", "100,1,2,9", min)],
)
def test_each_split_and_k_gets_the_best_by_validation(method, dataset, name, values, best, run, capsys):
    shared = (f"method={method}", f"dataset={dataset}", "seed=[0,1,2]", "k=[2,4]")
    assert run(*shared, "tune=4", f"method._search_.{name}=[{values}]", "study=tuned") == 0
    out, err = capsys.readouterr()
    assert "12 selections" in err
    assert re.search(rf"Winning parameters.*\n{method} on {dataset}, with svm\n  {name}: .*6 searches", out)
    assert run(*shared, f"method.{name}={values}", "study=all") == 0
    assert "To compute: nothing" in capsys.readouterr().err

    scores = load_results()
    tuned, everything = (scores[scores["study"] == study] for study in ("tuned", "all"))
    expected = everything.groupby(["seed", "k"])["validation"].agg(best.__name__)
    assert tuned.set_index(["seed", "k"])["validation"].sort_index().to_dict() == expected.to_dict()
    assert set(tuned["tune"]) == {4} and everything.groupby(["seed", "k"])["validation"].nunique().max() > 1


def test_test_scores_play_no_part(sweep, home):
    search = Search(sweep("method=cmim", "k=2"), 3, Rescorer(Store(home)))
    scores = [{"validation": 1, "test": 99}, {"validation": 2, "test": 0}, {"validation": 2, "test": 50}]
    tried = [run.method for run in search.runs()]
    results = SimpleNamespace(
        find=lambda run: Score(None, "svm", 2, "accuracy", **scores[tried.index(run.method)])
    )
    assert [run.method for run in search.winners(results)] == [tried[1]]


def test_rivals_get_as_many_trials_and_a_shortfall_is_told(run, user_folder, capsys):
    nested = {"_target_": "sklearn.feature_selection.SelectFromModel"}
    nested["estimator"] = {"_target_": "sklearn.linear_model.RidgeClassifier"}
    nested["_search_"] = {"estimator.alpha": "interval(0.1, 9)"}
    (user_folder / "method/ridge.yaml").write_text(yaml.dump(nested))
    assert run("method=ridge,rfs,mim,fisher", "tune=6", "k=2", "--dry-run") == 0
    out, err = capsys.readouterr()
    counts = [out.count(f"selection {name} ") for name in ("ridge", "rfs", "mim", "fisher")]
    assert counts == [6, 6, 6, 1] and "fisher has no _search_" in err


def test_a_failed_trial_is_reported_and_the_rest_compete(run):
    assert run("method=mine", "method._search_.act=[raise]", "tune=2", "k=2") == 1
    assert load_results()["test"].notna().tolist() == [True]


@pytest.mark.filterwarnings("ignore::FutureWarning:optuna")
@pytest.mark.parametrize(
    ("sweep", "best"),
    [
        (("method=cmim", "method.bins=range(2,7)"), "max"),
        (("method=lasso", "dataset=diabetes", "evaluator.C=interval(0.1,9)"), "min"),
    ],
)
def test_optuna_optimises_the_validation_score(sweep, best, run, home, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert run("hydra/sweeper=optuna", "hydra.sweeper.n_trials=4", *sweep, "k=[2,3]") == 0
    (path,) = home.glob("sweeps/*/optimization_results.yaml")
    trials = load_results().groupby(["setting", "evaluator"])["validation"].mean()
    assert trials.nunique() > 1
    assert yaml.safe_load(path.read_text())["best_value"] == pytest.approx(trials.agg(best))
    assert {each.name for each in tmp_path.iterdir()} == {"home", "my configs"}


def test_the_winners_are_summarised():
    assert _summary([3]) == "3"
    assert _summary([3, 5, 3]) == "3 (2 of 3 searches), 5 (1 of 3 searches)"
    assert _summary([0.5, 2, 9, 4]) == "from 0.5 to 9 (4 searches, median 2)"

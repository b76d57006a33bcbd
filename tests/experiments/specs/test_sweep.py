import pytest

from featsift.datasets import DatasetConfig
from featsift.experiments.cli import main
from featsift.experiments.errors import UsageError
from featsift.experiments.exhibits.config import load_exhibit
from featsift.experiments.specs.budgets import Budget
from featsift.experiments.specs.catalog import Catalog
from featsift.experiments.specs.evaluators import Evaluator
from featsift.experiments.specs.methods import Method
from featsift.experiments.specs.sweep import sweep_runs


def test_every_key_has_a_default(sweep):
    (run,) = sweep()
    assert run.label == "gradenfs_epoch digits seed=0"
    assert run.method.params == {"update": "epoch"}


def test_evaluators_and_ks_share_a_run(sweep):
    runs = sweep("method=glob(*mim,exclude=semi*)", "evaluator=svm,knn", "k=5,10", "seed=range(2)")
    assert [run.label for run in runs] == [f"{m} digits seed={s}" for m in ("cmim", "mim") for s in (0, 1)]
    assert {(each.evaluator.name, each.k) for each in runs[0].evaluations} == {
        (e, k) for e in ("svm", "knn") for k in (5, 10)
    }


def test_a_value_may_refer_to_another_section(sweep):
    runs = sweep("method=cmim", "method.bins=${seed}", "study=on-${dataset.name}", "seed=3,4")
    assert [(run.method.params, run.study) for run in runs] == [({"bins": n}, "on-digits") for n in (3, 4)]


def test_relative_and_chained_references_follow_each_config(sweep):
    runs = sweep("method=cmim", "method.bins=${..seed}", "k=[${method.bins}]", "seed=3,4", "dataset=noisy_20")
    assert [(run.method.params["bins"], run.evaluations[0].k) for run in runs] == [(3, 3), (4, 4)]
    assert runs[0].dataset.copies[0].options["n_informative"] == 20


def test_cv_makes_a_run_for_each_seed_and_fold(sweep):
    runs = sweep("protocol=cv", "protocol.folds=3", "seed=[4,5]")
    assert [(run.seed, run.fold) for run in runs] == [(seed, fold) for seed in (4, 5) for fold in range(3)]


def test_an_override_beats_a_budget(sweep):
    (cut,) = sweep("dataset=madelon", "budget=quick")
    (own,) = sweep("dataset=madelon", "budget=quick", "method.epochs=100", "protocol.max_train_rows=null")
    assert (cut.method.params, cut.protocol.max_train_rows) == (
        {"update": "epoch", "epsilon": 1, "epochs": 10},
        500,
    )
    assert (own.method.params["epochs"], own.method.params["epsilon"], own.protocol.max_train_rows) == (
        100,
        1,
        None,
    )


def test_unfit_pairs_are_skipped_with_a_reason(sweep):
    fisher, lasso = sweep("method=fisher,lasso", "dataset=diabetes", "k=[5,11]")
    assert (fisher.feasible, fisher.skipped) == ([], "fisher does not do regression")
    assert ([each.k for each in lasso.feasible], lasso.skipped) == (
        [5],
        "K=11 exceeds the 10 features of diabetes",
    )


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("run -m method=fisher,lasonet", "Did you mean lassonet"),
        ("run dataset=Madelon", "Did you mean madelon"),
        ("run method.epohcs=3", "Did you mean epochs"),
        ("run +method.epohcs=3", "Did you mean epochs"),
        ("run method=fisher method.epochs=3", "Unknown fisher parameter 'epochs'"),
        ("run -m method=fisher,mim method.epochs=3", "Unknown fisher or mim parameter 'epochs'"),
        ("run -m method=fisher,mim method.bin=3", "Did you mean bins"),
        ("run -m method=fisher,mim method.k=3", "k= gives K"),
        ("run -m evaluator=knn,svm evaluator.kernal=rbf", "Did you mean kernel"),
        ("run method.epochs=many", "'epochs' parameter of GradEnFS must be an int"),
        ("run method.k=3", "k= gives K"),
        ("run evaluator.kernal=rbf", "Did you mean kernel"),
        ("run evaluator.C=-1", "'C' parameter"),
        ("run device=cuda:99", "device='cuda:99' is not available on this machine"),
        ("run method=fisher device=gpu", "device='gpu' is not available on this machine"),
        ("reproduce gfs/table1 --device cuda:99", "device='cuda:99' is not available on this machine"),
        ("run seeds=1", "Did you mean seed"),
        ("run protocol.fold=3", "Did you mean folds"),
        ("run protocol.folds=many", "could not be converted to Integer"),
        ("run protocol.test_fraction=20", "between 0 and 1"),
        ("run k=[5,0]", "k must be a whole number"),
        ("run seed=0,1", "needs -m"),
        ("run -m hydra/launcher=slrum", "Did you mean slurm"),
        ("run hydra.job.chdir=true", "has no effect"),
        ("run hydra.verbos=true", "Did you mean verbose"),
        ("run hydra.verbose=3", "names of loggers"),
        ("run +experiment=compare_filter", "Did you mean compare_filters"),
        ("run +experimnt=compare_filters", "Did you mean experiment"),
        ("run -cn rnu", "Did you mean run"),
        ("run --resolve", "go with --cfg"),
        ("run --cfg job -p metod", "Did you mean method"),
        ("run -sc install=bsh", "Did you mean bash"),
        ("run --launcher-option partition=a", "Unknown joblib option"),
        ("run tune=0", "above 0"),
        ("run -m tune=2,3", "cannot be swept"),
        ("run tune=3 protocol=gfs", "needs validation samples"),
        ("run tune=3 method._search_.beta=0.5", "must be a list of values"),
        ("run timeout=soon", "could not be converted to Float"),
        ("run metric=auc", "Did you mean auroc"),
        ("run metric=rmse", "no dataset here has that task"),
        ("run -m hydra/sweeper=optuna seed=0,1", "the easiest seed"),
        ("report", "There is no store"),
        ("sync", "There is no store"),
        ("sync nowhere", "neither a FEATSIFT_HOME"),
        ("run method", "missing EQUAL"),
        ("run k=100", "K=100 exceeds the 64 features"),
        ("reproduce table2", "Did you mean gfs/table2 or gradenfs/table2"),
        ("reproduce gradenfs/table2 --methods fisher,cmin", "Did you mean cmim"),
        ("reproduce gradenfs/table2 --budget quik", "Did you mean quick"),
        ("data madalon", "Did you mean madelon"),
        ("reprodce", "Did you mean reproduce"),
        ("ui", "There are no runs"),
    ],
)
def test_mistakes_are_refused_before_any_work(command, message, capsys, home):
    assert main(command.split()) == 2
    assert message in capsys.readouterr().err
    assert not home.exists()


def test_a_users_config_cannot_hide_behind_one_of_ours(user_folder):
    (user_folder / "method/fisher.yaml").write_text("name: fisher")
    with pytest.raises(UsageError, match="built-in's name"):
        Catalog(user_folder)


def test_a_config_that_sets_another_group_does_so_only_in_its_own_runs(user_folder):
    (user_folder / "method/wide.yaml").write_text(
        "# @package _global_\nmethod: {_target_: mine.Mine}\nprotocol: {folds: 3}"
    )
    runs = sweep_runs(Catalog(user_folder), ["method=fisher,wide,mim"], True)
    assert [(run.method.name, run.protocol.folds) for run in runs] == [
        ("fisher", None),
        *[("wide", 3)] * 3,
        ("mim", None),
    ]
    assert runs[1].method.configured == {"_target_": "mine.Mine"}


def test_a_parameter_goes_to_the_methods_and_evaluators_that_have_it(sweep):
    runs = sweep("method=fisher,mim,cmim", "method.bins=3,4", "evaluator=svm,knn", "evaluator.C=1,2", "k=2")
    assert [(run.method.name, run.method.params) for run in runs] == [
        ("fisher", {}),
        *((name, {"bins": bins}) for name in ("mim", "cmim") for bins in (3, 4)),
    ]
    for run in runs:
        assert [each.evaluator.variant for each in run.evaluations] == ["svm C=1", "svm C=2", "knn"]
    fisher, mim = sweep("method=fisher,mim", "method._search_.bins=[2,3]")
    assert (fisher.method.search, mim.method.search) == ({}, {"bins": [2, 3]})


def test_budgets_name_real_things_and_standard_leaves_gradenfs_uncut():
    catalog = Catalog()
    methods = {
        name: Method.from_config(catalog.load("method", name, dict)) for name in catalog.options["method"]
    }
    assert all(method.name == name for name, method in methods.items())
    for name in catalog.options["budget"]:
        budget = catalog.load("budget", name, Budget)
        for rule in budget.settings + budget.cuts:
            assert set(rule.datasets or []) <= set(catalog.options["dataset"])
            for method in rule.methods:
                methods[method].with_params(rule.params).check()
            for each in rule.evaluators:
                Evaluator.from_config(catalog.load("evaluator", each, dict) | rule.params).check(
                    "classification"
                )
        for cut in budget.grids:
            assert set(cut.datasets or []) <= set(catalog.options["dataset"])
            configs = [load_exhibit(catalog, exhibit) for exhibit in cut.exhibits]
            labels = {point.label for each in configs for sweep in each.sweeps for point in sweep.expand()}
            assert {*cut.skip_points, *(cut.points or [])} <= labels
    standard = catalog.load("budget", "standard", Budget)
    assert not [method for rule in standard.cuts for method in rule.methods if method.startswith("gradenfs")]
    assert set(standard.dataset_seeds) <= set(catalog.options["dataset"])
    mnist = catalog.load("dataset", "mnist", DatasetConfig)
    assert standard.describe_reductions(methods["stg"], mnist) == ["epochs 4 instead of 100"]


def test_the_self_supervised_methods_get_a_regression_target_alike(sweep):
    for budget, scaled in (("paper", False), ("none", True)):
        runs = sweep("method=gfs,asfs,sefs", "dataset=diabetes", f"budget={budget}", "k=2")
        assert [run.method.build(2, "auto", 0).scale_target for run in runs] == [scaled] * 3


def test_a_device_reaches_every_torch_method_and_no_other(sweep):
    """torch's meta device stands in for a GPU: it exists everywhere."""
    runs = sweep("method=glob(*)", "device=meta", "k=2")
    settings = {run.method.name: run.method.build(2, "auto", 0).get_params() for run in runs}
    moved = {name for name, params in settings.items() if params.get("device") == "meta"}
    assert moved == {name for name, params in settings.items() if "device" in params}
    assert moved >= {"gradenfs_epoch", "qs", "gfs", "asfs", "stg", "lassonet", "sans", "aefs"}
    assert {settings[name].get("engine", "torch") for name in moved} == {"torch"}
    assert sweep("method=stg", "device=meta", "method.device=cpu")[0].method.params["device"] == "cpu"

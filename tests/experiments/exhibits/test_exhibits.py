import io
from dataclasses import replace
from pathlib import Path

import pandas as pd
import pytest

from featsift.baselines import Fisher
from featsift.experiments.cli import _reproduce, main
from featsift.experiments.exhibits.captions import SHARED_PRETRAINING
from featsift.experiments.exhibits.grid import Grid
from featsift.experiments.exhibits.output import texts
from featsift.experiments.exhibits.results import BORROWED, Exhibit
from featsift.experiments.specs.catalog import Catalog
from featsift.experiments.store.entries import describe, run_identity
from featsift.experiments.store.record import Record
from featsift.experiments.store.results import Results

ROOT = Path(__file__).parents[3]
CATALOG = Catalog()


def made_up(run, data="one"):
    evaluation = {"evaluator": "svm", "k": run.feasible[0].k, "metric": "accuracy", "test": 80.0 + run.seed}
    return describe(run) | {"data": data, "data_note": None, "evaluations": [evaluation]}


@pytest.fixture(scope="module")
def grid():
    return Grid(CATALOG, "gradenfs/table2", methods=["fisher"], datasets=["madelon"])


def test_a_cell_stands_beside_the_published_one(grid, filled):
    header, row = texts(filled(grid, made_up))["csv"].splitlines()
    assert header.split(",")[:14] == [
        *pd.read_csv(ROOT / "results/published.csv").columns[:10],
        *["runs", "budget", "published_mean", "published_std"],
    ]
    assert row == "gradenfs,table2,madelon,fisher,svm,accuracy,20,,82.0,1.5811,5,standard,53.0,0.0,"
    assert "| Fisher | 82.0 ± 1.6<br>(53.00) |" in texts(filled(grid, made_up))["md"]


@pytest.mark.parametrize(
    ("find", "reason"),
    [
        (lambda run: made_up(run) if run.seed else None, "only 4 of 5 runs"),
        (lambda run: made_up(run, data=str(run.seed > 2)), "different copies of the data"),
    ],
)
def test_unlike_or_missing_runs_are_not_averaged(grid, find, reason, filled):
    exhibit = filled(grid, find)
    assert exhibit.results[0].mean is None
    assert all(reason in text for text in texts(exhibit).values())


def test_a_users_text_stays_text(user_folder, filled):
    (user_folder / "method/mine.yaml").write_text(
        "name: =1+1\nlabel: '50% a_b & <b>|\\x'\n_target_: featsift.baselines.Fisher\n"
    )
    grid = Grid(Catalog(user_folder), "gradenfs/table2", methods=["mine"], datasets=["digits"])
    table = texts(filled(grid, made_up))
    assert r"50\% a\_b \& \textless{}b\textgreater{}\textbar{}\textbackslash{}x & 82.0" in table["tex"]
    assert r"| 50% a_b & \<b>\|\\x | 82.0" in table["md"]
    assert pd.read_csv(io.StringIO(table["csv"]))["method"][0] == "'=1+1"


def test_the_record_goes_by_revision(grid, tmp_path, monkeypatch):
    run = grid.cells[0].runs[0]
    Record(tmp_path).add(made_up(run), "abc")
    Record(tmp_path).add(made_up(replace(run, seed=1)), "abc")
    record = Record(tmp_path)
    assert record.find(run)["commit"] == "abc"
    record.keep_only([run])
    assert len(Record(tmp_path).entries) == 1
    monkeypatch.setattr(Fisher, "revision", 2)
    assert record.find(run) is None


def test_reproduce_computes_every_method_and_other_tables_reuse_the_selections(home, capsys):
    options = ["--budget=quick", "--datasets=digits", "--seeds=1"]
    assert main(["reproduce", "gradenfs/table2", *options]) == 0
    cells = pd.read_csv(home / "output/gradenfs/table2.csv")
    assert len(cells) == 12 and (cells["mean"] > 85).all()
    text = (home / "output/gradenfs/table2.md").read_text(encoding="utf-8")
    assert all(
        cut in text for cut in ("quick", "epochs 10 instead of 100", "1 of 5 seeds", "500 training samples")
    )
    capsys.readouterr()
    assert main(["reproduce", "gradenfs/table5", *options]) == 0
    assert "To compute: 11 evaluations." in capsys.readouterr().err


def test_gfs_tables_run_every_method_on_both_tasks_and_share_their_selections(home, capsys):
    options = ["--budget=quick", "--datasets=diabetes,breast_cancer", "--seeds=1"]
    assert main(["reproduce", "gfs/tableA3", *options]) == 0
    cells = pd.read_csv(home / "output/gfs/tableA3.csv").set_index(["dataset", "method"])
    assert set(cells["metric"]) == {"mae", "micro_f1"} and (cells.loc["breast_cancer", "mean"] > 85).all()
    skipped = cells[cells["mean"].isna()]["note"].to_dict()
    assert skipped == {
        ("diabetes", m): f"Skipped: {m} does not do regression." for m in ("semi_jmi", "semi_mim")
    }
    text = (home / "output/gfs/tableA3.md").read_text(encoding="utf-8")
    assert all(
        part in text
        for part in (
            "Diabetes (MAE, K=10)",
            SHARED_PRETRAINING,
            "Reduced budget for LightGBM: n_estimators 20",
        )
    )
    capsys.readouterr()
    assert main(["reproduce", "gfs/tableA2", *options]) == 0
    assert "To compute: 24 evaluations." in capsys.readouterr().err


def test_the_papers_ids_name_its_own_samples_and_an_error_keeps_three_digits(filled):
    grid = Grid(CATALOG, "gfs/table1", methods=["lasso"], datasets=["mnist", "pdgfr"], seeds=1)
    assert [(cell.method.name, cell.dataset.name) for cell in grid.cells] == [
        ("lasso_cv", "mnist_gfs"),
        ("lasso_cv", "pdgfr"),
    ]

    def find(run):
        return made_up(run) | {
            "evaluations": [{"evaluator": "lightgbm", "k": run.feasible[0].k, "test": 0.12345}]
        }

    assert "gfs,table1,mnist,lasso,lightgbm,micro_f1,24," in texts(filled(grid, find))["csv"]
    assert "| LASSO | 0.1<br>(50.22) | 0.123<br>(0.168) |" in texts(filled(grid, find))["md"]


def test_only_from_record_borrows_and_own_results_win(home, tmp_path, monkeypatch):
    grid = Grid(CATALOG, "gradenfs/table2", methods=["fisher"], datasets=["digits", "madelon"], seeds=1)
    for cell in grid.cells:
        Record(tmp_path).add(made_up(cell.runs[0]), "abc")
    monkeypatch.setattr(_reproduce, "shipped_results", lambda: tmp_path)

    def cells(*options):
        assert main(["reproduce", "gradenfs/table2", "--methods=fisher", "--seeds=1", *options]) == 0
        frame = pd.read_csv(home / "output/gradenfs/table2.csv")
        return list(zip(frame["mean"] == 80, frame["note"] == BORROWED, strict=True))

    assert cells("--datasets=digits,madelon", "--from-record") == [(True, True)] * 2
    assert cells("--datasets=digits") == [(False, False)]
    assert cells("--datasets=digits,madelon", "--from-record") == [(False, False), (True, True)]


def test_a_recorded_cell_can_be_computed_again(shared, home, monkeypatch):
    """Guards the splits and the evaluator, which have no revision of their own."""
    monkeypatch.setenv("FEATSIFT_MIRROR", str(shared("data")))
    assert main(["reproduce", "gradenfs/table2", "--methods=fisher", "--datasets=isolet"]) == 0
    row = (home / "output/gradenfs/table2.csv").read_text().splitlines()[1]
    assert row in (ROOT / "results/gradenfs/table2.csv").read_text(encoding="utf-8").splitlines()


def test_the_best_two_are_marked_as_they_are_printed_and_all_features_takes_no_part(filled):
    scores = {"fisher": 90.04, "cmim": 89.96, "icap": 85.0, "rfs": 70.0, "all_features": 99.0}
    grid = Grid(CATALOG, "gradenfs/table2", methods=list(scores), datasets=["digits"], seeds=1)

    def find(run):
        evaluation = {"evaluator": "svm", "k": run.feasible[0].k, "test": scores[run.method.name]}
        return made_up(run) | {"evaluations": [evaluation]}

    lines = texts(filled(grid, find))["tex"].splitlines()
    cells = [line.removesuffix(r" \\").split(" & ")[1] for line in lines if " & " in line][1:]
    assert cells == [r"\textbf{90.0}", r"\textbf{90.0}", r"\underline{85.0}", "70.0", "99.0"]


def test_the_lowest_error_is_the_best(filled):
    grid = Grid(CATALOG, "gfs/table1", methods=["lgb", "xgb"], datasets=["diabetes"], seeds=1)

    def find(run):
        error = 40.0 if run.method.name == "xgb" else 50.0
        return made_up(run) | {"evaluations": [{"evaluator": "lightgbm", "k": 10, "test": error}]}

    assert "| XGBoost | **40.0** |" in texts(filled(grid, find))["md"]


def test_weights_and_flops_are_those_of_the_papers_appendix():
    frame = Exhibit(Grid(CATALOG, "gradenfs/table3"), Results([])).frame()
    cells = frame.set_index(["dataset", "method", "metric"])["mean"]
    assert cells["mnist", "stg", "flops_1e6"] == pytest.approx(16.764)
    assert cells["basehock", "gradenfs_epoch", "params_1e5"] == pytest.approx(1.0062)
    assert cells["madelon", "gradenfs_epoch", "density_pct"] == pytest.approx(100 * 6502 / 2502000)


def test_a_usual_point_is_the_main_tables_run_and_the_budgets_cuts_are_listed(filled):
    def runs(name):
        return {
            run_identity(run) for run in Grid(CATALOG, name, methods=["gfs"], datasets=["optdigits"]).runs()
        }

    assert len(runs("gfs/fig4") & runs("gfs/table1")) == 3
    exhibit = filled(Grid(CATALOG, "gradenfs/fig7"), made_up)
    words = texts(exhibit)["md"]
    cuts = (
        "3 of 5 seeds",
        "ε skips 20, 50, 70, 100, 150 and 200.",
        "ε skips dense on BASEHOCK",
        "USPS and MNIST. Reduced budget: at most 3000 training samples",
    )
    assert all(cut in words for cut in cuts)
    assert not Grid(CATALOG, "gradenfs/fig7", "paper").left_out

import io
from dataclasses import replace
from pathlib import Path

import pandas as pd
import pytest

from featsift.baselines import Fisher
from featsift.experiments.catalog import Catalog
from featsift.experiments.cli import _reproduce, main
from featsift.experiments.entries import describe
from featsift.experiments.exhibits.formats import FORMATS, as_csv, as_latex, as_markdown
from featsift.experiments.exhibits.grid import Grid
from featsift.experiments.exhibits.table import BORROWED, SHARED_PRETRAINING, Table
from featsift.experiments.record import Record

ROOT = Path(__file__).parents[2]
CATALOG = Catalog()


def made_up(run, data="one"):
    evaluation = {"evaluator": "svm", "k": run.feasible[0].k, "test": 80.0 + run.seed}
    return describe(run) | {"data": data, "data_note": None, "evaluations": [evaluation]}


@pytest.fixture(scope="module")
def grid():
    return Grid(CATALOG, "gradenfs/table2", methods=["fisher"], datasets=["madelon"])


def test_a_cell_stands_beside_the_published_one(grid):
    header, row = as_csv(Table(grid, made_up)).splitlines()
    assert header.split(",")[:14] == [
        *pd.read_csv(ROOT / "results/published.csv").columns[:10],
        *["runs", "budget", "published_mean", "published_std"],
    ]
    assert row == "gradenfs,table2,madelon,fisher,svm,accuracy,20,,82.0,1.5811,5,standard,53.0,0.0,"
    assert "| Fisher | 82.0 ± 1.6<br>(53.00) |" in as_markdown(Table(grid, made_up))


@pytest.mark.parametrize(
    ("find", "reason"),
    [
        (lambda run: made_up(run) if run.seed else None, "only 4 of 5 runs"),
        (lambda run: made_up(run, data=str(run.seed > 2)), "different copies of the data"),
    ],
)
def test_unlike_or_missing_runs_are_not_averaged(grid, find, reason):
    table = Table(grid, find)
    assert table.row("fisher")[0].mean is None
    assert all(reason in render(table) for render in FORMATS.values())


def test_a_users_text_stays_text(user_folder):
    (user_folder / "method/mine.yaml").write_text(
        "name: =1+1\nlabel: '50% a_b & <b>|\\x'\n_target_: featsift.baselines.Fisher\n"
    )
    table = Table(
        Grid(Catalog(user_folder), "gradenfs/table2", methods=["mine"], datasets=["digits"]), made_up
    )
    assert r"50\% a\_b \& \textless{}b\textgreater{}\textbar{}\textbackslash{}x & 82.0" in as_latex(table)
    assert r"| 50% a_b & \<b>\|\\x | 82.0" in as_markdown(table)
    assert pd.read_csv(io.StringIO(as_csv(table)))["method"][0] == "'=1+1"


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
    assert len(cells) == 11 and (cells["mean"] > 85).all()
    text = (home / "output/gradenfs/table2.md").read_text(encoding="utf-8")
    assert all(
        cut in text for cut in ("quick", "epochs 10 instead of 100", "1 of 5 seeds", "500 training rows")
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
        for part in ("Diabetes (MAE, K=10)", SHARED_PRETRAINING, "Cut for LightGBM: n_estimators 20")
    )
    capsys.readouterr()
    assert main(["reproduce", "gfs/tableA2", *options]) == 0
    assert "To compute: 24 evaluations." in capsys.readouterr().err


def test_the_papers_ids_name_its_own_samples_and_an_error_keeps_three_digits():
    grid = Grid(CATALOG, "gfs/table1", methods=["lasso"], datasets=["mnist", "pdgfr"], seeds=1)
    assert [cell.place for cell in grid.cells] == [("lasso_cv", "mnist_gfs"), ("lasso_cv", "pdgfr")]

    def find(run):
        return made_up(run) | {
            "evaluations": [{"evaluator": "lightgbm", "k": run.feasible[0].k, "test": 0.12345}]
        }

    assert "gfs,table1,mnist,lasso,lightgbm,micro_f1,24," in as_csv(Table(grid, find))
    assert "| LASSO | 0.1<br>(50.22) | 0.123<br>(0.168) |" in as_markdown(Table(grid, find))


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


@pytest.mark.parametrize("name", CATALOG.options["exhibit"])
def test_committed_tables_are_what_the_record_gives(name):
    table = Table(Grid(CATALOG, name), Record(ROOT / "results").find)
    for suffix, render in FORMATS.items():
        assert (ROOT / "results" / f"{name}{suffix}").read_text(encoding="utf-8") == render(table)
    if name == "gradenfs/table2":
        rows = [line for line in as_markdown(table).splitlines() if line.startswith("|")]
        assert "\n".join(rows) in (ROOT / "README.md").read_text(encoding="utf-8")

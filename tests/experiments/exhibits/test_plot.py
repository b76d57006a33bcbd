import re

import matplotlib.image
import pandas as pd
import pytest

from featsift import load_results
from featsift.experiments.cli import main
from featsift.experiments.exhibits.figures import curves, overlap
from featsift.experiments.exhibits.grid import Grid
from featsift.experiments.exhibits.results import BORROWED, Exhibit
from featsift.experiments.render.style import Style, looks
from featsift.experiments.specs.catalog import Catalog
from featsift.experiments.store.entries import describe
from featsift.experiments.store.record import Record, shipped_results
from featsift.experiments.store.results import Results

MINE = """
title: Mine, at $5 or $6
kind: curves
protocol: holdout
evaluator: knn
seeds: 2
k: 5
ks: [2, 5, 10]
datasets: [digits]
methods: [fisher, random]
"""


def test_a_users_exhibit_is_computed_redrawn_and_loaded(home, tmp_path, capsys):
    path = tmp_path / "my fig.v2.yaml"
    path.write_text(MINE)
    assert main(["plot", str(path)]) == 2 and "featsift reproduce" in capsys.readouterr().err
    assert main(["reproduce", str(path), "--jobs=1"]) == 0
    drawn = pd.read_csv(home / "output/my fig.v2.csv").set_index(["method", "k"])["mean"]

    options = ["--methods=fisher", "--width=3", "--height=2", "--dpi=100", "--font=STIXGeneral"]
    assert main(["plot", str(path), *options, "--format=png,pdf,svg"]) == 0
    assert matplotlib.image.imread(home / "output/my fig.v2.png").shape[:2] == (200, 300)
    assert b"STIXGeneral" in (home / "output/my fig.v2.pdf").read_bytes()

    frame = load_results()
    assert len(frame) == 12 and set(frame["study"]) == {"my fig.v2"}
    assert frame.groupby(["method", "k"])["test"].mean().to_dict() == pytest.approx(drawn.to_dict(), abs=1e-4)
    assert list(frame["selected"].map(len)) == list(frame["k"])


def test_the_record_is_drawn_without_data_and_marked(home):
    assert main(["plot", "gradenfs/fig9", "--methods=fisher,cmim", "--format=md,csv,png"]) == 0
    assert BORROWED in (home / "output/gradenfs/fig9.md").read_text(encoding="utf-8")
    assert not (home / "store").exists()
    assert main(["plot", "gradenfs/fig9", "--source=store"]) == 2


def test_the_record_loads_as_the_tables_have_it():
    frame = load_results("record").query("protocol == 'gradenfs' and evaluator == 'svm' and setting == ''")
    scores = frame.query("method == 'fisher' and dataset == 'isolet' and k == 50")["test"]
    table = pd.read_csv(shipped_results() / "gradenfs/table2.csv").set_index(["method", "dataset"])
    assert len(scores) == 5 and scores.mean() == pytest.approx(table["mean"]["fisher", "isolet"], abs=1e-4)


def test_loading_names_what_is_wrong(home):
    with pytest.raises(FileNotFoundError, match="no store"):
        load_results()
    with pytest.raises(ValueError, match="home="):
        load_results(str(home))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["gradenfs/fig9", "--font=No Such"], "no font 'No Such'"),
        (["gradenfs/fig9", "--format=tex"], "figure format 'tex'"),
        (["gradenfs/table2", "--format=png"], "table format 'png'"),
        (["gradenfs/table2", "--width=3"], "is a table"),
        (["gradenfs/table2", "--methods=qs", "--no-bands"], "is a table"),
        (["gradenfs/fig9", "--highlight=qs"], "has no curves"),
        (["gradenfs/fig9", "--xlabel=x"], "no axes to label"),
        (["gradenfs/fig4", "--seeds=1", "--highlight=fischer"], "Did you mean fisher"),
        (["gradenfs/fig9", "--name=fischer=F"], "Did you mean fisher"),
        (["gradenfs/fig9", "--name=fisher=CMIM"], "would both be called 'CMIM'"),
        (["gradenfs/fig99"], "gradenfs/fig9"),
    ],
)
def test_a_bad_option_is_named(arguments, message, home, capsys):
    assert main(["plot", *arguments]) == 2
    assert message in capsys.readouterr().err and not (home / "output").exists()


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (MINE + "colour: red", "colour"),
        (MINE.replace("curves", "curve"), "curves"),
        (MINE.replace("seeds: 2", ""), "seeds"),
        (MINE + "set: {epochs: 3}", "method.epochs"),
        ("based_on: mine.yaml", "based on itself"),
        (MINE + "notes: [{text: Ours., methods: [fischer]}]", "Did you mean fisher"),
        (MINE + "notes: Ours.", "must be a list"),
        ("- a list", "keys and values"),
        ("title: [", "line"),
    ],
)
def test_a_bad_exhibit_is_named(content, message, tmp_path, capsys):
    (tmp_path / "mine.yaml").write_text(content)
    assert main(["reproduce", str(tmp_path / "mine.yaml"), "--dry-run"]) == 2
    assert message in capsys.readouterr().err


def test_a_curve_has_the_means_and_a_band_of_one_deviation(tmp_path):
    (tmp_path / "mine.yaml").write_text(MINE)

    def find(run):
        scores = [
            {"evaluator": "knn", "k": k, "metric": "accuracy", "test": k + 2.0 * run.seed} for k in (2, 5, 10)
        ]
        return describe(run) | {"data": "one", "data_note": None, "evaluations": scores}

    grid = Grid(Catalog(), str(tmp_path / "mine.yaml"))
    (panel,) = curves.draw(Exhibit(grid, Results(map(find, grid.runs()))), Style()).axes
    assert panel.lines[0].get_xydata().tolist() == [[2, 3], [5, 6], [10, 11]]
    assert panel.collections[0].get_paths()[0].vertices[:, 1].max() == pytest.approx(11 + 2**0.5)
    assert (panel.get_xlabel(), panel.get_ylabel()) == ("Features kept (K)", "Accuracy (%)")


def test_overlap_is_the_share_of_common_columns():
    record = Record(shipped_results())
    grid = Grid(Catalog(), "gradenfs/fig9", methods=["fisher", "cmim"])
    first, second = (set(record.find(cell.runs[0])["order"][:20]) for cell in grid.cells)
    share = 5 * len(first & second)
    assert list(overlap.numbers(Exhibit(grid, record.results()))["mean"]) == [100, share, share, 100]


def test_a_method_looks_the_same_in_every_figure_and_like_no_other():
    catalog, seen = Catalog(), {}
    for name in catalog.options["exhibit"]:
        if re.search("/fig", name):
            config = Grid(catalog, name, seeds=1, datasets=["digits"]).config
            chosen = looks("method", config.methods)
            assert all(seen.setdefault(method, look) == look for method, look in chosen.items())
            assert len({look.color for look in chosen.values()}) == len(chosen)
    assert len(set(seen.values())) == len(seen)
    assert looks("method", ["mine", "qs"])["mine"] not in seen.values()

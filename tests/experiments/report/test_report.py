import re
import shutil
import subprocess
from base64 import b64decode

import matplotlib.image
import numpy as np
import pandas as pd
import pytest
from scipy import stats

from featsift import load_results
from featsift.experiments.cli import main
from featsift.experiments.errors import UsageError
from featsift.experiments.execution.planner import make_plan
from featsift.experiments.render.pieces import Piece
from featsift.experiments.render.style import Style
from featsift.experiments.render.tables import Layout, latex
from featsift.experiments.report import ranks, tables
from featsift.experiments.report.comparison import comparisons
from featsift.experiments.report.making import make_report, report_of_evaluations
from featsift.experiments.report.study import Study
from featsift.experiments.store.files import Store
from featsift.experiments.store.manifests import make_manifest, write_manifests
from featsift.experiments.store.rescoring import Rescorer

LABEL = r"=<b>$5 & 10%_\input{x}</b>"


@pytest.fixture
def compare(home):
    def first(k=None, control=None, **only):
        study = Study(Store(home), "featsift", Rescorer(Store(home)), only)
        return comparisons(study, study.labelled(), k, control, 0.05)[0]

    return first


def test_a_report_holds_the_stores_numbers_in_every_format(run, user_folder, home, tmp_path):
    (user_folder / "method/mine.yaml").write_text(f"_target_: mine.Mine\nlabel: '{LABEL}'")
    sweep = (
        "method=mine,fisher,mim,all_features",
        "dataset=digits,breast_cancer",
        "seed=range(4)",
        "k=[2,5]",
    )
    assert run(*sweep, "evaluator=knn", 'study="../my study"') == 0
    assert main(["report", "--study", "../my study", "--metric", "macro_f1"]) == 0
    (folder,) = (home / "output/reports").iterdir()
    page = (folder / "report.html").read_text(encoding="utf-8")
    names = ["scores", "paired", "ranks", "critical-difference", "by-k", "by-time", "overlap", "stability"]
    links = dict(re.findall(r'download="(.*?)" href="data:.*?,(.*?)"', page))
    assert list(links) == [f"{name}.{kind}" for name in names for kind in ("tex", "csv", "pdf")]
    assert all(b64decode(content) == (folder / name).read_bytes() for name, content in links.items())
    assert not re.search(r'(src|href)="(?!data:|#)', page) and "<b>" not in page
    assert "too few datasets for any test" in page

    stored = load_results(metric="macro_f1").query("dataset == 'digits' and k == 5")
    mine, fisher = (stored[stored["method"] == name] for name in ("mine", "fisher"))
    found = {name: pd.read_csv(folder / f"{name}.csv") for name in names}
    row = found["scores"].query("dataset == 'Digits'").iloc[0]
    assert (row["method"], row["mean"]) == (f"'{LABEL}", pytest.approx(mine["test"].mean()))
    row = found["paired"].query("dataset == 'Digits' and method == 'Fisher'").iloc[0]
    plain = stats.ttest_rel(mine["test"], fisher["test"]).statistic
    corrected = plain * np.sqrt(0.25 / (0.25 + 359 / 1294))
    assert row["p"] == pytest.approx(2 * stats.t.sf(abs(corrected), 3), rel=0.01)
    common = [len({*a} & {*b}) for a, b in zip(mine["selected"], fisher["selected"], strict=True)]
    assert found["overlap"].query("dataset == 'Digits'")["overlap"].iloc[0] == pytest.approx(
        20 * np.mean(common)
    )

    if shutil.which("pdflatex"):
        body = "".join(rf"\input{{{name}}}\clearpage" for name in names)
        source = r"\documentclass{article}\usepackage{booktabs,graphicx}"
        source += rf"\begin{{document}}{body}\end{{document}}"
        subprocess.run(
            ["pdflatex", "-halt-on-error", f"-output-directory={tmp_path}", source], cwd=folder, check=True
        )


def test_missing_and_failed_cells_are_shown_and_not_ranked(run, compare):
    shared = ("dataset=digits,breast_cancer", "k=3", "evaluator=knn")
    assert run("method=mine", "method.act=rank,raise", "seed=[0,1,2]", *shared) == 1
    assert (
        run("method=fisher", "seed=[0,1]", *shared)
        == run("method=fisher", "seed=2", "k=3", "evaluator=knn")
        == 0
    )
    comparison = compare(control="mine act=rank")
    lacking = tables.gaps(comparison).numbers.groupby(["Method", "problem"]).size()
    assert {(method, problem[:35]): count for (method, problem), count in lacking.items()} == {
        ("mine act=raise", "Failed: RuntimeError: planted fault"): 6,
        ("Fisher", "Not run: it was not asked for, or t"): 1,
    }
    failed, _, fisher = tables.scores(comparison).table.rows
    assert [box.text for box in failed[1:]] == ["missing"] * 2
    assert (fisher[1].notes, fisher[1].rank, fisher[2].notes) == (
        ["Only 2 of the 3 splits, so not ranked."],
        0,
        [],
    )
    *_, piece = ranks.across(comparison)
    assert set(piece.numbers["datasets"]) == {1}
    assert piece.table.notes[1:] == [
        "mine act=raise is left out, since it is complete on no dataset.",
        "Breast cancer is left out, since it lacks scores of Fisher.",
    ]


def test_a_stopped_sweep_and_a_stray_setting_can_be_compared(run, sweep, home, compare):
    plan = make_plan(sweep("method=mim,fisher", "seed=range(9)", "k=2"), Store(home))
    write_manifests([make_manifest(*each) for each in plan.runs], Store(home))
    assert (
        run("method=mim,fisher", "seed=0,1", "k=2")
        == run("method=mim", "method.bins=3", "seed=2", "k=2")
        == 0
    )
    assert compare().study.notes == ["6 splits of digits, which no method has finished, are left out."]
    assert set(tables.gaps(compare()).numbers["problem"].str[:12]) == {"Not finished", "Not run: it "}
    narrowed = compare(seeds=3, method=["fisher", "mim bins=5"])
    assert narrowed.methods == ["Fisher", "MIM bins=5"] and tables.gaps(compare(seeds=2)) is None


def test_only_the_latest_code_is_compared_even_after_an_edit_is_undone(run, edit, compare):
    def mean():
        assert run("method=mine", "k=3", "seed=[0,1]") == 0
        return compare().summary["mean"].item()

    first = mean()
    edit("mine.py", "X.var", "-X.var")
    assert mean() < first
    assert compare().study.notes == ["2 evaluations from an earlier version of the method mine are left out."]
    edit("mine.py", "-X.var", "X.var")
    assert mean() == first


def test_the_lower_error_ranks_first_and_a_fixed_test_part_is_not_tested(run, compare):
    fixed = ("dataset=diabetes", "dataset.provided_train=300", "protocol=gradenfs")
    assert run("method=lasso,random", *fixed, "seed=[0,1,2]", "k=2", "evaluator=knn") == 0
    comparison = compare()
    (row,) = tables.paired(comparison).numbers.itertuples()
    assert (row.control, row.difference > 0, np.isnan(row.p)) == ("Lasso", True, True)
    assert list(ranks.across(comparison))[-1].numbers["method"].tolist() == ["Lasso", "Random"]


@pytest.mark.parametrize(
    ("sweep", "x", "values"),
    [
        ("method.bins=2,4,16", "bins", [2, 4, 16]),
        ("protocol.label_fraction=0.1,0.3", "protocol.label_fraction", [0.1, 0.3]),
        ("evaluator.C=0.1,10", "evaluator.C", [0.1, 10]),
    ],
)
def test_scores_against_a_swept_setting(sweep, x, values, run, tmp_path):
    assert run("method=mim", sweep, "dataset=breast_cancer", "seed=[0,1]", "k=3") == 0
    assert main(["report", "--x", x, "--out", str(tmp_path / "out")]) == 0
    numbers = pd.read_csv(tmp_path / "out/by-setting.csv").sort_values("x")
    assert numbers["x"].tolist() == values and set(numbers["method"]) == {"MIM"}
    expected = load_results().groupby(["setting", "evaluator"])["test"].mean()
    assert sorted(numbers["mean"]) == pytest.approx(sorted(expected))


def test_a_long_table_is_cut_into_floats():
    rows = [tables.boxes(["Digits" * (not row), row]) for row in range(40)]
    piece = Piece("long", "Long", pd.DataFrame(), Layout("Long.", tables.boxes("AB"), rows))
    tex = piece.files("long")["tex"].decode()
    assert tex.count(r"\begin{table*}") == 2 and r"Digits & 36 \\" in tex


def test_a_tuned_method_is_one_row_and_says_so(run, compare):
    assert (
        run("method=mim,fisher", "tune=3", "seed=range(3)", "k=2")
        == run("method=mim", "seed=range(3)", "k=2")
        == 0
    )
    comparison = compare()
    assert comparison.methods == ["Fisher", "MIM", "MIM tune=3"] and tables.gaps(comparison) is None
    assert comparison.notes == [
        "Settings tried on each split's validation samples: 3 for MIM tune=3; 1 for Fisher, MIM."
    ]


def test_a_report_takes_a_style_and_a_name_keeps_its_settings(run, home, tmp_path, capsys):
    assert run("method=mim", "method.bins=3", "k=[2,3]") == run("method=fisher", "k=[2,3]") == 0
    style = ["--width=3", "--height=2", "--dpi=50", "--font=STIXGeneral", "--xlabel=Genes", "--no-bands"]
    style += [f"--name=mim={LABEL}", "--highlight=mim", "--format=png,tex"]
    assert main(["report", f"--out={tmp_path / 'out'}", *style]) == 0
    assert f"{LABEL} bins=3" in capsys.readouterr().out
    assert matplotlib.image.imread(tmp_path / "out/by-k.png").shape[:2] == (100, 150)
    assert {path.suffix for path in (tmp_path / "out").iterdir()} == {".html", ".png", ".tex"}
    tex, page = ((tmp_path / "out" / name).read_text("utf-8") for name in ("by-k.tex", "report.html"))
    assert "{by-k.png}" in tex and f"{latex(LABEL)} bins=3 is drawn on top" in tex and "<b>" not in page

    store = Store(home)
    with pytest.raises(UsageError, match="would both be called 'MIM bins=3'"):
        make_report(store, "featsift", Rescorer(store), tmp_path, Style(names={"fisher": "MIM bins=3"}))
    with pytest.raises(UsageError, match="Did you mean font_size"):
        report_of_evaluations(store, "featsift", Rescorer(store), tmp_path, (), {"fontsize": 9})


def test_among_many_methods_ones_own_is_highlighted_or_else_a_named_control(run, compare):
    assert run("method=mine,fisher,mim,random,all_features", "k=2") == 0
    assert compare().emphasis(Style()).highlighted == ("mine",)
    assert compare(control="mim").emphasis(Style()).highlighted == ("MIM",)


def test_a_report_replaces_only_an_earlier_reports_files(run, tmp_path, capsys):
    assert run("method=mim,fisher", "k=2") == 0
    (folder := tmp_path / "paper").mkdir()
    (folder / "scores.tex").write_text("mine")
    assert main(["report", "--out", str(folder)]) == 2
    assert "no report wrote" in capsys.readouterr().err
    (folder / "scores.tex").rename(folder / "main.tex")
    assert main(["report", "--out", str(folder)]) == 0 and (folder / "paired.tex").exists()
    assert main(["report", "--out", str(folder), "--methods", "mim"]) == 0
    assert not (folder / "paired.tex").exists() and (folder / "main.tex").read_text() == "mine"


@pytest.mark.parametrize(
    ("option", "message"),
    [
        ("--study=featsif", "Did you mean featsift"),
        ("--control=fischer", "Did you mean fisher"),
        ("--datasets=digit", "Did you mean digits"),
        ("--x=method.bins", "Unknown swept setting"),
        ("--highlight=fischer", "Did you mean fisher"),
        ("--name=fischer=F", "Did you mean fisher"),
        ("--format=pgn", "Did you mean png"),
        ("--k=7", "They have 2"),
        ("--metric=r2", "no dataset here"),
    ],
)
def test_mistakes_are_refused(option, message, run, capsys):
    assert run("method=fisher", "k=2") == 0
    assert main(["report", option]) == 2
    assert message in capsys.readouterr().err

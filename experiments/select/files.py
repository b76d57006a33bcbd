"""What ``--out`` writes: the ranking, the reduced table and the report."""

from collections.abc import Sequence
from importlib.resources import files
from io import StringIO
from pathlib import Path

import numpy as np
import pandas as pd
from jinja2 import Environment, StrictUndefined

from featsift.experiments.errors import UsageError
from featsift.experiments.home import replacing
from featsift.experiments.render.charts import Chart, Curve, draw_charts
from featsift.experiments.render.csv import as_csv
from featsift.experiments.render.style import COLOURS, Look, Style
from featsift.experiments.select import findings as words
from featsift.experiments.select.assessment import Assessment
from featsift.experiments.select.findings import Findings
from featsift.experiments.select.relations import ALIKE
from featsift.experiments.select.scoring import is_share

NAMES = ("report.html", "ranking.csv", "reduced.csv")
_MARK = b'<meta name="generator" content="featsift">'
_RUNNERS_UP = 15


def check_folder(folder: Path, inputs: Sequence[str]) -> None:
    """Only an earlier report's files may be replaced, and never a file that is being read."""
    if any(each.exists() and not each.is_dir() for each in (folder, *folder.parents)):
        raise UsageError(f"--out {folder} is not a folder.")
    present = [folder / name for name in NAMES if (folder / name).exists()]
    for path in present:
        if any(Path(each).exists() and path.samefile(each) for each in inputs):
            raise UsageError(
                f"--out {folder} would overwrite {path}, which is being read. Name another folder."
            )
    if present and not (present[0].is_file() and _MARK in present[0].read_bytes()):
        raise UsageError(
            f"--out {folder} has a {present[0].name} that featsift did not write. Name another folder."
        )


def write_files(folder: Path, assessment: Assessment, findings: Findings) -> list[Path]:
    problem = assessment.problem
    order, names = assessment.choice.order, problem.names
    ranking = pd.DataFrame(
        {
            "rank": np.arange(len(order)) + 1,
            "column": [names[each] for each in order],
            "selected": np.arange(len(order)) < assessment.k,
            "score": assessment.choice.scores,
            "share_of_folds": assessment.shares[order].round(4),
            "importance": assessment.importances[order].round(6),
        }
    )
    kept = [*problem.context, *map(problem.column, assessment.features), problem.target]
    reduced = pd.DataFrame({column.name: column.words.astype(object) for column in kept})
    contents = _report(assessment, findings), as_csv(ranking, None), as_csv(reduced, None)
    for name, content in zip(NAMES, contents, strict=True):
        with replacing(folder / name) as temporary:
            temporary.write_bytes(content.encode())
    return [folder / name for name in NAMES]


def _report(assessment: Assessment, findings: Findings) -> str:
    names, chosen = assessment.problem.names, assessment.features
    others = [
        each
        for each in np.argsort(-assessment.shares, kind="stable")[: len(chosen) + _RUNNERS_UP]
        if each not in chosen
    ]
    largest = max(assessment.importances.max(), 1e-12)
    lines = [
        {
            "name": names[each],
            "folds": round(assessment.shares[each] * assessment.n_folds),
            "drop": words.figure(findings, assessment.importances[each]),
            "bar": max(0, assessment.importances[each]) / largest,
        }
        for each in [*chosen, *[each for each in others[:_RUNNERS_UP] if assessment.shares[each]]]
    ]
    template = (files(__package__) / "report.html").read_text(encoding="utf-8")
    page = Environment(autoescape=True, undefined=StrictUndefined, trim_blocks=True).from_string(template)
    return page.render(
        found=findings,
        file=Path(assessment.problem.source).name,
        task=words.task(findings),
        metric=words.metric(findings),
        comparison=words.comparison(findings),
        remarks=words.remarks(findings),
        chosen=lines[: assessment.k],
        runners_up=lines[assessment.k :],
        chart=_chart(assessment, findings),
        alike=ALIKE,
    )


def _chart(assessment: Assessment, findings: Findings) -> str:
    """Score against K, as SVG. It has none of the table's text."""
    scale, sizes = 100 if is_share(findings["metric"]) else 1, list(assessment.curve)
    curves = []
    for label, curve, look in (
        ("Selected", assessment.curve, Look(COLOURS[0], "o")),
        ("Random", assessment.random_curve, Look("#888888", "s")),
    ):
        values, errors = scale * np.array(list(curve.values())).T
        curves.append(Curve(label, look, sizes, values, errors))
    curves.append(Curve("All features", Look("black", "", "--"), None, scale * assessment.everything.value))
    curves.append(Curve("Chance", Look("#888888", "", ":"), None, scale * assessment.chance))
    y_label, ticks = f"Held-out {words.metric(findings)}", {str(size): float(size) for size in sizes}
    chart = Chart(
        "", "Features kept (K)", y_label, curves, ticks, "log", {f"K = {assessment.k}": assessment.k}
    )
    with (style := Style(width=7, font_size=9)).applied():
        figure = draw_charts([chart], style)
        figure.savefig(
            drawing := StringIO(), format="svg", metadata=dict.fromkeys(["Date", "Creator", "Type", "Format"])
        )
    return drawing.getvalue()[drawing.getvalue().index("<svg") :]

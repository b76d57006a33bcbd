"""From a study's name to its report. The command and the Python API both call this."""

import warnings
from collections.abc import Container, Mapping, Sequence
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any

from featsift.experiments.errors import UsageError, check_name
from featsift.experiments.render.pictures import PICTURES
from featsift.experiments.render.pieces import FORMATS
from featsift.experiments.render.style import Style
from featsift.experiments.render.tables import as_text
from featsift.experiments.report.comparison import comparisons
from featsift.experiments.report.page import write_report
from featsift.experiments.report.study import Study
from featsift.experiments.store.files import Store
from featsift.experiments.store.rescoring import Rescorer

#: The keywords of ``make_report`` that are options of the command.
CHOICES = ("methods", "datasets", "evaluators", "seeds", "k", "control", "x", "alpha")


@dataclass
class Report:
    """``files`` are those beside the ``page``. The ``scores`` and the ``notes`` are text to print."""

    page: Path
    files: list[Path]
    scores: list[str]
    notes: list[str]


def make_report(
    store: Store,
    name: str,
    rescorer: Rescorer,
    folder: Path,
    style: Style,
    *,
    methods: Sequence[str] | None = None,
    datasets: Sequence[str] | None = None,
    evaluators: Sequence[str] | None = None,
    seeds: int | None = None,
    k: int | None = None,
    control: str | None = None,
    x: str | None = None,
    alpha: float = 0.05,
    evaluations: Container[str] | None = None,
) -> Report:
    """Write the report of the study ``name``, and print nothing.

    The keywords are the command's options, apart from ``evaluations``: the keys of those to keep.
    """
    for each in style.formats or ():
        check_name("format", each, {*FORMATS, *PICTURES})
    only = {"method": methods, "dataset": datasets, "evaluator": evaluators, "seeds": seeds}
    study, choices = (
        Study(store, name, rescorer, only | {"keys": evaluations}, style.names),
        (k, control, alpha),
    )
    rows, swept = study.labelled(), []
    parts = comparisons(study, rows, *choices)
    if control and not ((rows["id"] == control) | (rows["Method"] == control)).any():
        check_name("control", control, set(rows["id"]))
    for each in style.highlight or ():
        check_name("method to highlight:", each, {*rows["id"], *rows["method"]})
    if k and k not in set(rows["k"]):
        raise UsageError(f"No run has K = {k}. They have {', '.join(map(str, sorted(set(rows['k']))))}.")
    if x:
        known = study.swept()
        x = next((each for each in sorted(known) if each.partition(".")[2] == x), x)
        check_name("swept setting", x, known)
        swept = comparisons(study, study.labelled(x), *choices) if x != "k" else []
    notes, scores = list(study.notes), []
    for part in parts:
        absent = [
            each
            for group in ("Method", "Dataset")
            for each in sorted(set(rows[group]) - set(part.given[group]))
        ]
        if absent:
            notes.append(f"Not run with {part.title}: {', '.join(absent)}.")

    with warnings.catch_warnings(record=True) as caught:  # matplotlib's come again for each file
        (page, *files), pieces = write_report(folder, name, notes, parts, swept, x or "", style)
    notes += [f"Drawing: {each.message}" for each in caught]
    for piece in pieces:
        if isinstance(piece, str):
            notes.append(piece)
        elif piece.table and piece.name == "missing":
            notes.append(f"{piece.table.caption} The page says which, and why.")
        elif piece.table and piece.name == "scores":
            scores.append(as_text(piece.table))
    return Report(page, files, scores, list(dict.fromkeys(notes)))


def report_of_evaluations(
    store: Store,
    name: str,
    rescorer: Rescorer,
    folder: Path,
    evaluations: Container[str],
    options: Mapping[str, Any],
) -> Report:
    """For Python, where the fields of ``Style`` and the ``CHOICES`` come as one set of ``options``."""
    styles = {each.name for each in fields(Style)}
    for option in options:
        check_name("option", option, {*styles, *CHOICES})
    style = Style(**{option: value for option, value in options.items() if option in styles})
    choices = {option: value for option, value in options.items() if option in CHOICES}
    for option in ("methods", "datasets", "evaluators"):
        if isinstance(choices.get(option), str):
            choices[option] = [choices[option]]
    return make_report(store, name, rescorer, folder, style, evaluations=evaluations, **choices)

"""Writing a table as Markdown, LaTeX, CSV and terminal text."""

import re
from collections.abc import Callable
from math import floor, log10
from pathlib import Path

import pandas as pd

from featsift.experiments.exhibits.table import Result, Table
from featsift.experiments.store import replacing

_LATEX = {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "±": r"$\pm$",
    "[": "{[}",
    "*": "{*}",
} | {character: "\\" + character for character in "&%$#_{}"}


def _latex(text: str) -> str:
    return text.translate(str.maketrans(_LATEX))


def _markdown(text: str) -> str:
    # An underscore inside a word is already plain.
    return re.sub(r"([\\`*<|]|\](?=\()|(?<![^\W_])_|_(?![^\W_]))", r"\\\1", text)


def _decimals(result: Result, value: float) -> int:
    """One for a percentage. An error has no fixed scale, and gets three significant digits."""
    if result.cell.dataset.task == "classification" or not value:
        return 1
    return max(0, 2 - floor(log10(value)))


def _ours(result: Result) -> str:
    if result.mean is None:
        return "n/a"
    places = _decimals(result, result.mean)
    return f"{result.mean:.{places}f}" + ("" if result.std is None else f" ± {result.std:.{places}f}")


def _theirs(result: Result) -> str:
    value = result.published_mean
    return "" if value is None else f"({value:.{2 if value == round(value, 2) else 3}f})"


def _layout(table: Table, escape: Callable[[str], str], mark: str) -> tuple[list[str], list[list[list[str]]]]:
    """The header, and for each method a line of our figures and a line of published ones.

    ``mark`` formats footnote numbers. A note that holds for a whole row or column is marked at its head.
    """
    numbers, grid = table.footnotes(), table.grid
    rows = [table.row(method.name) for method in grid.methods]

    def common(results: list[Result]) -> set[str]:
        filled = [result for result in results if result.scores] or results
        return set.intersection(*(set(result.notes) for result in filled))

    def marked(text: str, notes: set[str]) -> str:
        listed = ",".join(map(str, sorted(numbers[note] for note in notes)))
        return escape(text) + (mark.format(listed) if notes else "")

    by_column = [common(list(column)) if len(rows) > 1 else set() for column in zip(*rows, strict=True)]
    header = [
        "Method",
        *(marked(table.heading(each), notes) for each, notes in zip(grid.datasets, by_column, strict=True)),
    ]
    body = []
    for method, row in zip(grid.methods, rows, strict=True):
        by_row = common(row) - set.union(*by_column)
        ours = [
            marked(_ours(result), set(result.notes) - by_row - notes)
            for result, notes in zip(row, by_column, strict=True)
        ]
        body.append([[marked(method.label, by_row), *ours], ["", *map(_theirs, row)]])
    return header, body


def as_markdown(table: Table) -> str:
    header, body = _layout(table, _markdown, "<sup>[{}]</sup>")
    rows = [header, ["---", *["---:"] * (len(header) - 1)]]
    rows += [["<br>".join(filter(None, pair)) for pair in zip(*lines, strict=True)] for lines in body]
    blocks = [
        _markdown(table.caption()),
        "\n".join(f"| {' | '.join(row)} |" for row in rows),
        "\n".join(f"{number}. {_markdown(note)}" for note, number in table.footnotes().items()),
        "\n".join(f"- {_markdown(note)}" for note in table.grid.config.notes),
    ]
    return "\n\n".join(filter(None, blocks)) + "\n"


def as_latex(table: Table) -> str:
    header, body = _layout(table, _latex, r"\textsuperscript{{[{}]}}")
    rows = []
    for ours, theirs in body:
        rows.append(" & ".join(ours) + r" \\")
        if any(theirs):
            rows.append(" & ".join(cell and rf"\footnotesize{cell}" for cell in theirs) + r" \\[2pt]")
    notes = [rf"\textsuperscript{{[{number}]}}{_latex(note)}" for note, number in table.footnotes().items()]
    lines = [
        r"% Needs \usepackage{booktabs,graphicx}.",
        r"\begin{table*}",
        r"\centering",
        rf"\caption{{{_latex(table.caption())}}}",
        r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%",
        rf"\begin{{tabular}}{{l{'c' * (len(header) - 1)}}}",
        r"\toprule",
        " & ".join(header) + r" \\",
        r"\midrule",
        *rows,
        r"\bottomrule",
        r"\end{tabular}}",
        r"\par\smallskip\parbox{\linewidth}{\footnotesize",
        *notes,
        *map(_latex, table.grid.config.notes),
        "}",
        r"\end{table*}",
    ]
    return "\n".join(lines) + "\n"


def as_csv(table: Table) -> str:
    # A leading apostrophe keeps a spreadsheet from running a name as a formula.
    return (
        table.frame().replace(r"^([=+\-@\t\r])", r"'\1", regex=True).to_csv(index=False, lineterminator="\n")
    )


def as_text(table: Table) -> str:
    header, body = _layout(table, str, " [{}]")
    rows = [line for lines in body for line in lines if any(line)]
    frame = pd.DataFrame([row[1:] for row in rows], index=[row[0] for row in rows], columns=header[1:])
    notes = [f"[{number}] {note}" for note, number in table.footnotes().items()]
    return "\n".join([table.caption(), "", frame.to_string(), "", *notes, *table.grid.config.notes])


FORMATS = {".md": as_markdown, ".tex": as_latex, ".csv": as_csv}


def write_table(table: Table, folder: Path) -> list[Path]:
    """Write every format below ``folder``, and return the paths."""
    paths = [folder / f"{table.grid.name}{suffix}" for suffix in FORMATS]
    for path, render in zip(paths, FORMATS.values(), strict=True):
        with replacing(path) as temporary:
            temporary.write_text(render(table), encoding="utf-8", newline="\n")
    return paths

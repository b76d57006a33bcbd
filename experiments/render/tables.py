"""A table with its best cells marked, and writing it as Markdown, LaTeX and terminal text."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from math import floor, log10

import pandas as pd

_LATEX = {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "±": r"$\pm$",
    "[": "{[}",
    "ε": r"$\epsilon$",
    "α": r"$\alpha$",  # noqa: RUF001
    "β": r"$\beta$",
    "*": "{*}",
    "\N{MINUS SIGN}": "$-$",
    "²": r"\textsuperscript{2}",
    "χ": r"$\chi$",
} | {character: "\\" + character for character in "&%$#_{}"}


@dataclass
class Box:
    """A heading or a cell. ``rank`` is 1 for the best, 2 for the second best, and otherwise 0."""

    text: str = ""
    published: str = ""
    notes: list[str] = field(default_factory=list)
    rank: int = 0


@dataclass
class Layout:
    """``header`` and each of ``rows`` start with ``stubs`` headings."""

    caption: str
    header: list[Box]
    rows: list[list[Box]]
    stubs: int = 1
    notes: list[str] = field(default_factory=list)
    ranked: bool = False

    @cached_property
    def footnotes(self) -> dict[str, int]:
        marked = dict.fromkeys(
            note for line in (self.header, *self.rows) for box in line for note in box.notes
        )
        return {note: number for number, note in enumerate(marked, start=1)}

    def full_caption(self, second: str = "italic") -> str:
        """With a key to the marks. ``second`` is the style of the second best."""
        return (
            f"{self.caption} The best is bold, and the second best {second}." if self.ranked else self.caption
        )


def boxes(texts: Iterable[object]) -> list[Box]:
    return [Box(str(text)) for text in texts]


def mean_and_spread(mean: float, spread: float | None, decimals: int) -> str:
    return f"{mean:.{decimals}f}" if spread is None else f"{mean:.{decimals}f} ± {spread:.{decimals}f}"


def significant_decimals(typical: float) -> int:
    """The decimals that give three significant digits, for an error, which has no fixed scale."""
    return max(0, 2 - floor(log10(typical))) if typical > 0 else 2


def mark_best(competing: Sequence[tuple[Box, float]]) -> None:
    """Rank the two highest values, but never the last. Round them first, so that they tie as printed."""
    best = sorted({value for _, value in competing}, reverse=True)[: max(0, min(2, len(competing) - 1))]
    for box, value in competing:
        box.rank = best.index(value) + 1 if value in best else 0


def latex(text: str) -> str:
    return text.translate(str.maketrans(_LATEX))


def markdown(text: str) -> str:
    # An underscore inside a word is already plain.
    return re.sub(r"([\\`*<|]|\](?=\()|(?<![^\W_])_|_(?![^\W_]))", r"\\\1", text)


def _cells(
    table: Layout, escape: Callable[[str], str], mark: str, ranks: tuple[str, str]
) -> Callable[[list[Box]], list[str]]:
    """A function that writes a line's boxes. ``mark`` formats footnotes, and ``ranks`` the two best."""

    def write(box: Box) -> str:
        listed = ",".join(map(str, sorted(table.footnotes[note] for note in box.notes)))
        return ("{}", *ranks)[box.rank].format(escape(box.text)) + (mark.format(listed) if listed else "")

    return lambda line: list(map(write, line))


def as_markdown(table: Layout) -> str:
    write = _cells(table, markdown, "<sup>[{}]</sup>", ("**{}**", "*{}*"))
    rows = [write(table.header), ["---"] * table.stubs + ["---:"] * (len(table.header) - table.stubs)]
    rows += [
        [
            "<br>".join(filter(None, [ours, box.published]))
            for ours, box in zip(write(line), line, strict=True)
        ]
        for line in table.rows
    ]
    blocks = [
        markdown(table.full_caption()),
        "\n".join(f"| {' | '.join(row)} |" for row in rows),
        "\n".join(f"{number}. {markdown(note)}" for note, number in table.footnotes.items()),
        bullets(table.notes),
    ]
    return "\n\n".join(filter(None, blocks)) + "\n"


def bullets(notes: list[str]) -> str:
    return "\n".join(f"- {markdown(note)}" for note in notes)


def as_latex(table: Layout) -> str:
    write = _cells(table, latex, r"\textsuperscript{{[{}]}}", (r"\textbf{{{}}}", r"\underline{{{}}}"))
    rows = []
    for line in table.rows:
        rows.append(" & ".join(write(line)) + r" \\")
        if any(box.published for box in line):
            rows.append(
                " & ".join(box.published and rf"\footnotesize{box.published}" for box in line) + r" \\[2pt]"
            )
    notes = [rf"\textsuperscript{{[{number}]}}{latex(note)}" for note, number in table.footnotes.items()]
    lines = [
        r"% Needs \usepackage{booktabs,graphicx}.",
        r"\begin{table*}",
        r"\centering",
        rf"\caption{{{latex(table.full_caption('underlined'))}}}",
        r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%",
        rf"\begin{{tabular}}{{{'l' * table.stubs}{'c' * (len(table.header) - table.stubs)}}}",
        r"\toprule",
        " & ".join(write(table.header)) + r" \\",
        r"\midrule",
        *rows,
        r"\bottomrule",
        r"\end{tabular}}",
        r"\par\smallskip\parbox{\linewidth}{\footnotesize",
        *notes,
        *map(latex, table.notes),
        "}",
        r"\end{table*}",
    ]
    return "\n".join(lines) + "\n"


def as_text(table: Layout) -> str:
    write, rows = _cells(table, str, " [{}]", ("{}", "{}")), []
    for line in table.rows:
        rows.append(write(line))
        if any(box.published for box in line):
            rows.append([box.published for box in line])
    frame = pd.DataFrame(
        [row[table.stubs :] for row in rows],
        index=["  ".join(row[: table.stubs]) for row in rows],
        columns=write(table.header)[table.stubs :],
    )
    notes = [f"[{number}] {note}" for note, number in table.footnotes.items()]
    return "\n".join([table.caption, "", frame.to_string(), "", *notes, *table.notes])

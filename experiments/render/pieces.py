"""A table or figure of a report, and its files."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from textwrap import fill

import pandas as pd
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.lines import Line2D
from matplotlib.textpath import text_to_path

from featsift.experiments.render.csv import as_csv
from featsift.experiments.render.pictures import PICTURES, picture
from featsift.experiments.render.tables import Box, Layout, as_latex, latex

FORMATS = ("tex", "csv", "pdf")
_SIZE, _LINE, _GAP = 8, 12, 12  # in points
_PAGE_ROWS = 36


@dataclass
class Piece:
    """``numbers`` are those behind it. It has a ``table``, or a ``figure`` and a ``caption``."""

    name: str
    heading: str
    numbers: pd.DataFrame
    table: Layout | None = None
    figure: Figure | None = None
    caption: str = ""

    def files(self, stem: str, formats: Sequence[str] | None = None) -> dict[str, bytes]:
        """The content of each format. Call it under the style."""
        formats = list(dict.fromkeys(formats or FORMATS))
        if self.table:
            tex = "\n".join(map(as_latex, _pages(self.table)))
        else:
            included = "png" if "png" in formats and "pdf" not in formats else "pdf"
            if "tex" in formats and included not in formats:
                formats.append(included)
            tex = _included(f"{stem}.{included}", self.caption)
        made = {"tex": tex.encode(), "csv": as_csv(self.numbers.rename(columns=str.lower), 12).encode()}
        if pictures := [kind for kind in formats if kind in PICTURES]:
            figure = _printed(self.table) if self.table else self.figure
            assert figure
            made |= {kind: picture(figure, kind, self.caption or None) for kind in pictures}
        return {kind: made[kind] for kind in formats}


def _pages(table: Layout) -> Iterator[Layout]:
    """A float cannot run over a page. Each part starts with the heading that its first row stands under."""
    for start in range(0, len(table.rows), _PAGE_ROWS):
        first, *rest = table.rows[start : start + _PAGE_ROWS]
        heading = next((line[0] for line in table.rows[start::-1] if line[0].text), first[0])
        caption = "Continued." if start else table.caption
        yield replace(table, caption=caption, rows=[[heading, *first[1:]], *rest])


def _included(file: str, caption: str) -> str:
    lines = [r"% Needs \usepackage{graphicx}.", r"\begin{figure*}", r"\centering"]
    lines += [
        rf"\resizebox{{\ifdim\width>\linewidth\linewidth\else\width\fi}}{{!}}{{\includegraphics{{{file}}}}}"
    ]
    return "\n".join([*lines, rf"\caption{{{latex(caption)}}}", r"\end{figure*}", ""])


def _printed(table: Layout) -> Figure:
    """The table on a page of its own size, for those who have no LaTeX."""

    def text(box: Box) -> str:
        return box.text + "".join(f" [{table.footnotes[note]}]" for note in box.notes)

    def width_of(column: tuple[Box, ...]) -> float:
        longest = sorted(map(text, column), key=len)[-5:]
        bold = FontProperties(size=_SIZE, weight="bold")
        return (
            max(text_to_path.get_text_width_height_descent(each, bold, False)[0] for each in longest) + _GAP
        )

    lines = [table.header, *table.rows]
    widths = list(map(width_of, zip(*lines, strict=True)))
    width = max(sum(widths), 300) + 2 * _GAP
    letters = int((width - 2 * _GAP) / (0.56 * _SIZE))
    above = fill(table.full_caption(), letters).splitlines()
    notes = [*(f"[{number}] {note}" for note, number in table.footnotes.items()), *table.notes]
    below = [line for note in notes for line in fill(note, letters).splitlines()]
    height = _LINE * (len(above) + len(lines) + len(below) + 3)
    figure = Figure((width / 72, height / 72))

    def put(across: float, line: float, words: str, rank: int = 0) -> None:
        looks = {"weight": "bold" if rank == 1 else "normal", "style": "italic" if rank == 2 else "normal"}
        figure.text(across / width, 1 - _LINE * (line + 1.5) / height, words, size=_SIZE, fontdict=looks)

    for place, words in [*enumerate(above), *enumerate(below, len(above) + len(lines) + 1)]:
        put(_GAP, place, words)
    for place, line in enumerate(lines, len(above)):
        for column, box in enumerate(line):
            put(_GAP + sum(widths[:column]), place + 0.5, text(box), box.rank)
    for place, thickness in ((0, 0.8), (1, 0.4), (len(lines), 0.8)):
        level = 1 - _LINE * (len(above) + place + 1.27) / height
        figure.add_artist(
            Line2D([_GAP / width, (_GAP + sum(widths)) / width], [level] * 2, color="k", lw=thickness)
        )
    return figure

"""Laying out a figure's panels and its legend."""

from collections.abc import Sequence
from math import ceil
from textwrap import fill
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from featsift.experiments.render.style import COLUMN, PAGE, Style

_LEGEND_LINE = 1.6 / 72  # inches a point of font
_NARROWEST, _LOWEST = 24, 22  # a panel with its labels, in letters
_TALLEST = 2.6  # inches


def wrapped(text: str, inches: float, style: Style) -> str:
    """On as many lines as it needs to be no wider. A line break in the text is kept."""
    letters = max(8, int(inches / style.inches(1)))
    return "\n".join(fill(line, letters, break_on_hyphens=False) for line in text.splitlines())


def flowed(count: int, style: Style, shape: float = 0.8) -> tuple[Figure, list[Axes]]:
    """As many panels to a row as are legible. ``shape`` is a panel's height over its width."""
    width = style.width or (COLUMN if count == 1 else PAGE)
    rows = ceil(count / max(1, min(3, int(width / style.inches(_NARROWEST)))))
    columns = ceil(count / rows)
    height = rows * max(style.inches(_LOWEST), min(_TALLEST, shape * width / columns))
    figure = Figure((width, style.height or height), layout="constrained")
    return figure, [figure.add_subplot(rows, columns, place + 1) for place in range(count)]


def label_panels(panels: Sequence[Axes], texts: Sequence[tuple[str, str, str]], style: Style) -> None:
    """Give each its title, x label and y label. A label that a whole row or column shares is written once."""
    width, height, columns = panel_size(panels[0])
    x_labels = [x if style.xlabel is None else style.xlabel for _, x, _ in texts]
    y_labels = [y if style.ylabel is None else style.ylabel for _, _, y in texts]
    for place, (panel, (title, _, _)) in enumerate(zip(panels, texts, strict=True)):
        column = place % columns
        panel.set_title(wrapped(title, width - style.inches(4), style))
        if place + columns >= len(panels) or len(set(x_labels[column::columns])) > 1:
            panel.set_xlabel(wrapped(x_labels[place], width - style.inches(7), style))
        if column == 0 or len(set(y_labels[place - column :][:columns])) > 1:
            panel.set_ylabel(wrapped(y_labels[place], height - style.inches(3), style))


def panel_size(panel: Axes) -> tuple[float, float, int]:
    """The width and height that a panel has with its labels, and the number of panels in a row."""
    grid, figure = panel.get_gridspec(), panel.figure
    assert grid and isinstance(figure, Figure)
    return figure.get_figwidth() / grid.ncols, figure.get_figheight() / grid.nrows, grid.ncols


def add_heading(figure: Figure, text: str, style: Style) -> None:
    """Small print above the panels. The figure grows to hold it, unless its height is set."""
    text = wrapped(text, figure.get_figwidth(), style)
    figure.suptitle(text, size="small", style="italic")
    added = len(text.splitlines()) * _LEGEND_LINE * style.font_size
    figure.set_figheight(style.height or figure.get_figheight() + added)


def gridded(rows: int, columns: int, style: Style, width: float, heading: float) -> tuple[Figure, Any]:
    """Square panels without ticks, each under ``heading`` lines of text."""
    width = style.width or width
    height = rows * (0.88 * width / columns + heading * _LEGEND_LINE * style.font_size) + 0.15
    figure = Figure((width, style.height or height), layout="constrained")
    panels = figure.subplots(rows, columns, squeeze=False, subplot_kw={"xticks": [], "yticks": []})
    return figure, panels


def add_legend(figure: Figure, handles: dict[str, Any], style: Style, **options: Any) -> None:
    """Below the panels, in as many columns as fit. The figure grows to hold it, unless its height is set."""
    width, height = figure.get_size_inches()
    for columns in range(len(handles), 0, -1):
        legend = figure.legend(
            handles.values(),
            [wrapped(label, width - style.inches(6), style) for label in handles],
            loc="outside lower center",
            ncols=ceil(len(handles) / ceil(len(handles) / columns)),
            columnspacing=1.2,
            handletextpad=0.4,
            **options,
        )
        box = legend.get_window_extent()
        if box.width / figure.dpi < width or columns == 1:
            break
        legend.remove()
    figure.set_size_inches(width, style.height or height + box.height / figure.dpi)

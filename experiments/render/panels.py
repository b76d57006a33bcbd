"""Laying out a figure's panels and its legend."""

from math import ceil
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from featsift.experiments.render.style import COLUMN, PAGE, Style

_LEGEND_LINE = 1.6 / 72  # inches a point of font


def flowed(
    count: int, style: Style, shape: float = 0.75, tallest: float = 2.6, narrowest: float = 1.65
) -> tuple[Figure, list[Axes]]:
    """As many panels to a row as are legible. ``shape`` is a panel's height over its width."""
    width = style.width or (COLUMN if count == 1 else PAGE)
    rows = ceil(count / max(1, min(3, int(width / narrowest))))
    columns = ceil(count / rows)
    height = rows * max(1.5, min(tallest, shape * width / columns))
    figure = Figure((width, style.height or height), layout="constrained")
    return figure, [figure.add_subplot(rows, columns, place + 1) for place in range(count)]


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
            handles.keys(),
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

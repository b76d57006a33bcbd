"""Laying out a figure's panels."""

from collections.abc import Sequence
from math import ceil
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from featsift.experiments.errors import UsageError
from featsift.experiments.exhibits.results import Exhibit, Result
from featsift.experiments.render.style import COLUMN, PAGE, Style

Key = tuple[str, ...]

_LEGEND_LINE = 1.6 / 72  # inches a point of font


def grouped(results: Sequence[Result], dimensions: Sequence[str]) -> dict[Key, list[Result]]:
    groups: dict[Key, list[Result]] = {}
    for result in results:
        groups.setdefault(tuple(map(result.label, dimensions)), []).append(result)
    return groups


def title(key: Key, dimensions: Sequence[str], exhibit: Exhibit) -> str:
    """A panel's labels in the dimensions that vary, or else in the first."""
    labels = {name: label for name, label in zip(dimensions, key, strict=True) if label and name != "sweep"}
    varying = [label for name, label in labels.items() if len(grouped(exhibit.results, [name])) > 1]
    return ", ".join(varying or list(labels.values())[:1])


def filled(exhibit: Exhibit) -> list[Result]:
    results = [result for result in exhibit.results if result.values]
    if not results:
        raise UsageError(f"Exhibit {exhibit.grid.name} has nothing to draw. {exhibit.results[0].notes[0]}")
    return results


def settings_in_order(exhibit: Exhibit) -> list[Result]:
    """The filled results, with the settings as the exhibit lists them, whichever methods have them."""
    labels = [point.label for sweep in exhibit.config.sweeps for point in sweep.expand()] or [""]
    return sorted(filled(exhibit), key=lambda result: labels.index(result.label("setting")))


def details(result: Result, name: str) -> Any:
    if name not in result.details:
        raise UsageError(f"The evaluator {result.run.trials[0].evaluator.name} gives no {name} to draw.")
    return result.details[name]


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

"""Points against the diagonal on which two sources agree, with a key to those that are named."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import LogLocator
from numpy.typing import NDArray

from featsift.experiments.render.panels import add_legend, wrapped
from featsift.experiments.render.style import PAGE, Style

_GREY = "#555555"


class Dot(NamedTuple):
    """``group`` gives its colour, and ``mark`` its shape. One that has a ``name`` is numbered in the key."""

    x: float
    y: float
    group: str
    mark: str = ""
    name: str = ""


class Scatter(NamedTuple):
    """The diagonal is shaded to ``margin`` on each side. On ``log`` axes, that is a share."""

    title: str
    x_label: str
    y_label: str
    dots: list[Dot]
    margin: float
    log: bool = False


def draw_scatters(
    scatters: Sequence[Scatter], colours: dict[str, str], markers: dict[str, str], style: Style
) -> Figure:
    """A panel for each, with its key below it, or beside a lone one. Call it under ``style.applied()``."""
    width, lone = style.width or PAGE, len(scatters) == 1
    inches = width / (2 if lone else len(scatters))
    keys = [_key(each, inches, style) for each in scatters]
    below = 0 if lone else style.inches(2.2) * max(len(key.splitlines()) for key in keys)
    figure = Figure((width, style.height or 0.9 * inches + below), layout="constrained")
    if lone:
        places = [figure.subplots(1, 2)]
    else:
        places = figure.subplots(2, len(scatters), height_ratios=[0.75 * inches, below + 0.01]).T
    for scatter, key, (panel, aside) in zip(scatters, keys, places, strict=True):
        _draw(panel, scatter, colours, markers)
        aside.set_axis_off()
        aside.text(0, 1, key, va="top", size="small", linespacing=1.5, in_layout=False)
    dots = [dot for each in scatters for dot in each.dots]
    handles = {
        group: Line2D([], [], **_pen(colour, "o", True))
        for group, colour in colours.items()
        if any(dot.group == group for dot in dots)
    }
    handles |= {
        mark.capitalize(): Line2D([], [], **_pen(_GREY, marker, False))
        for mark, marker in markers.items()
        if any(dot.mark == mark for dot in dots)
    }
    add_legend(figure, handles, style)
    return figure


def _key(scatter: Scatter, inches: float, style: Style) -> str:
    names = (dot.name for dot in scatter.dots if dot.name)
    lines = (wrapped(f"{number}. {name}", 1.15 * inches, style) for number, name in enumerate(names, start=1))
    key = "\n".join(line.replace("\n", "\n    ") for line in lines)
    return key and f"{scatter.y_label} vs {scatter.x_label.lower()}:\n{key}"


def _pen(colour: str, marker: str, filled: bool) -> Any:
    face = colour if filled else "none"
    return {"color": colour, "marker": marker, "mfc": face, "mew": 0.6, "ms": 3, "ls": "", "alpha": 0.8}


def _draw(panel: Axes, scatter: Scatter, colours: dict[str, str], markers: dict[str, str]) -> None:
    values = [value for dot in scatter.dots for value in (dot.x, dot.y)]
    if scatter.log:
        ends = np.array([min(values) / 1.3, max(values) * 1.3])
        margin = scatter.margin * ends
        panel.set(xscale="log", yscale="log")
        for axis in (panel.xaxis, panel.yaxis):
            axis.set_major_locator(LogLocator(subs=(1, 2, 5)))
            axis.set_major_formatter("{x:g}")
        panel.minorticks_off()
    else:
        ends = np.array([min(values) - 2 * scatter.margin, max(values) + 2 * scatter.margin])
        margin = np.full(2, scatter.margin)
    panel.fill_between(ends, ends - margin, ends + margin, color="#DDDDDD", linewidth=0)
    panel.plot(ends, ends, color=_GREY, linewidth=0.5)
    for group, colour in reversed(colours.items()):
        for mark, marker in ({"": "o"} | markers).items():
            dots = [dot for dot in scatter.dots if (dot.group, dot.mark) == (group, mark)]
            panel.plot([dot.x for dot in dots], [dot.y for dot in dots], **_pen(colour, marker, not mark))
    panel.set(xlim=ends, ylim=ends, title=scatter.title, xlabel=scatter.x_label, ylabel=scatter.y_label)
    _number(panel, scatter, ends)


def _number(panel: Axes, scatter: Scatter, ends: NDArray[np.float64]) -> None:
    """Each number goes on the side of its point that is furthest from other points and numbers."""
    points = np.array([dot[:2] for dot in scatter.dots], float)
    if scatter.log:
        points, ends = np.log(points), np.log(ends)
    taken = points = (points - ends[0]) / (ends[1] - ends[0])
    angles = np.linspace(0, 2 * np.pi, 12, endpoint=False)
    around = 0.05 * np.column_stack([np.cos(angles), np.sin(angles)])
    for number, point in enumerate(points[[bool(dot.name) for dot in scatter.dots]], start=1):
        spots = (point + around).clip(0.03, 0.97)
        spot = spots[np.linalg.norm(spots[:, None] - taken, axis=2).min(axis=1).argmax()]
        taken = np.vstack([taken, spot])
        panel.annotate(
            str(number),
            tuple(point),
            tuple(spot),
            xycoords="axes fraction",
            ha="center",
            va="center",
            weight="bold",
            arrowprops={"arrowstyle": "-", "linewidth": 0.5, "shrinkA": 0, "shrinkB": 1.5},
            bbox={"pad": 0.3, "facecolor": "none", "linewidth": 0},
        )

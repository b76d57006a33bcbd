"""The one way to draw curves: a mean against a setting, with a band for its spread."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from textwrap import fill
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator
from numpy.typing import ArrayLike

from featsift.experiments.render.panels import add_legend, flowed
from featsift.experiments.render.style import Look, Style

_MOST_TICKS = 7
_MOST_MARKERS = 15


@dataclass
class Curve:
    """Without ``x``, its one mean is a level across the chart. ``partial`` points get a hollow marker."""

    label: str
    look: Look
    x: ArrayLike | None
    means: ArrayLike
    spreads: ArrayLike = 0
    partial: ArrayLike = False


@dataclass
class Chart:
    """One panel. ``ticks`` has the place of each value of x, by its label, and ``marks`` are vertical lines.

    The ``scale`` is linear, log, or steps for values that are evenly spaced whatever they are.
    """

    title: str
    x_label: str
    y_label: str
    curves: list[Curve]
    ticks: dict[str, float]
    scale: str = "linear"
    marks: dict[str, float] = field(default_factory=dict)


def draw_charts(charts: Sequence[Chart], style: Style) -> Figure:
    """A panel for each chart, above one legend. Call it under ``style.applied()``."""
    figure, panels = flowed(len(charts), style)
    handles: dict[str, Any] = {}
    for panel, chart in zip(panels, charts, strict=True):
        _set_x_axis(panel, chart)
        handles |= {curve.label: _draw_curve(panel, curve) for curve in chart.curves}
        handles |= {label: panel.axvline(x, color="#D55E00") for label, x in chart.marks.items()}
        panel.set(title=fill(chart.title, 34), xlabel=chart.x_label, ylabel=chart.y_label)
        panel.grid(alpha=0.25, linewidth=0.5)
    # A lone name is in the caption, unless it carries a setting.
    if len(handles) > 1 or any("=" in label for label in handles):
        add_legend(figure, handles, style)
    return figure


def _set_x_axis(panel: Axes, chart: Chart) -> None:
    places = sorted(chart.ticks.values())
    gaps = np.diff(places)
    panel.set_xscale("log" if chart.scale == "log" else "linear")
    if chart.scale != "linear" or (len(places) <= _MOST_TICKS and all(gaps > 0.1 * gaps.sum())):
        crowded = max(map(len, chart.ticks), default=0) > 8 and len(places) > 2
        panel.set_xticks(list(chart.ticks.values()), list(chart.ticks), rotation=30 if crowded else 0)
        panel.minorticks_off()
    else:
        panel.xaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 2.5, 5, 10], integer=places[-1] > 5))


def _draw_curve(panel: Axes, curve: Curve) -> Any:
    look = curve.look
    if curve.x is None:
        return panel.axhline(np.ravel(curve.means)[0], color=look.color, linestyle=look.linestyle)
    columns = np.array(np.broadcast_arrays(curve.x, curve.means, curve.spreads, curve.partial), float)
    x, means, spreads, partial = columns[:, np.argsort(columns[0])]
    spreads, marker = np.nan_to_num(spreads), look.marker or ("_" if len(x) == 1 else "")
    if len(x) == 1:
        panel.vlines(x, means - spreads, means + spreads, color=look.color, linewidth=0.6)
    else:
        panel.fill_between(x, means - spreads, means + spreads, color=look.color, alpha=0.12, linewidth=0)
    (line,) = panel.plot(
        x,
        means,
        **look._replace(marker=marker)._asdict(),
        markevery=1 if len(x) <= _MOST_MARKERS else len(x) // 10,
        markersize=6 if marker in ("*", "_") else 3.5,
    )
    if (hollow := partial > 0).any():
        style: Any = {"color": look.color, "marker": look.marker or "o", "markerfacecolor": "white"}
        panel.plot(x[hollow], means[hollow], linestyle="", markersize=5, **style)
    return line

"""The one way to draw curves: a mean against a setting, with a band for its spread."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator
from numpy.typing import ArrayLike

from featsift.experiments.render.emphasis import Emphasis
from featsift.experiments.render.panels import add_legend, flowed, label_panels, panel_size
from featsift.experiments.render.style import Look, Style

_MOST_TICKS = 7
_MOST_MARKERS = 15


class _Weight(NamedTuple):
    """How strongly a curve is drawn. ``band`` is its band's opacity."""

    line: float
    marker: float
    opacity: float
    band: float
    layer: int


_PLAIN = _Weight(line=1, marker=4.2, opacity=1, band=0.12, layer=2)
_MUTED = _Weight(line=0.7, marker=3.4, opacity=0.7, band=0.07, layer=2)
_HIGHLIGHTED = _Weight(line=1.6, marker=4.8, opacity=1, band=0.18, layer=3)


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


def draw_charts(charts: Sequence[Chart], style: Style, emphasis: Emphasis | None = None) -> Figure:
    """A panel for each chart, above one legend. Call it under ``style.applied()``.

    Without an ``emphasis``, the curves are drawn alike and all have bands.
    """
    figure, panels = flowed(len(charts), style)
    handles: dict[str, Any] = {}
    for panel, chart in zip(panels, charts, strict=True):
        _set_x_axis(panel, chart, style)
        handles |= {each.label: _draw_curve(panel, each, emphasis or Emphasis()) for each in chart.curves}
        handles |= {label: panel.axvline(x, color="#D55E00") for label, x in chart.marks.items()}
        panel.yaxis.set_major_locator(MaxNLocator("auto", steps=[1, 2, 5, 10], min_n_ticks=3))
        panel.grid(alpha=0.25, linewidth=0.5)
    label_panels(panels, [(chart.title, chart.x_label, chart.y_label) for chart in charts], style)
    if handles:
        add_legend(figure, handles, style)
    return figure


def _set_x_axis(panel: Axes, chart: Chart, style: Style) -> None:
    labels = sorted(chart.ticks, key=chart.ticks.__getitem__)
    places = [chart.ticks[label] for label in labels]
    gaps = np.diff(np.log(places) if chart.scale == "log" else places)
    room = panel_size(panel)[0] - style.inches(8)
    needs = [style.inches((len(left) + len(right)) / 2 + 0.8) for left, right in pairwise(labels)]
    fits = all(gaps * room >= gaps.sum() * np.array(needs))
    panel.set_xscale("log" if chart.scale == "log" else "linear")
    if chart.scale == "linear" and (len(places) > _MOST_TICKS or not fits):
        count = int(np.clip(room / style.inches(5), 2, 5))
        panel.xaxis.set_major_locator(MaxNLocator(count, steps=[1, 2, 2.5, 5, 10], integer=places[-1] > 5))
        return
    slanted: Any = {} if fits else {"rotation": 45, "ha": "right", "rotation_mode": "anchor"}
    panel.set_xticks(places, labels, **slanted)
    panel.minorticks_off()
    panel.update_datalim([(place, 0) for place in places], updatey=False)  # so that every tick is in view


def _draw_curve(panel: Axes, curve: Curve, emphasis: Emphasis) -> Any:
    look, weight = curve.look, _PLAIN
    if curve.label in emphasis.highlighted:
        weight = _HIGHLIGHTED
    elif emphasis.highlighted:
        weight = _MUTED if look.marker else _MUTED._replace(opacity=1)  # dots and dashes are faint already
    pen: Any = {"color": look.color, "alpha": weight.opacity, "zorder": weight.layer}
    if curve.x is None:
        return panel.axhline(np.ravel(curve.means)[0], linestyle=look.linestyle, lw=weight.line, **pen)
    columns = np.array(np.broadcast_arrays(curve.x, curve.means, curve.spreads, curve.partial), float)
    x, means, spreads, partial = columns[:, np.argsort(columns[0])]
    spreads, marker = np.nan_to_num(spreads), look.marker or ("_" if len(x) == 1 else "")
    if emphasis.has_band(curve.label) and len(x) == 1:
        panel.vlines(x, means - spreads, means + spreads, linewidth=0.6, **pen)
    elif emphasis.has_band(curve.label):
        panel.fill_between(x, means - spreads, means + spreads, color=look.color, alpha=weight.band, lw=0)
    size = weight.marker + 1.5 if len(x) == 1 else weight.marker
    (line,) = panel.plot(
        x,
        means,
        linestyle=look.linestyle,
        linewidth=weight.line,
        marker=marker,
        markevery=1 if len(x) <= _MOST_MARKERS else len(x) // 10,
        markersize=1.6 * size if marker in ("*", "_") else size,
        markeredgewidth=1 if marker == "_" else 0,
        **pen,
    )
    if (hollow := partial > 0).any():
        pen |= {"marker": look.marker or "o", "markerfacecolor": "white", "alpha": 1}
        panel.plot(x[hollow], means[hollow], linestyle="", markersize=size + 0.5, **pen)
    return line

"""Curves of the mean, with a band of one standard deviation."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from featsift.experiments.errors import UsageError
from featsift.experiments.exhibits.figures.panels import add_legend, filled, flowed, grouped, title
from featsift.experiments.exhibits.results import Exhibit, Result
from featsift.experiments.render.style import Look, Style, looks

_MOST_TICKS = 7
_MOST_MARKERS = 15


def numbers(exhibit: Exhibit) -> pd.DataFrame:
    return exhibit.frame()


def draw(exhibit: Exhibit, style: Style) -> Figure:
    config, results = exhibit.config, filled(exhibit)
    dimensions = [name for name in (*config.panels, "measure") if name != config.series]
    groups = grouped(results, dimensions)
    figure, panels = flowed(len(groups), style)
    chosen = looks(config.series, (result.name(config.series) for result in results))
    handles = {}
    for panel, (key, members) in zip(panels, groups.items(), strict=True):
        places = _set_axis(panel, exhibit, members)
        for (label,), curve in grouped(members, [config.series]).items():
            x = [places[id(result)] for result in curve]
            if len(set(x)) < len(x):
                raise UsageError(
                    f"Exhibit {exhibit.grid.name} has several results for one point of a curve."
                    " Name all that varies in its panels or its series."
                )
            handles[label] = _plot(panel, x, curve, chosen[curve[0].name(config.series)])
        panel.set(title=title(key[:-1], dimensions[:-1], exhibit), ylabel=members[0].label("measure"))
        panel.grid(alpha=0.25, linewidth=0.5)
    if len(handles) > 1:
        add_legend(figure, handles, style)
    return figure


def _set_axis(panel: Axes, exhibit: Exhibit, results: list[Result]) -> dict[int, float]:
    """Label the x axis, and give each result's place on it. It is K, unless only a setting varies."""
    config, sweep = exhibit.config, results[0].cell.sweep
    if config.ks or config.k_shares or not results[0].cell.point.label:
        labels, scale = [str(result.cell.k) for result in results], "linear"
        ticks = {label: float(label) for label in labels}
        panel.set_xlabel(config.k_label)
    else:
        labels, scale = [result.label("setting") for result in results], sweep.scale
        points = [point for point in sweep.expand() if point.label in labels]
        if scale == "steps" or any(point.x is None for point in points):
            ticks, scale = {point.label: place for place, point in enumerate(points)}, "steps"
        else:
            ticks = {point.label: point.x or 0 for point in points}
        panel.set_xlabel(sweep.label)
    panel.set_xscale("log" if scale == "log" else "linear")
    gaps = np.diff(sorted(ticks.values()))
    if scale != "linear" or (len(ticks) <= _MOST_TICKS and all(gaps > 0.1 * gaps.sum())):
        panel.set_xticks(list(ticks.values()), list(ticks))
        panel.minorticks_off()
    else:
        panel.xaxis.set_major_locator(
            MaxNLocator(5, steps=[1, 2, 2.5, 5, 10], integer=max(ticks.values()) > 5)
        )
    return {id(result): ticks[label] for result, label in zip(results, labels, strict=True)}


def _plot(panel: Axes, x: list[float], curve: list[Result], look: Look) -> Any:
    places, means, spreads = np.array(
        sorted((place, result.mean, result.std or 0) for place, result in zip(x, curve, strict=True))
    ).T
    panel.fill_between(places, means - spreads, means + spreads, color=look.color, alpha=0.12, linewidth=0)
    marker = look.marker or ("_" if len(x) == 1 else "")
    every = 1 if len(x) <= _MOST_MARKERS else len(x) // 10
    size = 6 if marker in ("*", "_") else 3.5
    return panel.plot(
        places, means, **look._replace(marker=marker)._asdict(), markevery=every, markersize=size
    )[0]

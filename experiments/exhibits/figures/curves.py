"""Curves of the mean, with bands of one standard deviation."""

import pandas as pd
from matplotlib.figure import Figure

from featsift.experiments.errors import UsageError
from featsift.experiments.exhibits.captions import emphasis
from featsift.experiments.exhibits.figures.grouping import filled, grouped, title
from featsift.experiments.exhibits.results import Exhibit, Result
from featsift.experiments.render.charts import Chart, Curve, draw_charts
from featsift.experiments.render.style import Style, looks


def numbers(exhibit: Exhibit) -> pd.DataFrame:
    return exhibit.frame()


def draw(exhibit: Exhibit, style: Style) -> Figure:
    config, results, charts = exhibit.config, filled(exhibit), []
    dimensions = [name for name in (*config.panels, "measure") if name != config.series]
    chosen = looks(config.series, (result.name(config.series) for result in results))
    for key, members in grouped(results, dimensions).items():
        dimension, x_label, ticks, scale = _axis(exhibit, members)
        curves = []
        for (label,), points in grouped(members, [config.series]).items():
            x = [ticks[result.name(dimension)] for result in points]
            if len(set(x)) < len(x):
                raise UsageError(
                    f"Exhibit {exhibit.grid.name} has several results for one point of a curve."
                    " Name all that varies in its panels or its series."
                )
            means, spreads = [each.mean or 0 for each in points], [each.std or 0 for each in points]
            curves.append(Curve(label, chosen[points[0].name(config.series)], x, means, spreads))
        heading = title(key[:-1], dimensions[:-1], exhibit)
        charts.append(Chart(heading, x_label, members[0].label("measure"), curves, ticks, scale))
    return draw_charts(charts, style, emphasis(exhibit, style))


def _axis(exhibit: Exhibit, results: list[Result]) -> tuple[str, str, dict[str, float], str]:
    """The x axis: its dimension, label, ticks and scale. It is K, unless only a setting varies."""
    config, sweep = exhibit.config, results[0].cell.sweep
    if config.ks or config.k_shares or not results[0].cell.point.label:
        return "k", config.k_label, {result.name("k"): result.cell.k for result in results}, "linear"
    labels = {result.label("setting") for result in results}
    points = [point for point in sweep.expand() if point.label in labels]
    if sweep.scale == "steps" or any(point.x is None for point in points):
        return "setting", sweep.label, {point.label: place for place, point in enumerate(points)}, "steps"
    return "setting", sweep.label, {point.label: point.x or 0 for point in points}, sweep.scale

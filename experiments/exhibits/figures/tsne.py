"""Scatter plots of projected samples by class, under how well they cluster."""

from itertools import cycle

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from featsift.experiments.exhibits.figures.grouping import details, grouped, settings_in_order
from featsift.experiments.exhibits.results import Exhibit
from featsift.experiments.render.panels import add_legend, gridded
from featsift.experiments.render.style import COLOURS, MARKERS, PAGE, Style


def numbers(exhibit: Exhibit) -> pd.DataFrame:
    return exhibit.frame()


def draw(exhibit: Exhibit, style: Style) -> Figure:
    config, results = exhibit.config, settings_in_order(exhibit)
    lines, columns = grouped(results, config.rows), list(grouped(results, config.columns))
    figure, panels = gridded(len(lines), len(columns), style, min(PAGE, 2.4 * len(columns)), heading=3)
    narrow = figure.get_figwidth() / len(columns) < 0.24 * style.font_size
    x_label = "t-SNE 1" if style.xlabel is None else style.xlabel
    y_label = "t-SNE 2" if style.ylabel is None else style.ylabel
    handles = {}
    for row, (side, line) in zip(panels, lines.items(), strict=True):
        for top, members in grouped(line, config.columns).items():
            panel = row[columns.index(top)]
            points, classes = np.array(details(members[0], "points")), np.array(members[0].details["labels"])
            for each, colour, marker in zip(range(classes.max() + 1), cycle(COLOURS), cycle(MARKERS)):
                handles[str(each)] = panel.scatter(
                    *points[:, classes == each], 4, colour, marker=marker, linewidths=0
                )
            scores = [f"{each.label('measure')} {each.mean:.2f}" for each in members]
            panel.set_title(", ".join(top) + "\n" + ("\n" if narrow else ", ").join(scores))
            panel.set(xlabel=x_label, ylabel=y_label)
        row[0].set_ylabel(", ".join(side) + f"\n{y_label}")
    add_legend(figure, handles, style, title="Class", markerscale=2.5)
    return figure

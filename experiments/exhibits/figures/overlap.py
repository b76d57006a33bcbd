"""A heatmap of the columns that each two methods have in common."""

from itertools import product
from statistics import fmean, stdev

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from featsift.experiments.errors import UsageError
from featsift.experiments.exhibits.figures.panels import filled, flowed, grouped, title
from featsift.experiments.exhibits.results import Exhibit, Result
from featsift.experiments.render.style import Style

_PANELS = ("dataset", "sweep", "setting", "k", "measure")


def shares(first: Result, second: Result) -> list[float]:
    """The percentage of their K columns that two methods share, on each split."""
    k = first.cell.k
    pairs = zip(first.entries, second.entries, strict=True)
    return [100 * len(set(one["order"][:k]) & set(other["order"][:k])) / k for one, other in pairs]


def _groups(exhibit: Exhibit) -> dict[tuple[str, ...], list[Result]]:
    results = [result for result in filled(exhibit) if result.cell.method.tags.yields != "all"]
    if not results:
        raise UsageError("An overlap needs a method that chooses among the columns.")
    return grouped(results, _PANELS)


def numbers(exhibit: Exhibit) -> pd.DataFrame:
    rows = []
    for members in _groups(exhibit).values():
        for first, second in product(members, repeat=2):
            values = shares(first, second)
            rows.append(
                exhibit.keys(first)
                | {"metric": "overlap_pct", "other_method": exhibit.keys(second)["method"]}
                | {"mean": fmean(values), "std": stdev(values) if len(values) > 1 else None}
                | {"runs": len(values), "budget": exhibit.grid.budget.name}
            )
    return pd.DataFrame(rows)


def draw(exhibit: Exhibit, style: Style) -> Figure:
    groups = _groups(exhibit)
    figure, panels = flowed(len(groups), style, shape=1, tallest=7, narrowest=3.3)
    for panel, (key, members) in zip(panels, groups.items(), strict=True):
        means = np.array([[fmean(shares(first, second)) for second in members] for first in members])
        image = panel.pcolormesh(means, cmap="Blues", vmin=0, vmax=100)
        for (row, column), value in np.ndenumerate(means):
            colour = "white" if value > 60 else "black"
            panel.text(
                column + 0.5, row + 0.5, f"{value:.0f}", color=colour, ha="center", va="center", size="small"
            )
        places, labels = np.arange(len(members)) + 0.5, [result.label("method") for result in members]
        panel.set_xticks(places, labels, rotation=45, ha="right", rotation_mode="anchor")
        panel.set_yticks(places, labels)
        panel.set(title=title(key[:-1], _PANELS[:-1], exhibit), ylim=(len(members), 0))
        panel.spines[:].set_visible(False)
    figure.colorbar(image, ax=panels, label="Columns in common (%)", location="bottom", aspect=30)
    return figure

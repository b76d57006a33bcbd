"""A heatmap of the features that each two methods have in common."""

from itertools import product
from statistics import fmean, stdev

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from featsift.experiments.errors import UsageError
from featsift.experiments.exhibits.figures.grouping import filled, grouped, title
from featsift.experiments.exhibits.results import Exhibit, Result
from featsift.experiments.render.heatmaps import Heatmap, draw_heatmaps
from featsift.experiments.render.style import Style
from featsift.experiments.statistics import overlap_percent

_PANELS = ("dataset", "sweep", "setting", "k", "measure")


def shares(first: Result, second: Result) -> list[float]:
    """The percentage of their K features that two methods share, on each split."""
    pairs = zip(first.scores, second.scores, strict=True)
    return [overlap_percent(one.features, other.features, first.cell.k) for one, other in pairs]


def _groups(exhibit: Exhibit) -> dict[tuple[str, ...], list[Result]]:
    results = [result for result in filled(exhibit) if result.cell.method.tags.yields != "all"]
    if not results:
        raise UsageError("An overlap needs a method that chooses among the features.")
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
    heatmaps = [
        Heatmap(
            title(key[:-1], _PANELS[:-1], exhibit),
            [result.label("method") for result in members],
            np.array([[fmean(shares(first, second)) for second in members] for first in members]),
        )
        for key, members in _groups(exhibit).items()
    ]
    return draw_heatmaps(heatmaps, style)

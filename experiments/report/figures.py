"""The figures that have a panel for each dataset."""

from dataclasses import replace
from itertools import combinations_with_replacement
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from featsift.experiments.render.charts import Chart, Curve, draw_charts
from featsift.experiments.render.heatmaps import Heatmap, draw_heatmaps
from featsift.experiments.render.pieces import Piece
from featsift.experiments.render.style import Style, looks
from featsift.experiments.report.comparison import SPLIT, Comparison, natural
from featsift.experiments.specs.metrics import METRICS
from featsift.experiments.statistics import overlap_percent


def against_k(comparison: Comparison, style: Style) -> Piece:
    numbers = comparison.summary.drop(columns="seconds")
    figure, key = _draw(comparison, numbers, "k", "Features kept (K)", style)
    caption = f"The {comparison.score_words} against K. {key}"
    return Piece("by-k", "Score against K", numbers, None, figure, caption + _caveats(numbers))


def against_setting(comparison: Comparison, x: str, style: Style) -> Piece:
    """The comparison's rows have the setting's values in their column ``x``."""
    given = comparison.given
    rows = given[given["keeps_all"] | (given["k"] == given["Dataset"].map(comparison.k))]
    groups = rows.groupby(["Dataset", "Method", "metric", "x"], dropna=False)["test"]
    numbers = groups.agg(mean="mean", std="std", splits="count").reset_index()
    splits = given.drop_duplicates(["Dataset", *SPLIT])["Dataset"].value_counts()
    numbers["of"] = numbers["Dataset"].map(splits)
    figure, key = _draw(comparison, numbers, "x", x, style)
    caption = f"The {comparison.score_words} against {x}, at {comparison.k_words}. {key}"
    if numbers["x"].isna().any():
        caption += " A level line is a method with no such value."
    return Piece("by-setting", f"Score against {x}", numbers, None, figure, caption + _caveats(numbers))


def against_time(comparison: Comparison, style: Style) -> Piece:
    numbers = comparison.at_k(comparison.summary)
    references = numbers["Method"].map(comparison.about["method"]).isin(["random", "all_features"])
    drawn = numbers.assign(seconds=numbers["seconds"].clip(lower=1e-3).mask(references))[
        numbers["splits"] > 0
    ]
    powers = np.log10(drawn["seconds"].dropna().tolist() or [1])
    decades = 10.0 ** np.arange(np.floor(powers.min()), np.floor(powers.max()) + 2)
    ticks = {f"{each:g}": each for each in decades}
    style = replace(style, xlabel=None)  # the user's label is for K or for the setting
    figure, key = _draw(comparison, drawn, "seconds", "CPU seconds to select", style, ticks)
    caption = (
        f"The {comparison.score_words} at {comparison.k_words}, against the CPU time of one selection with"
        f" its training, without imports, compilation or any search for its parameters. {key}"
    )
    if references.any():
        caption += " A level line is a reference, which is not timed."
    return Piece("by-time", "Score against time", numbers, None, figure, caption + _caveats(numbers))


def overlap(comparison: Comparison, style: Style) -> Piece | None:
    methods, numbers, heatmaps = comparison.selectors, [], []
    if len(methods) < 2:
        return None
    for dataset, cells in comparison.by_dataset():
        k, orders = comparison.k[dataset], {method: dict[Any, Any]() for method in comparison.methods}
        for row in cells.dropna(subset="test").itertuples():
            orders[row.Method][row.seed, row.fold] = comparison.study.runs[int(row.run)].order
        shares = np.full((len(methods), len(methods)), np.nan)
        for first, second in combinations_with_replacement(range(len(methods)), 2):
            these, those = orders[methods[first]], orders[methods[second]]
            if found := [overlap_percent(these[split], those[split], k) for split in these if split in those]:
                shares[first, second] = shares[second, first] = np.mean(found)
            if first != second:
                numbers.append(
                    (dataset, methods[first], methods[second], k, len(found), shares[first, second])
                )
        heatmaps.append(Heatmap(dataset, methods, shares))
    caption = (
        f"The share of their features that two methods have in common at {comparison.k_words}, averaged over"
        " the splits that both have. A grey cell has no such split."
    )
    frame = pd.DataFrame(numbers, columns=["dataset", "method", "other", "k", "splits", "overlap"])
    return Piece("overlap", "Overlap between methods", frame, None, draw_heatmaps(heatmaps, style), caption)


def _draw(
    comparison: Comparison,
    numbers: pd.DataFrame,
    x: str,
    x_label: str,
    style: Style,
    decades: dict[str, float] | None = None,
) -> tuple[Figure, str]:
    """The figure, and the sentences that say how to read it.

    A method has the look that it has in the exhibits. A row without an ``x`` is a level line.
    """
    by_id, charts = looks("method", ids := comparison.about["id"]), []
    for dataset in comparison.datasets:
        block, curves = numbers[numbers["Dataset"] == dataset], []
        places, scale = _axis(block[x].dropna().map(str))
        for method in comparison.methods:
            rows, look = block[block["Method"] == method], by_id[ids[method]]
            curves += [Curve(method, look, None, level) for level in rows["mean"][rows[x].isna()].dropna()]
            if len(rows := rows.dropna(subset=x)):
                at = [places[str(value)] for value in rows[x]]
                curves.append(Curve(method, look, at, rows["mean"], rows["std"], rows["splits"] < rows["of"]))
        y_label = f"Test {METRICS[comparison.metrics[dataset]].label}"
        charts.append(
            Chart(dataset, x_label, y_label, curves, decades or places, "log" if decades else scale)
        )
    points = numbers.dropna(subset=x)
    emphasis = comparison.emphasis(style, bars=not points.duplicated(["Dataset", "Method"]).any())
    key = ["Means over the splits.", *emphasis.sentences(points["std"].notna().any())]
    return draw_charts(charts, style, emphasis), " ".join(key)


def _axis(values: pd.Series) -> tuple[dict[str, float], str]:
    """The place of each value on an axis, and the axis's scale."""
    labels = sorted(set(values), key=natural)
    numbers = pd.to_numeric(pd.Series(labels, labels, object), errors="coerce")
    if numbers.isna().any():
        return {label: place for place, label in enumerate(labels)}, "steps"
    return numbers.to_dict(), "log" if 0 < 50 * numbers.min() <= numbers.max() else "linear"


def _caveats(numbers: pd.DataFrame) -> str:
    caveats = ""
    if numbers["splits"].between(1, numbers["of"] - 1).any():
        caveats += " A hollow marker lacks some of the splits."
    if (numbers["splits"] == 0).any():
        caveats += " Points that have no score are not drawn."
    return caveats

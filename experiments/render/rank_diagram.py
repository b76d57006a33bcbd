"""The critical difference diagram of Demšar (JMLR 2006)."""

from collections.abc import Container, Mapping

import numpy as np
from matplotlib.figure import Figure

from featsift.experiments.render.panels import wrapped
from featsift.experiments.render.style import COLUMN, PAGE, Style

_MOST_IN_A_COLUMN = 4


def draw_ranks(ranks: Mapping[str, float], distance: float, style: Style, bold: Container[str]) -> Figure:
    """``ranks`` has each method's mean rank, best first. A bar joins those within ``distance``."""
    count, values = len(ranks), np.array(list(ranks.values()))
    width = style.width or (COLUMN if count <= _MOST_IN_A_COLUMN else PAGE)
    labels = [wrapped(f"{name} ({rank:.2f})", 0.3 * width, style) for name, rank in ranks.items()]
    # The longest runs of methods that do not differ.
    lasts = np.searchsorted(values, values + distance) - 1
    bars = [(first, last) for first, last in enumerate(lasts) if last > max([first, *lasts[:first]])]
    # Heights are in lines of text.
    step = max(label.count("\n") for label in labels) * 0.85 + 1
    half, depth = (count + 1) // 2, 0.5 * len(bars) + 0.5 + step / 2
    bottom = depth + step * (half - 0.5)
    figure = Figure((width, style.height or style.inches(2.5) * (bottom + 4)), layout="constrained")
    panel = figure.subplots()
    left, right = 1 - 0.04 * count, max(count, 1 + distance) + 0.04 * count
    for place, ((name, rank), label) in enumerate(zip(ranks.items(), labels, strict=True)):
        first = place < half
        edge, level = (left, depth + step * place) if first else (right, depth + step * (count - 1 - place))
        thickness = 1.4 if name in bold else 0.7
        panel.plot([rank, rank, edge], [0, level, level], color="black", linewidth=thickness, clip_on=False)
        panel.annotate(
            label,
            (edge, level),
            (-3 if first else 3, 0),
            textcoords="offset points",
            annotation_clip=False,
            ha="right" if first else "left",
            va="center",
            weight="bold" if name in bold else "normal",
        )
    for place, ends in enumerate(bars, start=1):
        panel.plot(values[list(ends)], [0.5 * place] * 2, color="black", lw=3, solid_capstyle="projecting")
    panel.plot([1, 1 + distance], [-2.1, -2.1], color="black", marker="|")
    panel.text(1 + distance / 2, -2.4, f"CD = {distance:.2f}", ha="center", va="bottom")
    every = 1 + int(count * style.inches(3) / (0.4 * width))
    panel.set(xlim=(left, right), ylim=(bottom, -3.6), yticks=[], xticks=range(1, count + 1, every))
    panel.xaxis.tick_top()
    panel.spines[["left", "bottom"]].set_visible(False)
    panel.spines["top"].set(visible=True, bounds=(1, count), position=("data", 0))
    return figure

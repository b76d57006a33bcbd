"""The one heatmap: the share of their features that each two methods have in common."""

from collections.abc import Sequence
from textwrap import fill
from typing import NamedTuple

import numpy as np
from matplotlib.figure import Figure
from numpy.typing import NDArray

from featsift.experiments.render.panels import flowed
from featsift.experiments.render.style import Style

_MOST_NUMBERED = 14


class Heatmap(NamedTuple):
    """``shares`` has a percentage for each pair of ``labels``, or NaN where there is none."""

    title: str
    labels: list[str]
    shares: NDArray[np.float64]


def draw_heatmaps(heatmaps: Sequence[Heatmap], style: Style) -> Figure:
    figure, panels = flowed(len(heatmaps), style, shape=1, tallest=7, narrowest=3.3)
    for panel, (title, labels, shares) in zip(panels, heatmaps, strict=True):
        image = panel.pcolormesh(np.ma.masked_invalid(shares), cmap="Blues", vmin=0, vmax=100)
        for (row, column), share in np.ndenumerate(shares) if len(labels) <= _MOST_NUMBERED else ():
            text, colour = "n/a" if np.isnan(share) else f"{share:.0f}", "white" if share > 60 else "black"
            panel.text(column + 0.5, row + 0.5, text, color=colour, ha="center", va="center", size="small")
        places, names = np.arange(len(labels)) + 0.5, [fill(label, 24) for label in labels]
        panel.set_xticks(places, names, rotation=45, ha="right", rotation_mode="anchor")
        panel.set_yticks(places, names)
        panel.set(title=title, ylim=(len(labels), 0), facecolor="#BBBBBB")
        panel.spines[:].set_visible(False)
    figure.colorbar(image, ax=panels, label="Features in common (%)", location="bottom", aspect=30)
    return figure

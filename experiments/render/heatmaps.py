"""The one heatmap: the share of their features that each two methods have in common."""

from collections.abc import Sequence
from math import ceil
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from numpy.typing import NDArray

from featsift.experiments.render.panels import wrapped
from featsift.experiments.render.style import COLUMN, PAGE, Style

_MOST_IN_A_COLUMN = 9
_NUMBERED, _LEGIBLE = 3, 2.25  # the usual and the least width of a cell that holds a number, in letters
_TALLEST = 8.5  # inches, which a page holds with a caption


class Heatmap(NamedTuple):
    """``shares`` has a percentage for each pair of ``labels``, or NaN where there is none."""

    title: str
    labels: list[str]
    shares: NDArray[np.float64]


def draw_heatmaps(heatmaps: Sequence[Heatmap], style: Style) -> Figure:
    """Panels that all have the same labels show them only at the figure's edges."""
    count, size = len(heatmaps), max(len(each.labels) for each in heatmaps)
    shared = all(each.labels == heatmaps[0].labels for each in heatmaps)
    width = style.width or (COLUMN if count == 1 and size <= _MOST_IN_A_COLUMN else PAGE)
    names = {label: wrapped(label, 0.38 * width, style) for each in heatmaps for label in each.labels}
    margin = style.inches(1 + max(len(line) for name in names.values() for line in name.splitlines()))
    outer, inner = (margin, style.inches(1.5)) if shared else (0, margin)
    lines = max(len(name.splitlines()) for name in names.values())
    wanted = style.inches(max(size * _NUMBERED, size * 2 * lines, 10))

    def measure(columns: int) -> tuple[float, float]:
        """A panel's side and the figure's height."""
        side = max(0.2, min((width - outer) / columns - inner, 1.2 * wanted))
        return side, ceil(count / columns) * (side + style.inches(3) + inner) + outer + style.inches(9)

    columns = max(1, min(count, int((width - outer) / (wanted + inner))))
    if measure(columns)[1] > _TALLEST and measure(columns + 1)[0] >= style.inches(size * _LEGIBLE):
        columns += 1
    rows = ceil(count / columns)
    side, height = measure(columns := ceil(count / rows))
    figure = Figure((width, style.height or height), layout="compressed")
    panels = [figure.add_subplot(rows, columns, place + 1, box_aspect=1) for place in range(count)]
    cell = side * min(1, figure.get_figheight() / height) / size
    for place, (panel, (title, labels, shares)) in enumerate(zip(panels, heatmaps, strict=True)):
        image = panel.pcolormesh(np.ma.masked_invalid(shares), cmap="Blues", vmin=0, vmax=100)
        if cell >= style.inches(_LEGIBLE):
            _write_shares(panel, shares, "small" if cell >= style.inches(_NUMBERED) else "x-small")
        places, shown = np.arange(len(labels)) + 0.5, [names[label] for label in labels]
        panel.set_xticks(places, shown, rotation=90, multialignment="right")
        panel.set_yticks(places, shown)
        if shared:
            panel.tick_params(labelleft=place % columns == 0, labelbottom=place // columns == rows - 1)
        panel.tick_params(length=0)
        panel.set(title=wrapped(title, side + inner, style), ylim=(len(labels), 0), facecolor="#BBBBBB")
        panel.spines[:].set_visible(False)
    bar: Any = {"location": "bottom", "shrink": min(1, 2.5 / (columns * side)), "pad": 0.25 / height}
    figure.colorbar(image, ax=panels, label="Features in common (%)", **bar)
    return figure


def _write_shares(panel: Axes, shares: NDArray[np.float64], size: str) -> None:
    for (row, column), share in np.ndenumerate(shares):
        text, colour = "n/a" if np.isnan(share) else f"{share:.0f}", "white" if share > 60 else "black"
        look: Any = {"color": colour, "ha": "center", "va": "center", "size": size, "in_layout": False}
        panel.text(column + 0.5, row + 0.5, text, **look)

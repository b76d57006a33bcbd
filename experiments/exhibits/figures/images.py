"""A grid of square images: samples of the data, or a value for each feature."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from featsift.experiments.exhibits.figures.grouping import details, filled, grouped, title
from featsift.experiments.exhibits.results import Exhibit, Result
from featsift.experiments.render.panels import gridded
from featsift.experiments.render.style import PAGE, Style

# For each diagnostic, its colours, and what they stand for if they need a scale.
_SCALES = {"importance": ("viridis", "Importance, lowest to highest in each image")}


def _titled(result: Result) -> list[tuple[str, list[list[int]]]]:
    setting = f"{result.label('sweep')} {result.label('setting')}".strip()
    images = details(result, "images")
    return list(zip(result.details.get("titles", [setting]), images, strict=True))


def numbers(exhibit: Exhibit) -> pd.DataFrame:
    """A line for each image, with its levels from 0 to 255, row by row."""
    return pd.DataFrame(
        exhibit.keys(result)
        | {
            "metric": result.run.evaluations[0].evaluator.name,
            "budget": exhibit.grid.budget.name,
            "image": heading,
        }
        | {f"pixel_{place}": level for place, level in enumerate(np.ravel(image))}
        for result in filled(exhibit)
        for heading, image in _titled(result)
    )


def draw(exhibit: Exhibit, style: Style) -> Figure:
    dimensions = exhibit.config.rows
    lines = {
        key: [each for result in members for each in _titled(result)]
        for key, members in grouped(filled(exhibit), dimensions).items()
    }
    columns = max(map(len, lines.values()))
    figure, panels = gridded(len(lines), columns, style, min(PAGE, 1.7 * columns), heading=1)
    colours, scale = _SCALES.get(exhibit.config.evaluator, ("gray_r", None))
    for row, (key, line) in zip(panels, lines.items(), strict=True):
        row[0].set_ylabel(title(key, dimensions, exhibit).replace(" (", "\n("))
        for panel, (heading, image) in zip(row, line, strict=False):
            drawn = panel.imshow(image, cmap=colours, vmin=0, vmax=255, interpolation="none")
            panel.set_title(heading)
            panel.spines[:].set_visible(True)
        for panel in row[len(line) :]:
            panel.set_axis_off()
    if scale:
        figure.colorbar(drawn, ax=panels, label=scale, ticks=[], location="bottom", shrink=0.5, aspect=40)
        figure.set_figheight(style.height or figure.get_figheight() + 0.3)
    return figure

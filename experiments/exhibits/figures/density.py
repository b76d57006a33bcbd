"""The distribution of a table's cells, before and after a method reconstructs it."""

import pandas as pd
from matplotlib.figure import Figure

from featsift.experiments.exhibits.figures.grouping import details, filled, title
from featsift.experiments.exhibits.results import Exhibit
from featsift.experiments.render.panels import add_legend, flowed, label_panels
from featsift.experiments.render.style import Style, looks


def numbers(exhibit: Exhibit) -> pd.DataFrame:
    """A line for each bin."""
    return pd.concat(
        pd.DataFrame(
            exhibit.keys(result)
            | {"metric": "density", "budget": exhibit.grid.budget.name}
            | {"from": details(result, "edges")[:-1], "to": result.details["edges"][1:]}
            | {name: result.details[name] for name in ("raw", "rebuilt")}
        )
        for result in filled(exhibit)
    )


def draw(exhibit: Exhibit, style: Style) -> Figure:
    results, dimensions = filled(exhibit), exhibit.config.panels
    figure, panels = flowed(len(results), style, shape=0.65)
    chosen, handles = looks("method", (result.name("method") for result in results)), {}
    for panel, result in zip(panels, results, strict=True):
        edges, colour = details(result, "edges"), chosen[result.name("method")].color
        handles["Raw"] = panel.stairs(result.details["raw"], edges, fill=True, color="#BBBBBB")
        outline = panel.stairs(result.details["rebuilt"], edges, color=colour, linewidth=1.2)
        handles[f"Reconstructed by {result.label('method')}"] = outline
    titles = [title(tuple(map(result.label, dimensions)), dimensions, exhibit) for result in results]
    label_panels(panels, [(each, "Value (a raw feature spans 0 to 1)", "Density") for each in titles], style)
    add_legend(figure, handles, style)
    return figure

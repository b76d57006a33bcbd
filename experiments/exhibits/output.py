"""An exhibit's files."""

from pathlib import Path
from typing import Any
from urllib.parse import quote

from featsift.experiments.errors import UsageError, check_name
from featsift.experiments.exhibits.captions import caption
from featsift.experiments.exhibits.notes import figure_notes
from featsift.experiments.exhibits.results import Exhibit
from featsift.experiments.exhibits.table import ExhibitTable
from featsift.experiments.home import replacing
from featsift.experiments.render.csv import as_csv
from featsift.experiments.render.pictures import PICTURES, picture
from featsift.experiments.render.style import PLAIN, Style
from featsift.experiments.render.tables import as_latex, as_markdown, as_text, bullets, markdown, paragraphs

TABLE_FORMATS = ("md", "tex", "csv")
FIGURE_FORMATS = ("pdf", "png", "md", "csv")


def texts(exhibit: Exhibit, style: Style = PLAIN) -> dict[str, str]:
    """The content of the files that are text, by format."""
    exhibit = exhibit.renamed(style.names)
    if exhibit.config.kind == "table":
        table = ExhibitTable(exhibit)
        return {"md": as_markdown(table), "tex": as_latex(table), "csv": as_csv(exhibit.frame())}
    page = paragraphs(image(exhibit), markdown(caption(exhibit, style)), bullets(figure_notes(exhibit)))
    return {"md": page, "csv": as_csv(_kind(exhibit).numbers(exhibit))}


def image(exhibit: Exhibit) -> str:
    """A figure's picture in Markdown, for a page in the same folder."""
    return f"![Figure]({quote(exhibit.grid.table)}.png)"


def summary(exhibit: Exhibit, style: Style = PLAIN) -> str:
    """For a terminal: a table, or a figure's caption."""
    exhibit = exhibit.renamed(style.names)
    if exhibit.config.kind == "table":
        return as_text(ExhibitTable(exhibit))
    return "\n".join([caption(exhibit, style), *figure_notes(exhibit)])


def write(exhibit: Exhibit, folder: Path, style: Style = PLAIN) -> list[Path]:
    """Write the exhibit under its name, and return the paths."""
    _check(exhibit, style)
    formats = style.formats or (TABLE_FORMATS if exhibit.config.kind == "table" else FIGURE_FORMATS)
    contents = {kind: text.encode() for kind, text in texts(exhibit, style).items()}
    if kinds := [kind for kind in formats if kind in PICTURES]:
        contents |= _pictures(exhibit, kinds, style)
    paths = {kind: folder / f"{exhibit.grid.name}.{kind}" for kind in formats}
    for kind, path in paths.items():
        with replacing(path) as temporary:
            temporary.write_bytes(contents[kind])
    return list(paths.values())


def _check(exhibit: Exhibit, style: Style) -> None:
    """Refuse an option that could have no effect."""
    grid, config, chosen = exhibit.grid, exhibit.config, set(style.chosen())
    if config.kind == "table":
        for each in style.formats or ():
            check_name("table format", each, TABLE_FORMATS)
        if chosen - {"formats", "names"}:
            raise UsageError(
                f"{grid.name} is a table, which takes its size and font from your document."
                " Of the style options, it has --format and --name."
            )
        return
    for each in style.formats or ():
        check_name("figure format", each, {*FIGURE_FORMATS, *PICTURES})
    if config.kind != "curves" and chosen & {"highlight", "bands"}:
        raise UsageError(f"{grid.name} has no curves, so it has none to highlight and no bands.")
    if config.kind in ("overlap", "images") and chosen & {"xlabel", "ylabel"}:
        raise UsageError(f"{grid.name} has no axes to label.")
    curves = {result.name(config.series) for result in exhibit.results}
    for each in style.highlight or ():
        check_name(f"{config.series} to highlight:", each, {*curves, *map(grid.published_id, curves)})


def _kind(exhibit: Exhibit) -> Any:
    from featsift.experiments.exhibits.figures import KINDS  # late, since a table needs no matplotlib

    return KINDS[exhibit.config.kind]


def _pictures(exhibit: Exhibit, kinds: list[str], style: Style) -> dict[str, bytes]:
    """The caption and the notes travel inside each file."""
    from featsift.experiments.render.panels import add_heading

    warnings = ["Quick budget: not for judging methods."] if exhibit.grid.budget.name == "quick" else []
    if any(result.missing for result in exhibit.results):
        warnings.append("Some runs are missing.")
    with style.applied():
        figure = _kind(exhibit).draw(exhibit.renamed(style.names), style)
        if warnings:
            add_heading(figure, "\n".join(warnings), style)
        return {kind: picture(figure, kind, summary(exhibit, style)) for kind in kinds}

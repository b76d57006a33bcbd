"""An exhibit's files."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any
from urllib.parse import quote

from featsift.experiments.errors import check_name
from featsift.experiments.exhibits.captions import caption, figure_notes
from featsift.experiments.exhibits.results import Exhibit
from featsift.experiments.exhibits.table import ExhibitTable
from featsift.experiments.home import replacing
from featsift.experiments.render.csv import as_csv
from featsift.experiments.render.tables import as_latex, as_markdown, as_text, bullets, markdown

TABLE_FORMATS = ("md", "tex", "csv")
FIGURE_FORMATS = ("pdf", "png", "md", "csv")
_PICTURES = ("pdf", "png", "svg")


def texts(exhibit: Exhibit) -> dict[str, str]:
    """The content of the files that are text, by format."""
    if exhibit.config.kind == "table":
        table = ExhibitTable(exhibit)
        return {"md": as_markdown(table), "tex": as_latex(table), "csv": as_csv(exhibit.frame())}
    return {"md": page(exhibit), "csv": as_csv(_kind(exhibit).numbers(exhibit))}


def page(exhibit: Exhibit, folder: str = "") -> str:
    """The exhibit in Markdown. A figure's picture is in ``folder``."""
    if exhibit.config.kind == "table":
        return as_markdown(ExhibitTable(exhibit))
    picture = f"![Figure]({folder}{quote(exhibit.grid.table)}.png)"
    return (
        "\n\n".join(filter(None, [picture, markdown(caption(exhibit)), bullets(figure_notes(exhibit))]))
        + "\n"
    )


def summary(exhibit: Exhibit) -> str:
    """For a terminal: a table, or a figure's caption."""
    if exhibit.config.kind == "table":
        return as_text(ExhibitTable(exhibit))
    return "\n".join([caption(exhibit), *figure_notes(exhibit)])


def write(exhibit: Exhibit, folder: Path, formats: Sequence[str] | None = None, **style: Any) -> list[Path]:
    """Write the exhibit under its name, and return the paths. ``style`` has the fields of ``Style``."""
    is_table, contents = exhibit.config.kind == "table", texts(exhibit)
    formats = formats or (TABLE_FORMATS if is_table else FIGURE_FORMATS)
    for each in formats:
        check_name(
            f"{'table' if is_table else 'figure'} format",
            each,
            [*contents] if is_table else [*contents, *_PICTURES],
        )
    paths = {each: folder / f"{exhibit.grid.name}.{each}" for each in formats}
    if pictures := {each: path for each, path in paths.items() if each in _PICTURES}:
        _save_figure(exhibit, pictures, style)
    for each in paths.keys() & contents.keys():
        with replacing(paths[each]) as temporary:
            temporary.write_bytes(contents[each].encode())
    return list(paths.values())


def _kind(exhibit: Exhibit) -> Any:
    from featsift.experiments.exhibits.figures import KINDS  # late, since a table needs no matplotlib

    return KINDS[exhibit.config.kind]


def _save_figure(exhibit: Exhibit, paths: dict[str, Path], settings: dict[str, Any]) -> None:
    from featsift.experiments.render.style import Style

    style, words = Style(**settings), summary(exhibit)
    # The caption and the notes travel inside the file. Without a date, the same record gives the same file.
    metadata = {
        "pdf": {"Subject": words, "CreationDate": None},
        "png": {"Description": words},
        "svg": {"Description": words, "Date": None},
    }
    with style.applied():
        figure = _kind(exhibit).draw(exhibit, style)
        warnings = ["Quick budget: not for judging methods."] if exhibit.grid.budget.name == "quick" else []
        if any(result.missing for result in exhibit.results):
            warnings.append("Some runs are missing.")
        if warnings:
            figure.suptitle("\n".join(warnings), size="small", style="italic")
        for each, path in paths.items():
            with replacing(path) as temporary:
                figure.savefig(temporary, format=each, metadata=metadata[each])

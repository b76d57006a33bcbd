"""Putting a report's pieces on one page, and writing its files."""

import re
from base64 import b64encode
from collections.abc import Iterator
from dataclasses import replace
from importlib.resources import files
from pathlib import Path
from typing import Any

import matplotlib as mpl
from jinja2 import Environment, StrictUndefined
from matplotlib.figure import Figure

from featsift.experiments.errors import UsageError
from featsift.experiments.hashing import digest
from featsift.experiments.home import replacing
from featsift.experiments.render.panels import add_heading
from featsift.experiments.render.pictures import picture
from featsift.experiments.render.pieces import Piece
from featsift.experiments.render.style import PLAIN, Style
from featsift.experiments.report import figures, ranks, tables
from featsift.experiments.report.comparison import Comparison

PAGE_NAME = "report.html"
_MARK = '<meta name="generator" content="featsift report">'
_TYPES = {"tex": "application/x-tex", "csv": "text/csv", "pdf": "application/pdf"}
_TYPES |= {"png": "image/png", "svg": "image/svg+xml"}


def slug(text: str) -> str:
    """A name that is safe for a file and for LaTeX. Two texts never share one."""
    plain = re.sub(r"[^A-Za-z0-9_-]+", "-", text).strip("-")[:60]
    return text if plain == text else f"{plain}-{digest(text)[:6]}".lstrip("-")


def pieces(comparison: Comparison, style: Style) -> list[Piece | str]:
    """A string is a warning."""
    found = [tables.gaps(comparison), tables.scores(comparison), tables.paired(comparison)]
    drawn = [draw(comparison, style) for draw in (figures.against_k, figures.against_time, figures.overlap)]
    ranked = ranks.across(comparison, style)
    return _with_conditions(comparison, [*found, *ranked, *drawn, tables.stability(comparison)], style)


def _with_conditions(
    comparison: Comparison, found: list[Piece | str | None], style: Style
) -> list[Piece | str]:
    """A CSV or PDF file is read without its caption, so it names the evaluator, protocol and budget."""
    first, budgets = comparison.given.iloc[0], " or ".join(sorted(set(comparison.given["budget"])))
    for piece in (each for each in found if isinstance(each, Piece)):
        piece.numbers = piece.numbers.assign(
            evaluator=first["evaluator"], protocol=first["condition"], budget=budgets
        )
        if piece.figure:
            piece.caption = " ".join([piece.caption, *comparison.notes])
            conditions = comparison.title if budgets == "none" else f"{comparison.title}, budget={budgets}"
            if "=" in conditions:
                add_heading(piece.figure, conditions, style)
    return [each for each in found if each]


def write_report(
    folder: Path,
    name: str,
    notes: list[str],
    parts: list[Comparison],
    swept: list[Comparison],
    x: str,
    style: Style,
) -> tuple[list[Path], list[Piece | str]]:
    """Write the page and each piece's files. Return their paths, with the page's first, and the pieces."""
    contents: dict[str, bytes] = {}

    def shown(title: str, found: list[Piece | str], several: bool) -> Iterator[Any]:
        for piece in found:
            if isinstance(piece, str):
                yield piece
                continue
            stem = f"{slug(title)}-{piece.name}" if several else piece.name
            made = piece.files(stem, style.formats)
            contents.update({f"{stem}.{kind}": content for kind, content in made.items()})
            links = {f"{stem}.{kind}": _address(kind, content) for kind, content in made.items()}
            yield vars(piece) | {"links": links, "picture": piece.figure and _preview(piece.figure, style)}

    with style.applied():
        curves: list[tuple[str, list[Piece | str]]] = [
            (each.title, _with_conditions(each, [figures.against_setting(each, x, style)], style))
            for each in swept
        ]
        rest = replace(style, xlabel=None) if swept else style  # the label was the setting's
        sections = [(each.title, pieces(each, rest)) for each in parts]
        blocks = [
            (title, list(shown(title, found, len(each) > 1)))
            for each in (curves, sections)
            for title, found in each
        ]
    template = (files(__package__) / "page.html").read_text(encoding="utf-8")
    page = Environment(autoescape=True, undefined=StrictUndefined, trim_blocks=True).from_string(template)
    _save(folder, {PAGE_NAME: page.render(name=name, notes=notes, sections=blocks).encode()} | contents)
    paths = [folder / each for each in (PAGE_NAME, *contents)]
    return paths, [piece for _, found in sections for piece in found]


def _preview(figure: Figure, style: Style) -> str:
    """A browser sets the text itself, unless it is in a font that the browser may lack."""
    with mpl.rc_context({"svg.fonttype": "none" if style.font == PLAIN.font else "path"}):
        return _address("svg", picture(figure, "svg"))


def _address(kind: str, content: bytes) -> str:
    return f"data:{_TYPES[kind]};base64,{b64encode(content).decode()}"


def _save(folder: Path, contents: dict[str, bytes]) -> None:
    """Only an earlier report's files are replaced. Those that this one lacks go, so that none is stale."""
    earlier = (folder / PAGE_NAME).read_text("utf-8", "replace") if (folder / PAGE_NAME).is_file() else ""
    ours = {PAGE_NAME, *re.findall(r'<a download="([\w-]+\.\w+)"', earlier)} if _MARK in earlier else set()
    for name in contents.keys() - ours:
        if (folder / name).exists():
            raise UsageError(f"{folder} has a {name} that no report wrote. Name another folder with --out.")
    for name in ours - contents.keys():
        (folder / name).unlink(missing_ok=True)
    for name, content in contents.items():
        with replacing(folder / name) as temporary:
            temporary.write_bytes(content)

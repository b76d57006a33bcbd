"""Delimited text and workbooks, which give a grid of cells with a table somewhere in it."""

import csv
import io
from collections.abc import Iterable
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import psutil
from chardet import detect
from clevercsv import Sniffer
from tqdm import tqdm

from featsift.datasets.compression import open_bytes
from featsift.datasets.tables._layout import TOP_ROWS, Row, find_header, lay_out
from featsift.datasets.tables._sheet import (
    TEXT,
    Reading,
    Sheet,
    TableError,
    loose,
    no_such,
    require_room,
    tidy,
)

# What spreadsheets save as, outside of locales with a code page of their own.
_ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252"]
_SEPARATORS = [",", ";", "\t", "|"]
_SNIFFED_LINES, _SNIFFED_WIDTH = 20, 1000
_MEMORY_PER_BYTE = 12


def read_text(path: Path, reading: Reading) -> str:
    total = psutil.virtual_memory().total
    most, content = total // _MEMORY_PER_BYTE, b""
    if (size := path.stat().st_size) <= most:
        with open_bytes(path) as file:
            content = b"".join(islice(iter(lambda: file.read(1 << 20), b""), (most >> 20) + 1))
    if (size := max(size, len(content))) > most:
        raise TableError(
            f"{path} holds at least {size / 1e9:,.1f} GB of text, which needs about"
            f" {_MEMORY_PER_BYTE * size / 1e9:,.1f} GB. This machine has {total / 1e9:,.1f} GB. Take a"
            " sample of the rows."
        )
    try:
        encoding = (
            reading.encoding
            or detect(content, max_bytes=len(content) + 1, include_encodings=_ENCODINGS)["encoding"]
        )
        return content.decode(encoding or "utf-8").removeprefix("\ufeff")
    except UnicodeDecodeError as error:
        raise TableError(
            f"{path} is not {error.encoding} text. Name its encoding with --encoding."
        ) from error


def delimited(path: Path, reading: Reading) -> Sheet:
    text = read_text(path, reading)
    top = list(islice((line for line in io.StringIO(text, newline=None) if line.strip()), TOP_ROWS))
    if not top:
        raise TableError(f"{path} is empty.")
    # The last of these lines are data, whatever titles come first.
    sample = "\n".join(line.strip("\n")[:_SNIFFED_WIDTH] for line in top[len(top) // 2 :][-_SNIFFED_LINES:])
    dialect = None if reading.separator else Sniffer().sniff(sample, _SEPARATORS)
    if not (separator := reading.separator or (dialect and dialect.delimiter)):
        raise TableError(
            f"{path} has one column, or a separator other than , ; | and tab. Name it with --separator."
        )
    require_room(str(path), text.count("\n"), top[-1].count(separator) + 1)

    csv.field_size_limit(2**31 - 1)
    rows: list[Row] = []
    lines = csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True, strict=True)
    try:
        for cells in _shown(lines):
            rows.append(np.strings.strip(np.array(cells, TEXT)))
    except csv.Error as error:
        raise TableError(
            f"{path}, row {len(rows) + 1}: a quotation mark is not closed where its cell ends."
        ) from error
    return lay_out(str(path), rows, reading, separator)


def workbook(path: Path, reading: Reading) -> Sheet:
    from openpyxl import load_workbook

    with path.open("rb") as file:
        book = load_workbook(file, read_only=True, data_only=True)
        pages = {page.title: page for page in book.worksheets}
        for page in pages.values():
            page.reset_dimensions()  # some writers state them wrongly
        if reading.sheet:
            names = [name for name in pages if loose(name) == loose(reading.sheet)]
            if not names:
                raise no_such(str(path), "--sheet", reading.sheet, list(pages), "sheet")
        else:
            tops = {name: _rows(page, TOP_ROWS) for name, page in pages.items()}
            filled = [name for name, rows in tops.items() if any((row != "").sum() > 1 for row in rows)]
            names = [name for name in filled if find_header(tops[name], reading.target) is not None] or filled
        if not names:
            raise TableError(f"{path} has no sheet with a table.")
        if len(names) > 1:
            raise TableError(
                f"{path} has tables on the sheets {', '.join(map(repr, names))}. Choose with --sheet."
            )
        return lay_out(str(path), _rows(pages[names[0]]), reading, None)


def _shown(rows: Iterable[Any]) -> Iterable[Any]:
    return tqdm(rows, desc="Reading", unit=" rows", delay=2, leave=False)


def _rows(page: Any, most: int | None = None) -> list[Row]:
    rows = []
    for count, cells in enumerate(_shown(islice(page.iter_rows(values_only=True), most))):
        rows.append(np.array(list(map(_written, cells)), TEXT))
        if count % 1000 == 0:
            require_room(f"The start of sheet {page.title!r}", count, len(cells))
    width = max(map(len, rows), default=0)
    return [np.pad(row, (0, width - len(row)), constant_values="") for row in rows]


def _written(value: Any) -> str:
    """A workbook's own number gets no form that could be read with a decimal comma."""
    if isinstance(value, float):
        text = repr(value).removesuffix(".0")
        return text + "0" * (text[-4:-3] == "." and "e" not in text)
    return "" if value is None else tidy(str(value))

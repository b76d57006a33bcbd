"""Finding the table in a grid of cells: its header, and the rows that are not data."""

import re
from collections.abc import Sequence
from statistics import median_high
from typing import Any

import numpy as np
from numpy.typing import NDArray

from featsift.datasets.tables._sheet import TEXT, Column, Reading, Sheet, TableError, loose, tidy

Row = NDArray[Any]

#: The header is looked for in this many rows.
TOP_ROWS = 200
_SUMMARY = re.compile(r"(grand )?(totals?|sum|mean|average):?", re.IGNORECASE)


def find_header(rows: Sequence[Row], target: str | None) -> int | None:
    """The first row that has the target's name, and is about as full as any other that has it."""
    if not target:
        return None
    wanted, fullness = loose(target), {}
    for place, row in enumerate(rows[:TOP_ROWS]):
        short = row[np.abs(np.strings.str_len(row) - len(wanted)) <= 3]
        if (filled := (row != "").sum()) > 1 and wanted in map(loose, set(short.tolist())):
            fullness[place] = filled
    return next((place for place, filled in fullness.items() if filled >= max(fullness.values()) - 1), None)


def _first_full(rows: Sequence[Row]) -> int:
    """Without the target's name, the header is the first row that is about as full as the rows of data."""
    fullness = [(row != "").sum() for row in rows[:TOP_ROWS]]
    usual = median_high(fullness[len(fullness) // 2 :])
    return next(
        place for place, filled in enumerate(fullness) if filled >= min(usual, max(2, 0.75 * usual - 1))
    )


def lay_out(source: str, grid: list[Row], reading: Reading, separator: str | None) -> Sheet:
    numbers = [n for n, row in enumerate(grid, start=1) if n not in reading.skip_rows and (row != "").any()]
    rows = [grid[number - 1] for number in numbers]
    if not rows:
        raise TableError(f"{source} is empty.")
    found = None if reading.transpose else find_header(rows, reading.target)
    start = _first_full(rows) if found is None else found
    header, body, notes = rows[start], dict(zip(numbers[start + 1 :], rows[start + 1 :], strict=True)), []

    asides = [number for number, row in body.items() if _is_aside(row, header)]
    body = {number: row for number, row in body.items() if number not in asides}
    while body and _is_summary(body[last := next(reversed(body))], body):
        asides.append(last)
        del body[last]
    if asides:
        listed = ", ".join(map(str, sorted(asides)[:10])) + (" and more" if len(asides) > 10 else "")
        notes.append(f"{source}: passed over a remark, a total or a repeated header in row {listed}.")
    if not body:
        raise TableError(f"{source} has no rows of data.")

    cells = _aligned(source, header, body)
    used = np.flatnonzero((cells != "").any(axis=0))
    cells, places = cells[:, used], list(body)
    if reading.transpose:
        cells, places = cells.T, (used[1:] + 1).tolist()
    columns = [Column(tidy(column[0]), column[1:]) for column in cells.T]
    return Sheet(source, columns, places, "column" if reading.transpose else "row", separator, notes=notes)


def _is_aside(row: Row, header: Row) -> bool:
    """A line of words that has no other cell, or the header again."""
    lone = row[0] != "" and not (row[1:] != "").any() and (len(row) == 1 or len(header) > 2)
    return bool(lone and re.search(r"[^\W\d]{2}|^[-=#*]+$", row[0])) or np.array_equal(row, header)


def _is_summary(row: Row, body: dict[int, Row]) -> bool:
    """It starts with a word such as Total, which the rest of that column does not have."""
    place = int(np.argmax(row != ""))
    alike = (each for each in body.values() if place < len(each) and each[place] == row[place])
    return bool(_SUMMARY.fullmatch(row[place])) and sum(1 for _ in alike) == 1


def _aligned(source: str, header: Row, body: dict[int, Row]) -> NDArray[Any]:
    """The header and the rows at one width. A row that may have slipped is an error."""
    rows = body.values()
    if all(len(row) == len(header) + 1 for row in rows) and any(row[-1] for row in rows):
        header = np.concatenate([np.array([""], TEXT), header])  # R gives its row names no heading
    named = np.flatnonzero(header != "")[-1] + 1
    cells = np.full((1 + len(body), len(header)), "", TEXT)
    cells[0] = header
    for line, (number, row) in zip(cells[1:], body.items(), strict=True):
        if len(row) < named or (row[len(header) :] != "").any():
            raise TableError(
                f"{source}, row {number} has {len(row)} cells, and the header has {len(header)}. Mend it,"
                f" leave it out with --skip-rows {number}, or name another --separator."
            )
        line[: len(row)] = row[: len(header)]
    return cells

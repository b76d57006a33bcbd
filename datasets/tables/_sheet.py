"""A table as it was read: named columns whose cells are numbers, or text that is not yet interpreted."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from difflib import get_close_matches
from typing import Any

import numpy as np
import psutil
from numpy.typing import NDArray

TEXT = np.dtypes.StringDType()
#: The memory that reading a table and selecting from it take at their peak.
BYTES_PER_CELL = 80


class TableError(Exception):
    """A file cannot be read, or could be read in two ways. The message says what to do."""


@dataclass(frozen=True)
class Reading:
    """What the user has said about a file. Each field is an option of ``featsift select``."""

    target: str | None = None
    transpose: bool = False
    sheet: str | None = None
    encoding: str | None = None
    separator: str | None = None
    decimal: str | None = None
    missing: Sequence[str] = ()
    skip_rows: Sequence[int] = ()


@dataclass(eq=False)
class Column:
    """``cells`` are floats or text. The file itself says of a ``nominal`` column that it holds categories."""

    name: str
    cells: NDArray[Any]
    nominal: bool = False

    @property
    def is_text(self) -> bool:
        return self.cells.dtype == TEXT

    @property
    def words(self) -> NDArray[Any]:
        """The cells as text, with whole numbers written without a point."""
        if self.is_text:
            return self.cells
        return np.array(
            ["" if np.isnan(x) else repr(x).removesuffix(".0") for x in self.cells.tolist()], TEXT
        )


@dataclass
class Sheet:
    """``places`` has each row's number in the file, where it is a ``unit``: a row, or a column if transposed.

    ``target`` is the target's name in a format that has a usual one. ``extras`` are the columns that came
    with the table and are not part of it, such as those of a file of labels.
    """

    source: str
    columns: list[Column]
    places: Sequence[int]
    unit: str = "row"
    separator: str | None = None
    target: str | None = None
    extras: list[Column] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    def where(self, column: Column, row: int) -> str:
        if self.unit == "column":
            return f"{self.source}, row {column.name!r}, column {self.places[row]}"
        return f"{self.source}, row {self.places[row]}, column {column.name!r}"

    def matching(self, name: str) -> list[Column]:
        """The columns of exactly that name, or else those that differ only in case and spacing."""
        exact = [column for column in self.columns if column.name == tidy(name)]
        return exact or [column for column in self.columns if loose(column.name) == loose(name)]

    def find(self, name: str, option: str) -> Column:
        found = self.matching(name)
        if not found:
            error = no_such(self.source, option, name, [column.name for column in self.columns])
            in_rows = loose(name) in map(loose, self.columns[0].words.tolist())
            raise TableError(f"{error} A row has that name: try --transpose.") if in_rows else error
        if len(found) > 1:
            raise TableError(f"{option}: {self.source} has {len(found)} columns called {name!r}. Rename one.")
        return found[0]

    def name_apart(self) -> None:
        """Give each column a name of its own."""
        taken, seen = {column.name for column in self.columns}, Counter[str]()
        for place, column in enumerate(self.columns, start=1):
            name = column.name or f"column {place}"
            seen[name] += 1
            if column.name and seen[name] == 1:
                continue
            count = seen[name]
            while (new := f"{name} ({count})" if count > 1 else name) in taken:
                count += 1
            taken.add(new)
            column.name = new
        if repeated := [name for name, count in seen.items() if count > 1]:
            self.notes.append(
                f"Names that repeat are numbered from the left, as in {repeated[0] + ' (2)'!r}."
            )


def tidy(text: str) -> str:
    return unicodedata.normalize("NFC", text).strip()


def loose(name: str) -> str:
    return re.sub(r"[\s_]+", " ", unicodedata.normalize("NFKC", name)).strip().casefold()


def no_such(source: str, option: str, name: str, names: Sequence[str], kind: str = "column") -> TableError:
    near = get_close_matches(name, names, 3)
    listed = ", ".join(repr(each[:40]) for each in near or names[:12])
    if not near and len(names) > 12:
        listed += " and more"
    return TableError(
        f"{option}: {source} has no {kind} {name!r}. {'The nearest are' if near else 'It has'} {listed}."
    )


def require_room(source: str, rows: int, columns: int) -> None:
    """Refuse at once a table that cannot fit."""
    needed, total = BYTES_PER_CELL * rows * columns, psutil.virtual_memory().total
    if needed > total:
        raise TableError(
            f"{source} has about {rows:,} rows and {columns:,} columns, which need about"
            f" {needed / 1e9:,.1f} GB. This machine has {total / 1e9:,.1f} GB. Take a sample of the rows."
            " In Python, GradEnFS, Fisher and CMIM also take a sparse table as it is."
        )

"""The rows below the header: which of them are data, and the sheet that they make."""

import re
from array import array
from collections.abc import Collection, Iterable
from itertools import chain, zip_longest

import numpy as np
import pyarrow as pa

from featsift.datasets.tables._header import WIDEST_GAP, Header, Numbered
from featsift.datasets.tables._likeness import Row, filled, shape
from featsift.datasets.tables._memory import available_memory, require_room
from featsift.datasets.tables._notation import shown_mark
from featsift.datasets.tables._sheet import Column, Reading, Sheet, TableError, listed, loose, tidy
from featsift.datasets.tables._store import Block, ColumnStore, from_rows
from featsift.datasets.tables._strings import lengths

#: What a row of totals starts with.
SUMMARY = r"(?:grand )?(?:totals?|sum|mean|average):?"
#: A row of nothing but these is a ruled line.
RULE = "-="
_SUMMARY = re.compile(SUMMARY, re.IGNORECASE)
_REMARK = re.compile(r"[^\W\d]{2}|^[-=#*`_~]+$")
_BLOCK_CELLS = 200_000
_SAMPLED_CELLS = 20


class Body:
    """Takes the rows in the order of the file. The ``verbatim`` columns keep their text.

    Without a ``separator`` the rows are a workbook's, which end at their last filled cell.
    """

    def __init__(
        self,
        source: str,
        header: Header,
        reading: Reading,
        verbatim: Collection[str],
        separator: str | None = None,
        expected_rows: int = 0,
    ) -> None:
        self._source, self._header, self._reading, self._separator = source, header, reading, separator
        self._verbatim = {loose(name) for name in (*verbatim, reading.target) if name}
        self.width, self._room = len(header.names), available_memory()
        self._required = max(
            (place + 1 for place, name in enumerate(header.names) if name), default=self.width
        )
        full = [row for _, row in header.data if filled(row) > 1 and row not in header.rows]
        self._first = min((_first_filled(row) for row in full), default=0)
        self._first_shapes = {shape(row[self._first]) for row in full}
        self._store = ColumnStore(self._marks(full), reading, expected_rows)
        self._skipped = set(reading.skip_rows)
        self._places = array("q")
        self._last = header.data[0][0]
        self._waiting: list[Numbered] = []  # data that is not yet in the store
        self._totals: list[Numbered] = []  # these are totals unless data follows them
        self._summary_words: set[tuple[int, str]] = set()
        self._passed_over: list[int] = []
        self._outside: list[str] = []
        self.add_rows(header.data)

    def _marks(self, rows: list[Row]) -> list[str | None]:
        columns = chain(zip_longest(*rows, fillvalue=""), [()] * self.width)
        return [
            None if self._reading.transpose else self._mark(cells, name, *aliases)
            for name, aliases, cells in zip(self._header.names, self._header.aliases, columns, strict=False)
        ]

    def _mark(self, cells: Iterable[str], *names: str) -> str | None:
        if any(loose(name) in self._verbatim for name in names):
            return None
        return shown_mark(dict.fromkeys(cells), self._reading)

    def add_rows(self, rows: Iterable[Numbered]) -> None:
        """Add rows of any kind, whose cells have no spaces around them."""
        for number, row in rows:
            if number in self._skipped or not any(row):
                continue
            is_far, self._last = number - self._last > WIDEST_GAP, number
            if row in self._header.rows or not any(cell.strip(RULE) for cell in row):
                self._passed_over.append(number)
                continue
            row = self._within_table(number, row)
            if filled(row) == 1 and (is_far or self._is_remark(row)):
                self._passed_over.append(number)
            elif any(row):
                self._add_row(number, row)

    def add_block(self, first: int, rows: int, block: Block) -> None:
        """Add consecutive rows that are known to be data, from the one numbered ``first``."""
        self._keep_totals()
        self._flush()
        require_room(self._source, len(self._places) + rows, self.width, self._room)
        self._store.add(block, rows)
        self._places.frombytes(np.arange(first, first + rows, dtype=np.int64).tobytes())
        self._last = self._places[-1]

    def _within_table(self, number: int, row: Row) -> Row:
        """The row without what lies to the right of the table. A row that may have slipped is an error."""
        if any(row[self.width :]):
            if self._separator and len(row) > self._header.length:
                raise self._slipped(number, row)
            self._outside.append(f"{number} (column {self.width + _first_filled(row[self.width :]) + 1})")
        return row[: self.width] if self._separator else self._padded(row[: self.width])

    def _padded(self, row: Row) -> Row:
        return row + [""] * (self.width - len(row))

    def _is_remark(self, row: Row) -> bool:
        """Whether a row with one filled cell is no sample. One that holds only a sample's id is a sample."""
        if _first_filled(row) > self._first:
            return False
        cell = row[_first_filled(row)]
        if len(row) == 1:
            return self.width > 1 and bool(_REMARK.search(cell) or shape(cell) in self._first_shapes)
        return (
            self.width - self._first > 2
            and bool(_REMARK.search(cell))
            and shape(cell) not in self._first_shapes
        )

    def _add_row(self, number: int, row: Row) -> None:
        if _SUMMARY.fullmatch(row[_first_filled(row)]):
            self._totals.append((number, row))
            return
        self._keep_totals()
        self._keep(number, row)

    def _keep(self, number: int, row: Row) -> None:
        if len(row) < self._required:
            raise self._slipped(number, row)
        self._waiting.append((number, self._padded(row)))
        if len(self._waiting) * self.width > _BLOCK_CELLS:
            self._flush()

    def _keep_totals(self) -> None:
        for number, row in self._totals:
            self._summary_words.add(_first_cell(row))
            self._keep(number, row)
        self._totals = []

    def _slipped(self, number: int, row: Row) -> TableError:
        others = "the header has" if self._header.rows else "the others have"
        return TableError(
            f"{self._source}, row {number} has {len(row)} cells, and {others} {self._header.length}. Mend it,"
            f" leave it out with --skip-rows {number}, or name another --separator."
        )

    def _flush(self) -> None:
        if not self._waiting:
            return
        numbers, rows = zip(*self._waiting, strict=True)
        self._places.extend(numbers)
        self._waiting = []
        require_room(self._source, len(self._places), self.width, self._room)
        cells = pa.array(rows, pa.list_(pa.string())).flatten()
        self._store.add(from_rows(cells, self.width), len(rows))

    def sheet(self) -> Sheet:
        # A last row is a total only if no other row starts with the same word.
        while self._totals:
            start = _first_cell(self._totals[-1][1])
            if start in self._summary_words or any(start == _first_cell(row) for _, row in self._totals[:-1]):
                break
            self._passed_over.append(self._totals.pop()[0])
        self._keep_totals()
        self._flush()
        if not self._places:
            raise TableError(f"{self._source} has no rows of data.")

        columns = dict(enumerate(self._store.take_columns(), start=1))
        for column, name, aliases in zip(
            columns.values(), self._header.names, self._header.aliases, strict=True
        ):
            column.name, column.aliases = name, aliases
        columns = {place: column for place, column in columns.items() if column.name or not _is_empty(column)}
        if self._reading.transpose:
            sheet = self._transposed(columns)
        else:
            if not self._header.rows:
                for place, column in columns.items():
                    column.name = f"column {place}"
            sheet = Sheet(self._source, list(columns.values()), self._places)
            sheet.missing_words = self._store.missing_words
        sheet.separator, sheet.notes = self._separator, self._notes()
        return sheet

    def _notes(self) -> list[str]:
        notes = list(self._header.notes)
        if self._passed_over:
            rows = listed(sorted(self._passed_over))
            notes.append(
                f"{self._source}: passed over a remark, a ruled line, a total or a repeated header in row"
                f" {rows}."
            )
        if self._outside:
            notes.append(
                f"{self._source}: passed over cells beside the table in row {listed(self._outside)}."
            )
        return notes

    def _transposed(self, columns: dict[int, Column]) -> Sheet:
        """The file's first column names the features, unless it holds numbers and there is no header."""
        count, first = len(self._places), columns[min(columns)]
        if self._header.rows or shown_mark(first.factorize()[1], self._reading) is None:
            names = list(map(tidy, columns.pop(min(columns)).cells.to_pylist()))
            aliases: list[tuple[str, ...]] = [()] * count
        else:
            names, aliases = [f"row {each}" for each in self._places], [(str(each),) for each in self._places]
        if not columns:
            raise TableError(f"{self._source} has no columns of data.")
        require_room(self._source, len(columns), count)
        cells = pa.concat_arrays([column.cells for column in columns.values()])
        samples = zip(
            *(each.cells.to_pylist() for each in list(columns.values())[:_SAMPLED_CELLS]), strict=True
        )
        store = ColumnStore(list(map(self._mark, samples, names, strict=False)), self._reading)
        store.add(from_rows(cells, count), len(columns))
        sheet = Sheet(self._source, store.take_columns(), list(columns), "column")
        for column, name, others in zip(sheet.columns, names, aliases, strict=True):
            column.name, column.aliases = name, others
        if self._header.rows:
            sheet.ids = Column(first.name, pa.array([each.name for each in columns.values()], pa.string()))
            sheet.columns.insert(0, sheet.ids)
        sheet.missing_words = store.missing_words
        return sheet


def _first_filled(row: Row) -> int:
    return row.index(next(filter(None, row)))


def _first_cell(row: Row) -> tuple[int, str]:
    return _first_filled(row), row[_first_filled(row)]


def _is_empty(column: Column) -> bool:
    return column.is_text and not lengths(column.cells).any()

"""Delimited text. Arrow parses each block of regular lines, and Python's csv module every other block."""

import csv
import io
import re
from collections.abc import Collection, Iterable, Iterator
from itertools import chain, islice
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
from clevercsv import Sniffer

from featsift.datasets.tables._body import SUMMARY, Body
from featsift.datasets.tables._header import TOP_ROWS, Header, Numbered, find_header, take_top
from featsift.datasets.tables._memory import require_room
from featsift.datasets.tables._sheet import Reading, Sheet, TableError, listed
from featsift.datasets.tables._text import TextFile, survey_text

_SEPARATORS = [",", ";", "\t", "|"]
_SNIFFED_LINES, _SNIFFED_WIDTH = 20, 300
_BLOCK_BYTES = 1 << 20
# Arrow pays for each column of each block, so with fewer lines than this the csv module is quicker.
_FEWEST_BULK_LINES = 50


def read_delimited(path: Path, reading: Reading, verbatim: Collection[str]) -> Sheet:
    text = survey_text(path, reading)
    separator = reading.separator or _sniff(text)
    if len(separator) != 1:
        raise TableError(f"--separator takes one character, tab or space, and not {separator!r}.")
    with text.open() as file:
        lines = chain([file.readline().removeprefix("\ufeff")], file)
        parser = _Parser(str(path), separator, map(_spaced, lines) if separator == " " else lines)
        header = find_header(str(path), take_top(parser.rows(), reading), reading)
        require_room(str(path), text.lines, len(header.names))
        body = Body(str(path), header, reading, verbatim, separator, round(1.05 * text.lines))
        bulk = _BulkParser(header, separator)
        while block := file.read(_BLOCK_BYTES) + file.readline():
            block = "".join(map(_spaced, io.StringIO(block))) if separator == " " else block
            first, columns = parser.count + 1, bulk.columns(block)
            if columns and not any(0 <= number - first < columns.rows for number in reading.skip_rows):
                body.add_block(first, columns.rows, columns.cells)
                parser.count += columns.rows
            else:
                body.add_rows(parser.rows(io.StringIO(block).readlines()))
    sheet = body.sheet()
    if swallowed := [number for number, count in parser.spanning.items() if count >= body.width - 1]:
        sheet.notes.append(
            f"{path}: a quoted cell in row {listed(swallowed)} runs over several lines. If those are rows of"
            " data, remove the quotation marks."
        )
    return sheet


def _sniff(text: TextFile) -> str:
    with text.open() as file:
        top = [line.strip("\n")[:_SNIFFED_WIDTH] for line in islice(filter(str.strip, file), TOP_ROWS)]
    if not top:
        raise TableError(f"{text.path} is empty.")
    # The last of these lines are data, whatever titles come first.
    data = top[len(top) // 2 :][-_SNIFFED_LINES:]
    dialect = Sniffer().sniff("\n".join(data), _SEPARATORS)
    found = dialect.delimiter if dialect else ""
    # Spaces come last, since any text has them. They win if the other mark is only in quotes or numbers.
    unquoted = [re.sub(r'"(?:\\"|[^"])*"?|(?<=\d),(?=\d)', "x", line) for line in (top[0], *data)]
    spaced = 2 * sum(len(line.split()) > 1 for line in unquoted[1:]) > len(data)
    if spaced and not (found and any(found in line for line in unquoted)):
        return " "
    if not found:
        raise TableError(
            f"{text.path} has one column, or a separator other than , ; | tab and space. Name it with"
            " --separator."
        )
    return found


def _spaced(line: str) -> str:
    """A line whose cells are set apart by spaces, with the quotation marks that R escapes doubled."""
    return line.replace("\t", " ").replace('\\"', '""').strip() + "\n"


class _Parser:
    """Parses any lines. ``count`` is the number of rows so far.

    ``spanning`` has the rows with a cell that runs over several lines, and the separators in that cell.
    """

    def __init__(self, source: str, separator: str, lines: Iterable[str]) -> None:
        self._source, self._separator, self._lines = source, separator, lines
        self.count = 0
        self.spanning: dict[int, int] = {}
        csv.field_size_limit(2**31 - 1)

    def rows(self, block: list[str] | None = None) -> Iterator[Numbered]:
        """The next rows of the file, or those that start in a block of lines just taken from it."""
        lines = chain(block or (), self._lines)
        reader = csv.reader(lines, delimiter=self._separator, skipinitialspace=True, strict=True)
        taken = 0
        try:
            for cells in reader:
                self.count += 1
                if reader.line_num > taken + 1:
                    inside = (cell.count(self._separator) for cell in cells if "\n" in cell)
                    self.spanning[self.count] = max(inside, default=0)
                taken = reader.line_num
                yield self.count, list(map(str.strip, cells))
                if block and taken >= len(block):
                    return
        except csv.Error as error:
            raise TableError(
                f"{self._source}, row {self.count + 1}: a quotation mark is not closed where its cell ends."
            ) from error


class _Columns:
    """A parsed block."""

    def __init__(self, table: pa.Table, padded: bool) -> None:
        self._table, self._padded, self.rows = table, padded, len(table)

    def cells(self, places: list[int]) -> pa.Array:
        cells = pa.concat_arrays([chunk for place in places for chunk in self._table.column(place).chunks])
        return pc.utf8_trim_whitespace(cells) if self._padded else cells


class _BulkParser:
    """Parses a block only if each of its lines is a row to which none of the rules of ``Body`` applies."""

    def __init__(self, header: Header, separator: str) -> None:
        self._width, self._separator = len(header.names), separator
        self._length = max(self._width, len(header.data[-1][1]))
        mark = re.escape(separator)
        blank = rf'[{mark}\s"]*+'
        starts = [f"(?i:{SUMMARY})", *(re.escape(next(filter(None, row))) for row in header.rows)]
        lone_cell = rf'(?:"[^"]*+"|[^{mark}]*+){blank}$'
        self._needs_rules = re.compile(rf'{lone_cell}|{blank}(?:{"|".join(starts)})(?:[{mark}\s"]|$)')

    def columns(self, text: str) -> _Columns | None:
        lines = text.split("\n")
        if not lines[-1]:
            lines.pop()
        if len(lines) < _FEWEST_BULK_LINES or any(map(self._needs_rules.match, lines)):
            return None
        padded = " " in text and (f"{self._separator} " in text or f" {self._separator}" in text)
        if padded and self._separator == " ":
            return None
        # Arrow lets a quotation mark stay open, and takes one after a space for text.
        if '"' in text and (lines[-1].count('"') % 2 or (padded and f'{self._separator} "' in text)):
            return None
        content, names = text.encode(), list(map(str, range(self._length)))
        try:
            table = pyarrow.csv.read_csv(
                pa.BufferReader(content),
                pyarrow.csv.ReadOptions(column_names=names, use_threads=False, block_size=len(content) + 1),
                pyarrow.csv.ParseOptions(delimiter=self._separator),
                pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string()), check_utf8=False),
            )
        except pa.ArrowInvalid:  # a row has another number of cells
            return None
        beside = (pc.max(pc.binary_length(column)).as_py() for column in table.columns[self._width :])
        return _Columns(table, padded) if len(table) == len(lines) and not any(beside) else None

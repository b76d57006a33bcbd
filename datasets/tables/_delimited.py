"""Delimited text. Arrow parses each block of regular lines, and Python's csv module every other block."""

import csv
import io
import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from itertools import chain, islice
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
from clevercsv import Sniffer

from featsift.datasets.tables._body import RULE, SUMMARY, Body
from featsift.datasets.tables._header import TOP_ROWS, Header, Numbered, find_header, take_top
from featsift.datasets.tables._memory import require_room
from featsift.datasets.tables._sheet import Reading, Sheet, TableError, listed
from featsift.datasets.tables._text import TextFile, survey_text

_SEPARATORS = [",", ";", "\t", "|"]
_SNIFFED_LINES, _SNIFFED_WIDTH, _COUNTED_WIDTH = 20, 300, 10_000
_QUOTED = re.compile(r'"(?:\\"|[^"])*"?')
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
            first, parsed = parser.count + 1, bulk.parse(block)
            if parsed and not any(0 <= number - first < parsed.rows for number in reading.skip_rows):
                body.add_block(first, parsed.rows, parsed.cells)
                parser.count += parsed.rows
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
        top = [line.strip("\n")[:_COUNTED_WIDTH] for line in islice(filter(str.strip, file), TOP_ROWS)]
    if not top:
        raise TableError(f"{text.path} is empty.")
    # The last of these lines are data, whatever titles come first.
    data = top[len(top) // 2 :][-_SNIFFED_LINES:]
    dialect = Sniffer().sniff("\n".join(line[:_SNIFFED_WIDTH] for line in data), _SEPARATORS)
    found = dialect.delimiter if dialect else None
    if _is_spaced(data, found):
        return " "
    if not found:
        raise TableError(
            f"{text.path} has one column, or a separator other than , ; | tab and space. Name it with"
            " --separator."
        )
    return found


def _is_spaced(lines: list[str], other: str | None) -> bool:
    """Whether spaces separate the cells. Any text has spaces, so the ``other`` separator comes first."""
    bare = [_QUOTED.sub('"', line) for line in lines]
    if all(line.startswith('" ') for line in bare):  # R's row names, which decimal commas may follow
        bare = [re.sub(r"(?<=\d),(?=\d)", "", line) for line in bare]
    if other and any(other in line for line in bare):
        return False
    if max(map(len, lines)) == _COUNTED_WIDTH:  # a line was cut, so the cells cannot be counted
        return all(" " in line for line in bare)
    cells, count = Counter(len(line.split()) for line in bare).most_common(1)[0]
    return cells > 1 and count >= 0.75 * len(lines)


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


class _Block:
    """Lines that Arrow has parsed. They are ``padded`` if there are spaces around the separators."""

    def __init__(self, table: pa.Table, padded: bool) -> None:
        self._table, self._padded, self.rows = table, padded, len(table)

    def cells(self, places: list[int]) -> pa.Array:
        cells = pa.concat_arrays([chunk for place in places for chunk in self._table.column(place).chunks])
        return pc.utf8_trim_whitespace(cells) if self._padded else cells


class _BulkParser:
    """Parses a block only if each of its lines is a row to which none of the rules of ``Body`` applies."""

    def __init__(self, header: Header, separator: str) -> None:
        self._width, self._separator = len(header.names), separator
        self._names = list(map(str, range(max(self._width, len(header.data[-1][1])))))
        self._header_starts = pa.array([next(filter(None, row)) for row in header.rows], pa.string())

    def parse(self, text: str) -> _Block | None:
        separator, quoted = self._separator, '"' in text
        if _FEWEST_BULK_LINES * text.find("\n") > len(text):
            return None
        padded = " " in text and (f"{separator} " in text or f" {separator}" in text)
        if padded and separator == " ":
            return None
        # Arrow lets a quotation mark stay open, and takes one after a space for text.
        last_line = text[text.rfind("\n", 0, -1) + 1 :]
        if last_line.count('"') % 2 or (quoted and padded and f'{separator} "' in text):
            return None
        content = text.encode()
        try:
            table = pyarrow.csv.read_csv(
                pa.BufferReader(content),
                pyarrow.csv.ReadOptions(
                    column_names=self._names, use_threads=False, block_size=len(content) + 1
                ),
                pyarrow.csv.ParseOptions(delimiter=separator, ignore_empty_lines=False),
                pyarrow.csv.ConvertOptions(
                    column_types=dict.fromkeys(self._names, pa.string()), check_utf8=False
                ),
            )
        except pa.ArrowInvalid:  # a row has another number of cells
            return None
        if quoted and len(table) != text.count("\n", 0, -1) + 1:  # a cell runs over several lines
            return None
        if any(pc.max(pc.binary_length(column)).as_py() for column in table.columns[self._width :]):
            return None
        block = _Block(table, padded)
        return None if self._needs_rules(block) else block

    def _needs_rules(self, block: _Block) -> bool:
        """Whether a row has under two filled cells, or starts like a total, a ruled line or the header."""
        counts = np.zeros(block.rows, int)
        for place in range(self._width):
            cells = block.cells([place])
            filled = pc.binary_length(cells).to_numpy() > 0
            starts = cells.filter(filled & (counts == 0))
            odd = pc.match_substring_regex(starts, f"^(?:{SUMMARY}|[{RULE}]+)$", ignore_case=True)
            if odd.true_count or pc.is_in(starts, self._header_starts).true_count:
                return True
            counts += filled
            if counts.min() > 1:
                return False
        return True

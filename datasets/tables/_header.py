"""Finding the header in the first rows of a grid of cells, or finding that there is none."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise, zip_longest
from statistics import median_high

from featsift.datasets.tables._likeness import Row, aligned, cells_at, compare, filled, is_numbering
from featsift.datasets.tables._notation import quantity_of
from featsift.datasets.tables._sheet import Reading, TableError, listed, loose, tidy

#: A row's number in the file, and its cells.
Numbered = tuple[int, Row]

#: The header is looked for in this many rows, or in fewer if they are very long.
TOP_ROWS = 200
_FEWEST_TOP_ROWS, _TOP_CELLS = 12, 200_000
_MOST_HEADER_ROWS = 3
#: A lone cell is not part of the table if more blank rows or columns than this lie between.
WIDEST_GAP = 20


@dataclass(frozen=True)
class Header:
    """What the top of a file says about its table.

    Attributes
    ----------
    names, aliases
        One entry for each column, up to the table's last. Without a header the names are blank.
    rows
        The header as it was written, which may come again further down.
    length
        How many cells the file gives a row, blank ones at the end included.
    data
        The top rows that follow the header.
    """

    names: list[str]
    aliases: list[tuple[str, ...]]
    rows: list[Row]
    length: int
    data: list[Numbered]
    notes: list[str]


def take_top(rows: Iterator[Numbered], reading: Reading) -> list[Numbered]:
    """Take the first rows that are neither blank nor skipped."""
    top, cells = [], 0
    for number, row in rows:
        if any(row) and number not in reading.skip_rows:
            top.append((number, row))
            cells += filled(row)
        if len(top) == TOP_ROWS or (len(top) >= _FEWEST_TOP_ROWS and cells > _TOP_CELLS):
            break
    return top


def row_with_target(rows: Sequence[Row], target: str | None) -> int | None:
    """The first row that has the target's name, and is about as full as any other that has it."""
    if not target:
        return None
    wanted = loose(target)
    fullness = {
        place: filled(row)
        for place, row in enumerate(rows)
        if wanted in loose("\0".join(row)) and wanted in map(loose, row)
    }
    # A lone cell is a title, unless it heads the second of two columns.
    fullness = {place: count for place, count in fullness.items() if count > 1} or (
        fullness if _usual_fullness(rows) <= 2 else {}
    )
    return next((place for place, count in fullness.items() if count >= max(fullness.values()) - 1), None)


def find_header(source: str, top: list[Numbered], reading: Reading) -> Header:
    if not top:
        raise TableError(f"{source} is empty.")
    numbers, rows = [number for number, _ in top], [row for _, row in top]
    notes: list[str] = []
    places = _header_places(source, top, reading, notes)
    if places:
        start = places[-1] + 1
    else:
        start = _first_full(rows)
        while start and compare(rows[start - 1], rows[start:], reading).is_data:
            start -= 1
    data = rows[start:]
    if not data:
        raise TableError(f"{source} has no rows of data.")
    if len(places) > 1:
        notes.append(f"{source}: rows {listed([numbers[each] for each in places])} are joined as the header.")
    above = [
        numbers[place]
        for place in range(start)
        if place not in places and _looks_like_data(rows[place], data, reading)
    ]
    if above:
        notes.append(f"{source}: passed over row {listed(above)}, above the table.")

    written = [rows[place] for place in places]
    headings = [aligned(row, data) for row in written]
    length = max(map(len, headings)) if headings else Counter(map(len, data)).most_common(1)[0][0]
    width = _width(headings, [row[:length] for row in data])
    if beside := [numbers[place] for place, row in zip(places, headings, strict=True) if any(row[width:])]:
        notes.append(f"{source}: passed over cells beside the header in row {listed(beside)}.")
    parts = [*_parts(headings), *[()] * width][:width]
    names = [" ".join(each) for each in parts]
    aliases = [
        () if len(each) == 1 else each or (str(place), f"column {place}")
        for place, each in enumerate(parts, start=1)
    ]
    return Header(names, aliases, written, length, top[start:], notes)


def _header_places(source: str, top: list[Numbered], reading: Reading, notes: list[str]) -> list[int]:
    """Which of the top rows are the header."""
    numbers, rows = [number for number, _ in top], [row for _, row in top]
    if reading.no_header and reading.header_rows:
        raise TableError("--no-header and --header-rows contradict each other. Give one of them.")
    if reading.no_header:
        return []
    if absent := sorted(set(reading.header_rows) - set(numbers)):
        raise TableError(f"--header-rows: row {absent[0]} of {source} is blank, skipped or far from the top.")
    if reading.header_rows:
        return [place for place, number in enumerate(numbers) if number in reading.header_rows]

    place = _first_full(rows)
    if reading.transpose:  # the first row is a feature if it holds measurements, and else the samples' ids
        fractions = any(each and each[0] % 1 for each in map(quantity_of, rows[place][:TOP_ROWS]))
        return [] if fractions and compare(rows[place], rows[place + 1 :], reading).is_data else [place]
    named = _named_header(rows, place, reading)
    if named is not None:
        return _extended(rows, named, reading)

    row, below = rows[place], rows[place + 1 :]
    likeness, numbering = compare(row, below, reading), is_numbering(row, below)
    if likeness.is_data and not numbering:
        notes.append(
            f"{source} has no header, since row {numbers[place]} is like the rows below it. The columns are"
            f" named by position. If that row is the header, say --header-rows {numbers[place]}."
        )
        return []
    if likeness.like > likeness.unlike and not numbering:
        raise TableError(
            f"{source}: row {numbers[place]} could be the header or the first row of data. Say --header-rows"
            f" {numbers[place]} or --no-header."
        )
    if likeness.like or (likeness.odd_numbers and not likeness.words):
        notes.append(
            f"{source}: row {numbers[place]} is taken for the header. If it is data, say --no-header."
        )
    return _extended(rows, place, reading)


def _named_header(rows: list[Row], first_full: int, reading: Reading) -> int | None:
    """The row that has the target's name, unless it is a row of data that happens to hold the same."""
    place = row_with_target(rows, reading.target)
    if place is None or not reading.target:
        return None
    row, below = rows[place], [each for each in rows[place + 1 :] if each != rows[place]]
    is_number = quantity_of(reading.target) is not None
    column = list(map(loose, aligned(row, below))).index(loose(reading.target))
    if (
        place <= first_full
        and not is_number
        and loose(reading.target) not in map(loose, cells_at(below, column))
    ):
        return place
    if is_number and compare(rows[first_full], rows[first_full + 1 :], reading).is_data:
        return None
    likeness = compare(row, below, reading)
    return place if likeness.unlike > likeness.like and (likeness.words or not is_number) else None


def _usual_fullness(rows: Sequence[Row]) -> int:
    return median_high(map(filled, rows[len(rows) // 2 :])) if rows else 0


def _first_full(rows: Sequence[Row]) -> int:
    """The first row that is about as full as the rows of data. The blank above row names counts as filled."""
    usual = _usual_fullness(rows)
    enough = min(usual, max(2, 0.75 * usual - 1))
    return next(
        place
        for place, row in enumerate(rows)
        if filled(row) >= enough or (usual == 2 and row[:1] == [""] and any(row[1:2]))
    )


def _extended(rows: list[Row], place: int, reading: Reading) -> list[int]:
    """The header's row, with the rows below that continue it and a row above that it needs."""
    start, end = place, place + 1
    while end - start < _MOST_HEADER_ROWS and _continues(rows[start:end], rows[end:], reading):
        end += 1
    if start and filled(rows[start - 1]) > 1 and not compare(rows[start - 1], rows[end:], reading).like:
        own, joined = ([" ".join(each) for each in _parts(rows[first:end])] for first in (start, start - 1))
        used = max(map(filled, rows[end:]), default=0)
        completes = len(set(own) - {""}) < len(set(joined) - {""}) <= used and len(joined) == len(own)
        wanted = loose(reading.target or "")
        if completes or (wanted and wanted in map(loose, joined) and wanted not in map(loose, own)):
            start -= 1
    return list(range(start, end))


def _continues(header: list[Row], rest: list[Row], reading: Reading) -> bool:
    """Whether the first of the remaining rows is another row of the header, such as one of units."""
    if len(rest) < 3 or rest[0] in header or not any(rest[0][1:]):
        return False
    row, likeness = rest[0], compare(rest[0], rest[1:], reading)
    if likeness.like:
        return False
    if any(below and not above for above, below in zip(header[-1][1:], row[1:], strict=False)):
        return likeness.unlike > 0
    unlike_words = likeness.unlike - likeness.odd_numbers
    # Above numbers one word is evidence, and above text two are. A cell that may be an id calls for more.
    evidence = likeness.words + unlike_words
    return not likeness.odd_numbers and evidence >= (3 if likeness.unknown else 2)


def _parts(headings: Sequence[Row]) -> list[tuple[str, ...]]:
    """Each column's cells in the header rows. A merged cell belongs to every column that it spans."""
    columns = [list(map(tidy, cells)) for cells in zip_longest(*headings, fillvalue="")]
    for level in range(len(headings) - 1):
        for left, column in pairwise(columns):
            if not column[level] and any(column[level + 1 :]) and any(left[level + 1 :]):
                column[level] = left[level]
    return [tuple(dict.fromkeys(filter(None, column))) for column in columns]


def _looks_like_data(row: Row, data: list[Row], reading: Reading) -> bool:
    return filled(row) > 1 and (
        filled(row) >= 0.75 * _usual_fullness(data) or compare(row, data, reading).like > 0
    )


def _width(headings: list[Row], data: list[Row]) -> int:
    """How many columns the table spans. A far cell does not widen it, unless it is in a column of data."""
    named = {place for row in headings for place, cell in enumerate(row) if cell}
    counts = [len(cells) - cells.count("") for cells in zip_longest(*data, fillvalue="")]
    width = 0
    for place in sorted(named.union(place for place, count in enumerate(counts) if count)):
        count = counts[place] if place < len(counts) else 0
        if not width or place - width <= WIDEST_GAP or (count and place in named) or 2 * count > len(data):
            width = place + 1
    return width

"""Whether a row is like the rows of data below it, which is what tells it from a header."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Literal

from featsift.datasets.tables._dates import looks_like_date
from featsift.datasets.tables._notation import is_blank_among_numbers, quantity_of
from featsift.datasets.tables._sheet import Reading

Row = list[str]
Verdict = Literal["like", "word", "odd number", "odd text", "unknown"]

# So many columns are compared at each end of a row.
_COMPARED_COLUMNS = 20
# A column's kind and range are taken from so many cells.
_COMPARED_CELLS = 40
# So many numbers are not in order by chance.
_FEWEST_UNEVEN_LABELS = 7


@dataclass(frozen=True)
class Likeness:
    """How many of a row's cells are like their columns, unlike them, or beyond judging.

    Of the unlike ones, ``words`` stand above numbers or dates, and ``odd_numbers`` are out of range.
    """

    like: int
    unlike: int
    unknown: int
    words: int
    odd_numbers: int

    @property
    def is_data(self) -> bool:
        return self.like > self.unlike and not self.words


def compare(row: Row, below: Sequence[Row], reading: Reading) -> Likeness:
    below = [each for each in below if each != row]
    row = aligned(row, below)
    places = [place for place, cell in enumerate(row) if not is_blank_among_numbers(cell, reading)]
    verdicts = Counter[Verdict]()
    for place in {*places[:_COMPARED_COLUMNS], *places[-_COMPARED_COLUMNS:]}:
        column = [cell for cell in cells_at(below, place) if not is_blank_among_numbers(cell, reading)]
        verdicts[_judge(row[place], column)] += 1
    words, odd_numbers = verdicts["word"], verdicts["odd number"]
    unlike = words + odd_numbers + verdicts["odd text"]
    return Likeness(verdicts["like"], unlike, verdicts["unknown"], words, odd_numbers)


def _judge(cell: str, column: list[str]) -> Verdict:
    if not column:
        return "unknown"
    if cell in column:
        return "like"
    sample = column[:: max(1, len(column) // _COMPARED_CELLS)]
    if 2 * sum(map(looks_like_date, sample)) > len(sample):
        return "like" if looks_like_date(cell) else "word"
    quantities = [each for each in map(quantity_of, sample) if each]
    if 2 * len(quantities) > len(sample):
        values, units = zip(*quantities, strict=True)
        if not (own := quantity_of(cell)) or own[1] not in units:
            return "word"
        margin = 3 * (max(values) - min(values)) or abs(values[0]) + 1
        whole_among_fractions = cell.isdecimal() and own[0] != 0 and all(value % 1 for value in values)
        in_range = min(values) - margin <= own[0] <= max(values) + margin
        return "like" if in_range and not whole_among_fractions else "odd number"
    if shape(cell) in map(shape, sample):
        return "like"
    repeats = 2 * len(set(column)) <= len(column)
    lacks_digits = "9" not in shape(cell) and all("9" in shape(each) for each in sample)
    return "odd text" if repeats or lacks_digits else "unknown"


def is_numbering(row: Row, below: Sequence[Row]) -> bool:
    """Whether the row's numbers are labels, as 0, 1, 2 or years or wavelengths are.

    They are if they rise or fall all along the row, and those of the rows below do not.
    """
    numbers = _numbers(row)
    if row[0] == "" and numbers == list(range(len(row) - 1)):  # as pandas writes unnamed columns
        return True
    if len(numbers) < 2 or not _is_ordered(numbers):
        return False
    if len(numbers) == 2:
        return row[:2] == ["0", "1"] and not any(each[:2] == row[:2] for each in below)
    others = list(map(_numbers, below[:_COMPARED_CELLS]))
    ordered = sum(map(_is_ordered, others))
    if len({round(after - before, 6) for before, after in pairwise(numbers)}) == 1:  # evenly spaced
        counts_up = numbers[:2] in ([0, 1], [1, 2])
        return numbers not in others and (counts_up or 2 * ordered < len(others))
    return len(numbers) >= _FEWEST_UNEVEN_LABELS and not ordered


def _numbers(row: Row) -> list[float]:
    return [each[0] for each in map(quantity_of, row[:_COMPARED_COLUMNS]) if each]


def _is_ordered(numbers: list[float]) -> bool:
    return sorted(set(numbers)) in (numbers, numbers[::-1])


def aligned(row: Row, below: Sequence[Row]) -> Row:
    """Line a header up with its data. R gives its row names no heading, and NumPy starts a header with #."""
    data = [each for each in below if len(each) > 1 and each != row]
    if row[0] == "#" and all(len(each) == len(row) - 1 for each in data):
        return row[1:]
    longer = [each for each in data if len(each) == len(row) + 1]
    return ["", *row] if 2 * len(longer) > len(data) and any(each[-1] for each in longer) else row


def cells_at(rows: Sequence[Row], place: int) -> list[str]:
    return [row[place] for row in rows if place < len(row)]


def filled(row: Row) -> int:
    return len(row) - row.count("")


def shape(cell: str) -> str:
    """The cell with each run of digits as one 9, so that S1 and S27 have the same shape."""
    return re.sub(r"\d+", "9", cell)

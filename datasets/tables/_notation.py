"""How people and spreadsheets write a number, and a missing value."""

import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from featsift.datasets.tables._sheet import Floats, Reading

#: In place of a decimal mark: every cell is a whole number.
WHOLE = ""
Unit = tuple[str, str | None]

_BLANK = {"", "na", "n/a", "#n/a", "<na>", "nan", "null", "?"}
# Among words, these may be categories.
_BLANK_AMONG_NUMBERS = _BLANK | {"none", "-", "--", ".", "\N{EN DASH}", "\N{EM DASH}"}
_NUMBER = {
    mark: re.compile(
        rf"[+-]?(?:(?:[1-9]\d{{0,2}}(?:[{group} ']\d{{3}})+|\d+)(?:[{mark}]\d*)?|[{mark}]\d+)"
        r"(?:[eE][+-]?\d+)?",
        re.ASCII,
    )
    for mark, group in (".,", ",.")
}
_LONGEST_NUMBER = 400
_LONGEST_EXACT = 15
_WHOLE = re.compile(r"-?\d+", re.ASCII)
_SIGNED = re.compile(r"\((.*)\)|(.*\d)-")
_WITH_UNIT = re.compile(r"([+-]?)([$€£¥]?) ?([-+]?[\d.,' ]*\d) ?((?![/:]\d)[^\d\s.,+-]\S*)?")
_SWAPPED_MARKS = bytes.maketrans(b".,", b",.")


def is_blank(word: str, reading: Reading) -> bool:
    return word.casefold() in _BLANK or word in reading.missing


def is_blank_among_numbers(word: str, reading: Reading) -> bool:
    return word.casefold() in _BLANK_AMONG_NUMBERS or word in reading.missing


def cleaned(word: str) -> str:
    """With plain digits and spaces, and the sign in front. A cell too long to be a number is blanked."""
    if len(word) > _LONGEST_NUMBER:
        return ""
    word = (
        unicodedata.normalize("NFKC", word)
        .replace("\N{MINUS SIGN}", "-")
        .replace("\N{RIGHT SINGLE QUOTATION MARK}", "'")
    )
    return f"-{signed[1] or signed[2]}" if (signed := _SIGNED.fullmatch(word)) else word


def value_of(word: str, mark: str) -> float | None:
    """The number that a cleaned word is under this decimal mark, if it is one."""
    if not _NUMBER[mark].fullmatch(word):
        return None
    return float(re.sub(rf"[^-+\deE{mark}]", "", word).replace(",", "."))


def unit_of(word: str) -> Unit | None:
    """The currency before a cleaned word's number and the unit after it. An exponent is no unit."""
    match = _WITH_UNIT.fullmatch(word)
    if not (match and (match[2] or match[4])) or any(each.fullmatch(word) for each in _NUMBER.values()):
        return None
    return match[2], match[4]


def without_unit(word: str) -> str:
    return _WITH_UNIT.sub(r"\1\3", word, count=1)


def quantity_of(word: str) -> tuple[float, Unit | None] | None:
    """The number and the unit in a cell, under whichever decimal mark fits."""
    word = cleaned(word)
    if unit := unit_of(word):
        word = without_unit(word)
    for mark in _NUMBER:
        if (value := value_of(word, mark)) is not None:
            return value, unit
    return None


def shown_mark(words: Iterable[str], reading: Reading) -> str | None:
    """The decimal mark that some of a column's cells prove, or WHOLE. None if they prove nothing."""
    marks, whole, fractions = reading.decimal or ".,", False, False
    for word in words:
        if _WHOLE.fullmatch(word):
            whole = True
        elif fitting := [mark for mark in marks if _NUMBER[mark].fullmatch(word)]:
            if len(fitting) == 1:
                return fitting[0]
            fractions = True
        elif not is_blank_among_numbers(word, reading):
            return None
    return WHOLE if whole and not fractions else None


def plain_numbers(cells: pa.Array, mark: str, reading: Reading, missing_words: set[str]) -> Floats | None:
    """Convert cells in bulk, or give None unless each is missing or a number with no unit or grouping.

    A WHOLE number must also read back as it was written, which 007 and a long identifier do not. The words
    that stood for a missing value are added to ``missing_words``.
    """
    # Looking for missing cells takes time, which a file that has shown none so far is spared.
    if not missing_words and (values := _converted(cells, mark)) is not None:
        return values
    blank = pc.is_in(cells, _blank_spellings(tuple(reading.missing)))
    if (values := _converted(cells.filter(pc.invert(blank)), mark)) is None:
        return None
    missing_words.update(cells.filter(blank).unique().to_pylist())
    with_gaps = np.full(len(cells), np.nan)
    with_gaps[~blank.to_numpy(zero_copy_only=False)] = values
    return with_gaps


def _converted(cells: pa.Array, mark: str) -> Floats | None:
    if not len(cells):
        return np.empty(0)
    if mark == ",":
        validity, offsets, content = cells.buffers()
        swapped = pa.py_buffer(content.to_pybytes().translate(_SWAPPED_MARKS))
        cells = pa.Array.from_buffers(
            cells.type, len(cells), [validity, offsets, swapped], offset=cells.offset
        )
    try:
        values = cells.cast(pa.int64() if mark == WHOLE else pa.float64()).to_numpy()
    except pa.ArrowInvalid:
        return None
    if mark == WHOLE:
        sizes = np.abs(values)
        digits = len(str(sizes.max()))
        shortest = len(values) + np.count_nonzero(values < 0)
        shortest += sum(np.count_nonzero(sizes >= 10**power) for power in range(1, digits))
        if digits > _LONGEST_EXACT or pc.binary_length(cells).to_numpy().sum() != shortest:
            return None
    return values.astype(np.float64, copy=False)


@lru_cache(maxsize=8)
def _blank_spellings(missing: tuple[str, ...]) -> pa.Array:
    usual = {spell(word) for word in _BLANK_AMONG_NUMBERS for spell in (str.lower, str.upper, str.title)}
    return pa.array(sorted(usual | set(missing)), pa.string())

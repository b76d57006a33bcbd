"""Telling numbers from text, as people and spreadsheets write them."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from featsift.datasets.tables._sheet import Column, Reading, Sheet, TableError

Floats = NDArray[np.float64]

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
_FEW_AMOUNTS = 5
_SIGNED = re.compile(r"\((.*)\)|(.*\d)-")
_WITH_UNIT = re.compile(r"([+-]?)([$€£¥]?) ?([-+]?[\d.,' ]*\d) ?([^\d\s.,+-]\S*)?")


def is_blank(word: str, reading: Reading) -> bool:
    return word.casefold() in _BLANK or word in reading.missing


def read_numbers(sheet: Sheet, columns: Sequence[Column], reading: Reading) -> dict[Column, Floats]:
    """The values of those columns that are numeric, with NaN for a missing cell.

    A number such as 1,234 is read with the decimal mark that the other columns show.
    """
    plain = reading.decimal == "." or (
        reading.decimal is None
        and sheet.separator != ";"
        and not any((np.strings.find(each.cells, ",") >= 0).any() for each in columns if each.is_text)
    )
    ways = {column: _readings(sheet, column, reading, plain) for column in columns}
    shown = {mark for column, found in ways.items() if column.is_text and len(found) == 1 for mark in found}
    numbers = {}
    for column, found in ways.items():
        if len(found) == 2 and not np.array_equal(found["."], found[","], equal_nan=True):
            row = int(np.nanargmax(np.abs(found["."] - found[","]) > 0))
            usual = {"."} if sheet.separator != ";" and "," not in column.cells[row] else set()
            if len(marks := shown or usual) != 1:
                raise TableError(
                    f"{sheet.where(column, row)}: {column.cells[row]!r} could be {found['.'][row]:.15g} or"
                    f" {found[','][row]:.15g}. Name the decimal mark with --decimal point or --decimal comma."
                )
            found = {mark: found[mark] for mark in marks}
        if found:
            numbers[column] = values = next(iter(found.values()))
            if np.isinf(values).any():
                raise _stray(sheet, column, int(np.isinf(values).argmax()), "is infinite")
    return numbers


def _readings(sheet: Sheet, column: Column, reading: Reading, plain: bool) -> dict[str, Floats]:
    """The column's values under each decimal mark that fits all of it. Text has none."""
    missing = [
        _value(_cleaned(word), reading.decimal or ".") or 0 for word in reading.missing if _is_number(word)
    ]
    if not column.is_text:
        missing += [float(word) for word in reading.missing if word.lstrip("-") == "inf"]
        return {".": np.where(np.isin(column.cells, missing), np.nan, column.cells)}
    if plain and not reading.missing and (np.strings.find(column.cells, "_") < 0).all():
        with suppress(ValueError):  # the usual case, and far quicker
            return {".": np.where(column.cells == "", "nan", column.cells).astype(np.float64)}

    codes, words = pd.factorize(column.cells.astype(object))
    filled = np.array(
        [not (word.casefold() in _BLANK_AMONG_NUMBERS or word in reading.missing) for word in words]
    )
    cleaned = _without_unit(
        [_cleaned(word) if known else "" for word, known in zip(words, filled, strict=True)]
    )
    values = {
        mark: np.array([_value(word, mark) for word in cleaned], float) for mark in reading.decimal or ".,"
    }
    if fitting := {mark: each for mark, each in values.items() if not np.isnan(each[filled]).any()}:
        if not filled.any() and sum(not is_blank(word, reading) for word in words) > 0:
            return {}
        return {mark: np.where(np.isin(each, missing), np.nan, each)[codes] for mark, each in fitting.items()}

    numeric = max((~np.isnan(each) for each in values.values()), key=lambda found: found[codes].sum())
    stray = filled & ~numeric
    if numeric[codes].sum() >= stray[codes].sum() or numeric.sum() > stray.sum():
        raise _stray(sheet, column, int(stray[codes].argmax()), "is not a number like the rest of its column")
    units = list(map(_unit, cleaned))
    usual, count = Counter(units).most_common(1)[0]
    if usual and count > max(_FEW_AMOUNTS, len(words) / 2):
        odd = filled & np.array([unit != usual for unit in units])
        raise _stray(
            sheet, column, int(odd[codes].argmax()), "does not have the unit of the rest of its column"
        )
    return {}


def _stray(sheet: Sheet, column: Column, row: int, fault: str) -> TableError:
    skip = ""
    if sheet.unit == "row" and column.is_text:
        skip = f" If the row is not data, use --skip-rows {sheet.places[row]}."
    return TableError(
        f"{sheet.where(column, row)}: {column.words[row]!r} {fault}. Mend it, or name it with --missing if it"
        f" stands for no value. If the column holds categories, name that with --text.{skip}"
    )


def _cleaned(word: str) -> str:
    """With plain digits and spaces, and the sign in front."""
    word = (
        unicodedata.normalize("NFKC", word)
        .replace("\N{MINUS SIGN}", "-")
        .replace("\N{RIGHT SINGLE QUOTATION MARK}", "'")
    )
    return f"-{signed[1] or signed[2]}" if (signed := _SIGNED.fullmatch(word)) else word


def _is_number(word: str) -> bool:
    return _value(_cleaned(word), ".") is not None


def _value(word: str, mark: str) -> float | None:
    if not _NUMBER[mark].fullmatch(word):
        return None
    return float(re.sub(rf"[^-+\deE{mark}]", "", word).replace(",", "."))


def _unit(word: str) -> tuple[Any, ...] | None:
    match = _WITH_UNIT.fullmatch(word)
    return match.group(2, 4) if match and (match[2] or match[4]) else None


def _without_unit(words: list[str]) -> list[str]:
    """Take off a currency or a unit that every cell has, unless it is an exponent."""
    units = {_unit(word) for word in words if word}
    if len(units) != 1 or None in units or any(_is_number(word) for word in words):
        return words
    return [_WITH_UNIT.sub(r"\1\3", word, count=1) for word in words]

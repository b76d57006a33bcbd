"""Reading a pandas or polars frame as floats, with the kind of each column. polars is never imported."""

import re
import sys
import warnings
from collections.abc import Collection
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from numbers import Complex, Real
from typing import Any

import numpy as np
import pandas as pd

from featsift.arrays import CATEGORY, DATE, NUMBER, Array

_EPOCH = datetime(1970, 1, 1)
_SECOND = np.timedelta64(1, "s")
# The group is the local wall time, without the offset.
_ISO_DATE = re.compile(r"(\d{4}-\d\d-\d\d(?:[T ]\d\d:\d\d(?::\d\d(?:\.\d+)?)?)?) ?(?:Z|[+-]\d\d(?::?\d\d)?)?")
# Measurements that were loaded as text may hold this many different words, such as "?", for a missing value.
_MOST_WORDS = 3


def is_polars(data: Any, kind: str = "DataFrame") -> bool:
    """Nobody can hold a polars object unless polars has been imported."""
    return isinstance(data, getattr(sys.modules.get("polars"), kind, ()))


def is_frame(data: Any) -> bool:
    return isinstance(data, pd.DataFrame) or is_polars(data)


def is_mixed_frame(data: Any) -> bool:
    """Whether this is a frame with a column whose type is not that of integers, floats or booleans."""
    if is_polars(data):
        boolean = sys.modules["polars"].Boolean
        return not all(each.is_integer() or each.is_float() or each == boolean for each in data.dtypes)
    return isinstance(data, pd.DataFrame) and any(each.kind not in "iufb" for each in set(data.dtypes))


def with_text_names(frame: Any) -> Any:
    """The frame with each column's name as text, which is the only kind of name that scikit-learn keeps."""
    if all(type(name) is str for name in frame.columns):
        return frame
    return frame.set_axis([str(name) for name in frame.columns], axis=1)


def take_columns(frame: Any, positions: Array) -> Any:
    return frame[:, positions.tolist()] if is_polars(frame) else frame.take(positions, axis=1)


def read_frame(frame: Any, kinds: Array | None = None) -> tuple[Array, Array]:
    """The values and the kinds that ``Encoding`` takes. Given ``kinds``, each column must be of its own.

    A category's code depends on its value alone, so the codes of two frames agree.
    """
    if is_polars(frame):  # Arrow, through which it goes, lacks polars' widest integers
        frame = frame.cast({name: float for name, dtype in frame.schema.items() if dtype.is_integer()})
        frame = frame.to_pandas()
    values, found = np.empty(frame.shape, order="F"), np.empty(frame.shape[1], dtype=int)
    for at, (name, column) in enumerate(frame.items()):
        expected = None if kinds is None else kinds[at]
        values[:, at], found[at] = read_column(column, f"The column {name!r}", expected)
        if expected not in (None, found[at]) and not np.isnan(values[:, at]).all():
            held = "numbers" if expected == NUMBER else "dates"
            raise ValueError(
                f"The column {name!r} held {held} when the selector was trained, and does not now."
            )
    return values, found if kinds is None else kinds


def read_column(column: pd.Series, name: str, expected: int | None = None) -> tuple[Array, int]:
    """A column's floats and its kind. Durations and times of day are numbers, in seconds."""
    if isinstance(column.dtype, pd.ArrowDtype):
        import pyarrow

        column = pyarrow.array(column).to_pandas()
    if isinstance(column.dtype, pd.PeriodDtype):
        column = column.dt.start_time
    if expected != CATEGORY:
        if column.dtype.kind in "iufb":
            return column.to_numpy(np.float64, na_value=np.nan), NUMBER
        if column.dtype.kind == "m":
            return column.to_numpy() / _SECOND, NUMBER
        if column.dtype.kind == "M":
            return (column.dt.tz_localize(None).to_numpy() - np.datetime64(0, "s")) / _SECOND, DATE

    try:
        places, distinct = pd.factorize(column)
    except TypeError:  # a cell cannot be hashed
        _require_single_values(column, name)
        raise
    cells = distinct.tolist()
    if expected == CATEGORY or isinstance(column.dtype, pd.CategoricalDtype):
        floats, kind = _codes(cells), CATEGORY
    else:
        _require_single_values(cells, name)
        floats, kind = _read_objects(cells, int(column.count()), name, expected)
    return np.append(floats, np.nan)[places], kind  # the place of a missing cell is -1


def _require_single_values(cells: Any, name: str) -> None:
    for kind in dict.fromkeys(map(type, cells)):
        several = issubclass(kind, Collection) and not issubclass(kind, str | bytes)
        if several or (issubclass(kind, Complex) and not issubclass(kind, Real)):
            raise ValueError(
                f"{name} holds cells of the type {kind.__name__}. A cell must be one real number, text, date"
                " or duration. Split the column into several, or drop it."
            )


def _read_objects(cells: list[Any], n_samples: int, name: str, expected: int | None) -> tuple[Array, int]:
    """Read the distinct values of a column of Python objects or text."""
    if all(isinstance(cell, timedelta | np.timedelta64 | time) for cell in cells):
        return np.array([_seconds_of_duration(cell) for cell in cells]), NUMBER
    if all(isinstance(cell, Real | Decimal | np.bool_) for cell in cells):
        return np.array(cells, dtype=np.float64), NUMBER
    blank = np.array([isinstance(cell, str) and not cell.strip() for cell in cells])
    floats, filled = np.full(len(cells), np.nan), [cells[at] for at in np.flatnonzero(~blank)]
    if (seconds := _as_dates(filled)) is not None:
        floats[~blank], kind = seconds, DATE
    elif (numbers := _as_measurements(filled, n_samples, name, expected == NUMBER)) is not None:
        floats[~blank], kind = numbers, NUMBER
    else:
        floats[~blank], kind = _codes(filled), CATEGORY
    return floats, kind


def _seconds_of_duration(cell: Any) -> float:
    if isinstance(cell, time):
        return 3600 * cell.hour + 60 * cell.minute + cell.second + cell.microsecond / 1e6
    return cell / _SECOND if isinstance(cell, np.timedelta64) else cell.total_seconds()


def _as_dates(cells: list[Any]) -> list[float] | None:
    """The cells' seconds since 1970 in local wall time, if each is a date or ISO 8601 text."""
    seconds = []
    for cell in cells:
        if isinstance(cell, str) and (match := _ISO_DATE.fullmatch(cell.strip())):
            try:
                cell = datetime.fromisoformat(match[1])
            except ValueError:  # a code that only looks like a date
                return None
        elif isinstance(cell, pd.Period | np.datetime64):
            cell = cell.start_time if isinstance(cell, pd.Period) else pd.Timestamp(cell)
        if not isinstance(cell, date):
            return None
        moment = datetime.combine(cell, cell.time() if isinstance(cell, datetime) else time())
        seconds.append((moment - _EPOCH).total_seconds())
    return seconds


def _as_measurements(cells: list[Any], n_samples: int, name: str, expected: bool) -> Array | None:
    """The numbers that the cells spell, if they have fractions or seldom repeat. Others may well be codes."""
    numbers = pd.to_numeric(pd.Series(cells, dtype=object).astype(str), errors="coerce").to_numpy(np.float64)
    readable = ~np.isnan(numbers)
    words = [cells[at] for at in np.flatnonzero(~readable)]
    if len(words) > _MOST_WORDS or len(words) >= readable.sum():
        return None
    if not (expected or (numbers != np.round(numbers))[readable].any() or 2 * readable.sum() > n_samples):
        return None
    if words:
        warnings.warn(f"{name} holds numbers, so its text is read as missing: {words}.", stacklevel=2)
    return numbers


def _codes(cells: list[Any]) -> Array:
    """A hash of each value, short enough for a float to hold it exactly. 1 and 1.0 are the same value."""
    texts = [
        ascii(str(int(cell) if isinstance(cell, float) and cell.is_integer() else cell)) for cell in cells
    ]
    return (pd.util.hash_array(np.array(texts, dtype=object)) >> np.uint64(12)).astype(np.float64)

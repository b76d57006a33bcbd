"""From a data frame, whose columns have types, to a sheet."""

import datetime
import sys
from collections.abc import Hashable
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from featsift.datasets.tables._sheet import Column, Sheet, TableError, tidy
from featsift.datasets.tables._strings import trimmed

_LARGEST_EXACT = 2**53
_TIME_UNITS = [f"datetime64[{unit}]" for unit in ("s", "ms", "us", "ns")]


def sheet_from_frame(frame: Any, source: str = "the table") -> Sheet:
    """The sheet of a pandas or polars frame, which is not changed. Messages call it ``source``.

    An index that has a name, or is not made of integers, comes first as a column whose ``label`` is None.
    """
    polars = sys.modules.get("polars")  # it is loaded if the frame is one of its own
    if polars and isinstance(frame, polars.DataFrame):
        frame = frame.to_pandas(use_pyarrow_extension_array=True)
    if not isinstance(frame, pd.DataFrame):
        raise TableError(f"A table is a pandas or polars DataFrame, and not a {type(frame).__name__}.")
    if frame.empty:
        raise TableError(f"{source} has no {'columns' if len(frame) else 'rows of data'}.")
    columns = _index_columns(frame)
    for label, series in frame.items():
        columns.append(typed_column(label, series))
        columns[-1].label = label
    return Sheet(source, columns, range(1, len(frame) + 1))


def _index_columns(frame: pd.DataFrame) -> list[Column]:
    columns = []
    for level, name in enumerate(frame.index.names):
        values = frame.index.get_level_values(level)
        if name is None and pd.api.types.is_integer_dtype(values):
            continue
        if name is not None and name in frame.columns:  # the column was kept when it became the index
            continue
        column = typed_column("" if name is None else name, values)
        if name is None and column.date_format:
            column.name = "index date" if "date" in frame.columns else "date"
        columns.append(column)
    return columns


def typed_column(label: Hashable, values: Any, nominal: bool = False) -> Column:
    """Numbers and durations become floats, the latter in seconds. All else becomes text, and dates ISO."""
    parts = [tidy(str(part)) for part in (label if isinstance(label, tuple) else [label])]
    series = values if isinstance(values, pd.Series) else pd.Series(values)
    column = _unnamed_column(series)
    column.name = " ".join(filter(None, parts))
    if isinstance(label, tuple):
        column.aliases = (*parts, str(label))
    if nominal:
        column.cells, column.nominal = column.text, True
    return column


def _unnamed_column(series: pd.Series) -> Column:
    if isinstance(series.dtype, np.dtype) and series.dtype.kind == "f":
        return Column("", series.to_numpy(np.float64))
    if isinstance(series.dtype, pd.CategoricalDtype):
        codes = series.cat.codes.to_numpy()
        return _categories(pd.Series(series.cat.categories), pa.array(codes, mask=codes < 0))
    if isinstance(series.dtype, pd.SparseDtype):
        return _unnamed_column(series.sparse.to_dense())
    if isinstance(series.dtype, pd.PeriodDtype):
        return _unnamed_column(series.dt.to_timestamp())
    try:
        array = pa.array(series, from_pandas=True)
    except pa.ArrowException, OverflowError, TypeError:  # objects of several types
        return _written(series)
    if isinstance(array, pa.ChunkedArray):
        array = array.combine_chunks()
    return _from_arrow(array) or _written(series)


def _from_arrow(array: pa.Array) -> Column | None:
    kind, types = array.type, pa.types
    if types.is_dictionary(kind):
        return _categories(array.dictionary.to_pandas(), array.indices)
    if types.is_duration(kind):
        return Column("", array.to_numpy(zero_copy_only=False) / np.timedelta64(1, "s"))
    if types.is_timestamp(kind) or types.is_date(kind):
        return Column("", _iso_text(array.to_pandas(date_as_object=False)), date_format="ISO8601")
    if types.is_boolean(kind):
        return Column("", pc.if_else(array, "True", "False").fill_null(""))
    if types.is_integer(kind) or types.is_floating(kind) or types.is_decimal(kind):
        values = array.cast(pa.float64(), safe=False).to_numpy(zero_copy_only=False)
        if not (types.is_integer(kind) and (np.abs(values) >= _LARGEST_EXACT).any()):  # long ids stay exact
            return Column("", values)
    elif not (types.is_string(kind) or types.is_large_string(kind) or types.is_string_view(kind)):
        return None
    return Column("", trimmed(array.cast(pa.string()).fill_null("")))


def _iso_text(times: pd.Series) -> pa.Array:
    """Local times, with as many digits as the finest needs, and their offsets if they have a zone."""
    local, has_zone = times.dt.tz_localize(None).to_numpy(), times.dt.tz is not None
    known = local[~np.isnat(local)]
    units = _TIME_UNITS if has_zone else ("datetime64[D]", *_TIME_UNITS)
    unit = next(each for each in units if (known.astype(each) == known).all())
    text = pa.array(local.astype(unit), from_pandas=True).cast(pa.string())
    if has_zone:
        codes, offsets = pd.factorize(local - times.dt.tz_convert(None).to_numpy())
        zones = [datetime.timezone(pd.Timedelta(each).to_pytimedelta()) for each in offsets]
        endings = [str(datetime.time(tzinfo=zone)).removeprefix("00:00:00") for zone in zones]
        ending = pa.array(endings, pa.string()).take(pa.array(codes, mask=codes < 0))
        text = pc.binary_join_element_wise(text, ending, "")
    return text.fill_null("")


def _categories(levels: pd.Series, codes: pa.Array) -> Column:
    column = _unnamed_column(levels)
    return Column("", column.text.take(codes).fill_null(""), nominal=True, date_format=column.date_format)


def _written(series: pd.Series) -> Column:
    words = [
        "" if missing else each.decode(errors="backslashreplace") if isinstance(each, bytes) else str(each)
        for each, missing in zip(series.tolist(), series.isna().tolist(), strict=True)
    ]
    return Column("", pa.array(list(map(str.strip, words)), pa.string()))

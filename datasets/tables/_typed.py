"""The formats that say themselves which values are numbers."""

from io import BytesIO
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from featsift.datasets.arff import read_arff
from featsift.datasets.mat import read_mat
from featsift.datasets.tables._grids import read_text
from featsift.datasets.tables._sheet import (
    TEXT,
    Column,
    Reading,
    Sheet,
    TableError,
    no_such,
    require_room,
    tidy,
)

_TARGETS = ("y", "labels", "label", "target", "gnd")
_NAMES = ("feature_names", "names", "columns")


def _column(name: Any, values: Any, nominal: bool = False) -> Column:
    series = pd.Series(values).infer_objects()
    long_ids = pd.api.types.is_integer_dtype(series) and series.abs().max() > 2**53
    if pd.api.types.is_any_real_numeric_dtype(series) and not (nominal or long_ids):
        return Column(tidy(str(name)), series.to_numpy(np.float64, na_value=np.nan))
    words = [
        each.decode() if isinstance(each, bytes) else str(each) for each in series.astype(object).fillna("")
    ]
    return Column(tidy(str(name)), np.strings.strip(np.array(words, TEXT)), nominal)


def _sheet(path: Path, columns: list[Column], target: str | None = None) -> Sheet:
    return Sheet(str(path), columns, range(1, len(columns[0].cells) + 1), target=target)


def parquet(path: Path, reading: Reading) -> Sheet:
    from pyarrow.parquet import read_metadata

    about = read_metadata(path)
    require_room(str(path), about.num_rows, about.num_columns)
    frame = pd.read_parquet(path)
    if any(frame.index.names) or not pd.api.types.is_integer_dtype(frame.index):
        frame = frame.reset_index(names=[name or "" for name in frame.index.names], allow_duplicates=True)
    if reading.transpose:
        frame = frame.set_index(frame.columns[0]).T.reset_index(names="")
    return _sheet(path, [_column(name, each, each.dtype == "category") for name, each in frame.items()])


def arff(path: Path, reading: Reading) -> Sheet:
    text = read_text(path, reading)
    width = text.lower().count("@attribute")
    require_room(str(path), text.count("\n") - width, width)
    return _sheet(path, [_column(*each) for each in read_arff(text.split("\n"))])


def svmlight(path: Path, reading: Reading) -> Sheet:
    """A column is named for its index in the file, whether those start at 0 or at 1."""
    from sklearn.datasets import load_svmlight_file

    X, y = load_svmlight_file(BytesIO(read_text(path, reading).encode()), zero_based=True)
    used = np.unique(X.indices)
    require_room(str(path), X.shape[0], len(used))
    columns = [Column(f"x{index}", cells) for index, cells in zip(used, X[:, used].toarray().T, strict=True)]
    name = reading.target or "y"
    return _sheet(path, [*columns, Column(name, y)], name)


def mat(path: Path, reading: Reading) -> Sheet:
    import h5py
    from scipy.io import whosmat

    if h5py.is_hdf5(path):  # version 7.3
        with h5py.File(path) as file:
            shapes = [getattr(each, "shape", ())[::-1] for each in file.values()]
    else:
        shapes = [shape for _, shape, _ in whosmat(path)]
    _check_shapes(path, shapes)
    return _from_variables(path, read_mat(path), reading)


def npz(path: Path, reading: Reading) -> Sheet:
    with np.load(path) as archive:
        _check_shapes(path, [_stated_shape(archive.zip.open(name)) for name in archive.zip.namelist()])
        return _from_variables(path, dict(archive), reading)


def _stated_shape(member: Any) -> tuple[int, ...]:
    header = np.lib.format
    read = (
        header.read_array_header_1_0 if header.read_magic(member) == (1, 0) else header.read_array_header_2_0
    )
    return read(member)[0]


def _check_shapes(path: Path, shapes: list[tuple[int, ...]]) -> None:
    for shape in shapes:
        if len(shape) == 2:
            require_room(str(path), *shape)


def _from_variables(path: Path, variables: dict[str, Any], reading: Reading) -> Sheet:
    """The table is the matrix X, or the only matrix. The target is a vector with a value for each sample."""
    arrays = {
        name: value
        if sparse.issparse(value)
        else np.squeeze(np.asarray(value, object if isinstance(value, list) else None))
        for name, value in variables.items()
    }
    matrices = [name for name, value in arrays.items() if value.ndim == 2]
    vectors = {name: value for name, value in arrays.items() if value.ndim == 1}
    matrices = [name for name in matrices if name == (reading.sheet or "X")] or (
        [] if reading.sheet else matrices
    )
    if len(matrices) != 1:
        held = ", ".join(f"{name} {value.shape}" for name, value in arrays.items())
        raise TableError(f"{path} needs one matrix for the table, and has {held}. Name it with --sheet.")
    X: Any = arrays[matrices[0]].T if reading.transpose else arrays[matrices[0]]
    require_room(str(path), *X.shape)
    X = X.toarray() if sparse.issparse(X) else X

    target = reading.target or next((name for name in vectors if name.lower() in _TARGETS), None)
    given = (value for name, value in vectors.items() if name.lower() in _NAMES and len(value) == X.shape[1])
    names = _column("", next(given, [f"x{place}" for place in range(X.shape[1])])).words.tolist()
    if X.dtype.kind in "biuf":
        columns = [
            Column(name, cells)
            for name, cells in zip(names, np.ascontiguousarray(X.T, np.float64), strict=True)
        ]
    else:
        columns = [_column(name, cells) for name, cells in zip(names, X.T, strict=True)]
    for name, vector in vectors.items():
        if target and name.lower() == target.lower() and len(vector) != len(X):
            hint = " If the samples are its columns, use --transpose." if len(vector) == X.shape[1] else ""
            raise TableError(f"{path}: {name} has {len(vector)} values, and the table {len(X)} rows.{hint}")
    # The other vectors can be named as the target or the group, and are no candidates.
    extras = [_column(name, vector) for name, vector in vectors.items() if len(vector) == len(X)]
    sheet = _sheet(path, columns + extras, target)
    sheet.extras = extras
    if reading.target and not sheet.matching(reading.target):
        raise no_such(str(path), "--target", reading.target, list(vectors), "vector")
    return sheet

"""The formats that hold a matrix and a target: svmlight, MATLAB and NumPy."""

import math
from collections.abc import Iterable
from io import BytesIO
from pathlib import Path
from typing import Any

import numpy as np

from featsift.datasets.mat import read_mat
from featsift.datasets.tables._frames import typed_column
from featsift.datasets.tables._memory import BYTES_PER_CELL, require_bytes, require_room, size_text
from featsift.datasets.tables._sheet import Column, Reading, Sheet, TableError, no_such
from featsift.datasets.tables._sparse import SparseSheet
from featsift.datasets.tables._text import survey_text

_TARGETS = ("y", "labels", "label", "target", "gnd")
_NAMES = ("feature_names", "names", "columns")


def read_svmlight(path: Path, reading: Reading) -> SparseSheet:
    """A feature is named for its index in the file. An index that is never used costs nothing."""
    from scipy import sparse
    from sklearn.datasets import load_svmlight_file

    with survey_text(path, reading, b":").open() as file:
        content = BytesIO(file.read().removeprefix("\ufeff").encode())
    try:
        X, y = load_svmlight_file(content, zero_based=True)
    except OverflowError as error:
        raise TableError(
            f"{path} has an index above {2**31 - 1:,}, which is too large. Number the features from 1."
        ) from error
    used, places = np.unique(X.indices, return_inverse=True)
    matrix = sparse.csr_array((X.data, places.astype(X.indices.dtype), X.indptr), shape=(len(y), len(used)))
    name = reading.target or "y"
    return SparseSheet(str(path), matrix, [f"x{index}" for index in used.tolist()], [Column(name, y)], name)


def read_matlab(path: Path, reading: Reading) -> Sheet | SparseSheet:
    import h5py
    from scipy.io import whosmat

    if h5py.is_hdf5(path):  # version 7.3
        with h5py.File(path) as file:
            names: list[str] = []
            file.visit(names.append)
            shapes = [file[name].shape[::-1] for name in names if isinstance(file[name], h5py.Dataset)]
    else:
        shapes = [shape for _, shape, kind in whosmat(path) if kind != "sparse"]
    _check_shapes(path, shapes)
    return _from_variables(path, read_mat(path), reading)


def read_npz(path: Path, reading: Reading) -> Sheet | SparseSheet:
    with np.load(path) as archive:
        _check_shapes(path, [_stated_shape(archive.zip.open(name)) for name in archive.zip.namelist()])
        size = sum(member.file_size for member in archive.zip.infolist())
        require_bytes(f"{path} expands to {size_text(size)}", 2 * size)
        return _from_variables(path, dict(archive), reading)


def _stated_shape(member: Any) -> tuple[int, ...]:
    header = np.lib.format
    read = (
        header.read_array_header_1_0 if header.read_magic(member) == (1, 0) else header.read_array_header_2_0
    )
    return read(member)[0]


def _check_shapes(path: Path, shapes: Iterable[tuple[int, ...]]) -> None:
    """Every variable is loaded, so all must fit: the largest as the table, and the rest as they are."""
    ordered = sorted(shapes, key=math.prod)
    if ordered and len(ordered[-1]) == 2 and min(ordered[-1]) > 1:
        require_room(str(path), *ordered[-1])
    sizes = list(map(math.prod, ordered))
    require_bytes(
        f"{path} holds {sum(sizes):,} values", BYTES_PER_CELL * max(sizes, default=0) + 8 * sum(sizes)
    )


def _from_variables(path: Path, variables: dict[str, Any], reading: Reading) -> Sheet | SparseSheet:
    """The table is the matrix X, or the only matrix. The target is a vector with a value for each sample."""
    from scipy import sparse

    arrays = {
        name: value
        if sparse.issparse(value)
        else np.squeeze(np.asarray(value, object if isinstance(value, list) else None))
        for name, value in variables.items()
    }
    matrices = [name for name, value in arrays.items() if value.ndim == 2]
    vectors = {name: value for name, value in arrays.items() if value.ndim == 1}
    if reading.sheet or "X" in matrices:
        matrices = [name for name in matrices if name == (reading.sheet or "X")]
    if len(matrices) != 1:
        held = ", ".join(f"{name} {value.shape}" for name, value in arrays.items())
        raise TableError(f"{path} needs one matrix for the table, and has {held}. Name it with --sheet.")
    X: Any = arrays[matrices[0]].T if reading.transpose else arrays[matrices[0]]
    samples, features = X.shape
    # A sparse matrix needs only a name for each feature and an offset for each sample.
    for shape in [(1, features), (samples, 1)] if sparse.issparse(X) else [X.shape]:
        require_room(str(path), *shape)

    target = reading.target or next((name for name in vectors if name.lower() in _TARGETS), None)
    for name, vector in vectors.items():
        if target and name.lower() == target.lower() and len(vector) != samples:
            hint = " If the samples are its columns, use --transpose." if len(vector) == features else ""
            raise TableError(f"{path}: {name} has {len(vector)} values, and the table {samples} rows.{hint}")
    given = (value for name, value in vectors.items() if name.lower() in _NAMES and len(value) == features)
    names = typed_column("", next(given, [f"x{place}" for place in range(features)])).text.to_pylist()
    # The other vectors can be named as the target or the group, and are not features.
    extras = [typed_column(name, vector) for name, vector in vectors.items() if len(vector) == samples]
    table: Sheet | SparseSheet
    if sparse.issparse(X):
        table = SparseSheet(str(path), sparse.csr_array(X, dtype=np.float64), names, extras, target)
        sheet = table.dense([])
    else:
        if X.dtype.kind in "biuf":
            columns = list(map(Column, names, np.ascontiguousarray(X.T, np.float64), strict=True))
        else:
            columns = list(map(typed_column, names, X.T, strict=True))
        table = sheet = Sheet(
            str(path), columns + extras, range(1, samples + 1), target=target, extras=extras
        )
    if reading.target and reading.target not in names and not sheet.matching(reading.target):
        raise no_such(str(path), "--target", reading.target, list(vectors), "vector")
    return table

"""File formats. Each reader turns a copy's files and options into features and a target."""

import gzip
import io
import tarfile
import textwrap
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from threadpoolctl import threadpool_limits

from featsift.datasets._config import Copy, DatasetConfig, DatasetError
from featsift.datasets.arff import read_arff
from featsift.datasets.compression import open_bytes
from featsift.datasets.mat import read_mat

#: The features are a frame where they have names.
Arrays = tuple[NDArray[Any] | pd.DataFrame, NDArray[Any]]


def _mat(path: Path) -> Arrays:
    """scikit-feature's layout."""
    content = read_mat(path)
    if not {"X", "Y"} <= content.keys():
        raise ValueError("it does not hold the variables X and Y")
    X, y = np.asarray(content["X"]), np.ravel(content["Y"])
    return X if X.ndim > 1 else X.reshape(len(y), -1), y


def _idx(*paths: Path) -> Arrays:
    """Gzipped IDX files, images and labels in turn."""
    parts = []
    for path in paths:
        content = gzip.decompress(path.read_bytes())
        shape = np.frombuffer(content, ">u4", count=content[3], offset=4)
        parts.append(np.frombuffer(content, np.uint8, offset=4 + shape.nbytes).reshape(shape[0], -1))
    return np.vstack(parts[::2]), np.vstack(parts[1::2]).ravel()


def _cifar(path: Path, member: str | None = None) -> Arrays:
    """A gzipped batch of CIFAR-10, or one ``member`` of the archive: a label byte, then the pixels."""
    if member:
        with tarfile.open(path) as archive:
            if member not in archive.getnames():
                raise ValueError(f"the archive has no member {member}")
            content = archive.extractfile(member).read()  # type: ignore[union-attr]
    else:
        content = gzip.decompress(path.read_bytes())
    records = np.frombuffer(content, np.uint8).reshape(-1, 3073)
    return records[:, 1:], records[:, 0]


def _split_off(
    frame: pd.DataFrame, target: str | int = -1, drop: Sequence[str] = (), categorical: Sequence[str] = ()
) -> Arrays:
    """``target`` is a column's name or position. A ``categorical`` column's values are numbered in order.

    A ``drop`` name that this copy lacks is passed over: the check of the shape catches a misspelt one.
    """
    for name in (target, *categorical):
        if isinstance(name, str) and name not in frame:
            raise ValueError(f"it has no column {name!r}")
    labels = frame.pop(frame.columns[target] if isinstance(target, int) else target)
    codes = {name: frame[name].astype("category").cat.codes.replace(-1, np.nan) for name in categorical}
    frame = frame.drop(columns=list(drop), errors="ignore").assign(**codes)
    return frame.astype(np.float64), labels.to_numpy()


def _parquet(path: Path, **columns: Any) -> Arrays:
    return _split_off(pd.read_parquet(path), **columns)


def _csv(*paths: Path, **options: Any) -> Arrays:
    """Delimited text, as UCI serves it. Other options go to ``pandas.read_csv``; the files are stacked."""
    columns = {name: options.pop(name) for name in ("target", "drop", "categorical") if name in options}
    return _split_off(
        pd.concat((pd.read_csv(path, **options) for path in paths), ignore_index=True), **columns
    )


def _arff(path: Path, **columns: Any) -> Arrays:
    # The comments of old files are often Latin-1.
    with io.TextIOWrapper(open_bytes(path), encoding="utf-8-sig", errors="replace") as text:
        frame = pd.DataFrame({each.name: each.values for each in read_arff(text)})
    return _split_off(frame, **columns)


def _sklearn(function: str, zeroed: float = 0, **options: Any) -> Arrays:
    """Data that scikit-learn ships or generates, with a fixed random share of its cells set to zero."""
    import sklearn.datasets

    with threadpool_limits(1):  # a generator's matrix products round differently on several threads
        X, y = getattr(sklearn.datasets, function)(**options)
    X = np.where(np.random.default_rng(0).random(X.shape) < zeroed, 0, X)
    if function.startswith("load_"):
        return pd.DataFrame(X, columns=getattr(sklearn.datasets, function)().feature_names), y
    return X, y


READERS: dict[str, Callable[..., Arrays]] = {
    "mat": _mat,
    "idx": _idx,
    "cifar": _cifar,
    "parquet": _parquet,
    "csv": _csv,
    "arff": _arff,
    "sklearn": _sklearn,
}


def read(
    config: DatasetConfig, copy: Copy, paths: list[Path]
) -> tuple[NDArray[Any], NDArray[Any], list[str] | None]:
    """Read a copy and check it against the config. The features are floats; classes become codes from 0.

    The features' names come last, if the copy has any.
    """
    where = ", ".join(file.path for file in copy.files) or config.name
    if copy.format not in READERS:
        raise DatasetError(f"{where}: unknown format {copy.format!r}. The formats are {', '.join(READERS)}.")
    try:
        features, y = READERS[copy.format](*paths, **copy.options)
        X = np.asarray(features)
        X = np.ascontiguousarray(X, dtype=np.result_type(X.dtype, np.float32))
        y = pd.factorize(y, sort=True)[0] if config.task == "classification" else y.astype(np.float64)
    except Exception as error:  # each parser has failures of its own
        cause = textwrap.shorten(str(error), 300, placeholder=" ...") or type(error).__name__
        raise DatasetError(f"{where} cannot be read as {copy.format}: {cause.removesuffix('.')}.") from error

    shape = [copy.rows, *config.shape[1:]] if copy.rows else config.shape
    if list(X.shape) != shape:
        raise DatasetError(f"{where} has the shape {list(X.shape)}, where {shape} was expected.")
    unlabelled = y < 0 if config.task == "classification" else ~np.isfinite(y)
    if len(gaps := np.flatnonzero(unlabelled | ~np.isfinite(X).all(axis=1))):
        raise DatasetError(f"{where} has a missing or infinite value in data row {gaps[0] + 1}.")
    if config.classes not in (None, y.max() + 1):
        raise DatasetError(f"{where} has {y.max() + 1} classes, where {config.classes} were expected.")
    return X, y, list(map(str, features.columns)) if isinstance(features, pd.DataFrame) else None

"""File formats. Each reader turns a copy's files and options into a table and a target."""

import gzip
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.io import arff, loadmat

from featsift.datasets._config import Copy, DatasetConfig, DatasetError

Arrays = tuple[NDArray[Any], NDArray[Any]]


def _mat(path: Path) -> Arrays:
    """scikit-feature's layout."""
    content = loadmat(path)
    return content["X"], content["Y"].ravel()


def _idx(*paths: Path) -> Arrays:
    """Gzipped IDX files, images and labels in turn."""
    parts = []
    for path in paths:
        content = gzip.decompress(path.read_bytes())
        shape = np.frombuffer(content, ">u4", count=content[3], offset=4)
        parts.append(np.frombuffer(content, np.uint8, offset=4 + shape.nbytes).reshape(shape[0], -1))
    return np.vstack(parts[::2]), np.vstack(parts[1::2]).ravel()


def _split_off(frame: pd.DataFrame, target: str | int) -> Arrays:
    """``target`` is a column's name or position."""
    labels = frame.pop(frame.columns[target] if isinstance(target, int) else target)
    return frame.to_numpy(dtype=np.float64), labels.to_numpy()


def _parquet(path: Path, target: str | int = -1) -> Arrays:
    return _split_off(pd.read_parquet(path), target)


def _csv(*paths: Path, target: str | int = -1, **options: Any) -> Arrays:
    """Delimited text, as UCI serves it. The options go to ``pandas.read_csv``; several files are stacked."""
    return _split_off(pd.concat(pd.read_csv(path, **options) for path in paths), target)


def _arff(path: Path, target: str | int = -1) -> Arrays:
    with path.open(encoding="utf-8") as text:
        return _split_off(pd.DataFrame(arff.loadarff(text)[0]), target)


def _sklearn(function: str, **options: Any) -> Arrays:
    """Data that scikit-learn ships or generates."""
    import sklearn.datasets

    X, y = getattr(sklearn.datasets, function)(**options)
    return X, y


READERS: dict[str, Callable[..., Arrays]] = {
    "mat": _mat,
    "idx": _idx,
    "parquet": _parquet,
    "csv": _csv,
    "arff": _arff,
    "sklearn": _sklearn,
}


def read(config: DatasetConfig, copy: Copy, paths: list[Path]) -> Arrays:
    """Read a copy and check it against the config. The table is floats; classes become codes from 0."""
    where = ", ".join(file.path for file in copy.files) or config.name
    if copy.format not in READERS:
        raise DatasetError(f"{where}: unknown format {copy.format!r}. The formats are {', '.join(READERS)}.")
    try:
        X, y = READERS[copy.format](*paths, **copy.options)
        X = np.ascontiguousarray(X, dtype=np.result_type(X.dtype, np.float32))
        y = pd.factorize(y, sort=True)[0] if config.task == "classification" else y.astype(np.float64)
    except Exception as error:  # each parser has failures of its own
        raise DatasetError(f"{where} cannot be read as {copy.format}: {error!r}") from error

    if list(X.shape) != config.shape:
        raise DatasetError(f"{where} has the shape {list(X.shape)}, where {config.shape} was expected.")
    unlabelled = y < 0 if config.task == "classification" else ~np.isfinite(y)
    if len(gaps := np.flatnonzero(unlabelled | ~np.isfinite(X).all(axis=1))):
        raise DatasetError(f"{where} has a missing or infinite value in data row {gaps[0] + 1}.")
    if config.classes not in (None, y.max() + 1):
        raise DatasetError(f"{where} has {y.max() + 1} classes, where {config.classes} were expected.")
    return X, y

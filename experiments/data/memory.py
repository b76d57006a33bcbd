"""A dataset that is given in Python, as arrays or as a DataFrame."""

import pickle
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from featsift import datasets
from featsift.datasets.tables import Reading, TableError, sheet_from_frame
from featsift.experiments.data.problem import make_problem
from featsift.experiments.data.roles import Roles
from featsift.experiments.data.tables import PickledConfig, as_table
from featsift.experiments.errors import UsageError
from featsift.frames import is_frame, is_polars
from featsift.target import read_target

_TARGET, _GROUP = "(target)", "(group)"


def memory_config(name: str, given: Any, folder: Path) -> PickledConfig:
    """``given`` is (X, y) or (X, y, groups). Workers read it from a file in ``folder``."""
    if not (isinstance(given, tuple | list) and len(given) in (2, 3)):
        raise UsageError(f"Dataset {name} must be an id, (X, y) or (X, y, groups).")
    try:
        dataset = _dataset(name, *given)
    except (TableError, ValueError) as error:
        raise UsageError(f"Dataset {name}: {error}") from error
    (path := folder / dataset.digest).write_bytes(pickle.dumps(dataset))
    config = PickledConfig(name, name, dataset.task, list(dataset.X.shape), [], file=str(path))
    config.classes = int(dataset.y.max()) + 1 if dataset.task == "classification" else None
    return config


def _dataset(name: str, X: Any, y: Any, groups: Any = None) -> datasets.Dataset:
    """A complete array of numbers is taken as it is. All else is read as a user's table is."""
    if sparse.issparse(X):
        raise ValueError("X is sparse, and the evaluators need a dense table. Pass X.toarray().")
    X = X.to_pandas() if is_polars(X) else X if is_frame(X) else np.asarray(X)
    if X.ndim != 2:
        raise ValueError(
            f"X must have a row for each sample and a column for each feature, not the shape {X.shape}."
        )
    for what, values in {"y": y, "groups": groups}.items():
        if values is not None and len(values) != len(X):
            raise ValueError(f"X has {len(X)} samples but {what} has {len(values)}.")
    numbers = X if is_frame(X) else pd.DataFrame(X).infer_objects().add_prefix("x")
    target = read_target(
        y, "auto", numbers.select_dtypes(["number", "bool"]).to_numpy(float, na_value=np.nan)
    )
    is_plain = not is_frame(X) and X.dtype.kind in "iufb" and np.isfinite(X).all()
    if is_plain and groups is None and target.labelled.all():
        return datasets.Dataset(X if X.dtype == np.float32 else X.astype(float), target.values, target.task)

    labels = np.full(len(X), np.nan)
    labels[target.labelled] = target.values
    columns = {_TARGET: labels} | ({} if groups is None else {_GROUP: np.asarray(groups)})
    roles = Roles(target.task, group=None if groups is None else _GROUP)
    return as_table(make_problem(sheet_from_frame(numbers.assign(**columns), name), Reading(_TARGET), roles))

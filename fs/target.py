"""Reading a target: which samples are labelled, and whether the task is classification or regression."""

from dataclasses import dataclass
from datetime import date, timedelta
from decimal import Decimal
from numbers import Real
from typing import Any, Literal

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.utils.validation import column_or_1d

from featsift.arrays import Array
from featsift.frames import is_frame, is_polars, read_column
from featsift.task import FEW_VALUES, Task, default_task, infer_task

__all__ = ["Target", "Task", "infer_task", "one_column", "read_target"]

_TIMES = timedelta | date | np.timedelta64 | np.datetime64 | pd.Period
_EVENT_NAMES = {"event", "status", "censored"}


@dataclass(frozen=True)
class Target:
    """``values`` holds class codes from 0, or floats, for the samples that ``labelled`` marks."""

    task: Task
    values: Array
    labelled: Array


def read_target(
    y: Any,
    task: Task | Literal["auto"],
    X: Any = None,
    supported: tuple[Task, ...] = ("classification", "regression"),
) -> Target:
    """Split off the missing labels, settle the task and encode the rest.

    ``X`` helps to settle the task. So does ``supported``, but only where the labels could serve either.
    """
    column = one_column(y)
    if X is not None and X.shape[0] != len(column):
        raise ValueError(f"X has {X.shape[0]} samples but y has {len(column)}.")
    labelled = column.notna().to_numpy()
    labels = column[labelled].to_numpy(dtype=object)
    if not len(labels):
        raise ValueError("y has no labelled sample: every label is missing (NaN or None).")
    types = set(map(type, labels))
    if any(issubclass(each, tuple | list | dict | set | np.ndarray) for each in types):
        raise _several_outputs("several values for a sample")
    if all(issubclass(each, _TIMES) for each in types):
        labels = read_column(column[labelled], "y")[0]
        task = "regression" if task == "auto" else task
    elif task == "auto" and isinstance(column.dtype, pd.CategoricalDtype):
        task = "classification"

    textual = {each for each in set(map(type, labels)) if not issubclass(each, Real | Decimal | np.bool_)}
    words = [label for label in labels if type(label) in textual] if textual else []
    if words:
        if task == "regression":
            raise ValueError(f"task='regression' needs numbers, but y holds {words[0]!r}.")
        if len(words) < len(labels):
            raise ValueError(f"y mixes numbers with text such as {words[0]!r}. Use one or the other.")
        task = "classification"
    else:
        numbers = labels.astype(np.float64)
        if not np.isfinite(numbers).all():
            raise ValueError("y contains infinity. Use NaN or None for a missing label.")
        if task == "auto":
            booleans = all(issubclass(each, bool | np.bool_) for each in types)
            task = "classification" if booleans else _task_of_numbers(numbers, labelled, X, supported)

    codes, distinct = pd.factorize(labels, sort=True)
    if len(distinct) < 2:
        what = "1 class" if task == "classification" else "1 value"
        raise ValueError(f"y has only {what} ({distinct[0]!r}), so no feature can predict it.")
    return Target(task, codes if task == "classification" else numbers, labelled)


def _task_of_numbers(numbers: Array, labelled: Array, X: Any, supported: tuple[Task, ...]) -> Task:
    distinct = np.unique(numbers)
    few = len(distinct) <= FEW_VALUES and (distinct == np.round(distinct)).all()
    if few and supported == ("classification",):
        return "classification"
    padded = np.full(len(labelled), np.nan)
    padded[labelled] = numbers
    return infer_task(padded, X) or (supported[0] if len(supported) == 1 else default_task(numbers))


def one_column(y: Any) -> pd.Series:
    """A target in any container. Survival and multi-output targets are refused."""
    if is_polars(y, "Series"):
        y = y.struct.unnest() if hasattr(y.dtype, "fields") else y.to_frame()
    if is_frame(y):
        if y.shape[1] == 2 and _EVENT_NAMES & {str(name).lower() for name in y.columns}:
            raise _survival(y.columns)
        if y.shape[1] != 1:
            raise _several_outputs(f"{y.shape[1]} columns")
        y = (y.to_pandas() if is_polars(y) else y).iloc[:, 0]
    if isinstance(y, pd.Series | pd.Index | pd.api.extensions.ExtensionArray):
        return pd.Series(y)
    if isinstance(y, np.ndarray) and (fields := y.dtype.names):
        if len(fields) == 2:
            raise _survival(fields)
        return one_column(pd.DataFrame(y.ravel()))
    if sparse.issparse(y):
        if y.ndim == 2 and y.shape[1] > 1:
            raise _several_outputs(f"{y.shape[1]} columns")
        y = y.toarray()
    # As objects, so that a NaN in a list of text does not become the class "nan".
    cells = y if isinstance(y, np.ndarray) and y.dtype.kind in "mM" else np.asarray(y, dtype=object)
    if cells.ndim > 1 and (width := int(np.prod(cells.shape[1:]))) > 1:
        raise _several_outputs(f"{width} columns")
    cells = column_or_1d(cells, warn=True)
    return pd.Series(cells, dtype=object if cells.dtype == object else None)


def _survival(fields: Any) -> ValueError:
    return ValueError(
        f"y has the fields {' and '.join(map(repr, fields))}, as a survival target does, and survival"
        " analysis is not supported. Select for one outcome, such as an event before a fixed time."
    )


def _several_outputs(what: str) -> ValueError:
    return ValueError(
        f"y has {what}, and multi-output targets are not supported. Select for one column at a time."
    )

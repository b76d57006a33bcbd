"""Reading a target: which samples are labelled, and whether the task is classification or regression."""

from dataclasses import dataclass
from decimal import Decimal
from numbers import Real
from typing import Any, Literal

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.utils.validation import column_or_1d

Task = Literal["classification", "regression"]

MOST_CLASSES = 50
FEWEST_SAMPLES_PER_CLASS = 3


@dataclass(frozen=True)
class Target:
    """``values`` holds class codes from 0, or floats, for the samples that ``labelled`` marks."""

    task: Task
    values: NDArray[Any]
    labelled: NDArray[np.bool_]


def read_target(y: Any, task: Task | Literal["auto"]) -> Target:
    """Split off the missing labels, settle the task and encode the rest."""
    # As objects, so that a NaN in a list of text does not become the class "nan".
    vector = column_or_1d(np.asarray(y, dtype=object), warn=True)
    labelled = ~pd.isna(vector)
    labels = vector[labelled]
    if not len(labels):
        raise ValueError("y has no labelled sample: every label is missing (NaN or None).")

    words = [label for label in labels if not isinstance(label, Real | Decimal | np.bool_)]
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
            booleans = all(isinstance(label, bool | np.bool_) for label in labels)
            task = "classification" if booleans or _look_like_classes(numbers) else "regression"

    codes, distinct = pd.factorize(labels, sort=True)
    if len(distinct) < 2:
        what = "1 class" if task == "classification" else "1 value"
        raise ValueError(f"y has only {what} ({distinct[0]!r}), so no feature can predict it.")
    return Target(task, codes if task == "classification" else numbers, labelled)


def _look_like_classes(numbers: NDArray[np.float64]) -> bool:
    distinct = np.unique(numbers)
    return bool(
        (distinct == np.round(distinct)).all()
        and len(distinct) <= MOST_CLASSES
        and len(numbers) >= FEWEST_SAMPLES_PER_CLASS * len(distinct)
    )

"""The one list of metrics. scikit-learn's functions spend ten times as long on checking arguments."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from featsift.base import Array


def _counts(truth: Array, predicted: Array) -> tuple[Array, Array, Array]:
    """For each class: its rows, the rows said to be of it, and those that are both."""
    size = max(truth.max(), predicted.max()) + 1
    rows, said, both = (
        np.bincount(each, None, size) for each in (truth, predicted, truth[truth == predicted])
    )
    return rows, said, both


def _balanced_accuracy(truth: Array, predicted: Array) -> float:
    rows, _, both = _counts(truth, predicted)
    return 100 * np.mean(both[rows > 0] / rows[rows > 0])


def _macro_f1(truth: Array, predicted: Array) -> float:
    rows, said, both = _counts(truth, predicted)
    either = rows + said
    return 100 * np.mean(2 * both[either > 0] / either[either > 0])


def _auroc(truth: Array, scores: Array) -> float:
    """Each class that has rows against the rest, averaged. A tie counts half."""
    counts, ordered, areas = np.bincount(truth), np.sort(np.ascontiguousarray(scores.T)), []
    if counts.max() == len(truth):
        return np.nan
    for each in np.flatnonzero(counts):
        own, column = scores[:, each][truth == each], ordered[each]
        twice_below = (column.searchsorted(own, "left") + column.searchsorted(own, "right")).sum()
        areas.append((twice_below / len(own) - len(own)) / (len(truth) - len(own)))
    return 50 * sum(areas) / len(areas)


def _r2(truth: Array, predicted: Array) -> float:
    return 1 - np.mean((truth - predicted) ** 2) / truth.var() if np.ptp(truth) else np.nan


class Metric(NamedTuple):
    """``direction`` is 1 for a score, and -1 for an error. An evaluation holds those with no rule."""

    label: str
    task: str
    direction: int
    rule: Callable[[Array, Array], float] | None = None


METRICS = {
    "accuracy": Metric("accuracy (%)", "classification", 1),
    "micro_f1": Metric("micro-F1 (%)", "classification", 1),
    "balanced_accuracy": Metric("balanced accuracy (%)", "classification", 1, _balanced_accuracy),
    "macro_f1": Metric("macro-F1 (%)", "classification", 1, _macro_f1),
    "auroc": Metric("AUROC (%)", "classification", 1, _auroc),
    "mae": Metric("MAE", "regression", -1),
    "rmse": Metric("RMSE", "regression", -1, lambda truth, said: np.sqrt(np.mean((truth - said) ** 2))),
    "r2": Metric("R²", "regression", 1, _r2),
}

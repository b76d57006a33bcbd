"""Scores from stored predictions. scikit-learn's functions spend ten times as long on checking arguments."""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

import numpy as np

from featsift._base import Array
from featsift.experiments.errors import UsageError, check_name
from featsift.experiments.store import Meta, Store

PARTS = ("validation", "test")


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


class Scorer:
    """Scores evaluations by the metric that is named for their task, or else by their protocol's."""

    def __init__(self, store: Store, names: str | Iterable[str] | None = None) -> None:
        self._store, self._by_task = store, dict[str, str]()
        self._truths: tuple[str, dict[str, Array]] = "", {}
        for name in [names] if isinstance(names, str) else names or []:
            check_name("metric", str(name), METRICS)
            if self._by_task.setdefault(task := METRICS[name].task, name) != name:
                raise UsageError(f"Name one metric for {task}, not both {self._by_task[task]} and {name}.")

    def metric(self, usual: str) -> str:
        return self._by_task.get(METRICS[usual].task, usual)

    def check(self, tasks: set[str]) -> None:
        if self._by_task and tasks and tasks.isdisjoint(self._by_task):
            ((task, name),) = self._by_task.items()
            raise UsageError(f"{name} is a metric for {task}, and no dataset here has that task.")

    def read(self, key: str, parts: Sequence[str] = PARTS) -> Meta | None:
        """An evaluation, if it is stored. A part's score is None where the metric has no value."""
        named = [name for name in self._by_task.values() if METRICS[name].rule]
        found = self._store.find("evaluation", key, *(_array(name, part) for name in named for part in parts))
        if not found or "details" in found[0]:
            return found[0] if found else None
        evaluation, said = found
        evaluation["metric"] = name = self.metric(evaluation["metric"])
        if rule := METRICS[name].rule:
            if self._truths[0] != (source := evaluation["source"]):
                if not (selection := self._store.find("selection", source, *(f"{p}_truth" for p in PARTS))):
                    return None
                self._truths = source, selection[1]
            for part in parts:
                values = said.get(_array(name, part), np.empty(0))
                score = rule(self._truths[1][f"{part}_truth"], values) if len(values) else np.nan
                evaluation[part] = float(score) if np.isfinite(score) else None
        return evaluation


def _array(metric: str, part: str) -> str:
    return f"{part}_scores" if metric == "auroc" else part

"""Scores from stored predictions. scikit-learn's functions spend ten times as long on checking arguments."""

from collections.abc import Callable, Iterable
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
    areas = []
    for each in np.unique(truth):
        own, others = scores[truth == each, each], np.sort(scores[truth != each, each])
        if not len(others):
            return np.nan
        areas.append(
            (others.searchsorted(own, "left") + others.searchsorted(own, "right")).mean() / len(others)
        )
    return 50 * float(np.mean(areas))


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

    def scores(self, key: str, evaluation: Meta, parts: Iterable[str] = PARTS) -> Meta:
        """``metric``, and each part's score: None if it has no rows, or if the metric has no value there."""
        name = self.metric(evaluation["metric"])
        if not (rule := METRICS[name].rule):
            return {"metric": name} | {part: evaluation[part] for part in parts}
        if self._truths[0] != (selection := evaluation["source"]):
            self._truths = (
                selection,
                self._store.arrays("selection", selection, *(f"{p}_truth" for p in PARTS)),
            )
        members = {part: f"{part}_scores" if name == "auroc" else part for part in parts}
        said, found = self._store.arrays("evaluation", key, *members.values()), dict.fromkeys(members)
        for part, member in members.items():
            if len(said.get(member, ())) and np.isfinite(
                value := rule(self._truths[1][f"{part}_truth"], said[member])
            ):
                found[part] = float(value)
        return {"metric": name} | found

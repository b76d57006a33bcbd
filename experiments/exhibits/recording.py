"""Completing the committed record, without making a recorded selection again."""

from collections import defaultdict
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any, Self

from numpy.typing import ArrayLike

from featsift.base import Array, Selector
from featsift.datasets import DatasetError
from featsift.experiments.data.tables import is_here
from featsift.experiments.execution.launchers import Launcher
from featsift.experiments.execution.runner import perform
from featsift.experiments.specs.diagnostics import Diagnostic
from featsift.experiments.specs.methods import Method
from featsift.experiments.specs.runs import Run, merge
from featsift.experiments.store.digests import data_digest
from featsift.experiments.store.entries import Entry, describe, find_evaluation, identity, run_identity
from featsift.experiments.store.files import Store
from featsift.experiments.store.record import Record
from featsift.ranking import Ranking


class Recorded(Selector):
    """Gives a recorded order, so that it can be scored at another K or by another evaluator."""

    def __init__(self, k: int = 10, *, order: Any = (), task: str = "auto") -> None:
        super().__init__(k, task=task)
        self.order = order

    def _rank(self, X: Array, y: Array) -> Ranking:
        return Ranking.by_position(self.order, X.shape[1])

    def fit(self, X: ArrayLike, y: ArrayLike | None = None) -> Self:
        ranking = self._rank(*self._validate(X, y))  # with the constant features, which an order counts
        self.order_, self.scores_ = ranking.order, ranking.scores
        return self


def digests_here(runs: list[Run], home: Path) -> dict[str, str]:
    """The digest of each of the runs' datasets that can be read without a download, by name."""
    digests = {}
    for name, config in {run.dataset.name: run.dataset for run in runs}.items():
        with suppress(DatasetError):  # the planner reports it, if there is work on that dataset
            if is_here(config):
                digests[name] = data_digest(config, Store(home))
    return digests


def complete(record: Record, runs: list[Run], home: Path, workers: int | None, commit: str) -> list[str]:
    """Compute and save the evaluations that the record lacks, or has from another copy of the data.

    Return a line for each failure.
    """
    work: list[Run] = []
    askers: dict[str, list[Run]] = defaultdict(list)
    digests = digests_here(runs, home)
    for run in runs:
        entry = record.find(run)
        if entry and digests.get(run.dataset.name, entry["data"]) != entry["data"]:
            entry = None
        due = [asked for asked in run.feasible if not find_evaluation(entry, asked)]
        if not due:
            continue
        order = entry["order"] if entry and run.dataset.name in digests else []
        replayed = [
            each for each in due if each.k <= len(order) and not isinstance(each.evaluator, Diagnostic)
        ]
        stand_in = Method(run.method.name, run.method.label, f"{__name__}.Recorded", {"order": order})
        for method, evaluations in (
            (stand_in, replayed),
            (run.method, [each for each in due if each not in replayed]),
        ):
            if evaluations:
                work.append(replace(run, method=method, evaluations=tuple(evaluations)))
                askers[run_identity(work[-1])].append(run)

    def save(entry: Entry) -> None:
        for run in askers[identity(entry)]:
            record.add(entry | describe(run), commit)

    return perform(merge(work), home, Launcher(jobs=workers), save, listed=False).failures if work else []

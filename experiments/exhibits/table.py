"""An exhibit's numbers: each cell's runs summarised, beside the published figure."""

from collections.abc import Callable, Container
from dataclasses import dataclass
from functools import cache
from statistics import fmean, mode, stdev

import pandas as pd

from featsift.datasets import DatasetConfig
from featsift.experiments.entries import Entry, find_evaluation
from featsift.experiments.exhibits.grid import Cell, Grid
from featsift.experiments.record import shipped_results
from featsift.experiments.runs import Run

BORROWED = "Taken from the committed record, and not computed on this machine."
SHARED_PRETRAINING = (
    "Test rows serve as unlabelled rows, and each method pretrains once a dataset, on them too."
)

_METRICS = {
    "accuracy": "accuracy in percent",
    "micro_f1": "micro-F1 in percent",
    "mae": "mean absolute error",
}
_SHORT_METRICS = {"accuracy": "%", "micro_f1": "F1", "mae": "MAE"}


@dataclass(frozen=True)
class Result:
    """A cell's test scores. Without any, the first of ``notes`` says why."""

    cell: Cell
    scores: list[float]
    notes: list[str]
    published_mean: float | None
    published_std: float | None

    @property
    def mean(self) -> float | None:
        return fmean(self.scores) if self.scores else None

    @property
    def std(self) -> float | None:
        return stdev(self.scores) if len(self.scores) > 1 else None


class Table:
    """A grid filled by ``find``, which gives a run's entry. ``borrowed`` holds (method, dataset) names."""

    def __init__(
        self, grid: Grid, find: Callable[[Run], Entry | None], borrowed: Container[tuple[str, str]] = ()
    ) -> None:
        self.grid = grid
        self._has_usual_k = bool(set(grid.config.datasets) - grid.config.dataset_k.keys())
        self.results: dict[tuple[str, str], Result] = {}
        for cell in grid.cells:
            scores, notes = _gather(cell, find)
            notes += [BORROWED] * (cell.place in borrowed)
            notes += [f"Cut: {'; '.join(cell.cuts)}."] if cell.cuts and cell.runs[0].feasible else []
            if scores and (cuts := grid.budget.describe_cuts(grid.evaluator, cell.dataset.name)):
                notes.append(f"Cut for {grid.evaluator.label}: {'; '.join(cuts)}.")
            method = grid.config.published_as.get(cell.method.name, grid.published_id(cell.method.name))
            dataset = grid.published_id(cell.dataset.name)
            key = grid.paper, grid.config.published or grid.table, dataset, method
            self.results[cell.place] = Result(cell, scores, notes, *_published().get(key, (None, None)))

    def row(self, method: str) -> list[Result]:
        return [self.results[method, dataset.name] for dataset in self.grid.datasets]

    def caption(self) -> str:
        grid = self.grid
        scored = " or ".join(_METRICS[metric] for metric in self._metrics())
        sizes = {each.label: grid.k(each) for each in grid.datasets}
        at = f" at K = {grid.config.k}{_exceptions(sizes, grid.config.k)}" if self._has_usual_k else ""
        seeds = {each.label: grid.seeds[each.name] for each in grid.datasets}
        usual, fewest = mode(seeds.values()), min(seeds.values())
        sentences = [
            f"{grid.config.title}: test {scored} of {grid.evaluator.label}{at}.",
            f"Mean ± sample standard deviation over {usual} seeds{_exceptions(seeds, usual)}."
            if max(seeds.values()) > 1
            else "One seed.",
            "Published figures are in parentheses.",
            *[SHARED_PRETRAINING] * (grid.protocol.shared_pretraining_seed is not None),
            f"Budget: {grid.budget.name}.",
        ]
        if fewest < grid.config.seeds:
            counts = " or ".join(
                str(count) for count in sorted(set(seeds.values())) if count < grid.config.seeds
            )
            sentences.append(f"Cut: {counts} of {grid.config.seeds} seeds.")
        if grid.protocol.max_train_rows:
            sentences.append(f"Cut: at most {grid.protocol.max_train_rows} training rows.")
        return " ".join(sentences)

    def heading(self, dataset: DatasetConfig) -> str:
        """A column's label, with its metric and its K where the caption cannot give one for all."""
        details = [_SHORT_METRICS[self.grid.protocol.metric_of(dataset.task)]] * (len(self._metrics()) > 1)
        details += [] if self._has_usual_k else [f"K={self.grid.k(dataset)}"]
        return dataset.label + (f" ({', '.join(details)})" if details else "")

    def _metrics(self) -> list[str]:
        return sorted({self.grid.protocol.metric_of(dataset.task) for dataset in self.grid.datasets})

    def footnotes(self) -> dict[str, int]:
        """Each distinct note of a cell, numbered in reading order."""
        rows = (self.row(method.name) for method in self.grid.methods)
        notes = dict.fromkeys(note for row in rows for result in row for note in result.notes)
        return {note: number for number, note in enumerate(notes, start=1)}

    def frame(self) -> pd.DataFrame:
        grid, rows = self.grid, []
        for result in (result for method in grid.methods for result in self.row(method.name)):
            method, dataset = result.cell.method, result.cell.dataset
            values = {
                "paper": grid.paper,
                "table": grid.table,
                "dataset": grid.published_id(dataset.name),
                "method": grid.published_id(method.name),
                "evaluator": grid.evaluator.name,
                "metric": grid.protocol.metric_of(dataset.task),
                "k": "" if method.tags.yields == "all" else grid.k(dataset),
                "setting": "",
                "mean": result.mean,
                "std": result.std,
                "runs": len(result.scores),
                "budget": grid.budget.name,
                "published_mean": result.published_mean,
                "published_std": result.published_std,
                "note": " ".join(result.notes),
            }
            rows.append(values)
        return pd.DataFrame(rows).round(4)


def _exceptions(values: dict[str, int], usual: int) -> str:
    others = [f"{label} {value}" for label, value in values.items() if value != usual]
    return f" ({', '.join(others)})" if others else ""


def _gather(cell: Cell, find: Callable[[Run], Entry | None]) -> tuple[list[float], list[str]]:
    """A cell has all of its runs, on one copy of the data, or it has a reason."""
    if reason := cell.runs[0].skipped:
        return [], [f"Skipped: {reason}."]
    entries = [find(run) for run in cell.runs]
    found = [find_evaluation(entry, run.feasible[0]) for entry, run in zip(entries, cell.runs, strict=True)]
    scores = [evaluation["test"] for evaluation in found if evaluation]
    if len(scores) < len(cell.runs):
        return [], [f"Missing: only {len(scores)} of {len(cell.runs)} runs have finished."]
    copies = {entry["data"]: entry["data_note"] for entry in entries if entry}
    if len(copies) > 1:
        return [], ["Missing: the runs were made on different copies of the data."]
    return scores, [note for note in copies.values() if note]


@cache
def _published() -> dict[tuple[str, ...], tuple[float | None, float | None]]:
    figures = pd.read_csv(shipped_results() / "published.csv")
    figures = figures.astype(object).where(figures.notna(), None)
    return {
        (row.paper, row.table, row.dataset, row.method): (row.mean, row.std) for row in figures.itertuples()
    }

"""An exhibit's numbers: each cell's runs summarised, beside the published figure."""

from collections import defaultdict
from collections.abc import Container, Mapping
from copy import copy
from dataclasses import dataclass, field, replace
from functools import cache
from statistics import fmean, stdev
from typing import Any, Self

import pandas as pd

from featsift.experiments.exhibits.config import ExhibitSweep
from featsift.experiments.exhibits.grid import Cell, Grid
from featsift.experiments.render.names import renamed
from featsift.experiments.specs.runs import Run
from featsift.experiments.store.record import shipped_results
from featsift.experiments.store.results import Results, Score

BORROWED = "Taken from the committed record, and not computed on this machine."
SKIPPED = "Skipped:"
_STAND_IN = "{} stands in."


@dataclass
class Result:
    """A cell's measure in each of its runs. Without any, the first of ``notes`` says why."""

    cell: Cell
    notes: list[str] = field(default_factory=list)
    values: list[Any] = field(default_factory=list)
    scores: list[Score] = field(default_factory=list)
    published_mean: float | None = None
    published_std: float | None = None
    published_note: str | None = None

    @property
    def run(self) -> Run:
        return self.cell.runs[0]

    @property
    def missing(self) -> bool:
        return not (self.values or self.run.skipped or self.timed_out)

    @property
    def timed_out(self) -> int:
        """How many of its runs passed the time limit. With any, it has no values."""
        return sum(score.timed_out for score in self.scores)

    @property
    def mean(self) -> float | None:
        return fmean(self.values) if self.values else None

    @property
    def std(self) -> float | None:
        return stdev(self.values) if len(self.values) > 1 and not self.cell.measure.exact else None

    @property
    def details(self) -> dict[str, Any]:
        """What the diagnostic found in the first run."""
        return self.scores[0].details or {}

    def name(self, dimension: str) -> str:
        """What configs call its place in a dimension."""
        cell = self.cell
        names = {"method": cell.method.name, "dataset": cell.dataset.name, "measure": cell.measure.name}
        return (names | {"k": str(cell.k)}).get(dimension) or self.label(dimension)

    def label(self, dimension: str) -> str:
        cell = self.cell
        return {
            "method": cell.method.label,
            "dataset": cell.dataset.label,
            "domain": cell.dataset.domain,
            "sweep": cell.sweep.label,
            "setting": cell.point.label,
            "k": f"K={cell.k}",
            "measure": cell.measure.axis(self.run),
        }[dimension]


class Exhibit:
    """A grid filled from ``results``. The ``borrowed`` cells come from ``record``.

    ``unavailable`` has the reason for each dataset that could not be loaded, by its name.
    """

    def __init__(
        self,
        grid: Grid,
        results: Results,
        record: Results | None = None,
        borrowed: Container[Cell] = (),
        unavailable: Mapping[str, str] | None = None,
    ) -> None:
        self.grid, self.config = grid, grid.config
        self.results = [
            _gather(cell, record if record and cell in borrowed else results) for cell in grid.cells
        ]
        for result in self.results:
            cell, run = result.cell, result.run
            if result.missing and unavailable and run.dataset.name in unavailable:
                result.notes = [f"Missing: {unavailable[run.dataset.name]}"]
            if run.method.name != cell.method.name:
                result.notes.append(_STAND_IN.format(run.method.label))
            if result.values and cell.measure.needs_run:
                if cell in borrowed:
                    result.notes.append(BORROWED)
                if cell.reductions:
                    result.notes.append(f"Reduced budget: {'; '.join(cell.reductions)}.")
                result.notes += cell.other_reductions
            result.published_mean, result.published_std, result.published_note = self._published(result)
        self.results = [each for result in self.results for each in _by_epoch(result)]

    def renamed(self, names: Mapping[str, str]) -> Self:
        """A copy in which some methods, by our ids or the paper's, have other labels."""
        if not names:
            return self
        labels = {each.run.method.name: each.run.method.label for each in self.results}
        labels |= {method.name: method.label for method in self.grid.methods}
        ours = {self.grid.published_id(name): name for name in labels}
        labels = renamed(labels, {ours.get(name, name): text for name, text in names.items()})
        exhibit = copy(self)
        exhibit.results = []
        for result in self.results:
            method, ran = result.cell.method, result.run.method
            cell = replace(result.cell, method=replace(method, label=labels[method.name]))
            old, new = _STAND_IN.format(ran.label), _STAND_IN.format(labels[ran.name])
            notes = [new if note == old else note for note in result.notes]
            exhibit.results.append(replace(result, cell=cell, notes=notes))
        return exhibit

    def keys(self, result: Result) -> dict[str, Any]:
        """The columns that say what a figure is of."""
        grid, cell, run = self.grid, result.cell, result.run
        return {
            "paper": grid.paper,
            "table": grid.table,
            "dataset": grid.published_id(cell.dataset.name),
            "method": grid.published_id(run.method.name),
            "evaluator": "" if cell.measure.label else run.evaluations[0].evaluator.name,
            "metric": cell.measure.metric(run),
            "k": "" if run.method.tags.yields == "all" or not cell.measure.needs_run else cell.k,
            "setting": cell.point.id or cell.point.label,
        }

    def frame(self) -> pd.DataFrame:
        places = {method.name: place for place, method in enumerate(self.grid.methods)}
        rows = [
            self.keys(result)
            | {"mean": result.mean, "std": result.std, "runs": len(result.values)}
            | {"budget": self.grid.budget.name}
            | {"published_mean": result.published_mean, "published_std": result.published_std}
            | {"note": " ".join([*result.notes, *_settings_note(result)])}
            for result in sorted(self.results, key=lambda result: places[result.cell.method.name])
        ]
        return pd.DataFrame(rows)

    def _published(self, result: Result) -> tuple[float | None, float | None, str | None]:
        keys, config = self.keys(result), self.config
        paper, _, table = (config.published or self.grid.name).rpartition("/")
        method = config.published_as.get(result.run.method.name, keys["method"])
        for row in _published()[paper or self.grid.paper, table, keys["dataset"], method, keys["metric"]]:
            if (
                row.k in (None, result.cell.k)
                and row.evaluator in (None, keys["evaluator"].removesuffix("_mirrored"))
                and (not config.sweeps or not row.setting or row.setting == result.cell.point.id)
            ):
                return row.mean, row.std, row.note
        return None, None, None


def count_due(exhibit: Exhibit) -> int:
    """How many of its cells lack runs."""
    return sum(result.missing for result in exhibit.results)


def find_scores(cell: Cell, results: Results) -> list[Score]:
    """Those of a cell's runs that have finished, and have its metric."""
    found = (results.find(run) for run in cell.runs if run.feasible)
    metric = cell.measure.metric(cell.runs[0])
    return [each for each in found if each and (cell.measure.label or each.details or each.metric == metric)]


def _gather(cell: Cell, results: Results) -> Result:
    """A cell has all of its runs, on one copy of the data, or it has a reason."""
    if not cell.measure.needs_run:
        return Result(cell, values=[cell.measure.read(cell.runs[0], None)])
    if reason := cell.runs[0].skipped:
        return Result(cell, [f"{SKIPPED} {reason}."])
    if len(scores := find_scores(cell, results)) < len(cell.runs):
        return Result(cell, [f"Missing: only {len(scores)} of {len(cell.runs)} runs have finished."])
    if len({score.selection.data for score in scores}) > 1:
        return Result(cell, ["Missing: the runs were made on different copies of the data."])
    if late := [score.problem or "" for score in scores if score.timed_out]:
        return Result(cell, [f"{late[0].rstrip('.')} in {len(late)} of {len(scores)} runs."], [], scores)
    note = scores[0].selection.data_note
    values = list(map(cell.measure.read, cell.runs, scores, strict=True))
    return Result(cell, [note] if note else [], values, scores)


def _settings_note(result: Result) -> list[str]:
    return [f"Settings: {', '.join(result.cell.settings)}."] if result.cell.settings else []


def _by_epoch(result: Result) -> list[Result]:
    """A measure that has a value for each epoch makes a sweep of its own."""
    if not (result.values and isinstance(result.values[0], list)):
        return [result]
    sweep = ExhibitSweep("Epoch", "epoch", list(range(1, len(result.values[0]) + 1)))
    return [
        replace(result, cell=replace(result.cell, sweep=sweep, point=point), values=list(values))
        for point, values in zip(sweep.expand(), zip(*result.values, strict=True), strict=True)
    ]


@cache
def _published() -> dict[tuple[str, ...], list[Any]]:
    figures = pd.read_csv(shipped_results() / "published.csv")
    rows: dict[tuple[str, ...], list[Any]] = defaultdict(list)
    for row in figures.astype(object).where(figures.notna(), None).itertuples():
        rows[row.paper, row.table, row.dataset, row.method, row.metric].append(row)
    return rows

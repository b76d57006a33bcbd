"""The one function that computes a stage and stores it."""

import time
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import numpy as np

from featsift import datasets
from featsift.base import Readouts, Selector, StagedSelector
from featsift.encoding import rank_sources
from featsift.experiments.data.table_splits import TableView
from featsift.experiments.data.tables import Table, load_dataset
from featsift.experiments.data.views import View, pretraining_seed
from featsift.experiments.errors import UsageError
from featsift.experiments.execution.environment import environment
from featsift.experiments.folders import own_folders, use_folders
from featsift.experiments.hashing import editable_digest
from featsift.experiments.specs.evaluators import Evaluator, evaluate
from featsift.experiments.specs.methods import import_class
from featsift.experiments.specs.probes import Probe, Subject
from featsift.experiments.specs.runs import Run
from featsift.experiments.store.files import Meta, Stage, Store
from featsift.pretrained import PretrainedSelector
from featsift.threads import grant


@dataclass(frozen=True)
class Job:
    """Make the stage ``key`` from the stage ``source``, on the dataset whose digest is ``data``."""

    stage: Stage
    key: str
    source: str | None
    run: Run
    data: str
    k: int
    evaluator: Evaluator | None = None
    folders: tuple[Path, ...] = field(default_factory=own_folders)
    planned_code: str | None = field(init=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "planned_code", self.code())

    def code(self) -> str | None:
        """A hash of the predictor's or the method's code, as this process has it."""
        if self.evaluator:
            return editable_digest(import_class(self.evaluator.targets[self.run.dataset.task]))
        return self.run.method.code

    @property
    def label(self) -> str:
        size = "" if self.run.subset_size else f" k={self.k}"  # or else the run's label has it
        trial = f" {self.evaluator.variant}{size}" if self.evaluator else ""
        return f"{self.stage} {self.run.label}{trial}"


_loaded: dict[str, datasets.Dataset] = {}


def prepare(job: Job) -> datasets.Dataset:
    """Load a job's code and data. Either may have been edited while the job waited."""
    use_folders(*job.folders)
    if job.code() != job.planned_code:
        raise UsageError("Its code has been edited since the work was planned. Run the command again.")
    return _dataset(job)


def execute(job: Job, store: Store, threads: int = 1) -> None:
    """Compute one stage. Its source must be in the store."""
    if is_stored(job, store):  # by another command, since this one was planned
        return
    dataset, run = prepare(job), job.run
    if isinstance(dataset, Table):
        view: View = TableView.of(run.protocol, dataset, run.seed, run.fold)
    else:
        view = View(run.protocol, dataset, run.seed, run.fold)
    started = time.process_time()  # unlike the clock, this is not inflated by a busy machine
    with grant(threads):
        meta, arrays = (_evaluate if job.evaluator else _select)(job, store, view)
    meta |= environment() | {
        "source": job.source,
        "seconds": time.process_time() - started,
        "finished": datetime.now(UTC).isoformat(timespec="seconds"),
    }
    if not is_stored(job, store):
        store.write(job.stage, job.key, meta, arrays)


def is_stored(job: Job, store: Store) -> bool:
    return store.has(job.stage, job.key) and (job.stage != "selection" or ordered(store, job.key) >= job.k)


def ordered(store: Store, key: str) -> int:
    """How many columns a stored selection has in order. A greedy method's picks may need extending."""
    return (store.meta("selection", key) or {"ordered": 0})["ordered"]


def _dataset(job: Job) -> datasets.Dataset:
    """The job's dataset. The latest one is kept, since jobs come dataset by dataset."""
    if job.data not in _loaded:
        _loaded.clear()
        dataset = load_dataset(job.run.dataset)
        if dataset.digest != job.data:
            raise datasets.DatasetError(
                f"Dataset {job.run.dataset.name} has changed since the work was planned."
            )
        _loaded[job.data] = dataset
    return _loaded[job.data]


def _select(job: Job, store: Store, view: View) -> tuple[Meta, Readouts]:
    """A training or a selection."""
    run, dataset, split = job.run, view.dataset, view.split
    pretraining = job.stage == "training" and issubclass(run.method.cls, PretrainedSelector)
    seed = pretraining_seed(run.protocol, run.seed) if pretraining else run.seed
    selector = run.method.build(job.k, dataset.task, seed)
    meta: Meta = {
        "class": run.method.target,
        "params": selector.get_params(deep=False),
        "code": run.method.code,
        "data": job.data,
        "data_note": dataset.note,
    }
    if job.source:
        readouts = store.arrays("training", job.source)
        meta["training_seconds"] = (store.meta("training", job.source) or {})["seconds"]
    elif isinstance(selector, StagedSelector):
        return meta, selector.train(*view.selector_input())
    elif isinstance(selector, PretrainedSelector):
        return meta, selector.pretrain(view.pretraining_input())

    def fit(k: int) -> Selector:
        fresh: Any = run.method.build(k, dataset.task, seed)
        X, y = view.selector_input()
        return fresh.fit_from(X, y, readouts) if job.source else fresh.fit(X, y)

    arrays: dict[str, Any]
    if isinstance(table := _dataset(job), Table) and isinstance(view, TableView):
        _, order, scores = rank_sources(fit, view.sources, len(table.names), job.k)
        arrays = {"order": order, "scores": scores, "names": np.array(table.names)}
    else:
        selector = fit(job.k)
        arrays = {"order": selector.order_, "scores": selector.scores_}
    for part, rows in (("validation", split.validation), ("test", split.test)):
        arrays |= {f"{part}_rows": rows, f"{part}_truth": dataset.y[rows]}
    return meta | {"ordered": len(arrays["order"])}, arrays


def _evaluate(job: Job, store: Store, view: View) -> tuple[Meta, Readouts]:
    assert job.evaluator and job.source
    selection = store.arrays("selection", job.source, "order", "scores")
    columns, importances = selection["order"][: job.k], selection["scores"]
    if len(columns) < job.k:  # a sweep with a smaller K may have written a greedy method's picks since
        raise RuntimeError(f"The stored order has only {len(columns)} columns. Run the command again.")
    if isinstance(view, TableView):
        columns, importances = np.flatnonzero(np.isin(view.sources, columns)), importances[view.sources]
    evaluator, task = job.evaluator, view.dataset.task
    meta = {"class": evaluator.targets[task], "params": evaluator.settings | evaluator.params, "k": job.k}
    if isinstance(evaluator, Probe):
        training = (store.meta("selection", job.source) or {})["source"]
        selector = job.run.method.build(job.k, task, job.run.seed)
        subject = Subject(view, selector, columns, importances, lambda: store.arrays("training", training))
        unscored = {"metric": evaluator.name, "validation": None, "test": None}
        return meta | unscored | {"details": evaluator.look(subject)}, {}
    if evaluator.mirrored:
        columns = view.dataset.X.shape[1] - 1 - columns
    predictor = evaluator.build(task, job.run.seed)
    scores, predictions = evaluate(predictor, view.dataset, view.evaluator_split, columns)
    return meta | {"metric": job.run.protocol.metric_of(task), **scores}, predictions

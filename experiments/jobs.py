"""The one function that computes a stage and stores it."""

import time
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cache
from importlib.metadata import version
from typing import Any

from featsift import datasets
from featsift._base import Readouts, StagedSelector
from featsift.experiments.evaluators import METRICS, Evaluator, evaluate
from featsift.experiments.fingerprints import code_digest
from featsift.experiments.protocols import Split
from featsift.experiments.runs import Run
from featsift.experiments.store import Meta, Stage, Store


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

    @property
    def label(self) -> str:
        trial = f" {self.evaluator.variant} k={self.k}" if self.evaluator else ""
        return f"{self.stage} {self.run.label}{trial}"


_loaded: dict[str, datasets.Dataset] = {}


def execute(job: Job, store: Store) -> None:
    """Compute one stage. Its source must be in the store."""
    run, dataset = job.run, _dataset(job)
    split = run.protocol.split(dataset, run.seed, run.fold)
    started = time.process_time()  # unlike the clock, this is not inflated by a busy machine
    meta, arrays = (_evaluate if job.evaluator else _select)(job, store, dataset, split)
    meta |= {
        "source": job.source,
        "seconds": time.process_time() - started,
        "finished": datetime.now(UTC).isoformat(timespec="seconds"),
        "versions": _versions(),
    }
    store.write(job.stage, job.key, meta, arrays)


def _dataset(job: Job) -> datasets.Dataset:
    """The job's dataset. The latest one is kept, since jobs come dataset by dataset."""
    if job.data not in _loaded:
        _loaded.clear()
        dataset = datasets.load(job.run.dataset)
        if dataset.digest != job.data:
            raise datasets.DatasetError(
                f"Dataset {job.run.dataset.name} has changed since the work was planned."
            )
        _loaded[job.data] = dataset
    return _loaded[job.data]


def _select(job: Job, store: Store, dataset: datasets.Dataset, split: Split) -> tuple[Meta, Readouts]:
    """A training or a selection. The selector sees the training rows alone."""
    run = job.run
    selector = run.method.build(job.k, dataset.task, run.seed)
    kind: type = type(selector)
    X, y = dataset.X[split.train], dataset.y[split.train]
    meta: Meta = {
        "class": run.method.target,
        "params": selector.get_params(),
        "code": code_digest(kind),
        "data": job.data,
        "data_note": dataset.note,
    }
    if not isinstance(selector, StagedSelector):
        selector.fit(X, y)
    elif job.source is None:
        return meta, selector.train(X, y)
    else:
        selector.fit_from(X, y, store.arrays("training", job.source))
        meta["training_seconds"] = (store.meta("training", job.source) or {})["seconds"]

    arrays: dict[str, Any] = {"order": selector.order_, "scores": selector.scores_}
    for part, rows in (("validation", split.validation), ("test", split.test)):
        arrays |= {f"{part}_rows": rows, f"{part}_truth": dataset.y[rows]}
    return meta | {"ordered": len(selector.order_)}, arrays


def _evaluate(job: Job, store: Store, dataset: datasets.Dataset, split: Split) -> tuple[Meta, Readouts]:
    assert job.evaluator and job.source
    columns = store.arrays("selection", job.source)["order"][: job.k]
    if len(columns) < job.k:  # a sweep with a smaller K may have written a greedy method's picks since
        raise RuntimeError(f"The stored order has only {len(columns)} columns. Run the command again.")
    scores, predictions = evaluate(job.evaluator.build(dataset.task, job.run.seed), dataset, split, columns)
    meta = {"class": job.evaluator.targets[dataset.task], "params": job.evaluator.params, "k": job.k}
    return meta | {"metric": METRICS[dataset.task], **scores}, predictions


@cache
def _versions() -> dict[str, str]:
    return {name: version(name) for name in ("featsift", "numpy", "scipy", "scikit-learn", "numba", "torch")}

"""What an exhibit can read off a run."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

from featsift.experiments.errors import UsageError, check_name
from featsift.experiments.specs.runs import Run
from featsift.experiments.store.entries import Entry
from featsift.sparse.rules import count_connections

_METRICS = {
    "accuracy": ("accuracy in percent", "Accuracy (%)"),
    "micro_f1": ("micro-F1 in percent", "Micro-F1 (%)"),
    "mae": ("mean absolute error", "MAE"),
}


@dataclass(frozen=True)
class Measure:
    """``read`` takes a run, its entry and its evaluation. One without a ``label`` is the protocol's score.

    ``better`` is 1 if more is better, -1 if less is, and 0 if neither. An ``exact`` one has no spread.
    """

    name: str
    read: Callable[[Run, Entry, Entry], Any]
    label: str = ""
    decimals: int = 1
    better: int = 0
    exact: bool = False
    needs_run: bool = True
    id: str = ""

    def metric(self, run: Run) -> str:
        """Its name in the CSV files."""
        return (self.id or self.name) if self.label else run.protocol.metric_of(run.dataset.task)

    def axis(self, run: Run) -> str:
        return self.label or _METRICS[self.metric(run)][1]

    def phrase(self, run: Run) -> str:
        return _METRICS[self.metric(run)][0]

    def direction(self, run: Run) -> int:
        return self.better if self.label else -1 if self.metric(run) == "mae" else 1


def _score(part: str) -> Measure:
    def read(run: Run, entry: Entry, evaluation: Entry) -> float:
        if evaluation[part] is None:
            raise UsageError(
                f"{evaluation['evaluator']} has no {part} score under protocol {run.protocol.name}."
            )
        return evaluation[part]

    return Measure(part, read)


def _detail(name: str, label: str, decimals: int = 0, better: int = 0) -> Measure:
    def read(run: Run, entry: Entry, evaluation: Entry) -> Any:
        if name not in evaluation.get("details", {}):
            raise UsageError(f"The evaluator {evaluation['evaluator']} does not give the measure {name}.")
        return evaluation["details"][name]

    return Measure(name, read, label, decimals, better, exact=not decimals)


def _hits(run: Run, entry: Entry, evaluation: Entry) -> int:
    if run.dataset.relevant is None:
        raise UsageError(f"Dataset {run.dataset.name} does not say which of its columns are relevant.")
    if run.method.tags.yields == "all":
        return run.dataset.relevant
    return sum(column < run.dataset.relevant for column in entry["order"][: evaluation["k"]])


def _selection_seconds(run: Run, entry: Entry, _: Entry) -> float:
    """An unsupervised method's training is its selection."""
    apart = run.method.tags.learning == "semi-supervised"
    return entry["seconds"] - apart * entry.get("training_seconds", 0)


def count_weights(run: Run, dense: bool = False) -> int:
    """The weights of a method's MLP, without biases, gates or skip connections."""
    params = run.method.defaults | run.method.params
    if "hidden" not in params:
        raise UsageError(f"Method {run.method.name} has no hidden layers whose weights could be counted.")
    layers = pairwise([run.dataset.shape[1], *params["hidden"], run.dataset.classes or 1])
    epsilon = float("inf") if dense else params.get("epsilon", float("inf"))
    return sum(count_connections(inputs, outputs, epsilon) for inputs, outputs in layers)


def _size(name: str, label: str, read: Callable[[Run], float]) -> Measure:
    return Measure(name, lambda run, *_: read(run), label, 2, -1, exact=True, needs_run=False)


_ALL = [
    _score("test"),
    _score("validation"),
    Measure("relevant_count", _hits, "Relevant columns", better=1),
    Measure("hit_rate_pct", lambda *found: 100 * _hits(*found) / found[2]["k"], "Hit rate (%)", better=1),
    Measure("selection_seconds", _selection_seconds, "CPU seconds", 2, -1, id="seconds"),
    Measure(
        "pretraining_seconds",
        lambda _, entry, __: entry.get("training_seconds", 0),
        "CPU seconds",
        1,
        -1,
        exact=True,
        id="seconds",
    ),
    _size(
        "density_pct", "Density (%)", lambda run: 100 * count_weights(run) / count_weights(run, dense=True)
    ),
    _size("params_1e5", "Weights (1e5)", lambda run: count_weights(run) / 1e5),
    # A multiplication and an addition a weight in each of the two passes and in the update.
    _size("flops_1e6", "FLOPs (1e6)", lambda run: 6 * count_weights(run) / 1e6),
    _detail("rows", "Rows"),
    _detail("columns", "Columns"),
    _detail("classes", "Classes"),
    _detail("training_rows", "Training"),
    _detail("validation_rows", "Validation"),
    _detail("test_rows", "Test"),
    _detail("labelled_rows", "Labelled"),
    _detail("nmi", "NMI", 2, 1),
    _detail("silhouette", "Silhouette", 2, 1),
    _detail("validation_loss", "Validation loss", 3, -1),
    # For the figures that draw an order or a probe's details, and no number.
    Measure("none", lambda *_: 0, " ", exact=True),
]
MEASURES = {measure.name: measure for measure in _ALL}


def find_measure(name: str) -> Measure:
    check_name("measure", name, MEASURES)
    return MEASURES[name]

"""An entry is a run's results as JSON values. Tables, MLflow and the committed record all read entries."""

from collections.abc import Mapping
from typing import Any

from featsift.experiments.hashing import digest
from featsift.experiments.specs.runs import Run, Trial
from featsift.experiments.store.files import Store
from featsift.experiments.store.keys import Keys
from featsift.experiments.store.rescoring import Rescorer

Entry = dict[str, Any]

#: An entry keeps at least this much of an order: the largest K of the GradEnFS paper.
KEPT_ORDER = 200

_IDENTITY = ("method", "revision", "params", "dataset", "protocol", "seed", "fold", "k")
#: The names that ``describe`` gives.
DESCRIBED = (*_IDENTITY, "budget")
_EVALUATION = ("k", "metric", "validation", "test", "details")


def describe(run: Run) -> Entry:
    """The part of an entry that is known before anything is computed."""
    return {
        "method": run.method.name,
        "dataset": run.dataset.name,
        "seed": run.seed,
        "fold": run.fold,
        "revision": run.method.cls.revision,
        "params": run.method.params,
        "protocol": run.protocol.spec(),
        "budget": run.budget,
    } | ({"k": run.subset_size} if run.subset_size else {})


def identity(entry: Entry) -> str:
    """What makes two entries results of the same run. It needs no data, and survives a refactoring."""
    return digest([entry[name] for name in _IDENTITY if name in entry])


def run_identity(run: Run) -> str:
    """The identity that the run's entry will have."""
    return identity(describe(run))


def read_entry(run: Run, keys: Keys, store: Store, scorer: Rescorer | None = None) -> Entry | None:
    """What the store holds of a run, or None if it lacks the selection."""
    variants = {key: trial.evaluator.variant for key, trial in keys.evaluations.items()}
    results = read_results(keys.selection, variants, run.method.tags.yields == "all", store, scorer)
    return results and describe(run) | results


def read_results(
    key: str, variants: Mapping[str, str], keeps_all: bool, store: Store, scorer: Rescorer | None = None
) -> Entry | None:
    """The rest of an entry, from the selection ``key``. ``variants`` names each evaluation's evaluator."""
    if not (found := store.find("selection", key, "order", "names")):
        return None
    (selection, arrays), scorer = found, scorer or Rescorer(store)
    evaluations = [
        {"evaluator": variant, "seconds": round(meta["seconds"], 3)}
        | {name: meta[name] for name in _EVALUATION if name in meta}
        for each, variant in variants.items()
        if (meta := scorer.read(each))
    ]
    order = arrays["order"][: 0 if keeps_all else max([KEPT_ORDER, *(each["k"] for each in evaluations)])]
    shared = {name: round(selection[name], 3) for name in ["training_seconds"] if name in selection}
    return {
        "data": selection["data"],
        "data_note": selection["data_note"],
        "seconds": round(selection["seconds"] + selection.get("training_seconds", 0), 3),
        **shared,
        "environment": {name: selection.get(name) for name in ("processor", "blas", "versions")},
        "evaluations": evaluations,
        "order": order.tolist(),
    } | ({"names": arrays["names"][order].tolist()} if "names" in arrays else {})


def find_evaluation(entry: Entry | None, trial: Trial) -> Entry | None:
    wanted = trial.evaluator.variant, trial.k
    found = (
        each for each in (entry["evaluations"] if entry else []) if (each["evaluator"], each["k"]) == wanted
    )
    return next(found, None)


def is_complete(entry: Entry | None, run: Run) -> bool:
    return all(find_evaluation(entry, trial) for trial in run.feasible)

"""An entry is a run's results as JSON values. Tables, MLflow and the committed record all read entries."""

from typing import Any

from featsift.experiments.fingerprints import digest
from featsift.experiments.keys import Keys
from featsift.experiments.runs import Run, Trial
from featsift.experiments.store import Store

Entry = dict[str, Any]

#: An entry keeps at least this much of an order: the largest K of the GradEnFS paper.
KEPT_ORDER = 200

_IDENTITY = ("method", "revision", "params", "dataset", "protocol", "seed", "fold", "k")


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


def read_entry(run: Run, keys: Keys, store: Store) -> Entry | None:
    """What the store holds of a run, or None if it lacks the selection."""
    selection = store.meta("selection", keys.selection)
    if selection is None:
        return None
    evaluations = [
        {"evaluator": trial.evaluator.variant, "seconds": round(meta["seconds"], 3)}
        | {name: meta[name] for name in ("k", "metric", "validation", "test", "details") if name in meta}
        for key, trial in keys.evaluations.items()
        if (meta := store.meta("evaluation", key))
    ]
    kept = 0 if run.method.tags.yields == "all" else max(KEPT_ORDER, *(trial.k for trial in run.feasible))
    shared = {name: round(selection[name], 3) for name in ["training_seconds"] if name in selection}
    return describe(run) | {
        "data": selection["data"],
        "data_note": selection["data_note"],
        "seconds": round(selection["seconds"] + selection.get("training_seconds", 0), 3),
        **shared,
        "evaluations": evaluations,
        "order": store.arrays("selection", keys.selection)["order"][:kept].tolist(),
    }


def find_evaluation(entry: Entry | None, trial: Trial) -> Entry | None:
    wanted = trial.evaluator.variant, trial.k
    found = (
        each for each in (entry["evaluations"] if entry else []) if (each["evaluator"], each["k"]) == wanted
    )
    return next(found, None)


def is_complete(entry: Entry | None, run: Run) -> bool:
    return all(find_evaluation(entry, trial) for trial in run.feasible)

"""Stages are shared, and carry no names. A listing says which study asked for some, and as what.

Listings are written before the work starts, and never changed. So any number of commands can add them, stores
merge by copying, and what is missing or has failed can be told from what was never asked for.
"""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any

from featsift.experiments.errors import UsageError, check_name
from featsift.experiments.hashing import digest
from featsift.experiments.specs.runs import Run
from featsift.experiments.store.entries import describe, identity
from featsift.experiments.store.files import Meta, Store
from featsift.experiments.store.keys import Keys


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="microseconds")


def run_key(listing: Meta) -> str:
    """What the listings of one selection in one study share. MLflow has a run for each."""
    return digest(listing["study"], identity(listing), listing["selection"])


def make_listing(run: Run, keys: Keys, data: str) -> Meta:
    method, task = run.method, run.dataset.task
    evaluators = {trial.evaluator.variant: trial.evaluator for trial in run.feasible}
    return describe(run) | {
        "study": run.study,
        "training": keys.training,
        "selection": keys.selection,
        "evaluations": {key: trial.evaluator.variant for key, trial in keys.evaluations.items()},
        "sizes": {key: trial.k for key, trial in keys.evaluations.items()},
        "labels": {"method": method.label, "dataset": run.dataset.label},
        "task": task,
        "columns": run.dataset.shape[1],
        "keeps_all": method.tags.yields == "all",
        "defaults": method.defaults,
        "origin": method.origin,
        "code": method.code,
        "data": data,
        "evaluators": {variant: digest(each.spec(task, 0)[:-1]) for variant, each in evaluators.items()},
        "tuned": run.tuned,
    }


def versions(listing: Meta) -> dict[str, str]:
    """The version of each thing that a user can edit, by what it is."""
    return {
        f"method {listing['method']} {listing['origin']}": listing["code"],
        f"dataset {listing['dataset']}": listing["data"],
    } | {f"evaluator {name} {listing['task']}": each for name, each in listing["evaluators"].items()}


def write_listings(planned: list[tuple[Run, Keys]], digests: dict[int, str], store: Store) -> list[Meta]:
    """List each of a plan's runs, and note that the versions which they use are their study's latest."""
    listings = [make_listing(run, keys, digests[id(run.dataset)]) for run, keys in planned]
    latest, asked = defaultdict(set), now()
    for listing in listings:
        key = digest(run_key(listing), sorted(listing["evaluations"].items()), listing["tuned"])
        if not store.has("run", key):
            store.write("run", key, listing | {"asked": asked}, {})
        for scope, version in versions(listing).items():
            latest[listing["study"], scope].add(version)
    for (study, scope), found in latest.items():
        if latest_versions(store, study, scope) != sorted(found):
            meta = {"study": study, "of": scope, "versions": sorted(found), "asked": asked}
            store.write("version", digest(study, scope), meta, {})
    return listings


def latest_versions(store: Store, study: str, scope: str) -> list[str] | None:
    return (store.meta("version", digest(study, scope)) or {}).get("versions")


def read_listings(store: Store, study: str | None = None) -> list[Meta]:
    """Those of one study or of all, oldest first."""
    if not store.folder.is_dir():
        raise UsageError(f"There is no store at {store.folder}. Run something, or set FEATSIFT_HOME.")
    stored = [meta for key in store.keys("run") if (meta := store.meta("run", key))]
    if study is not None:
        check_name("study", study, {meta["study"] for meta in stored})
    chosen = (_completed(meta, store) for meta in stored if study in (None, meta["study"]))
    return sorted(filter(None, chosen), key=lambda listing: listing["asked"])


def _completed(listing: Meta, store: Store) -> Meta | None:
    """Up to 0.2.0 a listing was written after its work, and left out what the stages can tell."""
    if "asked" in listing:
        return listing
    if not (selection := store.meta("selection", listing["selection"])):
        return None
    found = {key: meta for key in listing["evaluations"] if (meta := store.meta("evaluation", key))}
    arrays = store.arrays("selection", listing["selection"], "scores", "test_truth")
    return listing | {
        "training": selection["source"],
        "evaluations": {key: listing["evaluations"][key] for key in found},
        "sizes": {key: meta["k"] for key, meta in found.items()},
        "labels": {"method": listing["method"], "dataset": listing["dataset"]},
        "task": "regression" if arrays["test_truth"].dtype.kind == "f" else "classification",
        "columns": len(arrays["scores"]),
        "keeps_all": selection["class"].endswith(".AllFeatures"),
        "defaults": {
            name: None if name == "random_state" else value
            for name, value in selection["params"].items()
            if name not in ("k", "task", *listing["params"])
        },
        "origin": [selection["class"]],
        "code": selection["code"],
        "data": selection["data"],
        "evaluators": {},
        "tuned": None,
        "asked": selection["finished"],
    }


@dataclass
class _Joined:
    listing: Meta
    trials: dict[tuple[str, int], str] = field(default_factory=dict)


def join(listings: list[Meta], by_tuning: bool = True) -> Iterator[Meta]:
    """One listing for each selection. Of two evaluations by one evaluator at one K, the later is kept."""
    joined: dict[Any, _Joined] = {}
    for listing in listings:
        each = joined.setdefault((run_key(listing), by_tuning and repr(listing["tuned"])), _Joined(listing))
        each.listing = listing
        each.trials |= {(name, listing["sizes"][key]): key for key, name in listing["evaluations"].items()}
    for each in joined.values():
        yield each.listing | {
            "evaluations": {key: name for (name, _), key in each.trials.items()},
            "sizes": {key: k for (_, k), key in each.trials.items()},
        }


def failure_of(store: Store, listing: Meta, evaluation: str) -> str | None:
    """Why an evaluation is not there, if the first stage that it lacks has failed."""
    key = evaluation
    if not store.has("selection", listing["selection"]):
        untrained = listing["training"] and not store.has("training", listing["training"])
        key = listing["training" if untrained else "selection"]
    return (store.meta("failure", key) or {}).get("error")

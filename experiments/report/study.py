"""A study's scores as one frame, which has a row for each evaluation that was asked for."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from featsift.base import Array
from featsift.experiments.data.protocols import Protocol
from featsift.experiments.errors import UsageError, check_name
from featsift.experiments.specs.probes import PROBES
from featsift.experiments.store.files import Meta, Store
from featsift.experiments.store.manifests import failure_of, join, latest_versions, read_listings, versions
from featsift.experiments.store.rescoring import Rescorer

Settings = dict[str, Any]
#: Stands for a parameter that was tuned, and so differs from split to split.
_SEARCHED = object()
_UNFINISHED = "Not finished."
_COLUMNS = ["run", "evaluator", "k", "metric", "score", "problem"]


@dataclass
class Selection:
    """One run. ``settings`` go by their names on the command line. Until it has run, the rest are None."""

    listing: Meta
    settings: Settings
    order: Array | None = None
    test_rows: int | None = None
    seconds: float | None = None


class Study:
    """``frame`` has the place in ``runs``, the evaluator, K, the metric, and the test score or its problem.

    Only the latest version of each method's code, of each dataset and of each evaluator is in it.
    """

    def __init__(self, store: Store, name: str, scorer: Rescorer, only: Mapping[str, Any]) -> None:
        """``only`` may have lists of methods, datasets and evaluators, and a count of seeds."""
        self.name, self.notes = name, list[str]()
        listings = [
            each for each in read_listings(store, name) if each["seed"] < (only.get("seeds") or 2**32)
        ]
        methods = only.get("method") or []
        for group in ("dataset", "evaluator"):
            listings = _keep(listings, group, only.get(group))
        listings = _keep(listings, "method", [each.partition(" ")[0] for each in methods])
        listings = sorted(join(self._latest(listings, store)), key=lambda listing: listing["asked"])
        scorer.check({listing["task"] for listing in listings})
        self.runs = [_selection(listing, store) for listing in listings]
        rows = [(place, *row) for place, run in enumerate(self.runs) for row in _scores(run, store, scorer)]
        self.frame = pd.DataFrame(rows, columns=_COLUMNS).astype({"score": float, "problem": object})
        self._drop_untouched_splits()
        if self.frame.empty:
            raise UsageError(f"The study {name} has no scores to compare.")
        self.notes += store.damage_notes()

        # A setting is worth a name only where it tells runs on one dataset apart.
        self._of_protocols = _varied(self.runs, "protocol.", lambda run: run["dataset"])
        by_method = defaultdict(list)
        for run in self.runs:
            by_method[run.listing["method"]].append(run)
        self._of_methods = {
            method: _varied(runs, ("method.", "tune"), lambda run: (run["dataset"], repr(run["protocol"])))
            for method, runs in by_method.items()
        }
        if any(" " in each for each in methods):
            named = self.labelled()
            for each in methods:
                check_name("method in this study:", each, {*named["id"], *named["method"]})
            self.frame = self.frame.loc[
                named.index[named["id"].isin(methods) | named["method"].isin(methods)]
            ]

    def _drop_untouched_splits(self) -> None:
        """A sweep that was stopped has listed seeds which no method reached. They would void every rank."""
        splits = [
            (each["dataset"], each["seed"], each["fold"]) for each in (run.listing for run in self.runs)
        ]
        touched = {
            splits[place] for place in self.frame["run"][self.frame["problem"] != _UNFINISHED].unique()
        }
        begun = {dataset for dataset, *_ in touched}
        dropped = {split for split in splits if split[0] in begun} - touched
        self.frame = self.frame[
            ~self.frame["run"].isin([n for n, each in enumerate(splits) if each in dropped])
        ]
        self.notes += [
            f"{count} splits of {dataset}, which no method has finished, are left out."
            for dataset, count in sorted(Counter(dataset for dataset, *_ in dropped).items())
        ]

    def _latest(self, listings: list[Meta], store: Store) -> list[Meta]:
        newest = {scope: [version] for listing in listings for scope, version in versions(listing).items()}
        newest = {scope: latest_versions(store, self.name, scope) or last for scope, last in newest.items()}
        kept, outdated = [], Counter[str]()
        for listing in listings:
            old = [scope.split()[0] for scope, each in versions(listing).items() if each not in newest[scope]]
            if group := next((group for group in old if group != "evaluator"), None):
                outdated[f"{group} {listing[group]}"] += len(listing["evaluations"])
                continue
            stale = {
                name
                for name, version in listing["evaluators"].items()
                if old and version not in newest[f"evaluator {name} {listing['task']}"]
            }
            outdated.update(f"evaluator {name}" for name in listing["evaluations"].values() if name in stale)
            evaluations = {key: name for key, name in listing["evaluations"].items() if name not in stale}
            kept.append(listing | {"evaluations": evaluations})
        self.notes += [
            f"{count} evaluations from an earlier version of the {what} are left out."
            for what, count in outdated.items()
        ]
        return kept

    def labelled(self, x: str | None = None) -> pd.DataFrame:
        """The frame with each row's names. The setting ``x`` has a column, and is in none of them."""
        data, names = defaultdict(set), defaultdict(set)
        for listing in (run.listing for run in self.runs):
            data[listing["dataset"]].add(listing["data"])
            for group in ("method", "dataset"):
                names[group, listing["labels"][group]].add(listing[group])
        # A label is the latest one given, unless two share it.
        titles = {
            (group, run.listing[group]): label if len(names[group, label]) == 1 else run.listing[group]
            for run in self.runs
            for group, label in run.listing["labels"].items()
        }
        described = []
        for run in self.runs:
            listing, method, dataset = run.listing, run.listing["method"], run.listing["dataset"]
            setting = _words(run.settings, self._of_methods[method], x)
            copy = f" ({listing['data'][:6]})" * (len(data[dataset]) > 1)
            value = run.settings.get(x or "")
            described.append(
                {name: listing[name] for name in ("method", "seed", "fold", "keeps_all", "columns")}
                | {
                    "id": f"{method} {setting}".strip(),
                    "Method": f"{titles['method', method]} {setting}".strip(),
                }
                | {"Dataset": titles["dataset", dataset] + copy, "seconds": run.seconds}
                | {"condition": _words(run.settings, self._of_protocols, x)}
                | {"x": None if value is None or value is _SEARCHED else str(value)}
            )
        frame = self.frame.join(pd.DataFrame(described).astype({"seconds": float, "x": object}), on="run")
        if x and x.startswith("evaluator."):
            pattern = rf" {re.escape(x.partition('.')[2])}=(.*?)(?= \w+=|$)"
            frame["x"] = frame["evaluator"].str.extract(pattern)[0].fillna("default")
            frame["evaluator"] = frame["evaluator"].str.replace(pattern, "", regex=True)
        # A later run of one cell supersedes an earlier.
        cell = ["id", "Dataset", "condition", "evaluator", "x", "seed", "fold", "k"]
        return frame.drop_duplicates(cell, keep="last")

    def swept(self) -> set[str]:
        """The settings that have several values."""
        given = {
            f"evaluator.{name}"
            for each in set(self.frame["evaluator"])
            for name in re.findall(r" (\w+)=", each)
        }
        return {
            "k",
            *given,
            *self._of_protocols,
            *(name for each in self._of_methods.values() for name in each),
        }


def _keep(listings: list[Meta], group: str, names: Sequence[str] | None) -> list[Meta]:
    if not names:
        return listings
    known = {
        name.split()[0] if group == "evaluator" else name
        for each in listings
        for name in (each["evaluations"].values() if group == "evaluator" else [each[group]])
    }
    for name in names:
        check_name(f"{group} in this study:", name, known)
    if group != "evaluator":
        return [each for each in listings if each[group] in names]
    return [
        each
        | {
            "evaluations": {
                key: name for key, name in each["evaluations"].items() if name.split()[0] in names
            }
        }
        for each in listings
    ]


def _flat(prefix: str, values: Mapping[str, Any]) -> Iterator[tuple[str, Any]]:
    for name, value in values.items():
        yield from (
            _flat(f"{prefix}.{name}", value) if isinstance(value, dict) else [(f"{prefix}.{name}", value)]
        )


def _selection(listing: Meta, store: Store) -> Selection:
    settings = dict(
        _flat("method", {"_target_": listing["origin"][0]} | listing["defaults"] | listing["params"])
    )
    settings |= _flat("protocol", vars(Protocol(**listing["protocol"])))
    tuned = listing["tuned"] or {"trials": None, "metric": _SEARCHED, "space": _SEARCHED, "searched": []}
    settings |= {"tune": tuned["trials"], "tune.metric": tuned["metric"], "tune.space": tuned["space"]}
    settings |= {f"method.{name}": _SEARCHED for name in tuned["searched"]}
    run = Selection(listing, settings)
    if found := store.find("selection", listing["selection"], "order", "test_rows"):
        meta, arrays = found
        run.order = arrays["order"][: max(listing["sizes"].values(), default=0)].copy()
        run.test_rows = hash(np.sort(arrays["test_rows"]).tobytes())
        run.seconds = meta["seconds"] + meta.get("training_seconds", 0)
    return run


def _scores(run: Selection, store: Store, scorer: Rescorer) -> Iterator[tuple[Any, ...]]:
    listing = run.listing
    metric = scorer.metric(Protocol(**listing["protocol"]).metric_of(listing["task"]))
    for key, evaluator in listing["evaluations"].items():
        if evaluator.split()[0] in PROBES:
            continue
        score = problem = None
        if meta := run.order is not None and scorer.read(key, ["test"]):
            if (score := meta["test"]) is None:
                problem = f"No {metric}: the test rows are all alike, or no predictions for it are stored."
        else:
            failure = failure_of(store, listing, key)
            problem = f"Failed: {failure.splitlines()[0][:200]}" if failure else _UNFINISHED
        yield evaluator, listing["sizes"][key], metric, score, problem


def _varied(runs: list[Selection], prefix: str | tuple[str, ...], within: Callable[[Meta], Any]) -> list[str]:
    names = sorted({name for run in runs for name in run.settings if name.startswith(prefix)})
    values = defaultdict(set)
    for run in runs:
        scope = within(run.listing)
        for name in names:
            if (value := run.settings.get(name)) is not _SEARCHED:
                values[name, scope].add(repr(value))
    return sorted({name for (name, _), found in values.items() if len(found) > 1})


def _words(settings: Settings, names: list[str], but: str | None) -> str:
    shown = ((name, settings.get(name)) for name in names if name != but)
    return " ".join(
        f"{name.removeprefix('method.').replace('protocol.name', 'protocol')}={value}"
        for name, value in shown
        if value is not None and value is not _SEARCHED
    )

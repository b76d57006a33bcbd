"""What MLflow holds of one selection: a run, whose scores have K as their step."""

import csv
import json
from io import StringIO
from math import isfinite, nan
from typing import Any

import yaml

from featsift.experiments.data.protocols import Protocol
from featsift.experiments.execution.redaction import redact
from featsift.experiments.execution.tracking.experiment import (
    DESCRIPTION,
    NAME,
    Content,
    Experiment,
    Held,
    Points,
    as_markdown,
    metric_name,
)
from featsift.experiments.hashing import as_json
from featsift.experiments.store.entries import Entry
from featsift.experiments.store.files import Meta, Store
from featsift.experiments.store.logs import curves_of, read_log, stages_of
from featsift.experiments.store.manifests import run_key, run_name

#: Tags: the run's largest K, its features at that K, and whether its code and data are the latest.
SIZE, FEATURES, VERSION = "K", "features", "version"
SECONDS = "selection_seconds"
CURRENT, SUPERSEDED = "current", "superseded"
#: The most features that a tag lists.
LISTED_FEATURES = 100
_HEADING = "**Selected features, best first:** "
_SUPERSEDED_NAME = f"({SUPERSEDED}) "


def scores_of(entry: Entry) -> Points:
    points = {}
    for each in entry["evaluations"]:
        for part in ("validation", "test"):
            if each[part] is not None:
                points[score_name(each["evaluator"], part, each["metric"]), each["k"]] = float(each[part])
    return points


def score_name(evaluator: str, part: str, metric: str) -> str:
    return metric_name(redact(f"{evaluator} {part} {metric}").replace("/", "_"))


def curve_points(store: Store, manifest: Meta) -> Points:
    """MLflow would store an infinite value as the largest float, which flattens the rest of a chart."""
    return {
        (metric_name(name), int(step)): value if isfinite(value) else nan
        for name, points in curves_of(store, manifest).items()
        for step, value in points.tolist()
    }


def feature_names(store: Store, manifest: Meta, order: list[int]) -> list[str]:
    """A dataset that has no names for its features gives their positions, from 0."""
    found = store.find("selection", manifest["selection"], "names", "feature_names")
    names = next(iter(found[1].values()), None) if found else None
    return [str(index if names is None else names[index]) for index in order]


def selection_content(
    store: Store, manifest: Meta, entry: Entry | None, error: str | None, held: Held | None
) -> Content:
    """``held`` is what earlier commands have logged of this run."""
    logged = held.tags if held else {}
    content = Content(run_key(manifest), run_name(manifest), params_of(manifest), error=error)
    content.tags[VERSION] = logged.get(VERSION, CURRENT)
    if command := manifest.get("command"):
        content.tags |= {"command": command, "mlflow.source.name": command, "mlflow.source.type": "LOCAL"}
    if git := manifest.get("git"):
        content.tags |= {"mlflow.source.git.commit": git["commit"], "uncommitted_changes": str(git["dirty"])}
    content.files["config.yaml"] = yaml.safe_dump(redact(_config(manifest)), sort_keys=False).encode()
    logs = ((title, read_log(store, key)) for key, title in stages_of(manifest))
    if log := "\n".join(f"== {title}\n{text}" for title, text in logs if text):
        content.files["log.txt"] = redact(log).encode()
    content.points = curve_points(store, manifest)
    if not entry:
        return content

    content.points |= scores_of(entry)
    if not (held and SECONDS in held.metrics):  # another machine's store has other times
        content.points[SECONDS, 0] = float(entry["seconds"])
    content.dataset, content.seconds = (manifest["dataset"], entry["data"]), entry["seconds"]
    content.files["result.json"] = json.dumps(redact(json.loads(as_json(entry))), indent=2).encode()
    size = max(int(logged.get(SIZE, 0)), *(each["k"] for each in entry["evaluations"]), 0)
    content.tags[SIZE] = str(size)
    if names := feature_names(store, manifest, entry["order"]):
        content.tags[FEATURES] = ", ".join(names[: min(size or LISTED_FEATURES, LISTED_FEATURES)])
        # A run's page shows only the start of a tag. A description that the user wrote stays.
        if logged.get(DESCRIPTION, _HEADING).startswith(_HEADING):
            content.tags[DESCRIPTION] = _HEADING + as_markdown(content.tags[FEATURES])
        rows = zip(range(1, len(names) + 1), names, entry["order"], strict=True)
        csv.writer(table := StringIO(), lineterminator="\n").writerows(
            [("rank", "feature", "position"), *rows]
        )
        content.files["features.csv"] = table.getvalue().encode()
    return content


def mark_superseded(experiment: Experiment, current: set[str], known: set[str]) -> None:
    """Mark the ``known`` runs that are not ``current``. A run from another machine's store keeps its mark."""
    for key, held in experiment.runs.items():
        version = (
            CURRENT if key in current else SUPERSEDED if key in known else held.tags.get(VERSION, CURRENT)
        )
        name = held.tags.get(NAME, "").removeprefix(_SUPERSEDED_NAME)
        experiment.tag(key, {NAME: name if version == CURRENT else _SUPERSEDED_NAME + name, VERSION: version})


def params_of(manifest: Meta) -> dict[str, Any]:
    protocol = vars(Protocol(**manifest["protocol"]))
    return (
        {name: manifest[name] for name in ("method", "dataset", "seed", "fold", "budget")}
        | {"protocol": protocol["name"]}
        | ({"method.k": manifest["k"]} if "k" in manifest else {})
        | ({"method._target_": manifest["class"]} if "class" in manifest else {})
        | ({"tune": manifest["tuned"]["trials"]} if manifest["tuned"] else {})
        | {f"method.{name}": value for name, value in _method_params(manifest).items()}
        | {f"protocol.{name}": value for name, value in protocol.items() if name != "name"}
    )


def _method_params(manifest: Meta) -> dict[str, Any]:
    seeded = {"random_state": manifest["seed"]} if "random_state" in manifest["defaults"] else {}
    return json.loads(as_json(manifest["defaults"] | seeded | manifest["params"]))


def _config(manifest: Meta) -> dict[str, Any]:
    """The job's config, after its budget and its tuning, with every default written out."""
    config = {
        "method": {"name": manifest["method"], "_target_": manifest["origin"][0]} | _method_params(manifest),
        "dataset": {"name": manifest["dataset"], "task": manifest["task"], "hash": manifest["data"]},
        "evaluator": list(dict.fromkeys(manifest["evaluations"].values())),
        "protocol": vars(Protocol(**manifest["protocol"])),
        "k": sorted(set(manifest["sizes"].values())),
        "tune": manifest["tuned"],
    }
    return json.loads(
        as_json(config | {name: manifest[name] for name in ("budget", "seed", "fold", "study")})
    )

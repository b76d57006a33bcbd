"""Mirroring runs into MLflow: a study is an experiment, and a selection a run with metrics stepped by K."""

import json
import os
import re
import time
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Any

from filelock import FileLock

from featsift.experiments.entries import Entry
from featsift.experiments.fingerprints import digest
from featsift.experiments.runs import Run
from featsift.experiments.store import replacing

# A user's own values win. The last two keep a server that is down from holding up the work for minutes.
ENVIRONMENT = {
    "MLFLOW_DISABLE_TELEMETRY": "true",
    "MLFLOW_LOGGING_LEVEL": "WARNING",
    "MLFLOW_HTTP_REQUEST_MAX_RETRIES": "1",
    "MLFLOW_HTTP_REQUEST_TIMEOUT": "20",
}

_KEY, _STATE = "featsift.key", "featsift.state"
_KEPT_STATES = 50
_VIEW_SETTINGS = {"label_fraction", "labelled", "labels_per_class", "unlabelled", "missing_rate"}
_VIEW_SETTINGS |= {"pretraining_classes", "scored_classes"}


def tracking_uri(home: Path) -> str:
    """``MLFLOW_TRACKING_URI``, or else a SQLite file in the home."""
    # SQLAlchemy gives these two characters a meaning in an address.
    database = (home / "mlflow.db").as_posix().replace("%", "%25").replace("?", "%3F")
    return os.environ.get("MLFLOW_TRACKING_URI") or f"sqlite:///{database}"


class Tracker:
    """Logging a run again adds what is new, and never makes a second MLflow run."""

    def __init__(self, home: Path) -> None:
        home.mkdir(parents=True, exist_ok=True)
        self._home, self._uri = home, tracking_uri(home)
        # A server decides for itself where artifacts go.
        self._artifacts = (
            None if self._uri.startswith(("http", "databricks")) else (home / "artifacts").as_uri()
        )
        self._lock = FileLock(home / "mlflow.lock")
        self._experiments: dict[str, str] = {}
        self._states: dict[str, str] = {}
        # Opening MLflow takes seconds. While our own database is untouched, a note says what it holds.
        with suppress(FileNotFoundError, ValueError):
            noted = json.loads((home / "mlflow.json").read_bytes())
            self._states = noted["states"] if noted["stamp"] == self._stamp() else {}

    @cached_property
    def _client(self) -> Any:
        for name, value in ENVIRONMENT.items():
            os.environ.setdefault(name, value)
        from mlflow import MlflowClient

        with self._lock:  # two processes that create the database at once crash
            return MlflowClient(self._uri)

    def _stamp(self) -> list[int] | None:
        if os.environ.get("MLFLOW_TRACKING_URI"):
            return None
        status = (self._home / "mlflow.db").stat()
        return [status.st_mtime_ns, status.st_size]

    def close(self) -> None:
        """Note what the database holds now."""
        if self._experiments and (stamp := self._stamp()):
            with replacing(self._home / "mlflow.json") as temporary:
                temporary.write_text(json.dumps({"stamp": stamp, "states": self._states}))

    def log(self, key: str, run: Run, entry: Entry | None, error: str | None) -> None:
        """Mirror a run that has ended. ``entry`` is None if its selection failed."""
        state = digest(entry and entry["evaluations"], error)
        if self._holds(key, state):
            return
        with self._lock:
            experiment = self._experiment(run.study)
            if self._holds(key, state):
                return
            found = self._client.search_runs([experiment], f"tags.`{_KEY}` = '{key}'")
            started = round(1000 * (time.time() - (entry["seconds"] if entry else 0)))
            mirror = (
                found[0] if found else self._client.create_run(experiment, started, {_KEY: key}, _name(run))
            )
            self._fill(mirror, run, entry)
            run_id = mirror.info.run_id
            if error:
                self._client.set_tag(run_id, "error", error[:1000])
            elif "error" in mirror.data.tags:
                self._client.delete_tag(run_id, "error")
            self._client.set_terminated(run_id, "FAILED" if error else "FINISHED", mirror.info.end_time)
            # Commands that share a selection each log their trials. A failure and its repair start afresh.
            earlier = "" if error or "error" in mirror.data.tags else mirror.data.tags.get(_STATE, "")
            states = " ".join([*earlier.split()[-_KEPT_STATES:], state])
            self._client.set_tag(run_id, _STATE, states)  # last, so that a run cut short is logged again
            self._states[key] = states

    def _holds(self, key: str, state: str) -> bool:
        return state in (self._states.get(key) or "").split()

    def pages(self) -> dict[str, str]:
        """The address of each study's runs in the UI, whose front page is about language models."""
        return {
            each.name: f"/#/experiments/{each.experiment_id}/runs?workflowType=machine_learning"
            for each in self._client.search_experiments()
            if self._client.search_runs([each.experiment_id], max_results=1)
        }

    def _experiment(self, study: str) -> str:
        if study not in self._experiments:
            found = self._client.get_experiment_by_name(study)
            experiment = (
                found.experiment_id if found else self._client.create_experiment(study, self._artifacts)
            )
            self._experiments[study], token = experiment, None
            while True:
                page = self._client.search_runs([experiment], page_token=token)
                self._states |= {each.data.tags.get(_KEY): each.data.tags.get(_STATE) for each in page}
                if not (token := page.token):
                    break
        return self._experiments[study]

    def _fill(self, mirror: Any, run: Run, entry: Entry | None) -> None:
        from mlflow.entities import Dataset, DatasetInput, Metric, Param

        run_id, now = mirror.info.run_id, int(time.time() * 1000)
        params = [
            Param(name, str(value)) for name, value in _params(run).items() if name not in mirror.data.params
        ]
        points = _points(entry) if entry else {}
        for name in mirror.data.metrics:
            for logged in self._client.get_metric_history(run_id, name):
                if points.get((name, logged.step)) == logged.value:
                    del points[name, logged.step]
        metrics = [Metric(name, value, now, step) for (name, step), value in points.items()]
        self._client.log_batch(run_id, metrics, params)
        if entry:
            dataset = Dataset(run.dataset.name, entry["data"], "code", "{}")
            self._client.log_inputs(run_id, [DatasetInput(dataset, [])])
            self._client.log_dict(run_id, entry, "result.json")


def _name(run: Run) -> str:
    """Method, seed and dataset, then whatever is not a default. The UI shows only the first 20 letters."""
    draw = f"s{run.seed}" + (f"f{run.fold}" if run.protocol.folds else "")
    defaults = run.method.defaults
    named = run.method.name.split("_")
    changed = (
        f"{key}={value}"
        for key, value in run.method.params.items()
        if value != defaults[key] and value not in named
    )
    protocol = [] if run.protocol.name == "holdout" else [f"protocol={run.protocol.name}"]
    size = [f"k={run.subset_size}"] if run.subset_size else []
    labels = [f"{key}={value}" for key, value in run.protocol.spec().items() if key in _VIEW_SETTINGS]
    budget = [] if run.budget == "none" else [f"budget={run.budget}"]
    return " ".join([run.method.name, draw, run.dataset.name, *size, *changed, *protocol, *labels, *budget])[
        :250
    ]


def _params(run: Run) -> dict[str, Any]:
    selector = run.method.build(1, run.dataset.task, run.seed).get_params()
    return (
        {"method": run.method.name, "dataset": run.dataset.name, "protocol": run.protocol.name}
        | {"seed": run.seed, "fold": run.fold, "budget": run.budget}
        | ({"method.k": run.subset_size} if run.subset_size else {})
        | {f"method.{key}": value for key, value in selector.items() if key not in ("k", "task")}
        | {f"protocol.{key}": value for key, value in vars(run.protocol).items() if key != "name"}
    )


def _points(entry: Entry) -> dict[tuple[str, int], float]:
    points = {("selection_seconds", 0): entry["seconds"]}
    for each in entry["evaluations"]:
        evaluator = re.sub(r"[^\w.-]+", "_", each["evaluator"])
        for part in ("validation", "test"):
            if each[part] is not None:
                points[f"{evaluator}_{part}_{each['metric']}", each["k"]] = each[part]
    return points

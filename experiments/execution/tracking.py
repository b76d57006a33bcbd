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

from featsift.experiments.data.protocols import Protocol
from featsift.experiments.hashing import as_json, digest
from featsift.experiments.home import replacing
from featsift.experiments.store.entries import Entry
from featsift.experiments.store.files import Meta
from featsift.experiments.store.manifests import run_key
from featsift.experiments.store.settings import Settings

# A user's own values win. The last two keep a server that is down from holding up the work for minutes.
ENVIRONMENT = {
    "MLFLOW_DISABLE_TELEMETRY": "true",
    "MLFLOW_LOGGING_LEVEL": "WARNING",
    "MLFLOW_HTTP_REQUEST_MAX_RETRIES": "1",
    "MLFLOW_HTTP_REQUEST_TIMEOUT": "20",
}

_KEY, _STATE = "featsift.key", "featsift.state"
_KEPT_STATES = 50


def tracking_uri(home: Path) -> str:
    """``MLFLOW_TRACKING_URI``, or else a SQLite file in the home."""
    return os.environ.get("MLFLOW_TRACKING_URI") or _sqlite(home / "mlflow.db")


def _sqlite(path: Path) -> str:
    # SQLAlchemy gives these two characters a meaning in an address.
    return "sqlite:///" + path.as_posix().replace("%", "%25").replace("?", "%3F")


def explain(fault: Exception) -> str:
    """A fault of MLflow's, without any password in its address, and what to do about it."""
    cause = re.sub(r"(?<=://)[^/\s]*@", "", str(fault).strip().partition("\n")[0])
    damaged = any(words in cause for words in ("malformed", "not a database"))
    remedy = "Delete the damaged database, and" if damaged else "Once that is mended,"
    return f"{cause}\nThe results are stored. {remedy} 'featsift sync' logs them."


class Tracker:
    """Logging a run again adds what is new, and never makes a second MLflow run."""

    def __init__(self, home: Path, uri: str | None = None) -> None:
        self._home, self._uri = home, uri or tracking_uri(home)
        self._database = home / "mlflow.db" if self._uri == _sqlite(home / "mlflow.db") else None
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
            if self._database and not (self._database.exists() and self._database.stat().st_size):
                # One whose making was cut short could never be opened.
                with replacing(self._database) as temporary:
                    MlflowClient(_sqlite(temporary)).search_experiments()
            return MlflowClient(self._uri)

    def _stamp(self) -> list[int] | None:
        if not self._database:
            return None
        status = self._database.stat()
        return [status.st_mtime_ns, status.st_size]

    def close(self) -> None:
        """Note what the database holds now."""
        if self._experiments and (stamp := self._stamp()):
            with suppress(OSError), replacing(self._home / "mlflow.json") as temporary:
                temporary.write_text(json.dumps({"stamp": stamp, "states": self._states}))

    def log(self, run: Meta, entry: Entry | None, error: str | None) -> bool:
        """Mirror a manifest, and say whether that was needed. ``entry`` is None if its selection failed."""
        # Times differ between machines, and the order of evaluations between commands.
        key, state = run_key(run), digest(entry and sorted(_scores(entry).items()), error)
        if self._holds(key, state):
            return False
        with self._lock:
            experiment = self._experiment(run["study"])
            if self._holds(key, state):
                return False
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
            # Commands that share a selection each add their state. A failure and its repair start afresh.
            earlier = "" if error or "error" in mirror.data.tags else mirror.data.tags.get(_STATE, "")
            states = " ".join([*earlier.split()[-_KEPT_STATES:], state])
            self._client.set_tag(run_id, _STATE, states)  # last, so that a run cut short is logged again
            self._states[key] = states
        return True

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

    def _fill(self, mirror: Any, run: Meta, entry: Entry | None) -> None:
        from mlflow.entities import Dataset, DatasetInput, Metric, Param

        run_id, now = mirror.info.run_id, int(time.time() * 1000)
        params = [
            Param(name, str(value)) for name, value in _params(run).items() if name not in mirror.data.params
        ]
        points = _scores(entry) | {("selection_seconds", 0): entry["seconds"]} if entry else {}
        for name in mirror.data.metrics:
            for logged in self._client.get_metric_history(run_id, name):
                if name == "selection_seconds" or points.get((name, logged.step)) == logged.value:
                    points.pop((name, logged.step), None)
        metrics = [Metric(name, value, now, step) for (name, step), value in points.items()]
        self._client.log_batch(run_id, metrics, params)
        if entry:
            dataset = Dataset(run["dataset"], entry["data"], "code", "{}")
            self._client.log_inputs(run_id, [DatasetInput(dataset, [])])
            self._client.log_dict(run_id, entry, "result.json")


def _name(run: Meta) -> str:
    """Method, seed and dataset, then whatever is not a default. The UI shows only the first 20 letters."""
    settings, fold = Settings.of(run), f"f{run['fold']}" if "folds" in run["protocol"] else ""
    words = [run["method"], f"s{run['seed']}{fold}", run["dataset"]]
    if "k" in run:
        words.append(f"k={run['k']}")
    shown = [*settings.changed, *settings.from_budget, "tune"]
    shown += [
        name
        for name, usual in (("protocol.name", "holdout"), ("budget", "none"))
        if settings.values[name] != usual
    ]
    words.append(settings.words(shown))
    return " ".join(words).strip()[:250]


def _params(run: Meta) -> dict[str, Any]:
    seeded = {"random_state": run["seed"]} if "random_state" in run["defaults"] else {}
    protocol = vars(Protocol(**run["protocol"]))
    return (
        {name: run[name] for name in ("method", "dataset", "seed", "fold", "budget")}
        | {"protocol": protocol["name"]}
        | ({"method.k": run["k"]} if "k" in run else {})
        | ({"method._target_": run["class"]} if "class" in run else {})
        | ({"tune": run["tuned"]["trials"]} if run["tuned"] else {})
        | {
            f"method.{key}": value
            for key, value in json.loads(as_json(run["defaults"] | seeded | run["params"])).items()
        }
        | {f"protocol.{key}": value for key, value in protocol.items() if key != "name"}
    )


def _scores(entry: Entry) -> dict[tuple[str, int], float]:
    points = {}
    for each in entry["evaluations"]:
        evaluator = re.sub(r"[^\w.-]+", "_", each["evaluator"])
        for part in ("validation", "test"):
            if each[part] is not None:
                points[f"{evaluator}_{part}_{each['metric']}", each["k"]] = each[part]
    return points

"""Writing runs to one MLflow experiment. Names, parameters and tags lose their secrets here."""

import re
import time
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

from featsift.experiments.execution.redaction import redact
from featsift.experiments.execution.tracking.connection import Connection

#: Tags that say which of our runs this is, and what has been logged of it.
KEY, STATE = "featsift.key", "featsift.state"
NAME, DESCRIPTION = "mlflow.runName", "mlflow.note.content"
_LONGEST_KEY, _LONGEST_VALUE = 250, 5000

#: The value of each metric at each of its steps.
Points = dict[tuple[str, int], float]


def metric_name(text: str) -> str:
    """With only the characters that MLflow allows on every platform. A slash starts a section of charts."""
    parts = (re.sub(r"[^\w.-]+", "_", part).strip(".") for part in text.split("/"))
    return "/".join(filter(None, parts))[:_LONGEST_KEY] or "metric"


def as_markdown(text: str) -> str:
    """Text that a description shows as it is."""
    return re.sub(r"([\\`*_\[\]])", r"\\\1", text).replace("<", "&lt;")


@dataclass
class Content:
    """What a run is to hold. ``files`` are its artifacts, and ``dataset`` has a name and a hash."""

    key: str
    name: str
    params: dict[str, Any] = field(default_factory=dict)
    tags: dict[str, str] = field(default_factory=dict)
    points: Points = field(default_factory=dict)
    files: dict[str, bytes] = field(default_factory=dict)
    dataset: tuple[str, str] | None = None
    seconds: float = 0
    error: str | None = None


class Held(NamedTuple):
    """A run that MLflow holds, with the names of its parameters and metrics."""

    id: str
    tags: dict[str, str]
    params: set[str]
    metrics: set[str]
    end_time: int | None

    @classmethod
    def of(cls, run: Any) -> Held:
        data = run.data
        return cls(run.info.run_id, dict(data.tags), set(data.params), set(data.metrics), run.info.end_time)


class DeletedExperiment(Exception):
    """The user has deleted it in MLflow, and has not asked for it since."""


class Experiment:
    """Opens an experiment, or creates it. A deleted one keeps its name, so it can only be restored."""

    def __init__(self, connection: Connection, name: str, restore: bool = True) -> None:
        self._client = connection.client
        #: Why artifacts cannot be written. After the first fault, no more are tried.
        self.artifact_fault: Exception | None = None
        found = self._client.get_experiment_by_name(name)
        if found and found.lifecycle_stage == "deleted":
            if not restore:
                raise DeletedExperiment(name)
            self._client.restore_experiment(found.experiment_id)
        self.id = found.experiment_id if found else self._client.create_experiment(name, connection.artifacts)
        self._tags = dict(found.tags) if found else {}
        #: Our runs, by their keys.
        self.runs: dict[str, Held] = {}
        self.reload()

    def reload(self) -> None:
        """Restoring an experiment also restores its deleted runs. Of those with one key, the newest stays."""
        found, token = [], None
        while True:
            found += (page := self._client.search_runs([self.id], page_token=token))
            if not (token := page.token):
                break
        self.runs = {}
        for run in sorted(found, key=lambda run: run.info.start_time):
            if key := run.data.tags.get(KEY):
                if key in self.runs:
                    self.delete(key)
                self.runs[key] = Held.of(run)

    def find(self, key: str) -> Held | None:
        """A run as it is now, since another command may have made or changed it."""
        if found := self._client.search_runs([self.id], f"tags.`{KEY}` = '{key}'"):
            self.runs[key] = Held.of(found[0])
        return self.runs[key] if found else None

    def create(self, content: Content) -> None:
        started, name = round(1000 * (time.time() - content.seconds)), redact(content.name)[:_LONGEST_KEY]
        self.runs[content.key] = Held.of(self._client.create_run(self.id, started, {KEY: content.key}, name))

    def fill(self, content: Content, state: str) -> bool:
        """Add what the run lacks, and end it whatever happens. Only a whole run gets its ``state``."""
        held = self.runs[content.key]
        try:
            self._log_values(held, content)
            is_whole = self._log_files(held, content.files)
        finally:
            end_time = held.end_time or round(1000 * time.time())
            self._client.set_terminated(held.id, "FAILED" if content.error else "FINISHED", end_time)
            self.runs[content.key] = held._replace(end_time=end_time)
        if is_whole:  # last, so that a run that was cut short is logged again
            self.tag(content.key, {STATE: state})
        return is_whole

    def tag(self, key: str, tags: Mapping[str, str]) -> None:
        """Set those of a run's tags that differ."""
        held = self.runs[key]
        for name, value in _changed(held.tags, tags).items():
            self._client.set_tag(held.id, name, value)
            held.tags[name] = value

    def delete(self, key: str) -> None:
        held = self.runs.pop(key)
        if not held.end_time:
            self._client.set_terminated(held.id, "KILLED")
        self._client.delete_run(held.id)

    def tag_itself(self, tags: Mapping[str, str]) -> None:
        for name, value in tags.items():
            if self._tags.get(name) != value:
                self._client.set_experiment_tag(self.id, name, value)
                self._tags[name] = value

    def _log_values(self, held: Held, content: Content) -> None:
        from mlflow.entities import Dataset, DatasetInput, Metric, Param, RunTag

        points, now = dict(content.points), round(1000 * time.time())
        for name in held.metrics & {name for name, _ in points}:
            history = sorted(self._client.get_metric_history(held.id, name), key=lambda each: each.timestamp)
            for step, value in {each.step: each.value for each in history}.items():
                if repr(points.get((name, step))) == repr(value):  # by which NaN equals itself
                    del points[name, step]
        params = {metric_name(name): str(redact(value, name)) for name, value in content.params.items()}
        tags = _changed(held.tags, content.tags | ({"error": content.error[:1000]} if content.error else {}))
        self._client.log_batch(
            held.id,
            [Metric(name, value, now, step) for (name, step), value in points.items()],
            [
                Param(name, value[:_LONGEST_VALUE])
                for name, value in params.items()
                if name not in held.params
            ],
            [RunTag(name, value) for name, value in tags.items()],
        )
        held.tags.update(tags)
        held.params.update(params)
        held.metrics.update(name for name, _ in points)
        if not content.error and "error" in held.tags:
            del held.tags["error"]
            self._client.delete_tag(held.id, "error")
        if content.dataset:
            self._client.log_inputs(held.id, [DatasetInput(Dataset(*content.dataset, "code", "{}"), [])])

    def _log_files(self, held: Held, files: dict[str, bytes]) -> bool:
        if files and not self.artifact_fault:
            try:
                with TemporaryDirectory() as folder:
                    for name, data in files.items():
                        Path(folder, name).write_bytes(data)
                    self._client.log_artifacts(held.id, folder)
            except Exception as fault:  # each kind of artifact store has failures of its own
                self.artifact_fault = fault
        return not (files and self.artifact_fault)


def _changed(held: Mapping[str, str], wanted: Mapping[str, str]) -> dict[str, str]:
    written = {name[:_LONGEST_KEY]: redact(value)[:_LONGEST_VALUE] for name, value in wanted.items()}
    return {name: value for name, value in written.items() if held.get(name) != value}

"""Attaching a report's files to the summaries of its study."""

import html
import re
from collections.abc import Sequence
from pathlib import Path

import requests

from featsift.experiments.execution.progress import say
from featsift.experiments.execution.redaction import redact
from featsift.experiments.execution.tracking.connection import Connection, is_server
from featsift.experiments.execution.tracking.experiment import STATE, Content, DeletedExperiment, Experiment
from featsift.experiments.execution.tracking.notes import Notes
from featsift.experiments.execution.tracking.summaries import ORDER
from featsift.experiments.execution.tracking.tracker import summary_name
from featsift.experiments.hashing import digest, file_digest

_REPORT, _FILES = "report", "featsift.files"
_PROBE_SECONDS = 1


def attach_report(home: Path, study: str, files: Sequence[Path]) -> None:
    """Make ``files`` the artifacts of the run "report". A fault is only mentioned."""
    connection = Connection(home)
    if connection.database and not connection.database.exists():
        return
    try:
        notes, state = Notes(connection.database), digest(sorted(map(file_digest, files)))
        if notes.states.get(f"report {study}") == state:
            return
        if any(_shows_a_secret(path) for path in files if path.suffix == ".html"):
            raise ValueError("it shows a setting that looks like a secret.")
        if is_server(connection.uri):
            _probe(connection.uri)
        if connection.client.get_experiment_by_name(summary_name(study)):
            with connection.lock:
                _write(Experiment(connection, summary_name(study), restore=False), files, state)
            notes.states[f"report {study}"] = state
            notes.save(has_written=True)
    except DeletedExperiment:
        return
    except Exception as fault:  # each kind of MLflow store has failures of its own
        say(f"The report is not attached to MLflow: {redact(str(fault).strip().splitlines() or [''])[0]}")


def _shows_a_secret(page: Path) -> bool:
    """The figures name the same settings as the page, and cannot be redacted."""
    text = html.unescape(re.sub(r'"data:[^"]*"', "", page.read_text("utf-8")))
    return redact(text) != text


def _probe(uri: str) -> None:
    """Find out that a server is down before paying for MLflow's import, timeouts and retries."""
    try:
        requests.get(f"{uri.rstrip('/')}/health", timeout=_PROBE_SECONDS, allow_redirects=False)
    except requests.exceptions.SSLError:  # it answers, and MLflow has its own settings for certificates
        return
    except requests.RequestException as error:
        raise OSError(f"{uri} does not answer.") from error


def _write(experiment: Experiment, files: Sequence[Path], state: str) -> None:
    """Artifacts can be overwritten but not removed, so a report with other files is a new run."""
    names, held = digest(sorted(path.name for path in files)), experiment.runs.get(_REPORT)
    if held and held.tags.get(STATE) == state:
        return
    content = Content(_REPORT, _REPORT, tags={_FILES: names, ORDER: "last"})
    content.files = {path.name: path.read_bytes() for path in files}
    if held and held.tags.get(_FILES) != names:
        experiment.delete(_REPORT)
    if _REPORT not in experiment.runs:
        experiment.create(content)
    experiment.fill(content, state)
    if experiment.artifact_fault:
        raise experiment.artifact_fault

"""Deciding what MLflow lacks of a study, and logging only that."""

import shlex
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from featsift.experiments.execution.progress import say
from featsift.experiments.execution.tracking.connection import Connection, explain, is_server
from featsift.experiments.execution.tracking.experiment import STATE, DeletedExperiment, Experiment
from featsift.experiments.execution.tracking.notes import Notes
from featsift.experiments.execution.tracking.selections import (
    mark_superseded,
    scores_of,
    selection_content,
)
from featsift.experiments.execution.tracking.summaries import (
    MEMBER,
    Summary,
    summarize_study,
    summary_content,
)
from featsift.experiments.execution.tracking.views import (
    VIEW_TAG,
    page_of,
    save_selections_view,
    save_summaries_view,
)
from featsift.experiments.hashing import digest
from featsift.experiments.store.entries import Entry
from featsift.experiments.store.files import Meta, Store
from featsift.experiments.store.manifests import latest_only, read_manifests, run_key
from featsift.experiments.store.rescoring import Rescorer

_SUMMARY = " (summary)"
_KEPT_STATES = 50
#: Raising this makes ``sync`` add what a run has gained since an earlier release logged it.
_LAYOUT = 2


def summary_name(study: str) -> str:
    return study + _SUMMARY


class Tracker:
    """Logging a run again adds what is new, and never makes a second MLflow run.

    Nothing that is wrong with MLflow is raised. A fault joins ``faults``, and ends the logging of its study.
    Without ``restore``, an experiment that the user has deleted is passed over.
    """

    def __init__(self, home: Path, uri: str | None = None, restore: bool = True) -> None:
        self._store, self._connection, self._restore = Store(home), Connection(home, uri), restore
        self._notes = Notes(self._connection.database)
        self._experiments: dict[str, Experiment] = {}
        #: The states of the runs that this command was given, by study.
        self._given: defaultdict[str, set[str]] = defaultdict(set)
        #: The studies that are no longer logged.
        self.stopped: set[str] = set()
        self.faults: list[str] = []

    def log(self, manifest: Meta, entry: Entry | None, error: str | None) -> bool:
        """Mirror a run, and say whether it was added to. ``entry`` is None if its selection failed."""
        # Times differ between machines, and the order of evaluations between commands.
        key, state = run_key(manifest), digest(_LAYOUT, entry and sorted(scores_of(entry).items()), error)
        self._given[study := manifest["study"]].add(state)
        if study in self.stopped or self._holds(key, state):
            return False
        with self._guarded(study), self._connection.lock:
            experiment = self._experiment(study)
            if self._holds(key, state):
                return False
            held = experiment.find(key)
            tags = held.tags if held else {}
            content = selection_content(self._store, manifest, entry, error, held)
            if not held:
                experiment.create(content)
            # Commands that share a selection each add their state. A failure and its repair start afresh.
            earlier = "" if error or "error" in tags else tags.get(STATE, "")
            states = " ".join([*earlier.split()[-_KEPT_STATES:], state])
            if experiment.fill(content, states):
                self._notes.states[key] = states
            elif experiment.artifact_fault:
                self._fail(f"Artifacts of the study {study} cannot be written.", experiment.artifact_fault)
            return True
        return False

    def close(self, rescorer: Rescorer) -> None:
        """Bring the summaries and the views of the studies that were logged up to date."""
        for study in self._given.keys() - self.stopped:
            self._refresh(study, rescorer)
        self._notes.save(has_written=bool(self._experiments))

    def pages(self) -> dict[str, dict[str, str]]:
        """For each study, the addresses of its pages in the UI."""
        client, pages = self._connection.client, {}
        found = {each.name: each for each in client.search_experiments()}
        # A study has no view while its first command runs, or if an earlier release logged it.
        unviewed = {name for name, each in found.items() if VIEW_TAG not in each.tags}
        unviewed = {
            name for name in unviewed if client.search_runs([found[name].experiment_id], max_results=1)
        }
        if unviewed and self._store.folder.is_dir():
            for study in unviewed & {manifest["study"] for manifest in read_manifests(self._store)}:
                self._refresh(study, Rescorer(self._store))
            found = {each.name: each for each in client.search_experiments()}
        for name, experiment in sorted(found.items()):
            # A server may hold many experiments that are not ours.
            is_ours = VIEW_TAG in experiment.tags or (
                name in unviewed and not is_server(self._connection.uri)
            )
            if is_ours and not name.endswith(_SUMMARY):
                summary = (
                    {"summary": page_of(found[summary_name(name)])} if summary_name(name) in found else {}
                )
                pages[name] = summary | {"runs": page_of(experiment)}
        return pages

    def _holds(self, key: str, state: str) -> bool:
        return state in self._notes.states.get(key, "").split()

    def _experiment(self, name: str) -> Experiment:
        if name not in self._experiments:
            self._experiments[name] = experiment = Experiment(self._connection, name, self._restore)
            self._notes.states |= {key: held.tags.get(STATE, "") for key, held in experiment.runs.items()}
        return self._experiments[name]

    def _refresh(self, study: str, rescorer: Rescorer) -> None:
        """Two notes spare a finished command first the reading of its study, and then opening MLflow."""
        states, is_opened = self._notes.states, study in self._experiments
        with self._guarded(study), self._connection.lock:
            stamp = self._store.stamp("run", "version", "evaluation")
            read = digest(stamp, sorted(self._given[study]))
            if not is_opened and states.get(f"read {study}") == read:
                return
            manifests = read_manifests(self._store, study)
            latest = latest_only(manifests, self._store)[0]
            known, current = set(map(run_key, manifests)), set(map(run_key, latest))
            summaries = summarize_study(latest, self._store, rescorer)
            shown = digest(sorted(current), sorted((each.key, each.state) for each in summaries))
            states.pop(f"read {study}", None)  # which a fault must not leave behind
            if states.pop(f"shown {study}", None) != shown or is_opened:
                mark_superseded(self._experiment(study), current, known)
                save_selections_view(self._experiment(study))
                self._write_summaries(self._experiment(summary_name(study)), summaries, known)
            states |= {f"read {study}": read, f"shown {study}": shown}

    def _write_summaries(self, experiment: Experiment, summaries: list[Summary], known: set[str]) -> None:
        """MLflow cannot change a metric's value, so a summary whose scores have changed is a new run."""
        wanted = {each.key: each.state for each in summaries}
        for key, held in list(experiment.runs.items()):
            # One that is made of runs that this store does not know is another machine's.
            is_ours = key in wanted or held.tags.get(MEMBER) in known
            if is_ours and held.tags.get(STATE, "") != wanted.get(key):
                experiment.delete(key)
        for summary in summaries:
            if summary.key in experiment.runs:
                experiment.tag(summary.key, summary.standing)
            else:
                experiment.create(content := summary_content(summary, self._store))
                experiment.fill(content, wanted[summary.key])
        save_summaries_view(experiment)

    @contextmanager
    def _guarded(self, study: str) -> Iterator[None]:
        try:
            yield
        except DeletedExperiment as deleted:
            self.stopped.add(study)
            remedy = f"featsift sync --study {shlex.quote(study)}"
            say(f"The experiment {deleted} has been deleted in MLflow. To restore it: {remedy}")
        except Exception as fault:  # whatever is wrong with MLflow, the work goes on
            self.stopped.add(study)
            self._fail("", fault)

    def _fail(self, context: str, fault: Exception) -> None:
        if (message := f"{context} {explain(fault)}".strip()) not in self.faults:
            self.faults.append(message)
            say(f"FAILED to log to MLflow: {message}")

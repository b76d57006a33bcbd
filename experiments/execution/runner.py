"""Carrying out a plan: progress, failures, and passing on each run as it ends."""

import errno
from collections import Counter, defaultdict
from collections.abc import Callable
from contextlib import closing, suppress
from dataclasses import dataclass, field
from pathlib import Path

from featsift.experiments.execution.debugging import DebugLauncher
from featsift.experiments.execution.job_logs import log_level
from featsift.experiments.execution.jobs import Job
from featsift.experiments.execution.launchers import Launcher
from featsift.experiments.execution.planner import Plan, make_plan
from featsift.experiments.execution.progress import Progress, say
from featsift.experiments.execution.provenance import Provenance
from featsift.experiments.execution.tracking import Tracker
from featsift.experiments.execution.workers import BLOCKED, Failure
from featsift.experiments.home import now
from featsift.experiments.specs.runs import Run
from featsift.experiments.store.entries import Entry, as_entry, read_results
from featsift.experiments.store.files import Meta, Store
from featsift.experiments.store.keys import Keys
from featsift.experiments.store.logs import append_to_log, log_path
from featsift.experiments.store.manifests import make_manifest, write_manifests
from featsift.experiments.store.rescoring import Rescorer
from featsift.experiments.store.results import Results
from featsift.experiments.store.versions import note_rerun


@dataclass
class Outcome:
    """The runs that have a selection, a line for each failure, and the plan's ``unavailable`` datasets."""

    entries: list[tuple[Run, Entry]] = field(default_factory=list)
    #: Each entry with all that its manifest says.
    described: list[Entry] = field(default_factory=list)
    #: The key of every evaluation that was asked for.
    asked: set[str] = field(default_factory=set)
    failures: list[str] = field(default_factory=list)
    unavailable: dict[str, str] = field(default_factory=dict)

    @property
    def results(self) -> Results:
        return Results(self.described)


def summarize(plan: Plan) -> str:
    counts = Counter(job.stage for job in plan.jobs.values())
    work = ", ".join(f"{count} {stage if count == 1 else stage + 's'}" for stage, count in counts.items())
    return "\n".join([*plan.notes, f"Runs: {len(plan.runs)}. To compute: {work or 'nothing'}."])


def perform(
    runs: list[Run],
    home: Path,
    launcher: Launcher | None = None,
    on_entry: Callable[[Entry], None] | None = None,
    *,
    listed: bool = True,
    track: bool = True,
    metrics: str | list[str] | None = None,
    rerun: str | None = None,
) -> Outcome:
    """Compute what the store lacks of ``runs``.

    Only ``listed`` runs join their study, and with ``track`` its mirror in MLflow. Scores are by ``metrics``.
    With ``rerun``, a time, the methods' results from before then are not used, now or later.
    """
    store, launcher = Store(home), launcher or Launcher()
    collector = _Collector(
        store, Rescorer(store, metrics), on_entry, Tracker(home) if listed and track else None
    )
    collector.rescorer.check({run.dataset.task for run in runs})
    launcher.check_devices(runs)
    log_level()  # a bad value is refused here, and not by every job
    plan = make_plan(runs, store, rerun=rerun)
    collector.outcome = Outcome(failures=plan.failures, unavailable=plan.unavailable)
    collector.outcome.asked = {key for _, keys in plan.runs for key in keys.evaluations}
    say(summarize(plan))
    manifests = [make_manifest(run, keys) for run, keys in plan.runs]
    if listed:
        provenance = Provenance()
        manifests = [each | provenance.of(each["origin"][0]) for each in manifests]
        write_manifests(manifests, store)
    if rerun:
        note_rerun(store, {run.method.name for run, _ in plan.runs}, rerun)
    store.damaged.clear()

    # The jobs that each run waits for, and the runs that wait for each job.
    awaited = [
        {key for key in (keys.selection, *keys.evaluations) if key in plan.jobs} for _, keys in plan.runs
    ]
    waiting = defaultdict(list)
    for index, (run, keys) in enumerate(plan.runs):
        for key in awaited[index]:
            waiting[key].append(index)
        if not awaited[index]:
            collector.end_run(run, keys, manifests[index])

    with (
        Progress(
            plan.jobs.values(), launcher.width, shown=not isinstance(launcher, DebugLauncher)
        ) as progress,
        closing(launcher.launch(plan.jobs, store, progress.tick)) as ended,
    ):
        for job, seconds, failure in ended:
            if failure and failure.no_room:
                raise OSError(errno.ENOSPC, failure.message)
            if failure and failure != BLOCKED:
                collector.fail(job, failure)
            progress.finish(job, seconds)
            for index in waiting[job.key]:
                awaited[index].remove(job.key)
                if not awaited[index]:
                    collector.end_run(*plan.runs[index], manifests[index])
    if collector.tracker:
        collector.tracker.close(collector.rescorer)
        collector.outcome.failures += [f"MLflow: {fault}" for fault in collector.tracker.faults]
    collector.outcome.failures += [f"{note} Run the command again." for note in store.damage_notes()]
    return collector.outcome


@dataclass
class _Collector:
    """Takes note of failed jobs and of runs that have ended."""

    store: Store
    rescorer: Rescorer
    on_entry: Callable[[Entry], None] | None
    tracker: Tracker | None
    outcome: Outcome = field(default_factory=Outcome)
    errors: dict[str | None, str] = field(default_factory=dict)

    def fail(self, job: Job, failure: Failure) -> None:
        self.errors[job.key] = failure.message
        self.outcome.failures.append(f"{job.label}: {failure.message}")
        cause = failure.details.strip() or failure.message
        say(f"FAILED {job.label}\n{cause}")
        with suppress(OSError):
            self.store.write("failure", job.key, {"error": failure.message, "finished": now()}, {})
            append_to_log(self.store, job.key, f"FAILED\n{cause}\n")
            say(f"Its log is {log_path(self.store, job.key)}")

    def end_run(self, run: Run, keys: Keys, manifest: Meta) -> None:
        entry = None
        if results := read_results(manifest, self.store, self.rescorer):
            self.outcome.entries.append((run, entry := as_entry(manifest, results)))
            self.outcome.described.append(manifest | results)
            if self.on_entry:
                self.on_entry(entry)
        stages = (keys.training, keys.selection, *keys.evaluations)
        error = next(filter(None, map(self.errors.get, stages)), None)
        if self.tracker and (entry or error):
            self.tracker.log(manifest, entry, error)

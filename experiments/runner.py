"""Carrying out a plan: progress, failures, and passing on each run as it ends."""

import traceback
from collections import Counter, defaultdict
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path

from loky import cpu_count

from featsift.experiments.entries import Entry, describe, read_entry, run_identity
from featsift.experiments.fingerprints import digest
from featsift.experiments.jobs import Job
from featsift.experiments.keys import Keys
from featsift.experiments.launcher import Blocked, launch
from featsift.experiments.planner import Plan, make_plan
from featsift.experiments.progress import Progress, say
from featsift.experiments.runs import Run
from featsift.experiments.store import Store
from featsift.experiments.tracking import Tracker


@dataclass
class Outcome:
    """The runs that have a selection, and a line for each failure."""

    results: list[tuple[Run, Entry]] = field(default_factory=list)
    failures: list[str] = field(default_factory=list)


def summarize(plan: Plan) -> str:
    counts = Counter(job.stage for job in plan.jobs.values())
    work = ", ".join(f"{count} {stage}{'s' * (count > 1)}" for stage, count in counts.items())
    lines = [f"Skipped: {reason}." for reason in plan.skipped]
    lines += [f"Dataset {name} would be downloaded." for name in plan.absent]
    return "\n".join([*lines, f"Runs: {len(plan.runs)}. To compute: {work or 'nothing'}."])


def perform(
    runs: list[Run],
    home: Path,
    workers: int | None = None,
    on_entry: Callable[[Entry], None] | None = None,
    track: bool = True,
) -> Outcome:
    """Compute what the store lacks of ``runs``, and with ``track`` list them there and in MLflow."""
    store = Store(home)
    plan = make_plan(runs, store)
    say(summarize(plan))
    collector = _Collector(store, home, on_entry, track)

    # The jobs that each run waits for, and the runs that wait for each job.
    awaited = [{keys.selection, *keys.evaluations} & plan.jobs.keys() for _, keys in plan.runs]
    waiting = defaultdict(list)
    for index, (run, keys) in enumerate(plan.runs):
        for key in awaited[index]:
            waiting[key].append(index)
        if not awaited[index]:
            collector.end_run(run, keys)

    workers = workers or cpu_count()
    with (
        Progress(plan.jobs.values(), workers) as progress,
        closing(launch(plan.jobs, store, workers, progress.tick)) as ended,
    ):
        for job, seconds, error in ended:
            if error and not isinstance(error, Blocked):
                collector.fail(job, error)
            progress.finish(job, seconds)
            for index in waiting[job.key]:
                awaited[index].remove(job.key)
                if not awaited[index]:
                    collector.end_run(*plan.runs[index])
    if collector.tracker and collector.tracking:
        collector.tracker.close()
    return collector.outcome


class _Collector:
    """Takes note of failed jobs and of runs that have ended."""

    def __init__(
        self, store: Store, home: Path, on_entry: Callable[[Entry], None] | None, track: bool
    ) -> None:
        self.store, self.home, self.on_entry = store, home, on_entry
        self.outcome = Outcome()
        self.errors: dict[str | None, str] = {}
        self.tracker: Tracker | None = None
        self.tracking = self.named = track

    def fail(self, job: Job, error: BaseException) -> None:
        self.errors[job.key] = f"{job.label}: {type(error).__name__}: {error}"
        self.outcome.failures.append(self.errors[job.key])
        # The cause is the worker's own traceback.
        details = str(error.__cause__ or "".join(traceback.format_exception_only(error))).strip('\n"')
        say(f"FAILED {job.label}\n{details}")

    def end_run(self, run: Run, keys: Keys) -> None:
        key = digest(run.study, run_identity(run), keys.selection)
        entry = read_entry(run, keys, self.store)
        if entry:
            # Stages are shared and carry no names. This says which study asked for them, and as what.
            stored = self.store.meta("run", key) or {"evaluations": {}}
            evaluations = {each: trial.evaluator.variant for each, trial in keys.evaluations.items()}
            if self.named and not evaluations.keys() <= stored["evaluations"].keys():
                links = {"selection": keys.selection, "evaluations": stored["evaluations"] | evaluations}
                self.store.write("run", key, describe(run) | {"study": run.study} | links, {})
            self.outcome.results.append((run, entry))
            if self.on_entry:
                self.on_entry(entry)
        stages = (keys.training, keys.selection, *keys.evaluations)
        self._track(key, run, entry, next(filter(None, map(self.errors.get, stages)), None))

    def _track(self, key: str, run: Run, entry: Entry | None, error: str | None) -> None:
        if not self.tracking:
            return
        try:
            self.tracker = self.tracker or Tracker(self.home)
            self.tracker.log(key, run, entry, error)
        except Exception as fault:  # whatever is wrong with MLflow, the work goes on
            self.tracking = False
            self.outcome.failures.append(f"MLflow: {fault}")
            say(
                f"FAILED to log to MLflow: {fault}\nResults are still stored. The same command will log them."
            )

"""Handing jobs to SLURM or Ray. They are dealt into tasks, and each launches its share where it lands."""

import os
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass, field
from importlib import import_module
from pathlib import Path
from typing import Any, NamedTuple

from loky import cpu_count

from featsift.experiments.errors import UsageError, check_name
from featsift.experiments.execution.jobs import Job, is_stored
from featsift.experiments.execution.workers import BLOCKED, Ended, Failure, launch
from featsift.experiments.specs.runs import Run
from featsift.experiments.store.files import Store
from featsift.library_internals import ray_without_api_server
from featsift.neural.networks import torch_device

_ALIASES = {"slurm": "submitit_slurm", "submitit": "submitit_slurm", "basic": "joblib"}
_LIBRARIES = {"joblib": None, "submitit_slurm": "submitit", "submitit_local": "submitit", "ray": "ray"}
_SLURM_TASKS = 100
_REQUEUES = 3
# submitit's own time limit is five minutes.
_SUBMITIT_DEFAULTS: dict[str, Any] = {"name": "featsift", "timeout_min": 240, "cpus_per_task": 1}
_GENERIC = {*_SUBMITIT_DEFAULTS, "mem_gb", "nodes", "tasks_per_node", "gpus_per_node", "stderr_to_stdout"}


@dataclass
class Launcher:
    """Where jobs run. ``jobs`` counts workers or tasks, and ``timeout`` is a job's seconds."""

    name: str = "joblib"
    jobs: int | None = None
    timeout: float | None = None
    options: dict[str, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        check_name("launcher", self.name, [*_LIBRARIES, *_ALIASES])
        self.name = _ALIASES.get(self.name, self.name)
        if self.name == "joblib":
            for option, value in self.options.items():
                check_name("joblib option", option, ["n_jobs"])
                if type(value) is not int:
                    raise UsageError(f"n_jobs must be a whole number, not {value!r}.")
                self.jobs = value if value > 0 else None

    @property
    def width(self) -> int:
        """About how many jobs run at once."""
        return self.jobs or (_SLURM_TASKS if self.name == "submitit_slurm" else cpu_count())

    def check_devices(self, runs: list[Run]) -> None:
        """Refuse a device that this machine lacks, unless the jobs run on others."""
        address = self.options.get("address") or os.environ.get("RAY_ADDRESS") or "local"
        if self.name == "submitit_slurm" or (self.name == "ray" and address != "local"):
            return
        for device in {run.method.params.get("device", "cpu") for run in runs if run.method.is_built_in} - {
            "cpu"
        }:
            try:
                torch_device(device)
            except ValueError as error:
                raise UsageError(str(error)) from error

    def launch(self, jobs: dict[str, Job], store: Store, tick: Callable[[], object]) -> Ended:
        """As ``launcher.launch``."""
        if self.name == "joblib" or not jobs:
            return launch(jobs, store, self.width, tick, self.timeout)
        return _launch_tasks(self, jobs, store, tick)


class _Task(NamedTuple):
    """Jobs that need no other task's. They write to the store, and never to MLflow."""

    jobs: dict[str, Job]
    store: Store
    workers: int
    timeout: float | None
    folder: Path
    environment: dict[str, str]


def _do(task: _Task) -> list[tuple[str, float, Failure | None]]:
    if not task.store.folder.is_dir():
        raise OSError(f"This node cannot see {task.store.folder}. FEATSIFT_HOME must be on a shared disk.")
    os.environ.update(task.environment)
    with suppress(OSError):
        os.chdir(task.folder)
    ended = []
    with closing(launch(task.jobs, task.store, task.workers, lambda: None, task.timeout)) as launched:
        for job, seconds, failure in launched:
            ended.append((job.key, seconds, failure))
            if failure and failure.no_room:
                break
    return ended


class _Requeued:
    """``_do`` for submitit, which requeues a task at its time limit if it has a ``checkpoint``."""

    def __call__(self, task: _Task) -> list[tuple[str, float, Failure | None]]:
        return _do(task)

    def checkpoint(self, task: _Task) -> Any:
        """The same task again. It passes over the jobs that are in the store by then."""
        return import_module("submitit").helpers.DelayedSubmission(self, task)


class _Cluster(NamedTuple):
    """``submit`` gives an object with ``done``, ``result`` and ``cancel`` for each task."""

    tasks: int
    workers: int
    submit: Callable[[list[_Task]], list[Any]]


def _launch_tasks(
    launcher: Launcher, jobs: dict[str, Job], store: Store, tick: Callable[[], object]
) -> Ended:
    """Trainings that serve several selections go first, so that those can be spread over the tasks."""
    uses = Counter(job.source for job in jobs.values() if job.stage == "selection")
    shared = {key for key in jobs if uses[key] > 1}
    settings = {name: value for name, value in os.environ.items() if name.startswith("FEATSIFT_")}
    failed: set[str] = set()
    store.create()
    with (_ray if launcher.name == "ray" else _submitit)(launcher, store) as cluster:
        for is_shared in (True, False):
            wave = {}
            for key, job in jobs.items():
                if (key in shared) == is_shared and job.source in failed:
                    failed.add(key)
                    yield job, 0, BLOCKED
                elif (key in shared) == is_shared:
                    wave[key] = job
            tasks = [
                _Task(hand, store, cluster.workers, launcher.timeout, Path.cwd(), settings)
                for hand in deal(wave, cluster.tasks)
            ]
            pending = list(zip(tasks, cluster.submit(tasks) if tasks else [], strict=True))
            try:
                while pending:
                    tick()
                    time.sleep(0.2)
                    for place in reversed([place for place, (_, each) in enumerate(pending) if each.done()]):
                        for job, seconds, failure in _collect(*pending.pop(place)):
                            failed |= {job.key} if failure else set()
                            yield job, seconds, failure
            finally:
                for _, handle in pending:
                    handle.cancel()


def deal(jobs: dict[str, Job], count: int) -> list[dict[str, Job]]:
    """Divide jobs among tasks. A job stays with the one it needs, and similar ones are spread evenly."""
    roots: dict[str | None, str] = {}
    chains: defaultdict[str, dict[str, Job]] = defaultdict(dict)
    for key, job in jobs.items():
        roots[key] = roots.get(job.source) or (job.source if job.evaluator and job.source else key)
        chains[roots[key]][key] = job

    def kind(chain: dict[str, Job]) -> tuple[str, str]:
        run = next(iter(chain.values())).run
        return run.dataset.name, run.method.name

    ordered = sorted(chains.values(), key=kind)
    return [
        {key: job for chain in ordered[hand::count] for key, job in chain.items()}
        for hand in range(min(count, len(ordered)))
    ]


def _collect(task: _Task, handle: Any) -> Ended:
    """A task that was killed tells nothing, so the store is asked what it finished."""
    try:
        ended = handle.result()
    except Exception as error:  # each library has failures of its own
        lost = Failure("Its task on the cluster ended early.", str(error))
        missing = {key for key, job in task.jobs.items() if not is_stored(job, task.store)}
        ended = []
        for key, job in task.jobs.items():
            ended.append((key, 0, None if key not in missing else BLOCKED if job.source in missing else lost))
            lost = lost._replace(details="") if ended[-1][2] is lost else lost
    for key, seconds, failure in ended:
        yield task.jobs[key], seconds, failure


def _library(launcher: Launcher) -> Any:
    name = str(_LIBRARIES[launcher.name])
    try:
        return import_module(name)
    except ImportError as error:
        raise UsageError(f"The launcher {launcher.name} needs a library: pip install {name}") from error


@contextmanager
def _submitit(launcher: Launcher, store: Store) -> Iterator[_Cluster]:
    submitit, options = _library(launcher), _SUBMITIT_DEFAULTS | launcher.options
    folder = options.pop("submitit_folder", None) or store.folder.with_name("tasks")
    cluster = launcher.name.partition("_")[2]
    requeues = {f"{cluster}_max_num_timeout": options.pop("max_num_timeout", _REQUEUES)}
    named = {
        name if name in _GENERIC else f"slurm_{name.removeprefix('slurm_')}": value
        for name, value in options.items()
    }
    try:
        executor = submitit.AutoExecutor(folder, cluster, **requeues)
        executor.update_parameters(**named)
    except (RuntimeError, NameError, ValueError, AssertionError) as error:
        raise UsageError(f"submitit: {error}") from error

    def submit(tasks: list[_Task]) -> list[Any]:
        try:
            return executor.map_array(_Requeued(), tasks)
        except submitit.core.utils.FailedJobError as error:
            raise UsageError(f"SLURM refused the tasks: {error}") from error

    yield _Cluster(launcher.width, options["cpus_per_task"], submit)


@contextmanager
def _ray(launcher: Launcher, _: Store) -> Iterator[_Cluster]:
    options = {"num_cpus": 1, "max_retries": 0} | launcher.options
    address = options.pop("address", None) or os.environ.get("RAY_ADDRESS") or "local"
    if address == "local":  # Ray reads this when it is imported, and then listens on loopback alone
        os.environ.setdefault("RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER", "0")
    ray = _library(launcher)
    try:
        remote = ray.remote(**options)(_do)
        if address == "local":
            with ray_without_api_server():
                ray.init("local", num_cpus=launcher.width, include_dashboard=False, logging_level="ERROR")
        else:
            ray.init(address, logging_level="ERROR")
    except (ValueError, TypeError, ConnectionError) as error:
        raise UsageError(f"Ray: {error}") from error
    try:
        cores, workers = ray.cluster_resources().get("CPU", 1), max(1, int(options["num_cpus"]))
        count = launcher.jobs or max(1, int(cores) // workers)
        yield _Cluster(count, workers, lambda tasks: [remote.remote(task).future() for task in tasks])
    finally:
        ray.shutdown()  # which ends the tasks too

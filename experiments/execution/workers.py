"""Executing jobs in worker processes on this machine."""

import io
import os
import sys
import time
import traceback
from bdb import BdbQuit
from collections.abc import Callable, Generator
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from typing import NamedTuple

from loky import BrokenProcessPool, ProcessPoolExecutor

from featsift.datasets import DatasetError
from featsift.experiments.errors import NO_ROOM, UsageError
from featsift.experiments.execution.job_logs import logging_to
from featsift.experiments.execution.jobs import Job, execute, is_stored, prepare
from featsift.experiments.store.files import Damaged, Store
from featsift.experiments.store.logs import log_path
from featsift.processes import ONE_THREAD, serve_parent

# loky would take importing torch or loading a dataset for a leak, and restart the worker.
_KEEP_WORKERS = {"LOKY_MAX_MEMORY_LEAK_SIZE": "1e15"}
_NO_TERMINAL = "A worker has no terminal for a debugger. Add --debug, or debug=True in Python."

#: Whether this process does nothing but jobs.
_is_worker = False


class Failure(NamedTuple):
    """Why a job stored nothing. With ``no_room``, no other job can store anything either."""

    message: str
    details: str = ""
    no_room: bool = False


#: The job was not started, because the one it needs has failed.
BLOCKED = Failure("blocked")

Ended = Generator[tuple[Job, float, Failure | None]]


@dataclass
class _Running:
    job: Job
    pool: ProcessPoolExecutor
    threads: int
    submitted: float
    #: When the worker had loaded the job's code and data.
    started: float | None = None

    def start(self, _: object) -> None:
        self.started = time.monotonic()


def launch(
    jobs: dict[str, Job], store: Store, workers: int, tick: Callable[[], object], timeout: float | None = None
) -> Ended:
    """Yield each job as it ends, with its seconds and any failure. Closing the iterator kills the workers.

    Each worker has a pool of its own, so that one which dies takes only its own job with it.
    When fewer jobs can start than there are workers, they share the spare cores as threads.
    ``tick`` is called every second or sooner.
    """
    waiting, failed = dict(jobs), set()
    running: dict[Future[Failure | None], _Running] = {}
    idle: list[ProcessPoolExecutor] = []
    with ExitStack() as stack:
        while waiting or running:
            busy = {each.job.key for each in running.values()}
            free = workers - sum(each.threads for each in running.values())
            ready: list[Job] = []
            for job in list(waiting.values()):
                if len(ready) == free:
                    break
                if job.source in failed:
                    failed.add(waiting.pop(job.key).key)
                    yield job, 0, BLOCKED
                elif job.source not in waiting and job.source not in busy:
                    ready.append(waiting.pop(job.key))
                    busy.add(job.key)
            for job in ready:
                threads = 1 if job.evaluator else free // len(ready)
                while True:
                    each = _Running(
                        job, idle.pop() if idle else _start_worker(stack), threads, time.monotonic()
                    )
                    with suppress(BrokenProcessPool):  # a worker that died while it was idle
                        if timeout:
                            each.pool.submit(_attempt, prepare, job).add_done_callback(each.start)
                        running[each.pool.submit(_attempt, execute_with_log, job, store, threads)] = each
                        break
            tick()
            wait(running, min(1, timeout or 1), FIRST_COMPLETED)
            for future, each in list(running.items()):
                failure: Failure | None
                if future.done() and (error := future.exception()):
                    failure = _death(error)
                elif future.done():
                    failure = future.result()
                    idle.append(each.pool)
                elif timeout and each.started and time.monotonic() - each.started > timeout:
                    each.pool.shutdown(kill_workers=True)
                    failure = Failure(f"It was stopped, having passed the timeout of {timeout:g} s.")
                else:
                    continue
                del running[future]
                if failure:
                    failed.add(each.job.key)
                yield each.job, time.monotonic() - each.submitted, failure


def execute_with_log(job: Job, store: Store, threads: int) -> None:
    if not is_stored(job, store):  # or else the log of the command that computed it stays
        store.create()
        with logging_to(log_path(store, job.key), owns_streams=_is_worker):
            execute(job, store, threads)


def _attempt(work: Callable[..., object], *arguments: object) -> Failure | None:
    """A user's exception might not unpickle in the parent, so it travels as text."""
    try:
        work(*arguments)
    except (Exception, SystemExit) as error:
        # pdb.set_trace() quits when it finds nothing to read.
        return Failure(_NO_TERMINAL) if is_debugger_quit(error) else as_failure(error)
    return None


def is_debugger_quit(error: BaseException) -> bool:
    """At a breakpoint in a script, pdb quits by ``sys.exit``. Elsewhere it raises ``BdbQuit``."""
    *_, (raiser, _) = traceback.walk_tb(error.__traceback__)
    exits = isinstance(error, SystemExit) and raiser.f_globals.get("__name__") == "pdb"
    return exits or isinstance(error, BdbQuit)


def as_failure(error: BaseException) -> Failure:
    """Only a fault in the code has ``details``, which are its traceback."""
    if isinstance(error, UsageError | DatasetError | Damaged):
        return Failure(str(error))
    if isinstance(error, OSError) and error.errno in NO_ROOM:
        return Failure(f"There is no room to store results ({error.strerror}).", no_room=True)
    details = "".join(traceback.format_exception(error))
    if isinstance(error, MemoryError):
        return Failure(f"It ran out of memory. {error}".strip(), details)
    return Failure(f"{type(error).__name__}: {error}", details)


def _death(error: BaseException) -> Failure:
    if "SIGKILL" in str(error):
        return Failure("Its worker was killed (SIGKILL), as happens when a machine runs out of memory.")
    codes = str(error).partition("exit codes of the workers are ")[2].partition("\n")[0].strip("{} ")
    return Failure(f"Its worker crashed: {codes or error}.")


def _start_worker(stack: ExitStack) -> ProcessPoolExecutor:
    pool = ProcessPoolExecutor(1, env=ONE_THREAD | _KEEP_WORKERS, initializer=_serve, initargs=(os.getpid(),))
    stack.push(lambda kind, *_: pool.shutdown(kill_workers=kind is not None))
    return pool


def _serve(parent: int) -> None:
    global _is_worker

    serve_parent(parent)
    _is_worker = True
    if isinstance(sys.stdout, io.TextIOWrapper):  # so that a log is in order, and whole after a crash
        sys.stdout.reconfigure(line_buffering=True)
    if not os.environ.get("PYTHONBREAKPOINT"):  # which may turn them off, or name a remote debugger
        sys.breakpointhook = _refuse_breakpoint


def _refuse_breakpoint(*_: object, **__: object) -> None:
    caller = traceback.extract_stack(limit=2)[0]
    raise UsageError(f"It reached breakpoint() in {caller.filename}, line {caller.lineno}. {_NO_TERMINAL}")

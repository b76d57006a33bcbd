"""Executing jobs in worker processes."""

import signal
import time
import warnings
from collections.abc import Callable, Generator
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import ExitStack

from loky import BrokenProcessPool, ProcessPoolExecutor

from featsift.experiments.jobs import Job, execute
from featsift.experiments.store import Store

# Libraries get one thread: workers do not fight for cores, and results do not depend on how many there are.
_ONE_THREAD = dict.fromkeys(
    ["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"], "1"
)
# loky would take importing torch or loading a dataset for a leak, and restart the worker.
_KEEP_WORKERS = {"LOKY_MAX_MEMORY_LEAK_SIZE": "1e15"}
# An idle worker exits after this long, so that none outlives a killed parent for good.
_IDLE_SECONDS = 60


class Blocked(Exception):
    """A job was not started, because the one it needs has failed."""


def launch(
    jobs: dict[str, Job], store: Store, workers: int, tick: Callable[[], object]
) -> Generator[tuple[Job, float, BaseException | None], None, None]:
    """Yield each job as it ends, with its seconds and any error. Closing the iterator kills the workers.

    Each worker has a pool of its own, so that one which dies takes only its own job with it.
    When fewer jobs can start than there are workers, they share the spare cores as threads.
    ``tick`` is called every second or sooner.
    """
    waiting, failed = dict(jobs), set()
    running: dict[Future[None], tuple[Job, ProcessPoolExecutor, float, int]] = {}
    idle: list[ProcessPoolExecutor] = []
    with ExitStack() as stack:
        stack.enter_context(warnings.catch_warnings())
        warnings.filterwarnings("ignore", "A worker stopped while")  # an idle one, just as a job came
        while waiting or running:
            busy = {job.key for job, *_ in running.values()}
            free = workers - sum(threads for *_, threads in running.values())
            ready: list[Job] = []
            for job in list(waiting.values()):
                if len(ready) == free:
                    break
                if job.source in failed:
                    failed.add(waiting.pop(job.key).key)
                    yield job, 0, Blocked()
                elif job.source not in waiting and job.source not in busy:
                    ready.append(waiting.pop(job.key))
                    busy.add(job.key)
            for job in ready:
                pool = idle.pop() if idle else _start_worker(stack)
                threads = 1 if job.evaluator else free // len(ready)
                running[pool.submit(execute, job, store, threads)] = job, pool, time.monotonic(), threads
            tick()
            for future in wait(running, 1, FIRST_COMPLETED).done:
                job, pool, started, _ = running.pop(future)
                if error := future.exception():
                    failed.add(job.key)
                if not isinstance(error, BrokenProcessPool):
                    idle.append(pool)
                yield job, time.monotonic() - started, error


def _start_worker(stack: ExitStack) -> ProcessPoolExecutor:
    # Ctrl-C is the parent's to handle.
    pool = ProcessPoolExecutor(
        1,
        timeout=_IDLE_SECONDS,
        env=_ONE_THREAD | _KEEP_WORKERS,
        initializer=signal.signal,
        initargs=(signal.SIGINT, signal.SIG_IGN),
    )
    stack.push(lambda kind, *_: pool.shutdown(kill_workers=kind is not None))
    return pool

"""``--debug``: running jobs in this process and thread, where a debugger can reach them."""

import os
import pdb
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from unittest.mock import patch

from threadpoolctl import threadpool_limits

from featsift.experiments.execution.jobs import Job
from featsift.experiments.execution.launchers import Launcher
from featsift.experiments.execution.progress import say
from featsift.experiments.execution.workers import (
    BLOCKED,
    Ended,
    as_failure,
    execute_with_log,
    is_debugger_quit,
)
from featsift.experiments.store.files import Store
from featsift.processes import ONE_THREAD


class DebugLauncher(Launcher):
    """Runs one job at a time, with no timeout, and starts none after the first that fails."""

    def __init__(self) -> None:
        super().__init__(jobs=1)

    def launch(self, jobs: dict[str, Job], store: Store, tick: Callable[[], object]) -> Ended:
        waiting = iter(jobs.values())
        for job in waiting:
            say(f"Running {job.label}")
            started = time.monotonic()
            try:
                with _one_library_thread():
                    execute_with_log(job, store, 1)
            except (Exception, SystemExit) as error:
                if is_debugger_quit(error):
                    raise KeyboardInterrupt from None
                failure = as_failure(error)
                yield job, time.monotonic() - started, failure
                if failure.details and sys.stdin.isatty() and sys.stdout.isatty():
                    pdb.post_mortem(error.__traceback__)
                break
            yield job, time.monotonic() - started, None
        for job in waiting:
            yield job, 0, BLOCKED


@contextmanager
def _one_library_thread() -> Iterator[None]:
    """As in a worker. The environment reaches only the libraries that have not been loaded yet."""
    with ExitStack() as stack:
        if torch := sys.modules.get("torch"):
            stack.callback(torch.set_num_threads, torch.get_num_threads())
            torch.set_num_threads(1)
        stack.enter_context(patch.dict(os.environ, ONE_THREAD))
        stack.enter_context(threadpool_limits(1))
        yield

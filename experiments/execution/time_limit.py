"""Stopping a selection that passes its protocol's limit on CPU time."""

import ctypes
import threading
from collections.abc import Callable

from featsift.experiments.execution.timing import Stopwatch

_POLL_SECONDS = 0.05


class _OutOfTime(BaseException):
    """Not an Exception, so that a method's own error handling lets it pass."""


def within[T](seconds: float | None, stopwatch: Stopwatch, work: Callable[[], T]) -> T | None:
    """The result of ``work``, or None if the running ``stopwatch`` passes ``seconds`` first.

    The work is stopped at its next line of Python, so a long call of compiled code ends first.
    """
    if seconds is None:
        return work()
    worker, ended, lock = threading.get_ident(), threading.Event(), threading.Lock()

    def watch() -> None:
        while not ended.wait(_POLL_SECONDS):
            with lock:
                if not ended.is_set() and not stopwatch.is_paused and stopwatch.elapsed > seconds:
                    ended.set()
                    ctypes.pythonapi.PyThreadState_SetAsyncExc(
                        ctypes.c_ulong(worker), ctypes.py_object(_OutOfTime)
                    )

    threading.Thread(target=watch, daemon=True).start()
    try:
        try:
            result = work()
        finally:
            with lock:
                ended.set()
    except _OutOfTime:
        return None
    except Exception:
        if stopwatch.elapsed > seconds:  # compiled code may pass the interruption on as an error of its own
            return None
        raise
    return None if stopwatch.elapsed > seconds else result

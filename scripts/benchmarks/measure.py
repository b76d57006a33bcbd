"""Timing steps side by side, and measuring whole fits."""

import resource
import sys
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from statistics import median
from typing import Any, NamedTuple

from threadpoolctl import threadpool_limits

ROUNDS = 5


class Cost(NamedTuple):
    seconds: float
    gigabytes: float


def milliseconds_a_step(runners: dict[str, Callable[[], int]]) -> dict[str, float]:
    """Medians of alternating rounds on one thread. A runner returns how many steps it took."""
    times: dict[str, list[float]] = {name: [] for name in runners}
    with threadpool_limits(1):
        for _ in range(ROUNDS + 1):
            for name, run in runners.items():
                started = time.perf_counter()
                steps = run()
                times[name].append(1000 * (time.perf_counter() - started) / steps)
    return {name: median(values[1:]) for name, values in times.items()}  # the first round warms up


def in_new_process(work: Callable[..., None], *arguments: Any) -> Cost:
    """The time of ``work``, and the peak memory of the whole process that does it."""
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(_measure, work, *arguments).result()


def _measure(work: Callable[..., None], *arguments: Any) -> Cost:
    started = time.perf_counter()
    work(*arguments)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return Cost(time.perf_counter() - started, peak / 1e9)

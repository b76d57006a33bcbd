"""Timing steps side by side, measuring whole fits, and holding a figure to its target."""

import cProfile
import pstats
import resource
import sys
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from functools import cache
from multiprocessing import get_context
from statistics import median
from typing import Any, NamedTuple

import numpy as np
from threadpoolctl import threadpool_limits

#: Does some steps, and returns how many.
Runner = Callable[[], int]


@dataclass(frozen=True)
class Result:
    """A ratio should reach its target. A figure with a unit should stay below it."""

    name: str
    value: float
    target: float
    unit: str = ""

    def __str__(self) -> str:
        met = self.value < self.target if self.unit else self.value >= self.target
        goal = f"under {self.target:g}" if self.unit else f"{self.target:g}"
        figure = f"{self.value:.2f} {self.unit or 'times'}"
        return f"{'met' if met else 'MISSED':7}{self.name}: {figure} (target {goal})"


class Cost(NamedTuple):
    seconds: float
    gigabytes: float


def seconds_of(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def milliseconds_a_step(runners: dict[str, Runner], rounds: int = 5) -> dict[str, float]:
    """Medians of alternating rounds on one thread."""
    times: dict[str, list[float]] = {name: [] for name in runners}
    with threadpool_limits(1):
        for _ in range(rounds + 1):
            for name, run in runners.items():
                started = time.perf_counter()
                steps = run()
                times[name].append(1000 * (time.perf_counter() - started) / steps)
    return {name: median(values[1:]) for name, values in times.items()}  # the first round warms up


@cache
def peak_gigaflops() -> float:
    """The best that one thread does in a dense float32 product."""
    square = np.ones((1024, 1024), dtype=np.float32)
    with threadpool_limits(1):
        rate = 2 * len(square) ** 3 / min(seconds_of(lambda: square @ square) for _ in range(20)) / 1e9
    print(f"Dense float32 products reach {rate:.0f} GFLOP/s")
    return rate


def against_floor(milliseconds: float, multiply_adds: float) -> str:
    """The floor is the time of a step's multiply-adds alone, at the peak rate."""
    floor = 2 * multiply_adds / peak_gigaflops() / 1e6
    return f"{milliseconds / floor:.1f} times the floor of {floor:.3f} ms"


def profile(work: Callable[[], object]) -> str:
    """The functions that take most of the time, with their shares."""
    with threadpool_limits(1), cProfile.Profile() as profiler:
        work()
    entries = pstats.Stats(profiler).stats.items()  # type: ignore[attr-defined]
    times = sorted(((own, name) for (_, _, name), (_, _, own, *_) in entries), reverse=True)
    return ", ".join(f"{name} {own / sum(each for each, _ in times):.0%}" for own, name in times[:8])


def peak_bytes() -> int:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)


def in_new_process(work: Callable[..., object], *arguments: Any) -> Cost:
    """The time of ``work``, and the peak memory of the whole process that does it.

    A child's peak starts from its parent's, so call this while the parent is small.
    """
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(_measure, work, *arguments).result()


def _measure(work: Callable[..., object], *arguments: Any) -> Cost:
    return Cost(seconds_of(lambda: work(*arguments)), peak_bytes() / 1e9)

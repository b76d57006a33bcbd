"""Spreading a fit's compiled loops over threads. The number of threads never changes a result."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar

from threadpoolctl import threadpool_limits

from featsift.library_internals import openmp_thread_count

_granted: ContextVar[int | None] = ContextVar("granted", default=None)
_team: ContextVar[ThreadPoolExecutor | None] = ContextVar("team", default=None)


@contextmanager
def grant(threads: int) -> Iterator[None]:
    """Let the fits inside use this many threads, whatever the environment says."""
    token = _granted.set(threads)
    try:
        yield
    finally:
        _granted.reset(token)


@contextmanager
def own_threads() -> Iterator[None]:
    """Hold libraries to one thread, and give ``spread`` as many as scikit-learn would use.

    That is one for each core, unless ``OMP_NUM_THREADS`` or threadpoolctl says less, as in joblib's workers.
    """
    threads = _granted.get() or openmp_thread_count()
    with threadpool_limits(1), ThreadPoolExecutor(threads) as pool:
        token = _team.set(pool if threads > 1 else None)
        try:
            yield
        finally:
            _team.reset(token)


def spread[Part, Result](work: Callable[[Part], Result], parts: Sequence[Part]) -> list[Result]:
    """Call ``work`` on each part. Under ``own_threads`` the calls run in parallel."""
    team = _team.get()
    return list((team.map if team and len(parts) > 1 else map)(work, parts))


def cut(count: int, cost: float, least: float) -> list[slice]:
    """Split ``count`` items, of total cost ``cost``, into equal spans that each cost at least ``least``.

    The number of spans is a power of two, and does not depend on the number of threads.
    """
    parts = 1
    while parts < 64 and 2 * parts <= min(count, cost / least):
        parts *= 2
    return [slice(count * part // parts, count * (part + 1) // parts) for part in range(parts)]

"""Training curves. A method reports values with ``log_metric``, and the harness records them."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

MOST_POINTS = 500
MOST_CURVES = 50
_POINTS_OF_TINY_STEPS = 100


class Curve:
    """The values of one metric. A long curve keeps evenly spaced points, with its first and its last."""

    def __init__(self) -> None:
        self._restart()

    def _restart(self) -> None:
        self._earlier: list[tuple[int, float]] = []
        self._last: tuple[int, float] | None = None
        self._count, self._stride = 0, 1

    @property
    def points(self) -> list[tuple[int, float]]:
        """Each step with its value."""
        return [*self._earlier, self._last] if self._last else []

    def add(self, value: float, step: int | None) -> None:
        if step is None:
            step = self._last[0] + 1 if self._last else 0
        if self._last and step < self._last[0]:
            self._restart()
        elif self._last and step > self._last[0]:
            if self._count % self._stride == 0:
                self._earlier.append(self._last)
            self._count += 1
            if len(self._earlier) == MOST_POINTS:
                self._earlier, self._stride = self._earlier[::2], 2 * self._stride
        self._last = step, value


# Not a context variable, which the threads that a method starts would not see.
_recordings: list[dict[str, Curve]] = []


def log_metric(name: str, value: Any, step: int | None = None) -> None:
    """Record a point of a training curve, from inside a method. Outside the harness this does nothing.

    Parameters
    ----------
    name : str
        The curve's name, such as "train_loss". A job keeps at most 50 curves.
    value : float, NumPy scalar or torch tensor of one element
        It may be NaN or infinite.
    step : int, optional
        Such as the epoch. The default is one more than the last, from 0. Repeating a step replaces its value.
        An earlier step starts the curve afresh, so a method that fits several times keeps its last fit.

    Notes
    -----
    A curve of more than 500 points is thinned evenly, and keeps its first and its last.
    """
    if not _recordings:
        return
    curves = _recordings[-1]
    try:
        number = float(value.item() if hasattr(value, "item") else value)
    except (TypeError, ValueError, RuntimeError) as error:
        raise TypeError(f"log_metric takes one number for {name!r}: {error}") from error
    if (name := str(name)) not in curves:
        if len(curves) == MOST_CURVES:
            warnings.warn(f"log_metric keeps only the first {MOST_CURVES} curves of a job.", stacklevel=2)
            return
        curves[name] = Curve()
    curves[name].add(number, None if step is None else int(step))


def is_due(step: int, steps: int) -> bool:
    """Whether a training of many tiny steps, counted from 1, should work out and log its loss at this one."""
    return bool(_recordings) and (step in (1, steps) or step % max(1, steps // _POINTS_OF_TINY_STEPS) == 0)


@contextmanager
def recording() -> Iterator[dict[str, Curve]]:
    """Collect what ``log_metric`` is given inside, by name. An outer recording gets none of it."""
    curves: dict[str, Curve] = {}
    _recordings.append(curves)
    try:
        yield curves
    finally:
        _recordings[:] = [each for each in _recordings if each is not curves]

"""The parts of a date, as functions of its seconds since 1970 in local wall time."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from featsift.arrays import Array

_HOUR, _DAY = 3600, 86400
_YEAR = 365.2425 * _DAY
# The dates must span this share of a cycle, as the first days of twelve months do of a year.
_LEAST_SPAN = 0.9


def _days(seconds: Array) -> Array:
    return (seconds // _DAY).astype(np.int64).astype("datetime64[D]")


#: Each takes dates that are not missing.
PARTS: dict[str, Callable[[Array], Array]] = {
    "hour": lambda seconds: seconds % _DAY // _HOUR,
    "time of day, sine": lambda seconds: np.sin(2 * np.pi * (seconds % _DAY) / _DAY),
    "time of day, cosine": lambda seconds: np.cos(2 * np.pi * (seconds % _DAY) / _DAY),
    "weekday": lambda seconds: (seconds // _DAY + 3) % 7,  # 1970 began on a Thursday
    "day of month": lambda seconds: (_days(seconds) - _days(seconds).astype("datetime64[M]")).astype(int),
    "month": lambda seconds: _days(seconds).astype("datetime64[M]").astype(int) % 12,
    "season, sine": lambda seconds: np.sin(2 * np.pi * (seconds % _YEAR) / _YEAR),
    "season, cosine": lambda seconds: np.cos(2 * np.pi * (seconds % _YEAR) / _YEAR),
}


class Cycle(NamedTuple):
    """The part ``codes`` names the steps of a cycle. ``numbers`` say where a date is in it, if any do."""

    seconds: float
    codes: str
    numbers: tuple[str, ...]


_DAILY = Cycle(_DAY, "hour", ("time of day, sine", "time of day, cosine"))
_WEEKLY = Cycle(7 * _DAY - _DAY / 2, "weekday", ())  # Monday to Sunday counts as a week
_MONTHLY = Cycle(30 * _DAY, "day of month", ("day of month",))
_YEARLY = Cycle(_YEAR, "month", ("season, sine", "season, cosine"))


def cycles(seconds: Array) -> list[Cycle]:
    """The cycles that these dates vary in and span. None of the dates may be missing.

    Within less than a cycle, its parts would only repeat the trend. Monthly data has no weekday of interest.
    """
    day_of_month = PARTS["day of month"]
    monthly = np.ptp(day_of_month(seconds)) == 0 or not day_of_month(seconds + _DAY).any()
    return [
        cycle
        for cycle in ([_DAILY, _YEARLY] if monthly else [_DAILY, _WEEKLY, _MONTHLY, _YEARLY])
        if np.ptp(seconds) >= _LEAST_SPAN * cycle.seconds and np.ptp(PARTS[cycle.codes](seconds)) > 0
    ]


def part_of(seconds: Array, name: str) -> Array:
    """One of ``PARTS``, with NaN where the date is missing."""
    part, known = np.full(len(seconds), np.nan), ~np.isnan(seconds)
    part[known] = PARTS[name](seconds[known].astype(np.float64))
    return part

"""The tests and intervals behind a verdict."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import chdtrc, stdtr, stdtrit

Floats = NDArray[np.float64]

#: The level of every interval. Each of its two ends is wrong at most half of the remaining times.
LEVEL = 0.9
_ERROR = (1 - LEVEL) / 2
# Differences below this are rounding.
_TIE = 1e-9


class Effect(NamedTuple):
    mean: float
    low: float
    high: float


def is_ahead(differences: Floats) -> NDArray[np.bool_]:
    """Whether the mean over the last axis is above 0. A tie is not."""
    return differences.mean(axis=-1) > _TIE


def p_above_zero(differences: Floats) -> Floats:
    """The one-sided p-value of a t-test over the last axis. Values that never vary are taken as exact."""
    count = differences.shape[-1]
    exact = np.where(is_ahead(differences), 0.0, 1.0)
    if count == 1:
        return exact
    error = differences.std(axis=-1, ddof=1) / np.sqrt(count)
    return np.where(error > _TIE, stdtr(count - 1, -differences.mean(axis=-1) / error.clip(_TIE)), exact)


def p_one_beats_all(differences: Floats) -> float:
    """The p-value for "one contender beats every opponent by every metric".

    The axes are contenders, opponents, metrics and seeds. A contender has the largest of its p-values, and
    Šidák's correction allows for picking the best contender.
    """
    each = p_above_zero(differences).max(axis=(1, 2))
    return float(1 - (1 - each.min()) ** len(each))


def count_shown(p_values: Sequence[float]) -> int:
    """A lower confidence bound on how many of some independent effects are real.

    Source: Benjamini and Heller, "Screening for partial conjunction hypotheses", 2008. At least u effects are
    real if Fisher's combination of all but the u - 1 smallest p-values is significant.
    """
    logs = np.log(np.sort(p_values).clip(1e-300))
    for shown in range(len(logs)):
        if chdtrc(2 * len(logs[shown:]), -2 * logs[shown:].sum()) > _ERROR:
            return shown
    return len(logs)


def mean_effect(samples: Sequence[Floats]) -> Effect:
    """The mean of independent samples' means, with a t-interval on Welch's degrees of freedom."""
    mean = float(np.mean([each.mean() for each in samples]))
    varying = [each for each in samples if np.ptp(each) > _TIE]
    if not varying:
        return Effect(mean, mean, mean)
    sizes = np.array([len(each) for each in varying])
    variances = np.array([each.var(ddof=1) for each in varying]) / sizes
    freedom = variances.sum() ** 2 / (variances**2 / (sizes - 1)).sum()
    margin = float(stdtrit(freedom, 1 - _ERROR) * np.sqrt(variances.sum()) / len(samples))
    return Effect(mean, mean - margin, mean + margin)

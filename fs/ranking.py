"""What a method hands back: an order of features, and scores that agree with it."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray


@dataclass(frozen=True)
class Ranking:
    """Feature indices, best first, and one score per feature, higher being better."""

    order: NDArray[np.intp]
    scores: NDArray[np.float64]

    @classmethod
    def by_score(cls, scores: ArrayLike, tiebreak: ArrayLike | None = None) -> Self:
        """Order every feature by score. Ties go to the higher ``tiebreak``, then to the lower index."""
        values = np.asarray(scores, dtype=np.float64)
        keys = [-values] if tiebreak is None else [-np.asarray(tiebreak, dtype=np.float64), -values]
        return cls(np.lexsort(keys), values)

    @classmethod
    def by_position(cls, order: ArrayLike, n_features: int) -> Self:
        """Score features by their place in ``order``: its last gets 1, and those not in it get 0."""
        picks = np.asarray(order, dtype=np.intp)
        scores = np.zeros(n_features)
        scores[picks] = np.arange(len(picks), 0, -1)
        return cls(picks, scores)


def rank_by_source(
    rank: Callable[[int], Ranking], sources: NDArray[np.intp], width: int, k: int, joint: bool = False
) -> Ranking:
    """Rank at least ``k`` of ``width`` features, of which ``sources`` names one for each encoded column.

    A feature takes the place and the score of its best column, and features without a column come last.
    ``rank`` is told how many columns it must order, and is asked for more until they cover ``k`` features.
    If it makes a ``joint`` choice of that many, the columns that it orders after them do not count for this.
    """
    asked, available = min(k, len(sources)), len(np.unique(sources))
    while True:
        ranking = rank(asked)
        order = pd.unique(sources[ranking.order])
        covered = len(pd.unique(sources[ranking.order[:asked]])) if joint else len(order)
        if covered >= min(k, available) or asked == len(sources):
            break
        asked = min(2 * asked, len(sources))
    if len(order) == available:
        order = np.concatenate([order, np.setdiff1d(np.arange(width), order)])
    return Ranking(order, best_by_source(ranking.scores, sources, width, min(0.0, ranking.scores.min())))


def best_by_source(
    values: NDArray[np.float64], sources: NDArray[np.intp], width: int, fill: float
) -> NDArray[np.float64]:
    """For each of ``width`` features, the largest value among its encoded columns, or else ``fill``."""
    best = np.full(width, fill)
    best[sources] = values
    np.maximum.at(best, sources, values)
    return best

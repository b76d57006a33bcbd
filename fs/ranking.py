"""What a method hands back: an order of columns, and scores that agree with it."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike, NDArray


@dataclass(frozen=True)
class Ranking:
    """Column indices, best first, and one score per column, higher being better."""

    order: NDArray[np.intp]
    scores: NDArray[np.float64]

    @classmethod
    def by_score(cls, scores: ArrayLike, tiebreak: ArrayLike | None = None) -> Self:
        """Order every column by score. Ties go to the higher ``tiebreak``, then to the lower index."""
        values = np.asarray(scores, dtype=np.float64)
        keys = [-values] if tiebreak is None else [-np.asarray(tiebreak, dtype=np.float64), -values]
        return cls(np.lexsort(keys), values)

    @classmethod
    def by_position(cls, order: ArrayLike, n_columns: int) -> Self:
        """Score an order that no importance stands behind: the last pick gets 1, unpicked columns 0."""
        picks = np.asarray(order, dtype=np.intp)
        scores = np.zeros(n_columns)
        scores[picks] = np.arange(len(picks), 0, -1)
        return cls(picks, scores)

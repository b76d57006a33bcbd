"""What a method hands back: an order of features, and scores that agree with it."""

from dataclasses import dataclass
from typing import Self

import numpy as np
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

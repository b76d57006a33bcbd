"""The reference that selects nothing away."""

import numpy as np

from featsift.base import Array, Selector
from featsift.ranking import Ranking


class AllFeatures(Selector):
    """Keep every column, whatever ``k`` is. The order is that of the table, with constant columns last."""

    _yields = "all"
    _portable = True

    def _rank(self, X: Array, y: Array) -> Ranking:
        return Ranking.by_position(np.arange(X.shape[1]), X.shape[1])

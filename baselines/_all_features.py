"""The reference that keeps every feature."""

import numpy as np

from featsift.base import Array, Selector
from featsift.ranking import Ranking


class AllFeatures(Selector):
    """Keep every feature, whatever ``k`` is. The order is that of the table, with constant features last."""

    _yields = "all"
    _portable = True

    def _rank(self, X: Array, y: Array) -> Ranking:
        return Ranking.by_position(np.arange(X.shape[1]), X.shape[1])

"""The reference that any method should beat."""

from typing import Any

import numpy as np
from sklearn.utils import check_random_state

from featsift.base import Array, Selector
from featsift.params import SEED
from featsift.ranking import Ranking


class RandomFeatures(Selector):
    """Order the features that vary uniformly at random.

    Parameters
    ----------
    k, task
        See ``Selector``.
    random_state : int, RandomState or None, default=None
    """

    _portable = True
    _parameter_constraints = {**Selector._parameter_constraints, "random_state": SEED}

    def __init__(self, k: int = 10, *, task: str = "auto", random_state: Any = None) -> None:
        super().__init__(k, task=task)
        self.random_state = random_state

    def _rank(self, X: Array, y: Array) -> Ranking:
        # One column stands for each feature, so that a category with many columns is no likelier.
        columns = np.unique(self._sources, return_index=True)[1]
        return Ranking.by_position(check_random_state(self.random_state).permutation(columns), X.shape[1])

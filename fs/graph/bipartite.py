"""Part of a table as a bipartite graph."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from featsift.base import Array


@dataclass(frozen=True)
class Graph:
    """A node for each sample, then one for each feature. Each ``visible`` cell is an edge in each direction.

    ``cells`` has only the table's ``features``, but ``inputs``, the sample nodes' first states, has them all.
    """

    cells: Array
    visible: Array
    inputs: Array
    features: Array

    @classmethod
    def whole(cls, cells: Array) -> Graph:
        return cls(cells, np.ones(cells.shape, dtype=bool), cells, np.arange(cells.shape[1]))

    @cached_property
    def edges(self) -> Array:
        """A row of sources and one of targets. Edges from samples come first, then their reverses."""
        samples, features = np.nonzero(self.visible)
        ends = np.array([samples, features + len(self.cells)])
        return np.hstack([ends, ends[::-1]])

    @cached_property
    def values(self) -> Array:
        """The edges' first states, one wide."""
        return np.tile(self.cells[self.visible], 2)[:, None]

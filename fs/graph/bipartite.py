"""Part of a table as a bipartite graph."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from featsift.base import Array


@dataclass(frozen=True)
class Graph:
    """A node for each row, then one for each column. Each ``visible`` cell is an edge in each direction.

    ``cells`` has only the table's ``columns``, but ``inputs``, the row nodes' first states, has them all.
    """

    cells: Array
    visible: Array
    inputs: Array
    columns: Array

    @classmethod
    def whole(cls, cells: Array) -> "Graph":
        return cls(cells, np.ones(cells.shape, dtype=bool), cells, np.arange(cells.shape[1]))

    @cached_property
    def edges(self) -> Array:
        """Sources above targets. The edges from rows come first, then the same cells' edges from columns."""
        rows, columns = np.nonzero(self.visible)
        ends = np.array([rows, columns + len(self.cells)])
        return np.hstack([ends, ends[::-1]])

    @cached_property
    def values(self) -> Array:
        """The edges' first states, one wide."""
        return np.tile(self.cells[self.visible], 2)[:, None]

"""A table whose features are a sparse matrix."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

import numpy as np

from featsift.datasets.tables._memory import require_room
from featsift.datasets.tables._sheet import Column, Sheet

if TYPE_CHECKING:
    from scipy import sparse


@dataclass
class SparseSheet:
    """A table from a file that stores only its nonzero cells.

    Attributes
    ----------
    matrix
        The features, as a CSR array of floats with a row for each sample.
    names
        A name for each column of ``matrix``.
    extras
        The dense columns that came with it, such as the target. They are not features.
    target
        The target's name among the extras, if the format has a usual one.
    """

    source: str
    matrix: sparse.csr_array
    names: list[str]
    extras: list[Column] = field(default_factory=list)
    target: str | None = None

    def dense(self, features: Sequence[int] | None = None) -> Sheet:
        """A sheet of these features, or of all, and the extras. It is refused if it cannot fit.

        ``dense([])`` has only the extras, and costs nothing.
        """
        matrix = self.matrix if features is None else self.matrix[:, np.asarray(features, int)]
        names = self.names if features is None else [self.names[place] for place in features]
        require_room(self.source, *matrix.shape)
        columns = list(map(Column, names, matrix.T.toarray(order="C"), strict=True))
        extras = [replace(column) for column in self.extras]
        places = range(1, matrix.shape[0] + 1)
        return Sheet(self.source, columns + extras, places, target=self.target, extras=extras)

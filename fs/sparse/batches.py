"""How the fast engine holds a batch, and reading one from a dense or a sparse table.

A neuron's values lie together, so that a link is one multiply-add of two runs of memory. Lanes past the end
of the batch hold 0 throughout.
"""

from itertools import cycle
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from featsift._compiled import compiled
from featsift._threads import cut, spread
from featsift._tiles import LINE, SIDE, of_width, transpose

Floats = NDArray[np.float32]
Indices = NDArray[Any]

#: Seven cache lines: the paper's batch of 100 fits in one tile, and a tile in 14 of AVX2's 16 registers.
WIDTH = 7 * LINE
#: A batch of the table larger than this is read again for each replayed step, and not kept.
KEPT_BYTES = 8 << 20
_COLUMNS_A_THREAD = 1 << 13
# A batch is transposed this many columns at a time, while the next ones are fetched.
_STRIP = 64

load, prefetch, fill = of_width(WIDTH)
_prefetch_line = of_width(LINE).prefetch


def allocate(neurons: int, height: int) -> Floats:
    """Zeros with room for ``height`` rows of each neuron, in whole tiles, aligned to a cache line."""
    lanes = -(-height // WIDTH) * WIDTH
    raw = np.zeros(neurons * lanes + LINE, dtype=np.float32)
    start = -raw.ctypes.data % 64 // 4
    return raw[start : start + neurons * lanes].reshape(neurons, lanes)


class Batch(NamedTuple):
    """Neuron i has ``values[slots[i]]``, or only zeros if its slot is -1."""

    values: Floats
    slots: Indices

    @classmethod
    def empty(cls, neurons: int, height: int) -> "Batch":
        return cls(allocate(neurons, height), np.arange(neurons, dtype=np.int32))


class DenseTable:
    """A batch stays valid for ``kept`` reads if it is small, and otherwise until the next one."""

    def __init__(self, X: Floats, height: int, kept: int) -> None:
        first = Batch.empty(X.shape[1], height)
        more = range(kept - 1 if first.values.nbytes <= KEPT_BYTES else 0)
        self._X, self._spans = X, cut(X.shape[1], X.shape[1], _COLUMNS_A_THREAD)
        self._batches = cycle([first, *(Batch.empty(X.shape[1], height) for _ in more)])

    def read(self, rows: Indices) -> Batch:
        batch = next(self._batches)
        spread(lambda span: _gather(self._X, rows, span.start, span.stop, batch.values), self._spans)
        return batch


class SparseTable:
    """A batch holds only the columns that occur in its rows."""

    def __init__(self, X: Any, height: int, kept: int) -> None:
        self._X, self._height = X, height

    def read(self, rows: Indices) -> Batch:
        cells = self._X[rows].tocoo()
        present, places = np.unique(cells.col, return_inverse=True)
        batch = Batch(allocate(len(present), self._height), np.full(cells.shape[1], -1, dtype=np.int32))
        batch.values[places, cells.row], batch.slots[present] = cells.data, np.arange(len(present))
        return batch


@compiled
def _gather(X: Floats, rows: Indices, first: int, last: int, values: Floats) -> None:
    """Copy ``X[rows, first:last]`` into ``values``, transposed."""
    whole_rows, whole_columns = len(rows) // SIDE * SIDE, last - (last - first) % SIDE
    for start in range(first, whole_columns, _STRIP):
        end = min(start + _STRIP, whole_columns)
        for lane in range(0, whole_rows, SIDE):
            for row in range(lane, lane + SIDE):
                for column in range(end, min(end + _STRIP, last), LINE):
                    _prefetch_line(X, rows[row], column)
            for column in range(start, end, SIDE):
                transpose(X, rows, lane, column, values)
    for column in range(first, last):
        for lane in range(whole_rows if column < whole_columns else 0, len(rows)):
            values[column, lane] = X[rows[lane], column]
        for lane in range(len(rows), values.shape[1]):
            values[column, lane] = 0

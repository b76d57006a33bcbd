"""How the fast engine holds a batch, and laying out the batches of a dense or a sparse table.

A neuron's values lie together, so that a connection is one multiply-add of two runs of memory. Lanes past the
end of the batch hold 0 throughout.
"""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import issparse

from featsift.compiled import compiled
from featsift.neural.tiles import LINE, SIDE, aligned_zeros, of_width, transpose

Floats = NDArray[np.float32]
Indices = NDArray[Any]

#: Seven cache lines: the paper's batch of 100 fits in one tile, and a tile in 14 of AVX2's 16 registers.
WIDTH = 7 * LINE
#: A batch up to this size fits in the cache, and is cheap to keep for replay.
KEPT_BYTES = 8 << 20
# A table is laid out once if that takes no more than this many bytes, or this many times its own size.
_SMALL_TABLE_BYTES, _MOST_GROWTH = 64 << 20, 2.5
# A batch is transposed this many features at a time, while the next ones are fetched.
_STRIP = 64

load, prefetch, fill = of_width(WIDTH, strict=True)
_prefetch_line = of_width(LINE).prefetch


def _count_lanes(height: int) -> int:
    return -(-height // WIDTH) * WIDTH


def allocate(neurons: int, height: int) -> Floats:
    """Zeros with room for ``height`` samples of each neuron."""
    return aligned_zeros(neurons, height, WIDTH)


class Batch(NamedTuple):
    """Neuron i has ``values[slots[i]]``, or only zeros if its slot is -1."""

    values: Floats
    slots: Indices

    @classmethod
    def empty(cls, neurons: int, height: int) -> Batch:
        return cls(allocate(neurons, height), np.arange(neurons, dtype=np.int32))


class Table:
    """The batches of a dense or a CSR table, by number. ``batches`` has each one's samples.

    They are laid out once, unless the zeros would make them much larger than the table, as in a wide sparse
    table or in batches of a few samples. Then a batch is laid out each time that it is read.
    """

    def __init__(self, X: Any, batches: list[Indices]) -> None:
        self.height = max(map(len, batches))
        lay_out = partial(_lay_out_sparse if issparse(X) else _lay_out_dense, X, self.height)
        self._read: Callable[[int], Batch]
        if _fits(X, batches, self.height):
            self._read = [lay_out(samples) for samples in batches].__getitem__
        else:
            self._read = lambda number: lay_out(batches[number])

    def __getitem__(self, number: int) -> Batch:
        return self._read(number)


def _fits(X: Any, batches: list[Indices], height: int) -> bool:
    """Whether all the batches may be held at once. A sparse table's are counted at their largest."""
    n_features = X.shape[1]
    if issparse(X):
        cells, own_bytes = np.diff(X.indptr), X.data.nbytes + X.indices.nbytes
        features = sum(min(int(cells[samples].sum()), n_features) for samples in batches)
    else:
        features, own_bytes = n_features * len(batches), X.nbytes
    needed = 4 * (features * _count_lanes(height) + n_features * len(batches))  # values and slots
    return bool(needed <= max(_SMALL_TABLE_BYTES, _MOST_GROWTH * own_bytes))


def _lay_out_dense(X: Floats, height: int, samples: Indices) -> Batch:
    batch = Batch.empty(X.shape[1], height)
    gather(X, samples, batch.values)
    return batch


def _lay_out_sparse(X: Any, height: int, samples: Indices) -> Batch:
    """The batch holds only the features that occur in its samples."""
    cells = X[samples].tocoo()
    present, places = np.unique(cells.col, return_inverse=True)
    batch = Batch(allocate(len(present), height), np.full(cells.shape[1], -1, dtype=np.int32))
    batch.values[places, cells.row], batch.slots[present] = cells.data, np.arange(len(present))
    return batch


@compiled
def gather(X: Floats, samples: Indices, values: Floats) -> None:
    """Copy ``X[samples]`` into ``values``, transposed."""
    n_features = X.shape[1]
    whole_samples, whole_features = len(samples) // SIDE * SIDE, n_features // SIDE * SIDE
    for start in range(0, whole_features, _STRIP):
        end = min(start + _STRIP, whole_features)
        for lane in range(0, whole_samples, SIDE):
            for sample in range(lane, lane + SIDE):
                for feature in range(end, min(end + _STRIP, n_features), LINE):
                    _prefetch_line(X, samples[sample], feature)
            for feature in range(start, end, SIDE):
                transpose(X, samples, lane, feature, values)
    for feature in range(n_features):
        for lane in range(whole_samples if feature < whole_features else 0, len(samples)):
            values[feature, lane] = X[samples[lane], feature]

"""Products of a dense or sparse table with a wide float32 matrix, such as LassoNet's first layer.

Such a matrix comes from ``padded``, and is read in panels of ``PANEL`` columns, which threads can share.
"""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numba.core.codegen import get_host_cpu_features
from scipy import sparse

from featsift.base import Array
from featsift.compiled import compiled
from featsift.neural.tiles import LINE, aligned_zeros, of_width, store
from featsift.threads import cut, spread

PANEL = 4 * LINE
#: The dense kernel keeps 24 vectors of sums in registers, which takes AVX-512. Other processors use BLAS.
WIDE_REGISTERS = "+avx512f" in get_host_cpu_features().split(",")

_ROWS, _DEPTH = 6, 512  # of the table, in one pass of the dense kernel
_PRODUCTS_PER_THREAD = 1 << 24
_ZERO = np.float32(0)
_tile = of_width(PANEL)
load, prefetch, fill = _tile.load, _tile.prefetch, _tile.fill


def padded(n_rows: int, n_columns: int) -> Array:
    """Zeros, widened to whole panels."""
    return aligned_zeros(n_rows, n_columns, PANEL)


def _by_panels(kernel: Any, table: tuple[Array, ...], cells: int, wide: Array, out: Array, add: bool) -> None:
    spans = cut(wide.shape[1] // PANEL, cells * wide.shape[1], _PRODUCTS_PER_THREAD)
    spread(lambda span: kernel(*table, wide, out, add, span.start * PANEL, span.stop * PANEL), spans)


@dataclass
class DenseTable:
    values: Array

    def rows(self, chosen: Array | slice) -> Self:
        return type(self)(self.values[chosen])

    def columns(self, chosen: Array) -> Self:
        return type(self)(self.values.take(chosen, axis=1))

    def transposed(self) -> Self:
        return type(self)(self.values.T)

    def multiply(self, wide: Array, out: Array, add: bool = False) -> None:
        """Write ``table @ wide`` to ``out``, or add it."""
        if WIDE_REGISTERS and self.values.size:
            _by_panels(_dense_product, (self.values,), self.values.size, wide, out, add)
        elif add:
            out += self.values @ wide
        else:
            np.matmul(self.values, wide, out=out)


@dataclass
class SparseTable:
    """The table ``values + outer(left, right)``, so that a centred table stays sparse."""

    values: sparse.csr_array
    left: Array
    right: Array

    def rows(self, chosen: Array | slice) -> Self:
        return type(self)(self.values[chosen], self.left[chosen], self.right)

    def columns(self, chosen: Array) -> Self:
        return type(self)(self.values[:, chosen], self.left, self.right[chosen])

    def transposed(self) -> Self:
        return type(self)(self.values.T.tocsr(), self.right, self.left)

    def multiply(self, wide: Array, out: Array, add: bool = False) -> None:
        """Write ``table @ wide`` to ``out``, or add it."""
        table = self.values.indptr, self.values.indices, self.values.data, self.left, self.right
        _by_panels(_sparse_product, table, self.values.nnz, wide, out, add)


@compiled
def _scratch(n_rows: int) -> Array:
    """Room for one panel. Copied here, its rows lie side by side and stay in the cache."""
    flat = np.empty(n_rows * PANEL + LINE, np.float32)
    start = -(np.intp(flat.ctypes.data) // 4) % LINE
    return flat[start : start + n_rows * PANEL].reshape(n_rows, PANEL)


@compiled
def _dense_product(table: Array, wide: Array, out: Array, add: bool, first_lane: int, end_lane: int) -> None:
    panel, last = _scratch(_DEPTH), len(table) - 1
    for top in range(0, len(wide), _DEPTH):
        depth, adding = min(_DEPTH, len(wide) - top), add or top > 0
        for lane in range(first_lane, end_lane, PANEL):
            for at in range(depth):
                store(panel, at, 0, load(wide, top + at, lane))
            for row in range(0, len(table), _ROWS):
                for ahead in range(row, min(row + _ROWS, len(table))):
                    prefetch(out, ahead, lane)
                # Past the end of the table, the last row is multiplied again and not stored.
                a, b = table[row, top:], table[min(row + 1, last), top:]
                c, d = table[min(row + 2, last), top:], table[min(row + 3, last), top:]
                e, f = table[min(row + 4, last), top:], table[min(row + 5, last), top:]
                sum_a = sum_b = sum_c = sum_d = sum_e = sum_f = fill(_ZERO)
                for at in range(depth):
                    tile = load(panel, at, 0)
                    sum_a += fill(a[at]) * tile
                    sum_b += fill(b[at]) * tile
                    sum_c += fill(c[at]) * tile
                    sum_d += fill(d[at]) * tile
                    sum_e += fill(e[at]) * tile
                    sum_f += fill(f[at]) * tile
                _put(out, row, lane, sum_a, adding)
                _put(out, row + 1, lane, sum_b, adding)
                _put(out, row + 2, lane, sum_c, adding)
                _put(out, row + 3, lane, sum_d, adding)
                _put(out, row + 4, lane, sum_e, adding)
                _put(out, row + 5, lane, sum_f, adding)


@compiled
def _put(out: Array, row: int, lane: int, sums: Any, add: bool) -> None:
    if row < len(out):
        store(out, row, lane, sums + load(out, row, lane) if add else sums)


@compiled
def _sparse_product(
    starts: Array,
    indices: Array,
    values: Array,
    left: Array,
    right: Array,
    wide: Array,
    out: Array,
    add: bool,
    first_lane: int,
    end_lane: int,
) -> None:
    panel = _scratch(len(wide))
    for lane in range(first_lane, end_lane, PANEL):
        shared = fill(_ZERO)
        for at in range(len(wide)):
            prefetch(wide, min(at + 8, len(wide) - 1), lane)
            tile = load(wide, at, lane)
            store(panel, at, 0, tile)
            shared += fill(right[at]) * tile
        for row in range(len(out)):
            prefetch(out, min(row + 4, len(out) - 1), lane)
            sums = fill(left[row]) * shared
            for entry in range(np.uintp(starts[row]), np.uintp(starts[row + 1])):
                sums += fill(values[entry]) * load(panel, indices[entry], 0)
            _put(out, row, lane, sums, add)

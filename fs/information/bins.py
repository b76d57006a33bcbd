"""Binned columns, held as lists of rows, so that a table's zeros cost neither memory nor time."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse

from featsift.base import Array
from featsift.compiled import compiled

_BLOCK_CELLS = 1 << 20


@dataclass(frozen=True)
class Binned:
    """Column c has the bins ``columns[c]`` to ``columns[c + 1]``. Bin b has ``rows[bins[b]:bins[b + 1]]``.

    The bin that holds a column's zeros is left out: it has the rows that the others lack.
    """

    n_rows: int
    columns: Array
    bins: Array
    rows: Array

    def __len__(self) -> int:
        return len(self.columns) - 1

    def __getitem__(self, column: int) -> Array:
        """A number for each row, which two rows share if they share a bin."""
        bounds = self.bins[self.columns[column] : self.columns[column + 1] + 1]
        codes = np.zeros(self.n_rows, dtype=np.int64)
        codes[self.rows[bounds[0] : bounds[-1]]] = np.repeat(np.arange(1, len(bounds)), np.diff(bounds))
        return codes


def discretize(X: Any, bins: int | None, equal_width: bool = False) -> Binned:
    """Cut each column that has more than ``bins`` values into bins of equal frequency, or of equal width.

    Equal values stay together, in the bin of their middle rank, so a mostly-zero column still tells zero
    from the rest.
    """
    blocks = [_cut(*block, X.shape[0], bins or X.shape[0], equal_width) for block in _sorted_blocks(X)]
    per_column, per_bin, rows = map(np.concatenate, zip(*blocks, strict=True))
    return Binned(X.shape[0], np.r_[0, per_column.cumsum()], np.r_[0, per_bin.cumsum()], rows)


def _sorted_blocks(X: Any) -> Iterator[tuple[Array, Array, Array]]:
    """Some columns at a time: how many nonzero values each has, those values in order, and their rows."""
    width = max(1, _BLOCK_CELLS * X.shape[1] // max(1, X.size))
    for start in range(0, X.shape[1], width):
        block = X[:, start : start + width]
        if sparse.issparse(block):
            counts = np.diff(block.indptr)
            order = np.lexsort([block.data, np.repeat(np.arange(len(counts)), counts)])
            values, rows = block.data[order], block.indices[order]
        else:
            block = np.ascontiguousarray(block.T)
            values, rows = np.sort(block), np.argsort(block)
            counts, values, rows = (values != 0).sum(axis=1), values[values != 0], rows[values != 0]
        yield counts.astype(np.int64), values.astype(np.float64), rows.astype(np.uint32)


@compiled
def _cut(
    counts: Array, values: Array, rows: Array, n_rows: int, bins: int, equal_width: bool
) -> tuple[Array, Array, Array]:
    """How many bins each column lists, how many rows each bin has, and those rows."""
    per_column, per_bin = np.zeros(len(counts), np.int64), np.zeros(len(values), np.int64)
    listed, n_bins, n_listed, start = np.empty_like(rows), 0, 0, 0
    for column, count in enumerate(counts):
        levels, of_zero = _levels(values[start : start + count], n_rows, bins, equal_width)
        for at, level in enumerate(levels):
            if level != of_zero:
                if at == 0 or level != levels[at - 1]:
                    n_bins += 1
                    per_column[column] += 1
                per_bin[n_bins - 1] += 1
                listed[n_listed] = rows[start + at]
                n_listed += 1
        start += count
    return per_column, per_bin[:n_bins].copy(), listed[:n_listed].copy()


@compiled
def _levels(values: Array, n_rows: int, bins: int, equal_width: bool) -> tuple[Array, int]:
    """The bin of each of a column's sorted nonzero values, and that of its zeros, or -1."""
    zeros, levels = n_rows - len(values), np.empty(len(values), np.int64)
    if not len(values):
        return levels, 0
    low, high = (min(values[0], 0), max(values[-1], 0)) if zeros else (values[0], values[-1])
    distinct = 1 + (zeros > 0) + np.count_nonzero(values[1:] != values[:-1])

    def level(value: float, below: int, equal: int) -> int:
        if distinct <= bins:
            return below
        if equal_width:
            return min(int((value - low) * bins / (high - low)), bins - 1)
        return (2 * below + equal) * bins // (2 * n_rows)

    first = 0
    for at, value in enumerate(values):
        if at + 1 == len(values) or values[at + 1] != value:
            levels[first : at + 1] = level(value, first + zeros * (value > 0), at + 1 - first)
            first = at + 1
    return levels, level(0.0, int(np.searchsorted(values, 0.0)), zeros) if zeros else -1

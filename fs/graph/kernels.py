"""The compiled loops over edges and cells.

Edges are taken a tile at a time, so that a matrix product's result is still in the cache when the nodes'
parts are added to it, and when it is rectified and summed. ``weight`` is inputs x outputs.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from numba import njit

from featsift._base import Array

compiled: Callable[[Any], Any] = njit(
    cache=True, nogil=True, error_model="numpy", fastmath={"contract", "reassoc"}
)

_TILE, _WIDTH = 256, 64
_ZERO = np.float32(0)


@compiled
def _multiply(edges: Array, weight: Array, sums: Array) -> None:
    if len(weight) > 1:
        np.dot(edges, weight, sums)
        return
    for edge in range(len(edges)):
        value = edges[edge, 0]
        for unit in range(_WIDTH):
            sums[edge, unit] = value * weight[0, unit]


@compiled
def _multiply_back(edges: Array, weight: Array, by_sums: Array, by_edges: Array, by_weight: Array) -> None:
    """Edges one wide are the table's cells, and get no gradient."""
    if len(weight) > 1:
        np.dot(by_sums, weight.T, by_edges)
        by_weight += np.dot(edges.T, by_sums)
    else:
        by_weight += np.dot(edges.ravel(), by_sums)


@compiled
def gather(
    sent: Array,
    edges: Array,
    weight: Array,
    index: Array,
    shares: Array,
    floor: float,
    heard: Array,
    passed: Array,
) -> None:
    """Add share * max(sent[source] + edge @ weight, floor) to ``heard[target]``; note what ``passed``."""
    buffer, lowest = np.empty((_TILE, _WIDTH), np.float32), np.float32(floor)
    for start in range(0, len(edges), _TILE):
        tile = edges[start : start + _TILE]
        sums = buffer[: len(tile)]
        _multiply(tile, weight, sums)
        for at in range(len(tile)):
            edge = np.uint64(start + at)
            source, target, share = np.uint64(index[0, edge]), np.uint64(index[1, edge]), shares[edge]
            for unit in range(_WIDTH):
                value = sums[at, unit] + sent[source, unit]
                passed[edge, unit] = value > lowest
                heard[target, unit] += share * (value if value > lowest else lowest)


@compiled
def gather_back(
    edges: Array, weight: Array, index: Array, shares: Array, passed: Array, by_heard: Array, by_edges: Array
) -> tuple[Array, Array]:
    """Fill ``by_edges``, and return the gradients of ``sent`` and ``weight``."""
    by_sent, by_weight = np.zeros_like(by_heard), np.zeros_like(weight)
    buffer = np.empty((_TILE, _WIDTH), np.float32)
    for start in range(0, len(edges), _TILE):
        tile = edges[start : start + _TILE]
        by_sums = buffer[: len(tile)]
        for at in range(len(tile)):
            edge = np.uint64(start + at)
            source, target, share = np.uint64(index[0, edge]), np.uint64(index[1, edge]), shares[edge]
            for unit in range(_WIDTH):
                gradient = share * by_heard[target, unit] * np.float32(passed[edge, unit])
                by_sums[at, unit] = gradient
                by_sent[source, unit] += gradient
        _multiply_back(tile, weight, by_sums, by_edges[start : start + _TILE], by_weight)
    return by_sent, by_weight


@compiled
def renew(sources: Array, targets: Array, edges: Array, weight: Array, index: Array, renewed: Array) -> None:
    """``renewed = max(sources[source] + targets[target] + edge @ weight, 0)``."""
    for start in range(0, len(edges), _TILE):
        sums = renewed[start : start + _TILE]
        _multiply(edges[start : start + _TILE], weight, sums)
        for at in range(len(sums)):
            source, target = np.uint64(index[0, start + at]), np.uint64(index[1, start + at])
            for unit in range(_WIDTH):
                value = sums[at, unit] + sources[source, unit] + targets[target, unit]
                sums[at, unit] = value if value > _ZERO else _ZERO


@compiled
def renew_back(
    n_nodes: int,
    edges: Array,
    weight: Array,
    index: Array,
    renewed: Array,
    by_renewed: Array,
    by_edges: Array,
) -> tuple[Array, Array, Array]:
    """Fill ``by_edges``, and return the gradients of ``sources``, ``targets`` and ``weight``."""
    by_sources, by_targets = np.zeros((n_nodes, _WIDTH), np.float32), np.zeros((n_nodes, _WIDTH), np.float32)
    buffer, by_weight = np.empty((_TILE, _WIDTH), np.float32), np.zeros_like(weight)
    for start in range(0, len(edges), _TILE):
        tile = edges[start : start + _TILE]
        by_sums = buffer[: len(tile)]
        for at in range(len(tile)):
            edge = np.uint64(start + at)
            source, target = np.uint64(index[0, edge]), np.uint64(index[1, edge])
            for unit in range(_WIDTH):
                gradient = by_renewed[edge, unit] * np.float32(renewed[edge, unit] > _ZERO)
                by_sums[at, unit] = gradient
                by_sources[source, unit] += gradient
                by_targets[target, unit] += gradient
        _multiply_back(tile, weight, by_sums, by_edges[start : start + _TILE], by_weight)
    return by_sources, by_targets, by_weight


@compiled
def pair(rows: Array, columns: Array, weight: Array) -> Array:
    """``max(rows[i] + columns[j], 0) @ weight`` for every i and j."""
    cells = np.empty((len(rows), len(columns)), np.float32)
    for row in range(len(rows)):
        for column in range(len(columns)):
            total = _ZERO
            for unit in range(_WIDTH):
                value = rows[row, unit] + columns[column, unit]
                total += weight[unit] * (value if value > _ZERO else _ZERO)
            cells[row, column] = total
    return cells


@compiled
def pair_back(rows: Array, columns: Array, weight: Array, by_cells: Array) -> tuple[Array, Array, Array]:
    by_rows, by_columns = np.zeros_like(rows), np.zeros_like(columns)
    for row in range(len(rows)):
        for column in range(len(columns)):
            gradient = by_cells[row, column]
            if gradient != 0:
                for unit in range(_WIDTH):
                    passed = gradient if rows[row, unit] + columns[column, unit] > _ZERO else _ZERO
                    by_rows[row, unit] += passed
                    by_columns[column, unit] += passed
    by_weight = (by_rows * rows).sum(axis=0) + (by_columns * columns).sum(axis=0)
    return by_rows * weight, by_columns * weight, by_weight

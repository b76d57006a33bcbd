"""LassoNet's compiled passes over its input weights and over its first hidden layer.

The input weights are one ``padded`` matrix. A feature's row has its ``n_hidden`` weights in the first layer,
then its ``n_outputs`` skip weights, then zeros. A sample's row of sums, the table times that, is alike.
"""

import numpy as np

from featsift.base import Array
from featsift.baselines._lassonet_products import PANEL, fill, load, padded, prefetch
from featsift.compiled import compiled, reordered
from featsift.neural.tiles import store, total, where_positive

_ZERO, _ONE = np.float32(0), np.float32(1)
_BLOCK_SAMPLES = 16


def joined(skip: Array, first: Array) -> Array:
    n_columns = first.shape[1] + skip.shape[1]
    weights = padded(len(first), n_columns)
    np.concatenate([first, skip], axis=1, out=weights[:, :n_columns])
    return weights


@reordered
def masses(weights: Array, n_hidden: int, n_outputs: int, M: float) -> Array:
    """Each feature's ||skip|| + M sum(|first|). Hier-Prox removes it just when the step is at least that."""
    result = np.empty(len(weights), np.float32)
    for row in range(len(weights)):
        first, skip = weights[row, :n_hidden], weights[row, n_hidden : n_hidden + n_outputs]
        size = _ZERO
        for at in range(len(first)):
            size += abs(first[at])
        result[row] = _norm(skip) + M * size
    return result


@reordered
def _norm(values: Array) -> np.float32:
    squares = _ZERO
    for at in range(len(values)):
        squares += values[at] * values[at]
    return np.sqrt(squares)


@reordered
def hier_prox(weights: Array, n_hidden: int, n_outputs: int, step: float, M: float, norms: Array) -> None:
    """As in ``_lassonet_torch``. ``norms`` holds guesses at the new skip norms, and is set to them.

    The equation is convex, so Newton's first step from any guess lands below the root, and the rest climb.
    """
    ratio, shrink, skip = np.float32(M), np.float32(step), np.empty(n_outputs, np.float32)
    for row in range(len(weights)):
        values = weights[row]
        for lane in range(0, len(values), PANEL):
            prefetch(weights, min(row + 1, len(weights) - 1), lane)
        for at in range(n_outputs):  # set aside, so that the loops below run over whole panels
            skip[at], values[n_hidden + at] = values[n_hidden + at], _ZERO
        norm = _norm(skip)
        spare = ratio * (norm - shrink)
        least = max(spare, _ZERO)
        bound, counted = max(ratio * norms[row], least) if norm > 0 else _ZERO, -_ONE
        for attempt in range(n_hidden + 2 if norm > 0 else 0):
            excesses = count = _ZERO
            for at in range(len(values)):
                excess = abs(values[at]) - bound
                excesses += excess if excess > _ZERO else _ZERO
                count += _ONE if excess > _ZERO else _ZERO
            rise = (spare + ratio * ratio * excesses - bound) / (_ONE + ratio * ratio * count)
            if attempt > 0 and not rise > 0:
                break
            bound = max(bound + rise, least)
            if count == counted:
                break
            counted = count
        norms[row] = bound / ratio
        scale = norms[row] / norm if norm > 0 else _ZERO
        for at in range(len(values)):
            value = bound if values[at] > bound else values[at]
            values[at] = -bound if value < -bound else value
        for at in range(n_outputs):
            values[n_hidden + at] = scale * skip[at]


@compiled
def hidden_forward(sums: Array, layer: Array) -> Array:
    """``relu(sums + bias) @ second.T``, where ``layer`` has the rows of ``second`` and then the bias."""
    n_next, last = len(layer) - 1, len(sums) - 1
    products, active = np.empty((len(sums), n_next), np.float32), np.empty((4, sums.shape[1]), np.float32)
    for top in range(0, len(sums), 4):
        for row in range(4):
            for lane in range(0, sums.shape[1], PANEL):
                prefetch(sums, min(top + row + 4, last), lane)
                tile = load(sums, min(top + row, last), lane) + load(layer, n_next, lane)
                store(active, row, lane, where_positive(tile, tile))
        for unit in range(n_next):
            a = b = c = d = fill(_ZERO)
            for lane in range(0, sums.shape[1], PANEL):
                tile = load(layer, unit, lane)
                a += load(active, 0, lane) * tile
                b += load(active, 1, lane) * tile
                c += load(active, 2, lane) * tile
                d += load(active, 3, lane) * tile
            for row, product in enumerate((total(a), total(b), total(c), total(d))):
                if top + row <= last:
                    products[top + row, unit] = product
    return products


@compiled
def hidden_backward(
    sums: Array, layer: Array, by_products: Array, by_layer: Array, keep: float, scale: float, by_sums: Array
) -> None:
    """Set the gradient of ``layer``, and ``by_sums = keep * by_sums + scale * (the sums' gradient)``."""
    n_next, last = len(layer) - 1, len(sums) - 1
    active = np.empty((_BLOCK_SAMPLES, PANEL), np.float32)
    by_layer[:] = 0
    for top in range(0, len(sums), _BLOCK_SAMPLES):
        height = min(_BLOCK_SAMPLES, len(sums) - top)
        for lane in range(0, sums.shape[1], PANEL):
            by_bias = load(by_layer, n_next, lane)
            for row in range(top, top + height):
                prefetch(sums, min(row + _BLOCK_SAMPLES, last), lane)
                prefetch(by_sums, min(row + _BLOCK_SAMPLES, last), lane)
                tile = load(sums, row, lane) + load(layer, n_next, lane)
                store(active, row - top, 0, where_positive(tile, tile))
                gradient = fill(_ZERO)
                for unit in range(n_next):
                    gradient += fill(by_products[row, unit]) * load(layer, unit, lane)
                gradient = where_positive(tile, gradient)
                by_bias += gradient
                kept = fill(np.float32(keep)) * load(by_sums, row, lane)
                store(by_sums, row, lane, kept + fill(np.float32(scale)) * gradient)
            store(by_layer, n_next, lane, by_bias)
            for unit in range(n_next):
                gradient = load(by_layer, unit, lane)
                for row in range(height):
                    gradient += fill(by_products[top + row, unit]) * load(active, row, 0)
                store(by_layer, unit, lane, gradient)

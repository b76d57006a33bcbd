"""The compiled loops over edges and cells.

A state is one tile. Edges' states and their gradients have passed a ReLU, so about half their lanes are 0: a
word of bits marks the others, and products visit those alone. A first layer's edges are one wide, and get no
gradient. Weights are outputs x inputs. Sums and gradients are added to what their arrays hold.
"""

from typing import Any

import numpy as np

from featsift.base import Array
from featsift.compiled import compiled
from featsift.neural.tiles import (
    lowest_bit,
    of_width,
    positive_bits,
    store,
    total,
    where_bits,
    where_positive,
)

_WIDTH = 64
_ONE = np.uint64(1)
# As in torch, a vector is divided by at least this when it is normalised.
_SHORTEST = np.float32(1e-12)

load, _, fill = of_width(_WIDTH)


@compiled
def empty(height: int) -> Array:
    """numba aligns its arrays for vector loads, which NumPy does not."""
    return np.empty((height, _WIDTH), np.float32)


@compiled
def zeros(height: int) -> Array:
    return np.zeros((height, _WIDTH), np.float32)


@compiled
def _aligned(weight: Array) -> Array:
    copy = empty(len(weight))
    for row in range(len(weight)):
        for unit in range(_WIDTH):
            copy[row, unit] = weight[row, unit]
    return copy


@compiled
def _product(value: Any, edges: Array, edge: int, by_input: Array) -> Any:
    """``value + edges[edge] @ by_input``."""
    bits = _ONE if edges.shape[1] == 1 else positive_bits(load(edges, edge, 0))
    while bits:
        unit = lowest_bit(bits)
        value += fill(edges[np.uint64(edge), unit]) * load(by_input, unit, 0)
        bits &= bits - _ONE
    return value


@compiled
def _product_back(
    by_sums: Array, marks: Array, edges: Array, by_output: Array, by_edges: Array, by_weight: Array
) -> None:
    """The gradients of ``_product`` for at most 64 edges.

    ``marks`` says where ``by_sums`` is not 0, and is overwritten.
    """
    if edges.shape[1] == 1:
        value = fill(0)
        for edge in range(len(edges)):
            value += fill(edges[edge, 0]) * load(by_sums, edge, 0)
        flat = by_weight.reshape(1, _WIDTH)
        store(flat, 0, 0, load(flat, 0, 0) + value)
        return
    for edge in range(len(edges)):
        value, bits = load(by_edges, edge, 0), marks[edge]
        while bits:
            unit = lowest_bit(bits)
            value += fill(by_sums[edge, unit]) * load(by_output, unit, 0)
            bits &= bits - _ONE
        store(by_edges, edge, 0, value)
    marks[len(edges) :] = 0
    _transpose_bits(marks)
    for output in range(_WIDTH):
        value, bits = load(by_weight, output, 0), marks[output]
        while bits:
            at = lowest_bit(bits)
            value += fill(by_sums[at, output]) * load(edges, at, 0)
            bits &= bits - _ONE
        store(by_weight, output, 0, value)


@compiled
def _transpose_bits(words: Array) -> None:
    """Transpose a square of 64 x 64 bits in place, by swapping ever smaller blocks across the diagonal."""
    side, low = np.uint64(32), np.uint64(0xFFFFFFFF)
    while side:
        upper = np.uint64(0)
        while upper < 64:
            differing = ((words[upper] >> side) ^ words[upper + side]) & low
            words[upper] ^= differing << side
            words[upper + side] ^= differing
            upper = (upper + side + _ONE) & ~side
        side >>= _ONE
        low ^= low << side


@compiled
def gather(
    sent: Array, edges: Array, weight: Array, sources: Array, targets: Array, shares: Array, passed: Array
) -> Array:
    """Each node's sum of share * relu(sent[source] + weight @ edge). ``passed`` gets the ReLU's bits."""
    heard, by_input = zeros(len(sent)), _aligned(weight.T)
    for edge in range(len(edges)):
        value = _product(load(sent, sources[edge], 0), edges, edge, by_input)
        passed[edge] = positive_bits(value)
        message = fill(shares[edge]) * where_positive(value, value)
        store(heard, targets[edge], 0, load(heard, targets[edge], 0) + message)
    return heard


@compiled
def gather_back(
    edges: Array,
    weight: Array,
    sources: Array,
    targets: Array,
    shares: Array,
    passed: Array,
    by_heard: Array,
    by_edges: Array,
) -> tuple[Array, Array]:
    """Add to ``by_edges``, and return the gradients of ``sent`` and ``weight``."""
    by_sent, by_weight = zeros(len(by_heard)), np.zeros(weight.shape, np.float32)
    by_sums, marks = zeros(64), np.empty(64, np.uint64)
    by_output = _aligned(weight if weight.shape[1] > 1 else weight[:0])
    for start in range(0, len(edges), 64):
        end = min(start + 64, len(edges))
        for edge in range(start, end):
            marks[edge - start] = passed[edge]
            value = where_bits(passed[edge], fill(shares[edge]) * load(by_heard, targets[edge], 0))
            store(by_sums, edge - start, 0, value)
            store(by_sent, sources[edge], 0, load(by_sent, sources[edge], 0) + value)
        _product_back(by_sums, marks, edges[start:end], by_output, by_edges[start:end], by_weight)
    return by_sent, by_weight


@compiled
def renew(
    as_source: Array,
    as_target: Array,
    edges: Array,
    weight: Array,
    sources: Array,
    targets: Array,
    renewed: Array,
) -> None:
    """``renewed = relu(as_source[source] + as_target[target] + weight @ edge)``."""
    by_input = _aligned(weight.T)
    for edge in range(len(edges)):
        ends = load(as_source, sources[edge], 0) + load(as_target, targets[edge], 0)
        value = _product(ends, edges, edge, by_input)
        store(renewed, edge, 0, where_positive(value, value))


@compiled
def renew_back(
    n_nodes: int,
    edges: Array,
    weight: Array,
    sources: Array,
    targets: Array,
    renewed: Array,
    by_renewed: Array,
    by_edges: Array,
) -> tuple[Array, Array, Array]:
    """Add to ``by_edges``, and return the gradients of ``as_source``, ``as_target`` and ``weight``."""
    by_source, by_target, by_weight = zeros(n_nodes), zeros(n_nodes), np.zeros(weight.shape, np.float32)
    by_sums, marks = zeros(64), np.empty(64, np.uint64)
    by_output = _aligned(weight if weight.shape[1] > 1 else weight[:0])
    for start in range(0, len(edges), 64):
        end = min(start + 64, len(edges))
        for edge in range(start, end):
            marks[edge - start] = positive_bits(load(renewed, edge, 0))
            value = where_positive(load(renewed, edge, 0), load(by_renewed, edge, 0))
            store(by_sums, edge - start, 0, value)
            store(by_source, sources[edge], 0, load(by_source, sources[edge], 0) + value)
            store(by_target, targets[edge], 0, load(by_target, targets[edge], 0) + value)
        _product_back(by_sums, marks, edges[start:end], by_output, by_edges[start:end], by_weight)
    return by_source, by_target, by_weight


@compiled
def pool(values: Array, picks: Array, targets: Array, shares: Array, sums: Array) -> None:
    """``sums[target] += share * values[pick]``. With picks and targets swapped, this is its own gradient."""
    for edge in range(len(picks)):
        value = fill(shares[edge]) * load(values, picks[edge], 0)
        store(sums, targets[edge], 0, load(sums, targets[edge], 0) + value)


@compiled
def rectify(sums: Array, normalise: bool) -> tuple[Array, Array]:
    """Each node's ReLU, scaled to length 1 with ``normalise``, and the factor that scaled it."""
    states, scales = empty(len(sums)), np.ones(len(sums), np.float32)
    for node in range(len(sums)):
        value = where_positive(load(sums, node, 0), load(sums, node, 0))
        if normalise:
            scales[node] = 1 / max(np.sqrt(total(value * value)), _SHORTEST)
        store(states, node, 0, value * fill(scales[node]))
    return states, scales


@compiled
def rectify_back(states: Array, scales: Array, normalise: bool, by_states: Array, by_sums: Array) -> None:
    for node in range(len(states)):
        state, value = load(states, node, 0), load(by_states, node, 0)
        if normalise:
            value = fill(scales[node]) * (value - fill(total(state * value)) * state)
        store(by_sums, node, 0, load(by_sums, node, 0) + where_positive(state, value))


@compiled
def pair(samples: Array, features: Array, weight: Array) -> Array:
    """``weight @ relu(samples[i] + features[j])`` for every i and j."""
    cells = np.empty((len(samples), len(features)), np.float32)
    for sample in range(len(samples)):
        for feature in range(len(features)):
            value = load(samples, sample, 0) + load(features, feature, 0)
            cells[sample, feature] = total(load(weight, 0, 0) * where_positive(value, value))
    return cells


@compiled
def pair_back(samples: Array, features: Array, weight: Array, by_cells: Array) -> tuple[Array, Array, Array]:
    by_samples, by_features, by_weight = zeros(len(samples)), zeros(len(features)), zeros(1)
    for sample in range(len(samples)):
        by_sample = fill(0)
        for feature in range(len(features)):
            passed = where_positive(
                load(samples, sample, 0) + load(features, feature, 0), fill(by_cells[sample, feature])
            )
            by_sample += passed
            store(by_features, feature, 0, load(by_features, feature, 0) + passed)
        store(by_samples, sample, 0, by_sample)
    for nodes, by_nodes in ((samples, by_samples), (features, by_features)):
        for node in range(len(nodes)):
            store(by_weight, 0, 0, load(by_weight, 0, 0) + load(by_nodes, node, 0) * load(nodes, node, 0))
            store(by_nodes, node, 0, load(by_nodes, node, 0) * load(weight, 0, 0))
    return by_samples, by_features, by_weight

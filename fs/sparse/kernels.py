"""The compiled loops over a layer's connections. ``batches`` describes the arrays of values.

A loop is given a span of neurons, so that threads can share a layer: ``starts`` is cut to that span, and
``starts[i]`` to ``starts[i + 1]`` are the connections of its neuron i.
"""

import numpy as np

from featsift.compiled import compiled
from featsift.neural.tiles import dot, multiply_add, store, total, where_positive
from featsift.sparse.batches import WIDTH, Floats, Indices, fill, load, prefetch

_ZERO = np.float32(0)
# Moments below this are flushed to 0, since denormal numbers are slow on many processors.
_TINY = np.float32(1e-30)
# How many connections ahead a loop asks for its tiles.
_AHEAD = np.uint64(6)
# An earlier step's tiles have left the cache, so replay asks sooner: this many connections and sources ahead.
_CONNECTIONS_AHEAD, _SOURCES_AHEAD = np.uint64(24), 8


@compiled
def collect(
    inputs: Floats, starts: Indices, connections: Indices, source: Indices, weight: Floats, sums: Floats
) -> None:
    """Weighted sums, target by target. ``connections`` and ``source`` are grouped by target."""
    final = np.uint64(len(source) - 1)
    for lane in range(0, sums.shape[1], WIDTH):
        for neuron in range(len(sums)):
            value = fill(0)
            for at in range(np.uint64(starts[neuron]), np.uint64(starts[neuron + 1])):
                prefetch(inputs, source[min(at + _AHEAD, final)], lane)
                value = multiply_add(fill(weight[connections[at]]), load(inputs, source[at], lane), value)
            store(sums, neuron, lane, value)


@compiled
def scatter(
    inputs: Floats, slots: Indices, starts: Indices, target: Indices, weight: Floats, sums: Floats
) -> None:
    """Add to the weighted sums, source by source: the faster way when the inputs outgrow the cache."""
    for lane in range(0, sums.shape[1], WIDTH):
        for neuron, slot in enumerate(slots):
            if slot >= 0:
                value = load(inputs, slot, lane)
                for connection in range(np.uint64(starts[neuron]), np.uint64(starts[neuron + 1])):
                    added = multiply_add(
                        fill(weight[connection]), value, load(sums, target[connection], lane)
                    )
                    store(sums, target[connection], lane, added)


@compiled
def backward(
    inputs: Floats,
    slots: Indices,
    errors: Floats,
    starts: Indices,
    target: Indices,
    weight: Floats,
    gradient: Floats,
    input_errors: Floats,
    sensitivity: Floats,
) -> None:
    """Gradients of a layer's weights and inputs.

    The first layer passes an empty ``input_errors``: only the sums of their magnitudes are wanted there.
    """
    gradient[starts[0] : starts[-1]] = 0
    sensitivity[:] = 0
    final = np.uint64(len(target) - 1)
    for lane in range(0, errors.shape[1], WIDTH):
        for neuron, slot in enumerate(slots):
            first, last = np.uint64(starts[neuron]), np.uint64(starts[neuron + 1])
            error = fill(0)
            for connection in range(first, last):
                error = multiply_add(fill(weight[connection]), load(errors, target[connection], lane), error)
            if len(input_errors):
                store(input_errors, neuron, lane, error)
            else:
                positive = where_positive(error, error)
                sensitivity[neuron] += total(positive + positive - error)
            if slot >= 0:
                value = load(inputs, slot, lane)
                for connection in range(first, last):
                    # This fetches what the next neuron will need.
                    prefetch(errors, target[min(connection + last - first, final)], lane)
                    gradient[connection] += dot(value, load(errors, target[connection], lane))


@compiled
def adam(
    values: Floats, gradient: Floats, first: Floats, second: Floats, constants: tuple[np.float32, ...]
) -> None:
    """One Adam step, with the constants of ``rules.adam_constants``."""
    decay1, gain1, decay2, gain2, rate, floor = constants
    for at in range(len(values)):
        mean = decay1 * first[at] + gain1 * gradient[at]
        square = decay2 * second[at] + gain2 * gradient[at] * gradient[at]
        first[at] = _ZERO if abs(mean) < _TINY else mean
        second[at] = _ZERO if square < _TINY else square
        values[at] -= rate * mean / (np.sqrt(square) + floor)


@compiled
def track(
    inputs: Floats,
    slots: Indices,
    errors: Floats,
    size: int,
    decay: float,
    by_source: Floats,
    by_target: Floats,
) -> None:
    """Update the two running factors from which replay estimates a new connection's second moment.

    A target's is its summed squared error. A source's is its squared deviation, summed over the samples with
    each sample's squared errors as the weight.
    """
    gain, lanes = np.float32(1 - decay), range(0, errors.shape[1], WIDTH)
    by_source *= np.float32(decay)
    by_target *= np.float32(decay)
    for lane in lanes:
        by_sample = fill(0)
        for neuron in range(len(errors)):
            squares = load(errors, neuron, lane) * load(errors, neuron, lane)
            by_sample += squares
            by_target[neuron] += gain * total(squares)
        for neuron, slot in enumerate(slots):
            if slot >= 0:
                mean = _ZERO
                for other in lanes:
                    mean += total(load(inputs, slot, other))
                centred = load(inputs, slot, lane) - fill(mean / np.float32(size))
                by_source[neuron] += gain * dot(centred * centred, by_sample)


@compiled
def replay(
    inputs: Floats,
    slots: Indices,
    errors: Floats,
    source: Indices,
    target: Indices,
    gains: tuple[np.float32, np.float32],
    first: Floats,
    second: Floats,
) -> None:
    """Add to some connections' Adam moments what one earlier step would have left in them."""
    final, gradient = np.uint64(len(source) - 1), np.zeros(len(source), np.float32)
    for lane in range(0, errors.shape[1], WIDTH):
        for connection in range(np.uint64(len(source))):
            slot = slots[source[connection]]
            if slot >= 0:
                prefetch(errors, target[min(connection + _CONNECTIONS_AHEAD, final)], lane)
                prefetch(inputs, min(slot + _SOURCES_AHEAD, len(inputs) - 1), lane)
                gradient[connection] += dot(load(inputs, slot, lane), load(errors, target[connection], lane))
    for at in range(len(gradient)):
        first[at] += gains[0] * gradient[at]
        second[at] += gains[1] * gradient[at] * gradient[at]

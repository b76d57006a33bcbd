"""The compiled loops of a training step.

Batches have the shape that ``tiles.allocate`` gives: a neuron's values lie together, so that a link is one
multiply-add of two runs of memory. Lanes past the end of the batch hold 0 throughout.

numba's cache notices edits to this file only. After editing ``tiles.py``, touch this one.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from featsift._compiled import compiled
from featsift.sparse.tiles import SIDE, fill, load, prefetch, store, total, transpose, where_positive

Floats = NDArray[np.float32]
Indices = NDArray[Any]

_ZERO = np.float32(0)
# Batch norm takes each of its stages for this many neurons in turn. They fit in the first-level cache, and
# the processor need not wait for one neuron's sum before it starts on the next.
_BLOCK = 16
# Moments below this are flushed to 0, since denormal numbers are slow on many processors.
_TINY = np.float32(1e-30)


@compiled
def gather(X: Floats, rows: Indices, batch: Floats) -> None:
    """Copy ``X[rows]`` into ``batch``, transposed."""
    flat = batch.reshape(len(batch), -1)
    whole_rows, whole_columns = len(rows) // SIDE * SIDE, len(flat) // SIDE * SIDE
    for start in range(0, whole_columns, 256):
        for lane in range(0, whole_rows, SIDE):
            for column in range(start, min(start + 256, whole_columns), SIDE):
                transpose(X, rows, lane, column, flat)
    for column in range(len(flat)):
        for lane in range(whole_rows if column < whole_columns else 0, len(rows)):
            flat[column, lane] = X[rows[lane], column]
        flat[column, len(rows) :] = 0


@compiled
def forward(
    inputs: Floats, starts: Indices, links: Indices, source: Indices, weight: Floats, sums: Floats
) -> None:
    """Weighted sums. ``links[starts[j]:starts[j + 1]]`` are the links that end at neuron j."""
    # Looked up beforehand, so that the products wait for nothing but their inputs.
    sources, weights = np.empty(len(links), np.uint32), np.empty(len(links), np.float32)
    for at, link in enumerate(links):
        sources[at], weights[at] = source[link], weight[link]
    for neuron in range(len(sums)):
        for part in range(sums.shape[1]):
            value = fill(0)
            for at in range(np.uint64(starts[neuron]), np.uint64(starts[neuron + 1])):
                value += fill(weights[at]) * load(inputs, sources[at], part)
            store(sums, neuron, part, value)


@compiled
def backward(
    inputs: Floats,
    errors: Floats,
    starts: Indices,
    target: Indices,
    weight: Floats,
    gradient: Floats,
    input_errors: Floats,
    sensitivity: Floats,
) -> None:
    """Gradients of a layer's weights and inputs. Links ``starts[i]`` to ``starts[i + 1]`` leave neuron i.

    The first layer passes an empty ``input_errors``: only the sums of their magnitudes are wanted there.
    """
    gradient[:] = 0
    sensitivity[:] = 0
    final = np.uint64(len(target) - 1)
    for neuron in range(len(inputs)):
        first, last = np.uint64(starts[neuron]), np.uint64(starts[neuron + 1])
        for part in range(inputs.shape[1]):
            error = fill(0)
            for link in range(first, last):
                error += fill(weight[link]) * load(errors, target[link], part)
            if len(input_errors):
                store(input_errors, neuron, part, error)
            else:
                positive = where_positive(error, error)
                sensitivity[neuron] += total(positive + positive - error)
            value = load(inputs, neuron, part)
            for link in range(first, last):
                prefetch(errors, target[min(link + last - first, final)], part)  # for the next neuron
                gradient[link] += total(value * load(errors, target[link], part))


@compiled
def activate(
    sums: Floats, live: Floats, size: int, affine: Floats, floor: float, scales: Floats, outputs: Floats
) -> None:
    """Batch norm, then ReLU. ``sums`` is normalised in place, and ``scales`` gets each 1 / deviation.

    ``live`` is 1 in the ``size`` lanes of the batch. ``affine`` holds each neuron's gain and shift.
    On the way, ``scales`` holds the means and then the summed squares.
    """
    parts = range(sums.shape[1])
    for start in range(0, len(sums), _BLOCK):
        block = range(start, min(start + _BLOCK, len(sums)))
        for neuron in block:
            mean = _ZERO
            for part in parts:
                mean += total(load(sums, neuron, part))
            scales[neuron] = mean / size
        for neuron in block:
            for part in parts:
                centred = load(sums, neuron, part) - fill(scales[neuron]) * load(live, 0, part)
                store(sums, neuron, part, centred)
            spread = _ZERO
            for part in parts:
                spread += total(load(sums, neuron, part) * load(sums, neuron, part))
            scales[neuron] = spread
        for neuron in block:
            scales[neuron] = 1 / np.sqrt(scales[neuron] / size + floor)
        for neuron in block:
            for part in parts:
                normal = load(sums, neuron, part) * fill(scales[neuron])
                store(sums, neuron, part, normal)
                value = normal * fill(affine[neuron, 0]) + load(live, 0, part) * fill(affine[neuron, 1])
                store(outputs, neuron, part, where_positive(value, value))


@compiled
def activate_backward(
    errors: Floats,
    normals: Floats,
    outputs: Floats,
    live: Floats,
    size: int,
    affine: Floats,
    scales: Floats,
    gradient: Floats,
) -> None:
    """Carry ``errors`` back through ``activate`` in place, and give the gradient of ``affine``."""
    parts = range(errors.shape[1])
    for start in range(0, len(errors), _BLOCK):
        block = range(start, min(start + _BLOCK, len(errors)))
        for neuron in block:
            for part in parts:
                error = where_positive(load(outputs, neuron, part), load(errors, neuron, part))
                store(errors, neuron, part, error)
        for neuron in block:
            by_gain = by_shift = _ZERO
            for part in parts:
                by_gain += total(load(errors, neuron, part) * load(normals, neuron, part))
                by_shift += total(load(errors, neuron, part))
            gradient[neuron, 0], gradient[neuron, 1] = by_gain, by_shift
        for neuron in block:
            for part in parts:
                error = load(errors, neuron, part) - fill(gradient[neuron, 1] / size) * load(live, 0, part)
                error = error - fill(gradient[neuron, 0] / size) * load(normals, neuron, part)
                store(errors, neuron, part, error * fill(affine[neuron, 0] * scales[neuron]))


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
    inputs: Floats, errors: Floats, size: int, decay: float, by_source: Floats, by_target: Floats
) -> None:
    """Update the two running factors from which replay estimates a new link's second moment.

    A target's is its summed squared error. A source's is its squared deviation, summed over the rows with
    each row's squared errors as the weight.
    """
    by_source *= np.float32(decay)
    by_target *= np.float32(decay)
    parts = range(inputs.shape[1])
    for part in parts:
        by_row = fill(0)
        for neuron in range(len(errors)):
            squares = load(errors, neuron, part) * load(errors, neuron, part)
            by_row += squares
            by_target[neuron] += (1 - decay) * total(squares)
        for neuron in range(len(inputs)):
            mean = _ZERO
            for other in parts:
                mean += total(load(inputs, neuron, other))
            centred = load(inputs, neuron, part) - fill(mean / size)
            by_source[neuron] += (1 - decay) * total(centred * centred * by_row)


@compiled
def replay(
    inputs: Floats,
    errors: Floats,
    source: Indices,
    target: Indices,
    gains: tuple[np.float32, np.float32],
    first: Floats,
    second: Floats,
) -> None:
    """Add to some links' Adam moments what one earlier step would have left in them."""
    for link in range(len(source)):
        gradient = _ZERO
        for part in range(inputs.shape[1]):
            gradient += total(load(inputs, source[link], part) * load(errors, target[link], part))
        first[link] += gains[0] * gradient
        second[link] += gains[1] * gradient * gradient

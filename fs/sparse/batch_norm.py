"""The compiled loops of batch norm with its ReLU."""

import numpy as np

from featsift._compiled import compiled
from featsift._tiles import store, total, where_positive
from featsift.sparse.batches import WIDTH, Floats, fill, load, prefetch

_ZERO = np.float32(0)
# Each stage is taken for this many neurons in turn. They fit in the first-level cache, and the processor need
# not wait for one neuron's sum before it starts on the next.
_BLOCK = 16


@compiled
def activate(
    sums: Floats, live: Floats, size: int, affine: Floats, floor: float, scales: Floats, outputs: Floats
) -> None:
    """Batch norm, then ReLU. ``sums`` is normalised in place, and ``scales`` gets each 1 / deviation.

    ``live`` is 1 in the ``size`` lanes of the batch. ``affine`` holds each neuron's gain and shift.
    On the way, ``scales`` holds the means and then the summed squares.
    """
    parts = range(0, sums.shape[1], WIDTH)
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
    live: Floats,
    size: int,
    affine: Floats,
    scales: Floats,
    gradient: Floats,
) -> None:
    """Carry ``errors`` back through ``activate`` in place, and give the gradient of ``affine``."""
    parts, share = range(0, errors.shape[1], WIDTH), np.float32(1 / size)
    for start in range(0, len(errors), _BLOCK):
        block = range(start, min(start + _BLOCK, len(errors)))
        for neuron in block:
            for part in parts:
                prefetch(normals, min(neuron + _BLOCK, len(errors) - 1), part)
                value = load(normals, neuron, part) * fill(affine[neuron, 0]) + fill(affine[neuron, 1])
                store(errors, neuron, part, where_positive(value, load(errors, neuron, part)))
        for neuron in block:
            by_gain = by_shift = _ZERO
            for part in parts:
                by_gain += total(load(errors, neuron, part) * load(normals, neuron, part))
                by_shift += total(load(errors, neuron, part))
            gradient[neuron, 0], gradient[neuron, 1] = by_gain, by_shift
        for neuron in block:
            for part in parts:
                error = load(errors, neuron, part) - fill(gradient[neuron, 1] * share) * load(live, 0, part)
                error = error - fill(gradient[neuron, 0] * share) * load(normals, neuron, part)
                store(errors, neuron, part, error * fill(affine[neuron, 0] * scales[neuron]))

"""The compiled loops of batch norm with its ReLU.

They go a cache line at a time, since a whole tile would leave no registers for their constants.
"""

import numpy as np

from featsift.compiled import compiled
from featsift.neural.tiles import LINE, multiply_add, of_width, store, total, where_positive
from featsift.sparse.batches import Floats

# Each stage is taken for this many neurons in turn. They fit in the first-level cache, and the processor need
# not wait for one neuron's sum before it starts on the next.
_BLOCK = 16

load, _, fill = of_width(LINE, strict=True)


@compiled
def activate(
    sums: Floats, live: Floats, size: int, affine: Floats, floor: float, scales: Floats, outputs: Floats
) -> None:
    """Batch norm, then ReLU. ``sums`` is normalised in place, and ``scales`` gets each 1 / deviation.

    ``live`` is 1 in the ``size`` lanes of the batch. ``affine`` holds each neuron's gain and shift.
    On the way, ``scales`` holds the means.
    """
    lanes, share = range(0, sums.shape[1], LINE), np.float32(1 / size)
    for start in range(0, len(sums), _BLOCK):
        block = range(start, min(start + _BLOCK, len(sums)))
        for neuron in block:
            added = fill(0)
            for lane in lanes:
                added += load(sums, neuron, lane)
            scales[neuron] = total(added) * share
        for neuron in block:
            less_mean, squares = fill(-scales[neuron]), fill(0)
            for lane in lanes:
                centred = multiply_add(less_mean, load(live, 0, lane), load(sums, neuron, lane))
                store(sums, neuron, lane, centred)
                squares = multiply_add(centred, centred, squares)
            scales[neuron] = np.float32(1) / np.sqrt(total(squares) * share + np.float32(floor))
        for neuron in block:
            scale, gain, shift = fill(scales[neuron]), fill(affine[neuron, 0]), fill(affine[neuron, 1])
            for lane in lanes:
                normal = load(sums, neuron, lane) * scale
                store(sums, neuron, lane, normal)
                value = multiply_add(normal, gain, shift)
                store(outputs, neuron, lane, where_positive(value, value) * load(live, 0, lane))


@compiled
def activate_backward(
    errors: Floats, normals: Floats, live: Floats, size: int, affine: Floats, scales: Floats, gradient: Floats
) -> None:
    """Carry ``errors`` back through ``activate`` in place, and give the gradient of ``affine``."""
    lanes, share = range(0, errors.shape[1], LINE), np.float32(1 / size)
    for start in range(0, len(errors), _BLOCK):
        block = range(start, min(start + _BLOCK, len(errors)))
        for neuron in block:
            gain, shift = fill(affine[neuron, 0]), fill(affine[neuron, 1])
            by_gain = by_shift = fill(0)
            for lane in lanes:
                normal = load(normals, neuron, lane)
                error = where_positive(multiply_add(normal, gain, shift), load(errors, neuron, lane))
                store(errors, neuron, lane, error)
                by_gain, by_shift = multiply_add(error, normal, by_gain), by_shift + error
            gradient[neuron, 0], gradient[neuron, 1] = total(by_gain), total(by_shift)
        for neuron in block:
            slope, mean = fill(gradient[neuron, 0] * share), fill(gradient[neuron, 1] * share)
            scale = fill(affine[neuron, 0] * scales[neuron])
            for lane in lanes:
                fitted = multiply_add(slope, load(normals, neuron, lane), mean * load(live, 0, lane))
                store(errors, neuron, lane, (load(errors, neuron, lane) - fitted) * scale)

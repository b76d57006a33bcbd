"""The loss of the fast engine, with every sum in a fixed order.

``exp`` and ``log`` are taken in float64 and rounded to float32. That hides the last bits, in which
implementations of the two differ.
"""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from featsift.compiled import compiled
from featsift.sparse.batches import Floats

# Exponents stop here, since denormal numbers are slow.
_LEAST_EXPONENT = -40.0


def mean_loss(outputs: Floats, truth: NDArray[Any], errors: Floats) -> float:
    """Squared error for one output, or else cross-entropy. ``errors`` gets the gradient of the mean.

    Both arrays have a row for each output and a lane for each sample. Further lanes are left alone.
    """
    loss: float = (_squared_error if len(outputs) == 1 else _cross_entropy)(outputs, truth, errors)
    return loss


@compiled
def _squared_error(outputs: Floats, truth: Floats, errors: Floats) -> float:
    loss, share = 0.0, np.float32(2 / len(truth))
    for sample in range(len(truth)):
        error = outputs[0, sample] - truth[sample]
        loss += error * error
        errors[0, sample] = error * share
    return loss / len(truth)


@compiled
def _cross_entropy(outputs: Floats, truth: NDArray[np.int64], errors: Floats) -> float:
    loss, share = 0.0, 1 / len(truth)
    for sample, label in enumerate(truth):
        peak, total = np.float64(outputs[:, sample].max()), 0.0
        for output in range(len(outputs)):
            exponent = outputs[output, sample] - peak
            errors[output, sample] = math.exp(_LEAST_EXPONENT if exponent < _LEAST_EXPONENT else exponent)
            total += errors[output, sample]
        loss += np.float32(math.log(total)) + (peak - outputs[label, sample])
        for output in range(len(outputs)):
            chance = errors[output, sample] / total
            errors[output, sample] = (chance - 1 if output == label else chance) * share
    return loss / len(truth)


@compiled
def sum_lanes(errors: Floats, sums: Floats) -> None:
    """Each output's sum, from the first lane to the last."""
    for output in range(len(errors)):
        total = 0.0
        for error in errors[output]:
            total += error
        sums[output] = total

"""The penalty at which LassoNet's path starts."""

from math import ceil

import numpy as np

from featsift.base import Array
from featsift.baselines._lassonet_kernels import hier_prox, joined, masses

# The constants of the lassonet package's search.
_SMALLEST_STEP, _MOST_REPEATS, _STALLED, _HEAD_START = 2e-6, 10_000, 1e-5, 20


def first_penalty(skip: Array, first: Array, M: float, rate: float) -> float:
    """What the package's search finds for these weights, without its thousands of proximal steps.

    It doubles the step of Hier-Prox until repeating that alone removes a feature, and gives up on a step once
    no skip weight moves. Each repeat takes exactly one step off every feature's mass, so k repeats are one
    k-fold step, and the least mass says how many are needed. Moves only get smaller, so the last one decides.
    """
    weights, n_hidden, n_outputs = joined(skip, first), first.shape[1], skip.shape[1]
    mass = masses(weights, n_hidden, n_outputs, M)

    def skip_after(step: float) -> Array:
        shrunk = weights.copy()
        hier_prox(shrunk, n_hidden, n_outputs, step, M, np.zeros(len(shrunk), dtype=np.float32))
        return shrunk[:, n_hidden : n_hidden + n_outputs]

    step = _SMALLEST_STEP
    while step < mass.max():
        repeats = max(1, ceil(float(mass.min()) / step))
        if repeats <= _MOST_REPEATS:
            last_move = skip_after(repeats * step) - skip_after((repeats - 1) * step)
            if np.abs(last_move).max() >= _STALLED:
                break
        step *= 2
    return step / (_HEAD_START * rate)

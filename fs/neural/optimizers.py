"""Optimisers over one flat array, each in one compiled pass."""

import numpy as np

from featsift.base import Array
from featsift.compiled import compiled
from featsift.threads import cut, spread

_FIRST, _SECOND = 0.9, 0.999
# Moments below this are flushed to 0, since denormal numbers are slow on many processors.
_TINY = np.float32(1e-30)
_VALUES_PER_THREAD = 1 << 17


class Adam:
    """Kingma and Ba, 2015, with torch's defaults. ``step`` changes ``values`` by what ``gradients`` holds."""

    epsilon = 1e-8

    def __init__(self, values: Array, gradients: Array, rate: float) -> None:
        self.rate, self.steps = rate, 0
        arrays = values, gradients, np.zeros_like(values), np.zeros_like(values)
        self._parts = [
            [each[span] for each in arrays] for span in cut(len(values), len(values), _VALUES_PER_THREAD)
        ]

    def step(self) -> None:
        self.steps += 1
        root = (1 - _SECOND**self.steps) ** 0.5
        on_gradient, on_moment = (self.rate * root * share for share in self._shares())
        spread(lambda arrays: _update(*arrays, on_gradient, on_moment, self.epsilon * root), self._parts)

    def _shares(self) -> tuple[float, float]:
        """How much of the gradient, and of its running mean, makes this step's direction."""
        return 0.0, 1 / (1 - _FIRST**self.steps)


class Nadam(Adam):
    """Dozat, 2016, with the momentum schedule and the epsilon of Keras."""

    epsilon = 1e-7
    _product = 1.0

    def _shares(self) -> tuple[float, float]:
        now, ahead = (_FIRST * (1 - 0.5 * 0.96 ** (0.004 * step)) for step in (self.steps, self.steps + 1))
        self._product *= now
        return (1 - now) / (1 - self._product), ahead / (1 - self._product * ahead)


class Momentum:
    """Stochastic gradient descent with momentum, as torch has it."""

    def __init__(self, values: Array, gradients: Array, rate: float, momentum: float) -> None:
        self._arguments = values, gradients, np.zeros_like(values), np.float32(rate), np.float32(momentum)

    def step(self) -> None:
        _descend(*self._arguments)


@compiled
def _descend(
    values: Array, gradients: Array, velocity: Array, rate: np.float32, momentum: np.float32
) -> None:
    for at in range(len(values)):
        velocity[at] = momentum * velocity[at] + gradients[at]
        values[at] -= rate * velocity[at]


@compiled
def _update(
    values: Array, gradients: Array, first: Array, second: Array, direct: float, mean: float, epsilon: float
) -> None:
    on_gradient, on_moment, floor, zero = (
        np.float32(direct),
        np.float32(mean),
        np.float32(epsilon),
        np.float32(0),
    )
    for at in range(len(values)):
        gradient = gradients[at]
        moment = first[at] + np.float32(1 - _FIRST) * (gradient - first[at])
        square = second[at] + np.float32(1 - _SECOND) * (gradient * gradient - second[at])
        first[at] = zero if abs(moment) < _TINY else moment
        second[at] = zero if square < _TINY else square
        values[at] -= (on_gradient * gradient + on_moment * moment) / (np.sqrt(square) + floor)

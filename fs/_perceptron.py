"""A float32 MLP in NumPy, for methods that take many thousands of tiny steps.

At that size torch spends most of a step on bookkeeping. Tests hold these gradients to torch's.
"""

from collections.abc import Sequence
from itertools import pairwise
from typing import Literal

import numpy as np

from featsift._base import Array
from featsift._optimizers import Adam

_HALF = np.float32(0.5)


def sigmoid(values: Array) -> Array:
    """The logistic function through tanh, which NumPy vectorises and which cannot overflow."""
    result = values * _HALF
    np.tanh(result, out=result)
    result *= _HALF
    result += _HALF
    return result


def softmax(values: Array) -> Array:
    """Along the last axis. Nothing falls below e^-40 of the largest, since denormal numbers are slow."""
    result = np.exp(np.maximum(values - values.max(axis=-1, keepdims=True), -40))
    result /= result.sum(axis=-1, keepdims=True)
    return result


def losses(outputs: Array, truth: Array) -> tuple[Array, Array]:
    """Each row's loss, and the gradient of their mean: squared error for one output, or cross-entropy."""
    if outputs.shape[1] == 1:
        error = outputs - truth[:, None]
        return error[:, 0] ** 2, error * (2 / len(truth))
    gradient, right = softmax(outputs), (np.arange(len(truth)), truth)
    each = -np.log(gradient[right])
    gradient[right] -= 1
    gradient /= len(truth)
    return each, gradient


class Perceptron:
    """Affine layers with an activation between them: Glorot-uniform weights (inputs x outputs), zero biases.

    ``forward`` and ``backward`` can start and stop at a layer, for a caller that has a faster way through
    the ones before it. The first ``frozen`` layers are not trained.
    """

    def __init__(
        self,
        widths: Sequence[int],
        rng: np.random.Generator,
        rate: float,
        activation: Literal["relu", "sigmoid"] = "relu",
        optimizer: type[Adam] = Adam,
        frozen: int = 0,
    ) -> None:
        self._rectified, self._frozen = activation == "relu", frozen
        shapes = [(inputs + 1, outputs) for inputs, outputs in pairwise(widths)]
        starts = np.cumsum([0, *(rows * columns for rows, columns in shapes)])
        self.values, gradients = np.zeros((2, starts[-1]), dtype=np.float32)

        def views(flat: Array) -> tuple[list[Array], list[Array]]:
            blocks = [
                flat[a:b].reshape(shape) for (a, b), shape in zip(pairwise(starts), shapes, strict=True)
            ]
            return [block[:-1] for block in blocks], [block[-1] for block in blocks]

        self.weights, self.biases = views(self.values)
        self.weight_gradients, self.bias_gradients = views(gradients)
        for weight in self.weights:
            weight[:] = rng.uniform(-1, 1, weight.shape) * (6 / sum(weight.shape)) ** 0.5
        self.optimizer = optimizer(self.values[starts[frozen] :], gradients[starts[frozen] :], rate)
        self._inputs: dict[int, Array] = {}

    def forward(self, values: Array, start: int = 0) -> Array:
        """The last layer's sums, from the inputs, or from the sums of the layer before ``start``."""
        for depth in range(start, len(self.weights)):
            if depth:
                values = np.maximum(values, 0) if self._rectified else sigmoid(values)
            self._inputs[depth] = values
            values = values @ self.weights[depth]
            values += self.biases[depth]
        return values

    def backward(self, gradient: Array, stop: int = 0) -> Array:
        """Set the gradients of the layers from ``stop`` on, for the latest ``forward``.

        Returns the gradient of the sums of the layer before ``stop``, or of the first layer's if it is 0.
        """
        ones = np.ones(len(gradient), dtype=np.float32)
        for depth in reversed(range(stop, len(self.weights))):
            inputs = self._inputs[depth]
            if depth >= self._frozen:
                np.dot(inputs.T, gradient, out=self.weight_gradients[depth])
                np.dot(ones, gradient, out=self.bias_gradients[depth])
            if depth:
                gradient = np.dot(gradient, self.weights[depth].T)
                gradient *= inputs > 0 if self._rectified else inputs - inputs * inputs
        return gradient

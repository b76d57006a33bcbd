"""A float32 MLP in NumPy, for methods that take many thousands of tiny steps.

At that size torch spends most of a step on bookkeeping. Tests hold these gradients to torch's.
"""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from featsift.base import Array
from featsift.neural.activations import LINEAR, RELU, activate, pass_back
from featsift.neural.optimizers import Adam


class Perceptron:
    """Affine layers with an activation between them: Glorot-uniform weights (inputs x outputs), zero biases.

    The first ``frozen`` layers are not trained.
    """

    def __init__(
        self,
        widths: Sequence[int],
        rng: np.random.Generator,
        rate: float,
        activation: int = RELU,
        optimizer: type[Adam] = Adam,
        frozen: int = 0,
    ) -> None:
        self._activation, self._frozen = activation, frozen
        shapes = [(inputs + 1, outputs) for inputs, outputs in pairwise(widths)]
        starts = np.cumsum([0, *(rows * columns for rows, columns in shapes)])
        self.values, self.gradients = np.zeros((2, starts[-1]), dtype=np.float32)

        def views(flat: Array) -> tuple[list[Array], list[Array]]:
            blocks = [
                flat[a:b].reshape(shape) for (a, b), shape in zip(pairwise(starts), shapes, strict=True)
            ]
            return [block[:-1] for block in blocks], [block[-1] for block in blocks]

        self.weights, self.biases = views(self.values)
        self.weight_gradients, self.bias_gradients = views(self.gradients)
        for weight in self.weights:
            weight[:] = rng.uniform(-1, 1, weight.shape) * (6 / sum(weight.shape)) ** 0.5
        self.optimizer = optimizer(self.values[starts[frozen] :], self.gradients[starts[frozen] :], rate)
        self._outputs: list[Array] = []

    def forward(self, X: Array) -> Array:
        """The last layer's sums."""
        return self.forward_from(X @ self.weights[0])

    def forward_from(self, products: Array) -> Array:
        """As ``forward``, for a caller that has multiplied by the first layer's weights itself."""
        self._outputs = []
        for weight, bias in zip(self.weights[1:], self.biases, strict=False):
            self._outputs.append(activate(products, bias, self._activation))
            products = np.dot(self._outputs[-1], weight)
        self._outputs.append(activate(products, self.biases[-1], LINEAR))
        return self._outputs[-1]

    def backward(self, gradient: Array, X: Array | None = None) -> Array:
        """Set the gradients for the latest forward pass, and return that of the first layer's sums.

        The first layer's weights get theirs only if that pass's ``X`` is given.
        """
        pass_back(gradient, gradient, LINEAR, self.bias_gradients[-1])
        for depth in reversed(range(1, len(self.weights))):
            inputs = self._outputs[depth - 1]
            if depth >= self._frozen:
                np.dot(inputs.T, gradient, out=self.weight_gradients[depth])
            gradient = np.dot(gradient, self.weights[depth].T)
            pass_back(gradient, inputs, self._activation, self.bias_gradients[depth - 1])
        if X is not None:
            np.dot(X.T, gradient, out=self.weight_gradients[0])
        return gradient

"""Batch attention with hand-written gradients.

Two savings leave the result as it is. The mean over a batch moves in front of the attention's second layer,
which is then a product with one vector. The attention scales the predictor's first weights, not the rows, so
no gradient of the rows is needed.
"""

from collections.abc import Sequence

import numpy as np

from featsift._base import Array
from featsift._perceptron import Perceptron, losses, softmax


class FastEngine:
    """``attention`` maps a row to logits through one tanh layer. ``predictor`` reads the weighted row."""

    def __init__(
        self,
        n_columns: int,
        width: int,
        head: Sequence[int],
        n_outputs: int,
        rng: np.random.Generator,
        rate: float,
    ) -> None:
        self.attention = Perceptron([n_columns, width, n_columns], rng, rate)
        self.predictor = Perceptron([n_columns, *head, n_outputs], rng, rate)
        self._scaled = np.empty_like(self.predictor.weights[0])

    def logits(self, X: Array) -> Array:
        return self._units(X) @ self.attention.weights[1] + self.attention.biases[1]

    def step(self, X: Array, y: Array) -> float:
        loss = self.set_gradients(X, y)
        self.attention.optimizer.step()
        self.predictor.optimizer.step()
        return loss

    def set_gradients(self, X: Array, y: Array) -> float:
        attention, predictor = self.attention, self.predictor
        ones, units = np.ones(len(X), dtype=np.float32), self._units(X)
        pooled = ones @ units / len(X)
        alpha = softmax(pooled @ attention.weights[1] + attention.biases[1])
        sums = X @ np.multiply(predictor.weights[0], alpha[:, None], out=self._scaled)
        sums += predictor.biases[0]
        each, gradient = losses(predictor.forward(sums, start=1), y)

        gradient = predictor.backward(gradient, stop=1)
        np.dot(ones, gradient, out=predictor.bias_gradients[0])
        by_scaled = np.dot(X.T, gradient, out=predictor.weight_gradients[0])
        by_alpha = np.einsum("ij,ij->i", by_scaled, predictor.weights[0])
        by_scaled *= alpha[:, None]
        by_logits = np.multiply(alpha, by_alpha - alpha @ by_alpha, out=attention.bias_gradients[1])
        np.multiply(pooled[:, None], by_logits, out=attention.weight_gradients[1])
        by_sums = (1 - units * units) * (attention.weights[1] @ by_logits / len(X))
        np.dot(ones, by_sums, out=attention.bias_gradients[0])
        np.dot(X.T, by_sums, out=attention.weight_gradients[0])
        return float(each.sum()) / len(X)

    def _units(self, X: Array) -> Array:
        sums = X @ self.attention.weights[0]
        sums += self.attention.biases[0]
        return np.tanh(sums, out=sums)

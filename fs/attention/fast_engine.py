"""Batch attention with hand-written gradients.

Two shortcuts save work without changing the result. The mean over a batch moves in front of the attention's
second layer, which is then a product with one vector. The attention scales the predictor's first weights, not
the samples, so no gradient of the samples is needed.
"""

from collections.abc import Sequence
from functools import reduce
from operator import iadd

import numpy as np

from featsift.base import Array
from featsift.compiled import reordered
from featsift.neural.activations import TANH, activate, losses, pass_back, softmax
from featsift.neural.perceptron import Perceptron
from featsift.threads import cut, spread

_FEATURES_PER_THREAD = 1024


class FastEngine:
    """``attention`` maps a sample to logits through one tanh layer. ``predictor`` reads weighted samples."""

    def __init__(
        self,
        n_features: int,
        width: int,
        head: Sequence[int],
        n_outputs: int,
        rng: np.random.Generator,
        rate: float,
    ) -> None:
        self.attention = Perceptron([n_features, width, n_features], rng, rate)
        self.predictor = Perceptron([n_features, *head, n_outputs], rng, rate)
        self._scaled = np.empty_like(self.predictor.weights[0])
        self._spans = cut(n_features, n_features, _FEATURES_PER_THREAD)

    def logits(self, X: Array) -> Array:
        return self._units(X) @ self.attention.weights[1] + self.attention.biases[1]

    def step(self, X: Array, y: Array) -> float:
        loss = self.set_gradients(X, y)
        self.attention.optimizer.step()
        self.predictor.optimizer.step()
        return loss

    def set_gradients(self, X: Array, y: Array) -> float:
        attention, predictor, units = self.attention, self.predictor, self._units(X)
        pooled = _mean(units)
        alpha = softmax(np.dot(pooled, attention.weights[1]) + attention.biases[1][None])[0]
        _scale_rows(predictor.weights[0], alpha, self._scaled)
        each, gradient = losses(predictor.forward_from(self._times(X, self._scaled)), y)

        self._times_back(X, predictor.backward(gradient), predictor.weight_gradients[0])
        by_logits = attention.bias_gradients[1]
        _attend_back(predictor.weights[0], alpha, predictor.weight_gradients[0], by_logits)
        by_sums = _pool_back(pooled, attention.weights[1], by_logits, len(X), attention.weight_gradients[1])
        pass_back(by_sums, units, TANH, attention.bias_gradients[0])
        self._times_back(X, by_sums, attention.weight_gradients[0])
        return float(each.sum()) / len(X)

    def _units(self, X: Array) -> Array:
        return activate(self._times(X, self.attention.weights[0]), self.attention.biases[0], TANH)

    def _times(self, X: Array, weights: Array) -> Array:
        return reduce(iadd, spread(lambda span: X[:, span] @ weights[span], self._spans))

    def _times_back(self, X: Array, by_sums: Array, by_weights: Array) -> None:
        spread(lambda span: np.matmul(X.T[span], by_sums, out=by_weights[span]), self._spans)


@reordered
def _mean(samples: Array) -> Array:
    total = np.zeros(samples.shape[1], np.float32)
    for sample in range(len(samples)):
        for at in range(len(total)):
            total[at] += samples[sample, at]
    return total / np.float32(len(samples))


@reordered
def _scale_rows(weights: Array, alpha: Array, scaled: Array) -> None:
    for feature in range(len(weights)):
        factor = alpha[feature]
        for at in range(weights.shape[1]):
            scaled[feature, at] = factor * weights[feature, at]


@reordered
def _attend_back(weights: Array, alpha: Array, gradient: Array, by_logits: Array) -> None:
    """Turn the scaled weights' ``gradient`` into that of the weights, and give that of alpha's logits."""
    mean = np.float32(0)
    for feature in range(len(weights)):
        by_alpha, factor = np.float32(0), alpha[feature]
        for at in range(weights.shape[1]):
            by_alpha += gradient[feature, at] * weights[feature, at]
            gradient[feature, at] *= factor
        by_logits[feature] = by_alpha
        mean += factor * by_alpha
    for feature in range(len(weights)):
        by_logits[feature] = alpha[feature] * (by_logits[feature] - mean)


@reordered
def _pool_back(pooled: Array, weights: Array, by_logits: Array, n_samples: int, by_weights: Array) -> Array:
    """Give the gradient of the second layer's weights, and return that of each sample's units."""
    by_units = np.empty((n_samples, len(pooled)), np.float32)
    for unit in range(len(pooled)):
        total, factor = np.float32(0), pooled[unit]
        for at in range(len(by_logits)):
            total += weights[unit, at] * by_logits[at]
            by_weights[unit, at] = factor * by_logits[at]
        by_units[0, unit] = total / n_samples
    for sample in range(1, n_samples):
        for unit in range(len(pooled)):
            by_units[sample, unit] = by_units[0, unit]
    return by_units

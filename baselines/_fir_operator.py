"""FIR's operator: the network that learns the target from masked samples."""

import numpy as np

from featsift.base import Array
from featsift.compiled import reordered
from featsift.neural.activations import losses
from featsift.neural.perceptron import Perceptron


class Operator(Perceptron):
    """An MLP on [x * mask; mask], whose first layer touches only the features of each mask."""

    def measure(self, X: Array, y: Array, masks: Array, learn: bool = False) -> Array:
        """Each mask's mean loss on the samples. With ``learn``, also set the gradients of their mean."""
        kept = np.ones((len(masks), masks.shape[1] + 1, len(X)), dtype=np.float32)
        kept[:, :-1] = X.T[masks]
        outputs = self.forward_from(_products(kept, masks, self.weights[0]))
        each, gradient = losses(outputs, np.tile(y, len(masks)))
        if learn:
            _gradient(kept, masks, self.backward(gradient), self.weight_gradients[0])
        return each.reshape(len(masks), -1).mean(axis=1)


@reordered
def _products(kept: Array, masks: Array, weights: Array) -> Array:
    """The first layer's products, with a row for each mask and sample.

    ``kept`` has the values of each mask's features, and then ones, which stand for the mask's bits.
    """
    (n_masks, k), (n_features, width) = masks.shape, (len(weights) // 2, weights.shape[1])
    products, own = (
        np.empty((n_masks, kept.shape[2], width), np.float32),
        np.empty((k + 1, width), np.float32),
    )
    for mask in range(n_masks):
        own[k] = 0
        for place, feature in enumerate(masks[mask].astype(np.uint64)):
            for unit in range(width):
                own[place, unit] = weights[feature, unit]
                own[k, unit] += weights[np.uint64(n_features) + feature, unit]
        np.dot(kept[mask].T, own, products[mask])
    return products.reshape(-1, width)


@reordered
def _gradient(kept: Array, masks: Array, by_products: Array, by_weights: Array) -> None:
    """Set ``by_weights`` to the gradient of the weights in ``_products``."""
    (n_masks, k), (n_features, width) = masks.shape, (len(by_weights) // 2, by_weights.shape[1])
    by_weights[:] = 0
    for mask in range(n_masks):
        own = np.dot(kept[mask], by_products.reshape(n_masks, -1, width)[mask])
        for place, feature in enumerate(masks[mask].astype(np.uint64)):
            for unit in range(width):
                by_weights[feature, unit] += own[place, unit]
                by_weights[np.uint64(n_features) + feature, unit] += own[k, unit]

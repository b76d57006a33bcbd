"""FIR's masks: random ones, small changes to one, and the search for the best. A mask lists its features."""

import numpy as np

from featsift.base import Array
from featsift.compiled import compiled
from featsift.neural.perceptron import Perceptron


def random_masks(rng: np.random.Generator, count: int, k: int, n_features: int) -> Array:
    """``count`` uniform draws of ``k`` distinct features."""
    return _deal(rng.random((count, k)), n_features)


@compiled
def _deal(uniforms: Array, n_features: int) -> Array:
    deck, hands = np.arange(n_features), np.empty(uniforms.shape, np.int64)
    for hand in range(len(hands)):
        for place in range(uniforms.shape[1]):
            other = place + int(uniforms[hand, place] * (n_features - place))
            deck[place], deck[other] = deck[other], deck[place]
            hands[hand, place] = deck[place]
    return hands


def perturb(rng: np.random.Generator, mask: Array, count: int, n_features: int) -> Array:
    """``count`` copies of a mask, each with two of its features swapped for others."""
    outside = np.delete(np.arange(n_features), mask)
    swaps = min(2, len(mask), len(outside))
    copies, entering = np.tile(mask, (count, 1)), outside[random_masks(rng, count, swaps, len(outside))]
    copies[np.arange(count)[:, None], random_masks(rng, count, swaps, len(mask))] = entering
    return copies


def as_bits(masks: Array, n_features: int) -> Array:
    bits = np.zeros((len(masks), n_features), dtype=np.float32)
    bits[np.arange(len(masks))[:, None], masks] = 1
    return bits


def search(selector: Perceptron, k: int, rounds: int) -> tuple[Array, Array]:
    """A mask for which ``selector`` predicts a low loss, and each feature's importance there."""
    n_features = len(selector.weights[0])

    def loss_and_importance(bits: Array) -> tuple[float, Array]:
        loss = selector.forward(bits)
        return loss.item(), -(selector.weights[0] @ selector.backward(np.ones_like(loss))[0])

    mask = np.argsort(
        -loss_and_importance(np.full((1, n_features), 0.5, dtype=np.float32))[1], kind="stable"
    )[:k]
    loss, importance = loss_and_importance(as_bits(mask[None], n_features))
    for _ in range(rounds):
        outside = np.delete(np.arange(n_features), mask)
        # Each harmful feature in turn may leave; failing those, the least useful one.
        leaving = np.append(np.flatnonzero(importance[mask] < 0), importance[mask].argmin())
        trials = np.tile(mask, (len(leaving), 1))
        trials[np.arange(len(leaving)), leaving] = outside[importance[outside].argmax()]
        better = np.flatnonzero(selector.forward(as_bits(trials, n_features))[:, 0] < loss)
        if not len(better):
            break
        mask = trials[better[0]]
        loss, importance = loss_and_importance(as_bits(mask[None], n_features))
    return mask, importance

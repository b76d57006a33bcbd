"""FIR's masks: random ones, small changes to one, and the search for the best. A mask lists its columns."""

import numpy as np

from featsift.base import Array
from featsift.compiled import compiled
from featsift.neural.perceptron import Perceptron


def random_masks(rng: np.random.Generator, count: int, k: int, n_columns: int) -> Array:
    """``count`` uniform draws of ``k`` distinct columns."""
    return _deal(rng.random((count, k)), n_columns)


@compiled
def _deal(uniforms: Array, n_columns: int) -> Array:
    deck, hands = np.arange(n_columns), np.empty(uniforms.shape, np.int64)
    for hand in range(len(hands)):
        for place in range(uniforms.shape[1]):
            other = place + int(uniforms[hand, place] * (n_columns - place))
            deck[place], deck[other] = deck[other], deck[place]
            hands[hand, place] = deck[place]
    return hands


def perturb(rng: np.random.Generator, mask: Array, count: int, n_columns: int) -> Array:
    """``count`` copies of a mask, each with two of its columns swapped for others."""
    outside = np.delete(np.arange(n_columns), mask)
    swaps = min(2, len(mask), len(outside))
    copies, entering = np.tile(mask, (count, 1)), outside[random_masks(rng, count, swaps, len(outside))]
    copies[np.arange(count)[:, None], random_masks(rng, count, swaps, len(mask))] = entering
    return copies


def as_bits(masks: Array, n_columns: int) -> Array:
    bits = np.zeros((len(masks), n_columns), dtype=np.float32)
    bits[np.arange(len(masks))[:, None], masks] = 1
    return bits


def search(selector: Perceptron, k: int, rounds: int) -> tuple[Array, Array]:
    """A mask for which ``selector`` predicts a low loss, and each column's importance there."""
    n_columns = len(selector.weights[0])

    def probe(bits: Array) -> tuple[float, Array]:
        loss = selector.forward(bits)
        return loss.item(), -(selector.weights[0] @ selector.backward(np.ones_like(loss))[0])

    mask = np.argsort(-probe(np.full((1, n_columns), 0.5, dtype=np.float32))[1], kind="stable")[:k]
    loss, importance = probe(as_bits(mask[None], n_columns))
    for _ in range(rounds):
        outside = np.delete(np.arange(n_columns), mask)
        # Each harmful column in turn may leave; failing those, the least useful one.
        leaving = np.append(np.flatnonzero(importance[mask] < 0), importance[mask].argmin())
        trials = np.tile(mask, (len(leaving), 1))
        trials[np.arange(len(leaving)), leaving] = outside[importance[outside].argmax()]
        better = np.flatnonzero(selector.forward(as_bits(trials, n_columns))[:, 0] < loss)
        if not len(better):
            break
        mask = trials[better[0]]
        loss, importance = probe(as_bits(mask[None], n_columns))
    return mask, importance

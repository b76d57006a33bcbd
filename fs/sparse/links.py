"""The live links of one layer: their storage, their two indexes, and SET's drop and regrowth."""

import numpy as np

from featsift._compiled import compiled
from featsift.sparse.kernels import Floats, Indices
from featsift.sparse.rules import Wiring, draw_positions


class Links:
    """Parallel arrays with one entry a link, sorted by source and then target.

    ``state`` has three rows: the weights and Adam's two moments.
    """

    def __init__(self, wiring: Wiring) -> None:
        self.n_inputs, self.n_outputs = wiring.n_inputs, wiring.n_outputs
        self.source, self.target = (
            part.astype(np.uint32) for part in np.divmod(wiring.positions, wiring.n_outputs)
        )
        self.state = np.zeros((3, len(self.source)), dtype=np.float32)
        self.state[0] = wiring.weights
        self._index()

    def __len__(self) -> int:
        return len(self.source)

    @property
    def dense(self) -> bool:
        return len(self) == self.n_inputs * self.n_outputs

    def rewire(self, rng: np.random.Generator, count: int, regrow: bool) -> Indices:
        """Drop the ``count`` weakest links, and grow as many at random. Return where the new ones are.

        New links have weight and moments 0. Among equally weak links, the earlier ones go.
        """
        strength = np.abs(self.state[0])
        limit = np.partition(strength, count - 1)[count - 1]
        weak = strength < limit
        weak[np.flatnonzero(strength == limit)[: count - np.count_nonzero(weak)]] = True
        kept = np.flatnonzero(~weak)
        ranks = draw_positions(rng, self.n_inputs * self.n_outputs - len(kept), count if regrow else 0)
        self.source, self.target, self.state, born = _merge(
            self.source, self.target, self.state, kept, ranks, self.n_outputs
        )
        self._index()
        return born

    def _index(self) -> None:
        self.leaving = _starts(self.source, self.n_inputs)
        self.arriving = _starts(self.target, self.n_outputs)
        self.by_target = _group(self.target, self.arriving)


@compiled
def _merge(
    source: Indices, target: Indices, state: Floats, kept: Indices, ranks: Indices, n_outputs: int
) -> tuple[Indices, Indices, Floats, Indices]:
    """Interleave the ``kept`` links with new ones. A rank counts free positions, so none can collide."""
    size = len(kept) + len(ranks)
    new_source, new_target = np.empty(size, np.uint32), np.empty(size, np.uint32)
    new_state = np.zeros((3, size), np.float32)
    born = np.empty(len(ranks), np.int64)
    placed = 0
    for passed in range(len(kept) + 1):
        # The new links due before this kept one are those whose rank is below the free positions before it.
        link = np.uint64(kept[passed] if passed < len(kept) else 0)
        free = np.int64(source[link]) * n_outputs + np.int64(target[link]) - passed
        while placed < len(ranks) and (ranks[placed] < free or passed == len(kept)):
            born[placed] = placed + passed
            new_source[placed + passed], new_target[placed + passed] = divmod(
                ranks[placed] + passed, n_outputs
            )
            placed += 1
        if passed < len(kept):
            at = np.uint64(placed + passed)
            new_source[at], new_target[at] = source[link], target[link]
            for row in range(3):
                new_state[row, at] = state[row, link]
    return new_source, new_target, new_state, born


@compiled
def _starts(neurons: Indices, n_neurons: int) -> Indices:
    """Where each neuron's links begin once they are grouped by neuron, and then their total."""
    counts = np.zeros(n_neurons + 1, np.int64)
    for neuron in neurons:
        counts[neuron + np.uint32(1)] += 1
    return np.cumsum(counts)


@compiled
def _group(neurons: Indices, starts: Indices) -> Indices:
    """A stable counting sort of the links by neuron."""
    next_free = starts.astype(np.uint64)
    order = np.empty(len(neurons), np.uint32)
    for link, neuron in enumerate(neurons):
        order[next_free[neuron]] = link
        next_free[neuron] += np.uint64(1)
    return order

"""A layer of the fast engine: its forward and backward passes, and how new connections start."""

from collections.abc import Iterable
from functools import partial, reduce
from operator import iadd
from typing import Any

import numpy as np

from featsift.sparse import batches, kernels
from featsift.sparse.batches import Batch, Floats, Indices, allocate
from featsift.sparse.connections import Connections
from featsift.sparse.rules import DECAY1, DECAY2, LEAST_ENERGY, Wiring
from featsift.threads import spread


class Layer(Connections):
    """With ``lasting``, connections live for enough steps that grouping them by target pays off."""

    def __init__(self, wiring: Wiring, lasting: bool) -> None:
        super().__init__(wiring)
        self._lasting = lasting
        self._gradient = np.empty(len(self), dtype=np.float32)
        self._factors = np.zeros(self.n_inputs, dtype=np.float32), np.zeros(self.n_outputs, dtype=np.float32)

    def forward(self, inputs: Batch, sums: Floats) -> None:
        in_cache = len(inputs.values) == self.n_inputs and inputs.values.nbytes <= batches.KEPT_BYTES
        (self._collect if self._lasting and in_cache else self._scatter)(inputs, sums)

    def _collect(self, inputs: Batch, sums: Floats) -> None:
        (starts, connections, sources), weight = self.by_target, self.state[0]

        def work(span: slice) -> None:
            own = starts[span.start : span.stop + 1]
            kernels.collect(inputs.values, own, connections, sources, weight, sums[span])

        spread(work, self.spans(self.n_outputs))

    def _scatter(self, inputs: Batch, sums: Floats) -> None:
        def work(span: slice) -> Floats:
            starts, part = self.leaving[span.start : span.stop + 1], allocate(*sums.shape)
            kernels.scatter(inputs.values, inputs.slots[span], starts, self.target, self.state[0], part)
            return part

        sums[:] = reduce(iadd, spread(work, self.spans(self.n_inputs)))

    def learn(self, inputs: Batch, errors: Floats, below: Floats, constants: tuple[Any, ...]) -> Floats:
        """Give ``below`` the inputs' gradients, and update the weights.

        If ``below`` is empty, return the sum of those gradients' magnitudes for each input.
        """
        sensitivity = np.empty(0 if len(below) else self.n_inputs, dtype=np.float32)
        weight, first, second = self.state

        def work(span: slice) -> None:
            starts, outputs = self.leaving[span.start : span.stop + 1], (below[span], sensitivity[span])
            kernels.backward(
                inputs.values,
                inputs.slots[span],
                errors,
                starts,
                self.target,
                weight,
                self._gradient,
                *outputs,
            )
            own = slice(starts[0], starts[-1])
            kernels.adam(weight[own], self._gradient[own], first[own], second[own], constants)

        spread(work, self.spans(self.n_inputs))
        return sensitivity

    def track(self, inputs: Batch, errors: Floats, size: int) -> None:
        kernels.track(*inputs, errors, size, DECAY2, *self._factors)

    def replay(
        self, grown: Indices, steps: Iterable[tuple[Batch, Floats]], constants: tuple[Any, ...]
    ) -> None:
        """Give new connections the moments and the first step that earlier steps, newest first, imply."""
        source, target, spans = self.source.take(grown), self.target.take(grown), self.spans(len(grown))
        first, second = np.zeros((2, len(grown)), dtype=np.float32)

        def add(inputs: Batch, errors: Floats, age: int, span: slice) -> None:
            gains = np.float32((1 - DECAY1) * DECAY1**age), np.float32((1 - DECAY2) * DECAY2**age)
            kernels.replay(*inputs, errors, source[span], target[span], gains, first[span], second[span])

        for age, step in enumerate(steps):
            spread(partial(add, *step, age), spans)
        by_source, by_target = self._factors
        shares = by_target / max(float(by_target.sum()), LEAST_ENERGY)
        second = np.maximum(second, by_source.take(source) * shares.take(target))
        *_, rate, floor = constants
        weight = -rate * first / (np.sqrt(second) + floor)
        for row, values in zip(self.state, (weight, first, second), strict=True):
            row[grown] = values

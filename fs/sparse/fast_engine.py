"""The default engine. It stores and touches live links only: nothing has the size inputs x units."""

from collections import deque
from dataclasses import dataclass
from itertools import islice
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import issparse

from featsift._activations import losses
from featsift.sparse import batches, kernels
from featsift.sparse.batch_norm import activate, activate_backward
from featsift.sparse.batches import Batch, DenseTable, Floats, Indices, SparseTable, allocate
from featsift.sparse.layers import Layer
from featsift.sparse.rules import NORM_FLOOR, Settings, Wiring, adam_constants


@dataclass
class _Trace:
    """One step's rows, their batch unless it is too large to keep, and each layer's outputs and gradients."""

    rows: Indices
    batch: Batch | None
    outputs: list[Batch]
    errors: list[Floats]


class _Dense:
    """Parameters that are never rewired, with their gradient and Adam moments."""

    def __init__(self, values: NDArray[Any]) -> None:
        self.values = values.astype(np.float32)
        self.gradient = np.zeros_like(self.values)
        self.moments = np.zeros((2, values.size), dtype=np.float32)

    def update(self, constants: tuple[Any, ...]) -> None:
        first, second = self.moments
        kernels.adam(self.values.ravel(), self.gradient.ravel(), first, second, constants)


class FastNetwork:
    """A sparse MLP in training. It does what ``TorchNetwork`` does, which is the one to read first."""

    def __init__(
        self, X: Any, y: NDArray[Any], wirings: list[Wiring], settings: Settings, height: int
    ) -> None:
        self.y, self.settings, self.steps, kept = y, settings, 0, max(1, settings.replay)
        self.table = (SparseTable if issparse(X) else DenseTable)(X, height, kept)
        self.layers = [Layer(wiring, settings.update == "epoch") for wiring in wirings]
        self.affine = [_Dense(np.tile([1, 0], (width, 1))) for width in settings.hidden]
        self.bias = _Dense(np.zeros(self.layers[-1].n_outputs))

        self.sums = [allocate(layer.n_outputs, height) for layer in self.layers]
        self.scales = [np.empty(width, dtype=np.float32) for width in settings.hidden]
        self.live = allocate(1, height)
        self.traces = deque(  # newest first
            _Trace(
                np.empty(0, dtype=np.int64),
                None,
                [Batch.empty(width, height) for width in settings.hidden],
                [allocate(layer.n_outputs, height) for layer in self.layers],
            )
            for _ in range(kept)
        )

    def step(self, rows: Indices) -> tuple[float, NDArray[Any]]:
        """Train on one batch. Return its mean loss, and each input's mean sensitivity (Eq. 3)."""
        self.steps += 1
        self.traces.rotate()
        trace, batch = self.traces[0], self.table.read(rows)
        trace.rows, trace.batch = rows, batch if batch.values.nbytes <= batches.KEPT_BYTES else None
        self.live[0, : len(rows)], self.live[0, len(rows) :] = 1, 0
        inputs = [batch, *trace.outputs]
        self._forward(inputs, len(rows))
        loss = self._loss(trace)
        return loss, self._backward(inputs, trace.errors, len(rows))

    def _forward(self, inputs: list[Batch], size: int) -> None:
        for depth, (layer, sums) in enumerate(zip(self.layers, self.sums, strict=True)):
            layer.forward(inputs[depth], sums)
            if depth < len(self.affine):
                affine, outputs = self.affine[depth].values, inputs[depth + 1].values
                activate(sums, self.live, size, affine, NORM_FLOOR, self.scales[depth], outputs)

    def _loss(self, trace: _Trace) -> float:
        """Return the mean loss, and leave its gradient in the last layer's errors."""
        size, errors = len(trace.rows), trace.errors[-1]
        outputs = np.add(self.sums[-1][:, :size].T, self.bias.values, order="C")
        each, slopes = losses(outputs, self.y[trace.rows])
        errors[:, :size], errors[:, size:] = slopes.T, 0
        errors.sum(axis=1, out=self.bias.gradient)
        return float(each.sum()) / size

    def _backward(self, inputs: list[Batch], errors: list[Floats], size: int) -> Floats:
        """Go down the layers, updating each once its gradients are known."""
        constants = adam_constants(self.settings.learning_rate, self.steps)
        self.bias.update(constants)
        for depth, layer in reversed(list(enumerate(self.layers))):
            below = errors[depth - 1] if depth else self.live[:0]
            sensitivity = layer.learn(inputs[depth], errors[depth], below, constants)
            if self.settings.replay:
                layer.track(inputs[depth], errors[depth], size)
            if depth:
                affine, normals, scales = self.affine[depth - 1], self.sums[depth - 1], self.scales[depth - 1]
                activate_backward(below, normals, self.live, size, affine.values, scales, affine.gradient)
                affine.update(constants)
        return sensitivity

    def rewire(self, rng: np.random.Generator, regrow: bool) -> None:
        """One SET update of every layer that is not dense. Without ``regrow`` it only drops."""
        for depth, layer in enumerate(self.layers):
            count = int(self.settings.alpha * len(layer))
            if count and not layer.dense:
                born = layer.rewire(rng, count, regrow)
                if self.settings.replay:
                    steps = (self._recall(trace, depth) for trace in islice(self.traces, self.steps))
                    layer.replay(born, steps, adam_constants(self.settings.learning_rate, self.steps))

    def _recall(self, trace: _Trace, depth: int) -> tuple[Batch, Floats]:
        """A layer's inputs and output gradients at an earlier step."""
        inputs = trace.outputs[depth - 1] if depth else trace.batch or self.table.read(trace.rows)
        return inputs, trace.errors[depth]

    def strength(self) -> NDArray[Any]:
        """Each input's summed absolute weights."""
        layer = self.layers[0]
        return np.bincount(layer.source, np.abs(layer.state[0]), layer.n_inputs)

"""The default engine. It stores and touches live links only: nothing has the size inputs x units."""

from collections import deque
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from featsift.sparse import kernels
from featsift.sparse.kernels import Floats, Indices
from featsift.sparse.links import Links
from featsift.sparse.rules import DECAY1, DECAY2, LEAST_ENERGY, NORM_FLOOR, Settings, Wiring, adam_constants
from featsift.sparse.tiles import allocate

# A batch of the table larger than this is gathered again for each replayed step, and not kept.
_KEPT_BATCH_BYTES = 8 << 20


@dataclass
class _Trace:
    """One step's rows, and each layer's inputs and output gradients."""

    rows: Indices
    inputs: list[Floats]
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
        self, X: Floats, y: NDArray[Any], wirings: list[Wiring], settings: Settings, batch: int
    ) -> None:
        self.X, self.y, self.settings, self.steps = X, y, settings, 0
        self.layers = [Links(wiring) for wiring in wirings]
        hidden = [layer.n_outputs for layer in self.layers[:-1]]
        self.affine = [_Dense(np.tile([1, 0], (width, 1))) for width in hidden]
        self.bias = _Dense(np.zeros(self.layers[-1].n_outputs))

        self.gradients = [np.empty(len(layer), dtype=np.float32) for layer in self.layers]
        self.sums = [allocate(layer.n_outputs, batch) for layer in self.layers]
        self.scales = [np.empty(width, dtype=np.float32) for width in hidden]
        self.live = allocate(1, batch)

        table = allocate(X.shape[1], batch)
        self.regather = table.nbytes > _KEPT_BATCH_BYTES
        self.traces = deque(  # newest first
            _Trace(
                np.empty(0, dtype=np.int64),
                [table if self.regather else allocate(X.shape[1], batch)]
                + [allocate(width, batch) for width in hidden],
                [allocate(layer.n_outputs, batch) for layer in self.layers],
            )
            for _ in range(max(1, settings.replay))
        )
        self.factors = [
            (np.zeros(layer.n_inputs, dtype=np.float32), np.zeros(layer.n_outputs, dtype=np.float32))
            for layer in self.layers
        ]

    def step(self, rows: Indices) -> tuple[float, NDArray[Any]]:
        """Train on one batch. Return its mean loss, and each input's mean sensitivity (Eq. 3)."""
        self.steps += 1
        self.traces.rotate()
        trace = self.traces[0]
        trace.rows = rows
        self.live.ravel()[:] = np.arange(self.live.size) < len(rows)
        self._forward(trace)
        loss = self._loss(trace)
        sensitivity = self._backward(trace)
        if self.settings.replay:
            for inputs, errors, factors in zip(trace.inputs, trace.errors, self.factors, strict=True):
                kernels.track(inputs, errors, len(rows), DECAY2, *factors)
        return loss, sensitivity

    def _forward(self, trace: _Trace) -> None:
        kernels.gather(self.X, trace.rows, trace.inputs[0])
        for depth, layer in enumerate(self.layers):
            sums = self.sums[depth]
            kernels.forward(
                trace.inputs[depth], layer.arriving, layer.by_target, layer.source, layer.state[0], sums
            )
            if depth < len(self.affine):
                kernels.activate(
                    sums,
                    self.live,
                    len(trace.rows),
                    self.affine[depth].values,
                    NORM_FLOOR,
                    self.scales[depth],
                    trace.inputs[depth + 1],
                )

    def _loss(self, trace: _Trace) -> float:
        """Return the mean loss, and leave its gradient in the last layer's errors."""
        size, width = len(trace.rows), len(self.bias.values)
        outputs = self.sums[-1].reshape(width, -1)[:, :size] + self.bias.values[:, None]
        if width == 1:
            residuals = outputs - self.y[trace.rows]
            loss, slopes = np.mean(residuals**2), 2 * residuals
        else:
            truth = self.y[trace.rows], np.arange(size)
            outputs -= outputs.max(axis=0)
            slopes = np.exp(np.maximum(outputs, -40))  # anything smaller would only breed denormals
            totals = slopes.sum(axis=0)
            loss = np.mean(np.log(totals) - outputs[truth])
            slopes /= totals
            slopes[truth] -= 1
        errors = trace.errors[-1].reshape(width, -1)
        errors[:, :size], errors[:, size:] = slopes / size, 0
        errors.sum(axis=1, out=self.bias.gradient)
        return float(loss)

    def _backward(self, trace: _Trace) -> Floats:
        """Go down the layers, updating each once its gradients are known."""
        constants = adam_constants(self.settings.learning_rate, self.steps)
        self.bias.update(constants)
        for depth, layer in reversed(list(enumerate(self.layers))):
            below = trace.errors[depth - 1] if depth else self.live[:0]
            sensitivity = np.empty(0 if depth else layer.n_inputs, dtype=np.float32)
            weight, first, second = layer.state
            gradient = self.gradients[depth]
            inputs, errors = trace.inputs[depth], trace.errors[depth]
            kernels.backward(
                inputs, errors, layer.leaving, layer.target, weight, gradient, below, sensitivity
            )
            kernels.adam(weight, gradient, first, second, constants)
            if depth:
                affine = self.affine[depth - 1]
                kernels.activate_backward(
                    below,
                    self.sums[depth - 1],
                    inputs,
                    self.live,
                    len(trace.rows),
                    affine.values,
                    self.scales[depth - 1],
                    affine.gradient,
                )
                affine.update(constants)
        return sensitivity

    def rewire(self, rng: np.random.Generator, regrow: bool) -> None:
        """One SET update of every layer that is not dense. Without ``regrow`` it only drops."""
        for depth, layer in enumerate(self.layers):
            count = int(self.settings.alpha * len(layer))
            if count and not layer.dense:
                born = layer.rewire(rng, count, regrow)
                if self.settings.replay:
                    self._replay(depth, born)

    def _replay(self, depth: int, born: Indices) -> None:
        """Give new links the moments and the first step that the last few batches imply."""
        layer = self.layers[depth]
        source, target = layer.source[born], layer.target[born]
        first, second = np.zeros((2, len(born)), dtype=np.float32)
        for age, trace in zip(range(self.steps), self.traces, strict=False):
            if self.regather and not depth:
                kernels.gather(self.X, trace.rows, trace.inputs[0])
            gains = np.float32((1 - DECAY1) * DECAY1**age), np.float32((1 - DECAY2) * DECAY2**age)
            kernels.replay(trace.inputs[depth], trace.errors[depth], source, target, gains, first, second)

        by_source, by_target = self.factors[depth]
        shares = by_target / max(by_target.sum(), LEAST_ENERGY)
        second = np.maximum(second, by_source.take(source) * shares.take(target))
        *_, rate, floor = adam_constants(self.settings.learning_rate, self.steps)
        weight = -rate * first / (np.sqrt(second) + floor)
        for row, values in zip(layer.state, (weight, first, second), strict=True):
            row[born] = values

    def strength(self) -> NDArray[Any]:
        """Each input's summed absolute weights."""
        layer = self.layers[0]
        return np.bincount(layer.source, np.abs(layer.state[0]), layer.n_inputs)

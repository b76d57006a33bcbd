"""LassoNet's network for a CPU. It does what ``TorchNetwork`` does, which is the one to read first.

The first layer and the skip layer are one matrix, so that a pass over the table serves both. A table that is
mostly zeros is multiplied as a sparse one.
"""

import numpy as np
from scipy import sparse

from featsift._activations import losses
from featsift._base import Array
from featsift._compiled import reordered
from featsift._optimizers import Adam, Momentum
from featsift._perceptron import Perceptron
from featsift._scaling import standardize_sparse
from featsift.baselines._lassonet_torch import MOMENTUM, TorchNetwork

# Below this share of nonzero cells, a sparse product is the faster.
_SPARSE_BELOW = 0.1
_ZERO, _ONE = np.float32(0), np.float32(1)


class _DenseRows:
    def __init__(self, X: Array, y: Array) -> None:
        self.X, self.y = X, y

    def times(self, weights: Array) -> Array:
        return self.X @ weights

    def gradient(self, by_sums: Array, out: Array) -> None:
        np.dot(self.X.T, by_sums, out=out)


class _SparseRows:
    """Rows of ``X - means``."""

    def __init__(self, X: sparse.csr_array, means: Array, y: Array) -> None:
        self.by_row, self.by_column = ((each.indptr, each.indices, each.data) for each in (X, X.tocsc()))
        self.offsets, self.y, self.ones = -means, y, np.ones(len(y), dtype=np.float32)

    def times(self, weights: Array) -> Array:
        sums = np.empty((len(self.y), weights.shape[1]), dtype=np.float32)
        _sparse_product(*self.by_row, weights, self.ones, self.offsets @ weights, sums)
        return sums

    def gradient(self, by_sums: Array, out: Array) -> None:
        _sparse_product(*self.by_column, by_sums, self.offsets, self.ones @ by_sums, out)


class FastNetwork:
    """Starts from the weights and the rows of a torch network. ``X`` is that network's table, unscaled."""

    def __init__(self, start: TorchNetwork, X: Array) -> None:
        self.start, self.width = start, start.first.shape[1]
        self.weights = np.hstack([each.detach().numpy() for each in (start.first, start.skip)])
        self.gradient, self._norms = np.zeros_like(self.weights), start.norms()
        widths = [0, *(len(bias) for _, bias in start.layers)]  # the first layer keeps only its bias here
        self.mlp = Perceptron(widths, np.random.default_rng(0), start.rate)
        for (weight, bias), ours, our_bias in zip(
            start.layers, self.mlp.weights, self.mlp.biases, strict=True
        ):
            ours[:], our_bias[:] = weight.detach().numpy()[: len(ours)], bias.detach().numpy()
        self.optimizers: list[Adam | Momentum] = [Adam(*each, start.rate) for each in self._parameters()]

        self.X, self.y = start.problem.X.numpy(), start.problem.y.numpy()
        parts = [rows.numpy() for rows in (start.held, start.rest)]
        self.whole: list[_DenseRows | _SparseRows]
        if np.count_nonzero(X) < _SPARSE_BELOW * X.size:
            scaled = standardize_sparse(sparse.csc_array(X), np.float32)
            means = scaled.mean(axis=0, dtype=np.float64).astype(np.float32)
            self.whole = [_SparseRows(scaled[rows], means, self.y[rows]) for rows in parts]
        else:
            self.whole = [_DenseRows(self.X[rows], self.y[rows]) for rows in parts]

    def _parameters(self) -> list[tuple[Array, Array]]:
        return [(self.weights.ravel(), self.gradient.ravel()), (self.mlp.values, self.mlp.gradients)]

    def switch_to_sgd(self) -> None:
        self.optimizers = [Momentum(*each, self.start.rate, MOMENTUM) for each in self._parameters()]

    def norms(self) -> Array:
        return self._norms.copy()

    def masses(self) -> Array:
        return np.abs(self.weights[:, : self.width]).sum(axis=1)

    def train_epoch(self, penalty: float) -> None:
        start = self.start
        drawn = (_DenseRows(self.X[rows], self.y[rows]) for rows in map(np.asarray, start.batches()))
        for batch in drawn if start.batch_size else self.whole[1:]:
            by_outputs = losses(self._outputs(batch), batch.y)[1]
            by_sums = np.hstack([self.mlp.backward(by_outputs), by_outputs])
            batch.gradient(by_sums, self.gradient)
            for optimizer in self.optimizers:
                optimizer.step()
            hier_prox(self.weights, self.width, start.rate * penalty, start.M, self._norms)

    def held_loss(self) -> float:
        return float(losses(self._outputs(self.whole[0]), self.whole[0].y)[0].mean())

    def _outputs(self, rows: _DenseRows | _SparseRows) -> Array:
        sums = rows.times(self.weights)
        return self.mlp.forward_from(sums) + sums[:, self.width :]


@reordered
def hier_prox(weights: Array, width: int, step: float, M: float, norms: Array) -> None:
    """As in ``_lassonet_torch``. A row has ``width`` first-layer weights, then the skip weights."""
    ratio, shrink = np.float32(M), np.float32(step)
    for row in range(len(weights)):
        first, skip = weights[row, :width], weights[row, width:]
        norm = _ZERO
        for at in range(len(skip)):
            norm += skip[at] * skip[at]
        norm = np.sqrt(norm)
        spare = ratio * (norm - shrink)
        bound, counted = max(spare, _ZERO), _ZERO
        for _ in range(width + 1 if norm > 0 else 0):
            total = count = _ZERO
            for at in range(len(first)):
                excess = abs(first[at]) - bound
                total += excess if excess > _ZERO else _ZERO
                count += _ONE if excess > _ZERO else _ZERO
            rise = (spare + ratio * ratio * total - bound) / (_ONE + ratio * ratio * count)
            if count == counted or not rise > 0:
                break
            bound, counted = bound + rise, count
        norms[row] = bound / ratio
        scale = norms[row] / norm if norm > 0 else _ZERO
        for at in range(len(skip)):
            skip[at] *= scale
        for at in range(len(first)):
            first[at] = min(max(first[at], -bound), bound)


@reordered
def _sparse_product(
    starts: Array, indices: Array, values: Array, dense: Array, left: Array, right: Array, out: Array
) -> None:
    """``out = csr @ dense + outer(left, right)``."""
    for row in range(len(out)):
        sums, factor = out[row], left[row]
        for at in range(len(sums)):
            sums[at] = factor * right[at]
        for entry in range(starts[row], starts[row + 1]):
            value, other = values[entry], dense[indices[entry]]
            for at in range(len(sums)):
                sums[at] += value * other[at]

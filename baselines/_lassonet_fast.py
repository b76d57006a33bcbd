"""LassoNet's network for a CPU. It does what ``TorchNetwork`` does, which is the one to read first.

The first layer and the skip layer are one matrix, so that a pass over the table serves both. A table that is
mostly zeros is multiplied as a sparse one.

With full batches, the velocity of that matrix is the table's transpose times the velocity of its sums. So the
path keeps only the latter, from which any feature's velocity can be had at any step. That lets a vanished
feature sleep outside the products, and wake with the velocity that it would have had.
"""

import numpy as np
from scipy import sparse

from featsift.base import Array
from featsift.baselines._lassonet_kernels import hidden_backward, hidden_forward, hier_prox, joined, masses
from featsift.baselines._lassonet_products import DenseTable, SparseTable, padded
from featsift.baselines._lassonet_torch import MOMENTUM, TorchNetwork
from featsift.neural.activations import losses
from featsift.neural.optimizers import Adam, Momentum
from featsift.neural.perceptron import Perceptron
from featsift.scaling import standardize_sparse

# Below this share of nonzero cells, a sparse product is the faster.
_SPARSE_BELOW = 0.1
# Vanished features are screened once in so many steps. One sleeps if its step is below this share of what
# would bring it back.
_SCREEN_EVERY, _SLEEP_BELOW = 10, 0.9


class FastNetwork:
    """Starts from the weights and the samples of a torch network. ``X`` is that network's table, unscaled."""

    def __init__(self, start: TorchNetwork, X: Array) -> None:
        self.start, self.n_hidden, self.n_outputs = start, start.first.shape[1], start.skip.shape[1]
        self.skip_columns = slice(self.n_hidden, self.n_hidden + self.n_outputs)
        #: The features that are awake. ``weights`` and ``_norms`` have a row for each.
        self.awake = np.arange(X.shape[1])
        self.weights, self._norms = joined(*start.input_weights()), start.norms()
        width = self.weights.shape[1]

        (_, bias), (second, second_bias), *later = (
            [each.detach().numpy() for each in layer] for layer in start.layers
        )
        self.layer, self.by_layer = (padded(len(second_bias) + 1, width) for _ in range(2))
        self.layer[:, : self.n_hidden] = np.vstack([second.T, bias])
        self.layer[-1, self.n_hidden :] = np.finfo(np.float32).min  # only hidden units can be active
        # The rest of the MLP, from the second layer's bias on.
        later.insert(0, [second[:0], second_bias])
        self.mlp = Perceptron([0, *(len(bias) for _, bias in later)], np.random.default_rng(0), start.rate)
        for (weight, bias), ours, our_bias in zip(later, self.mlp.weights, self.mlp.biases, strict=True):
            ours[:], our_bias[:] = weight, bias
        self.gradient = padded(len(self.weights), width)
        self.optimizers: list[Adam | Momentum] = [Adam(*each, start.rate) for each in self._parameters()]
        #: The number of full-batch steps along the path, or None while steps are of another kind.
        self.path_steps: int | None = None

        order = np.concatenate([start.rest.numpy(), start.held.numpy()])
        self.X, self.y = start.problem.X.numpy(), start.problem.y.numpy()
        self.n_rest, self.ordered_y = len(start.rest), self.y[order]
        self.table: DenseTable | SparseTable
        if start.batch_size:
            self.table = DenseTable(self.X[order[self.n_rest :]])
        elif np.count_nonzero(X) < _SPARSE_BELOW * X.size:
            scaled = standardize_sparse(sparse.csc_array(X), np.float32)
            means = scaled.mean(axis=0, dtype=np.float64).astype(np.float32)
            self.table = SparseTable(scaled[order], np.ones(len(order), dtype=np.float32), -means)
        else:
            self.table = DenseTable(self.X[order])
        # The sums of one batch, and then those of the held-out samples.
        self.batch_size = min(start.batch_size or self.n_rest, self.n_rest)
        self.sums = padded(self.batch_size + len(start.held), width)
        self.by_sums = padded(self.batch_size, width)
        self._use(self.table)
        self._update_sums()

    def _parameters(self) -> list[tuple[Array, Array]]:
        pairs = (
            (self.mlp.values, self.mlp.gradients),
            (self.layer, self.by_layer),
            (self.weights, self.gradient),
        )
        return [(values.ravel(), gradients.ravel()) for values, gradients in pairs]

    def _use(self, table: DenseTable | SparseTable) -> None:
        self.by_sample, self.by_feature = table, table.rows(slice(self.n_rest)).transposed()

    def _update_sums(self) -> None:
        self.by_sample.multiply(self.weights, self.sums[self.batch_size if self.start.batch_size else 0 :])

    def switch_to_sgd(self) -> None:
        parameters = self._parameters()
        if not self.start.batch_size:
            # From here on, ``by_sums`` is the velocity of the sums, times minus the learning rate.
            self.path_steps, self.by_sums[:] = 0, 0
            parameters.pop()
        self.optimizers = [Momentum(*each, self.start.rate, MOMENTUM) for each in parameters]

    def norms(self) -> Array:
        norms = np.zeros(self.X.shape[1], dtype=np.float32)
        norms[self.awake] = self._norms
        return norms

    def input_weights(self) -> tuple[Array, Array]:
        weights = np.zeros_like(self.gradient)
        weights[self.awake] = self.weights
        return weights[:, self.skip_columns], weights[:, : self.n_hidden]

    def train_epoch(self, penalty: float) -> None:
        step, y = self.start.rate * penalty, self.ordered_y[: self.n_rest]
        if self.path_steps is not None:
            self._backward(y, keep=MOMENTUM, scale=-self.start.rate)
            if self.path_steps % _SCREEN_EVERY == 0 and len(self.X.T) > np.count_nonzero(self._norms):
                self._screen(step)
            self.path_steps += 1
            self.by_feature.multiply(self.by_sums, self.weights, add=True)
            self._step(step)
        elif self.start.batch_size:
            for samples in map(np.asarray, self.start.batches()):
                batch = DenseTable(self.X[samples])
                batch.multiply(self.weights, self.sums[: self.batch_size])
                self._backward(self.y[samples])
                batch.transposed().multiply(self.by_sums, self.gradient)
                self._step(step)
        else:
            self._backward(y)
            self.by_feature.multiply(self.by_sums, self.gradient)
            self._step(step)
        self._update_sums()

    def held_loss(self) -> float:
        outputs = self._outputs(self.sums[self.batch_size :])
        return float(losses(outputs, self.ordered_y[self.n_rest :])[0].mean())

    def _outputs(self, sums: Array) -> Array:
        return self.mlp.forward_from(hidden_forward(sums, self.layer)) + sums[:, self.skip_columns]

    def _backward(self, y: Array, keep: float = 0.0, scale: float = 1.0) -> None:
        sums = self.sums[: self.batch_size]
        by_outputs = losses(self._outputs(sums), y)[1]
        by_products = self.mlp.backward(by_outputs)
        hidden_backward(sums, self.layer, by_products, self.by_layer, keep, scale, self.by_sums)
        self.by_sums[:, self.skip_columns] += scale * by_outputs

    def _step(self, step: float) -> None:
        for optimizer in self.optimizers:
            optimizer.step()
        hier_prox(self.weights, self.n_hidden, self.n_outputs, step, self.start.M, self._norms)

    def _screen(self, step: float) -> None:
        """Keep awake the features in use, and those that the coming step would bring back, or nearly."""
        norms = self.norms()
        wanted, vanished = norms > 0, np.flatnonzero(norms == 0)
        moves = self.gradient[: len(vanished)]
        self.table.columns(vanished).rows(slice(self.n_rest)).transposed().multiply(self.by_sums, moves)
        wanted[vanished] = masses(moves, self.n_hidden, self.n_outputs, self.start.M) >= _SLEEP_BELOW * step
        awake = np.flatnonzero(wanted)
        if not np.array_equal(awake, self.awake):
            weights = padded(len(awake), self.weights.shape[1])
            weights[norms[awake] > 0] = self.weights[self._norms > 0]
            self.awake, self.weights, self._norms = awake, weights, norms[awake]
            self._use(self.table.columns(awake))

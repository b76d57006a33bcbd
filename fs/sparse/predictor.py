"""The sparse network as a predictor."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse
from scipy.special import softmax
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.utils.validation import check_is_fitted, validate_data

from featsift.base import Array
from featsift.neural.networks import check_hidden, draw_seed
from featsift.sparse.fast_engine import FastNetwork
from featsift.sparse.loss import mean_loss
from featsift.sparse.rules import DEFAULT_REPLAY, NORM_FLOOR, Settings
from featsift.sparse.selector import SparseNetworkSelector
from featsift.sparse.training import build_network, steps
from featsift.threads import own_threads

# Batch norm's statistics are measured on at most this many training samples.
_MEASURED_SAMPLES = 1000
_PREDICTED_SAMPLES = 256


class Frozen:
    """A network as it stands, with each batch norm fixed at its statistics on ``samples``."""

    def __init__(self, network: FastNetwork, samples: Array) -> None:
        *self.hidden, self.last = (
            sparse.csr_array(
                (layer.state[0].copy(), (layer.target, layer.source)), (layer.n_outputs, layer.n_inputs)
            )
            for layer in network.layers
        )
        self.bias, self.norms, values = network.bias.values.copy(), [], samples.T
        for weights, affine in zip(self.hidden, network.affine, strict=True):
            sums, (gain, shift) = weights @ values, affine.values.T[:, :, None]
            scale = gain / np.sqrt(sums.var(axis=1, keepdims=True) + NORM_FLOOR)
            self.norms.append((scale, shift - scale * sums.mean(axis=1, keepdims=True)))
            values = np.maximum(sums * scale + self.norms[-1][1], 0)

    def __call__(self, X: Array) -> Array:
        blocks = []
        for start in range(0, len(X), _PREDICTED_SAMPLES):
            values = X[start : start + _PREDICTED_SAMPLES].T
            for weights, (scale, shift) in zip(self.hidden, self.norms, strict=True):
                values = np.maximum(weights @ values * scale + shift, 0)
            blocks.append((self.last @ values).T + self.bias)
        return np.ascontiguousarray(np.concatenate(blocks))


class _SET(BaseEstimator):
    """GradEnFS's network and training, on features that are already scaled. ``GradEnFS`` has the parameters.

    Source: Mocanu et al., "Scalable training of artificial neural networks with adaptive sparse connectivity
    inspired by network science", 2018. Departures: batch norm and Adam, as in GradEnFS, and the network is
    kept as it was before the last drop.
    """

    _parameter_constraints = SparseNetworkSelector._parameter_constraints

    def __init__(
        self,
        *,
        update: str = "epoch",
        hidden: Sequence[int] = (1000, 1000, 1000),
        epsilon: float = 10,
        alpha: float = 0.3,
        epochs: int = 100,
        batch_size: int = 100,
        learning_rate: float = 0.001,
        replay: int | None = None,
        random_state: Any = None,
    ) -> None:
        self.update = update
        self.hidden = hidden
        self.epsilon = epsilon
        self.alpha = alpha
        self.epochs = epochs
        self.batch_size = batch_size
        self.learning_rate = learning_rate
        self.replay = replay
        self.random_state = random_state

    def _encode(self, y: Array) -> Array:
        raise NotImplementedError

    def _train(self, X: Array, y: Array, validation: tuple[ArrayLike, Array] | None) -> Self:
        """``validation_loss_`` gets the mean loss of the ``validation`` samples after each epoch."""
        self._validate_params()
        check_hidden(self.hidden)
        params = self.get_params() | {"engine": "numba", "device": "cpu", "released": False}
        params["replay"] = DEFAULT_REPLAY[self.update] if self.replay is None else self.replay
        rng = np.random.default_rng(draw_seed(params.pop("random_state")))
        network = build_network(X, self._encode(y), Settings(**params), rng)
        assert isinstance(network, FastNetwork)
        measured, epochs = X[:: -(-len(X) // _MEASURED_SAMPLES)], iter(range(1, self.epochs + 1))
        self.validation_loss_: list[float] = []

        def watch() -> None:
            if next(epochs) == self.epochs or validation:
                self.network_ = Frozen(network, measured)
            if validation:
                outputs, truth = self._outputs(validation[0]).T.copy(), self._encode(validation[1])
                self.validation_loss_.append(mean_loss(outputs, truth, np.empty_like(outputs)))

        with own_threads(), np.errstate(over="ignore", invalid="ignore"):
            for _ in steps(network, rng, watch):
                pass
        return self

    def _outputs(self, X: ArrayLike) -> Array:
        check_is_fitted(self, "network_")
        return self.network_(validate_data(self, X, dtype=np.float32, reset=False))


class SETClassifier(ClassifierMixin, _SET):
    """A sparse MLP trained by SET, with cross-entropy."""

    def fit(self, X: ArrayLike, y: ArrayLike, validation: tuple[ArrayLike, Array] | None = None) -> Self:
        table, labels = validate_data(self, X, y, dtype=np.float32, order="C", ensure_min_samples=2)
        self.classes_ = np.unique(labels)
        if len(self.classes_) < 2:
            raise ValueError("y has only one class.")
        if validation:  # a class that training never saw has no output, and so no loss
            known = np.isin(validation[1], self.classes_)
            validation = np.asarray(validation[0])[known], validation[1][known]
        return self._train(table, labels, validation)

    def _encode(self, y: Array) -> Array:
        return np.searchsorted(self.classes_, y).astype(np.int64)

    def predict(self, X: ArrayLike) -> Array:
        best = self._outputs(X).argmax(axis=1)
        return self.classes_[best]

    def predict_proba(self, X: ArrayLike) -> Array:
        return softmax(self._outputs(X).astype(np.float64), axis=1)


class SETRegressor(RegressorMixin, _SET):
    """A sparse MLP trained by SET, with the squared error of the standardised target."""

    def fit(self, X: ArrayLike, y: ArrayLike, validation: tuple[ArrayLike, Array] | None = None) -> Self:
        table, target = validate_data(self, X, y, dtype=np.float32, order="C", ensure_min_samples=2)
        self.mean_, self.scale_ = target.mean(), target.std() or 1.0
        return self._train(table, target, validation)

    def _encode(self, y: Array) -> Array:
        return ((y - self.mean_) / self.scale_).astype(np.float32)

    def predict(self, X: ArrayLike) -> Array:
        return self._outputs(X)[:, 0] * self.scale_ + self.mean_

"""The base class of the selectors that reconstruct a table, then learn batch attention on it."""

from abc import abstractmethod
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import softmax
from sklearn.utils.validation import check_is_fitted

from featsift.arrays import NUMBER
from featsift.attention.fast_engine import FastEngine
from featsift.attention.torch_engine import TorchEngine
from featsift.base import Array
from featsift.curves import is_due, log_metric
from featsift.inputs import read_table
from featsift.neural.networks import check_hidden, check_loss, draw_seed, network_target, torch_device
from featsift.params import COUNT, POSITIVE, SEED, StrOptions
from featsift.pretrained import PretrainedSelector
from featsift.ranking import Ranking
from featsift.scaling import to_unit_range
from featsift.threads import own_threads

_ATTENTION_WIDTH = 64


class AttentionSelector(PretrainedSelector):
    """A subclass pretrains and writes ``_reconstruct``. ``GFS`` describes the parameters."""

    _parameter_constraints = {
        **PretrainedSelector._parameter_constraints,
        "steps": COUNT,
        "batch_size": COUNT,
        "learning_rate": POSITIVE,
        "head": [list, tuple],
        "scale_target": ["boolean"],
        "engine": [StrOptions({"numba", "torch"})],
        "device": [str],
        "random_state": SEED,
    }

    steps: int
    batch_size: int
    learning_rate: float
    head: Sequence[int]
    scale_target: bool
    engine: str
    device: str
    random_state: Any

    @abstractmethod
    def _reconstruct(self, X: Array, samples: Array) -> Array:
        """The pretrained network's version of ``X[samples]``."""

    def check_params(self) -> None:
        super().check_params()
        check_hidden(self.head)
        torch_device(self.device)

    def reconstruct(self, X: ArrayLike) -> Array:
        """The table as the pretrained network reconstructs it, in the units of ``X``.

        For the table that was fitted, these are the values that the attention learnt from, before scaling.
        Missing numbers are reconstructed too. Categories and dates come back as NaN.
        """
        check_is_fitted(self)
        table = np.array(self._encode_as_pretrained(read_table(self, X, kinds=self._kinds, reset=False)))
        bounds = self.pretraining_["bounds"]
        low, high = bounds[:, self._varies]
        reconstructed = self._reconstruct(to_unit_range(table, bounds), np.arange(len(table)))
        table[:, self._varies] = low + reconstructed * (high - low)
        if self._encoding is None:
            return table
        sources = self._encoding.sources
        numbers = self._encoding.unchanged & (self._kinds[sources] == NUMBER)
        features = np.full((len(table), self.n_features_in_), np.nan, dtype=table.dtype)
        features[:, sources[numbers]] = table[:, numbers]
        return features

    def _rank(self, X: Array, y: Array) -> Ranking:
        return self._attend(self._reconstruct(X, np.flatnonzero(self._labelled)), y)

    def _attend(self, X: Array, y: Array) -> Ranking:
        logits = self._learn_logits(X, y, self.batch_size).mean(axis=0)
        return Ranking.by_score(softmax(logits), logits)

    @own_threads()
    def _learn_logits(self, X: Array, y: Array, batch_size: int) -> Array:
        """Train the attention with its predictor, and return its logits for each sample."""
        rng, rate = np.random.default_rng([draw_seed(self.random_state), 2]), self.learning_rate
        target, n_outputs = network_target(y, self.task_, self.scale_target)
        fast = FastEngine(X.shape[1], _ATTENTION_WIDTH, self.head, n_outputs, rng, rate)
        engine = TorchEngine(fast, rate, self.device) if self.engine == "torch" else fast
        self.loss_curve_ = np.empty(self.steps)
        for step in range(self.steps):
            samples = rng.choice(len(X), batch_size, replace=False) if len(X) > batch_size else slice(None)
            self.loss_curve_[step] = loss = engine.step(X[samples], target[samples])
            if is_due(step + 1, self.steps):
                log_metric("train_loss", loss, step + 1)
            check_loss(loss, rate)
        return engine.logits(X).astype(np.float64)

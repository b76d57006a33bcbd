"""Feature importance ranking by a pair of networks."""

from collections.abc import Sequence
from numbers import Integral
from typing import Any

import numpy as np

from featsift.base import Array, Selector
from featsift.baselines._fir_masks import as_bits, perturb, random_masks, search
from featsift.baselines._fir_operator import Operator
from featsift.curves import is_due, log_metric
from featsift.neural.activations import SIGMOID
from featsift.neural.networks import check_hidden, check_loss, draw_seed, network_target
from featsift.neural.optimizers import Nadam
from featsift.neural.perceptron import Perceptron
from featsift.params import COUNT, POSITIVE, SEED, Interval
from featsift.ranking import Ranking
from featsift.scaling import standardize
from featsift.threads import own_threads

_BATCH_SIZE = _MASKS = 32
_SELECTOR_EVERY, _VALIDATE_EVERY = 8, 16
# A guided step's masks are 16 random ones, the searched one, the best seen, and 14 near the searched one.
_RANDOM = 16
_GUIDED_WEIGHTS = np.array([1] * _RANDOM + [5, 10] + [1] * (_MASKS - _RANDOM - 2), dtype=np.float32)


class FIR(Selector):
    """Choose the subset for which one network predicts that another will have the lowest loss.

    Source: Wojtas and Chen, "Feature Importance Ranking for Deep Learning", 2020, as their code has it, with
    the sizes of its example. The operator learns the target from masked samples. The selector learns the
    operator's loss from the mask, and after a first phase of random masks its gradient guides them. Each
    ``k`` needs a fit of its own.

    Parameters
    ----------
    k, task
        See ``Selector``.
    hidden : sequence of int, default=(60, 30, 20)
    selector_hidden : sequence of int, default=(100, 50, 10)
    random_steps : int, default=6000
    guided_steps : int, default=9000
    patience : int, default=600
        The guided phase ends after this many steps without a lower validation loss of the searched mask.
    learning_rate : float, default=0.001
    random_state : int, RandomState or None, default=None

    Attributes
    ----------
    importance_ : ndarray of shape (n_features_in_,)
        The selector's negated gradient at the chosen mask. The order has the mask first, then the rest, each
        by importance; ``scores_`` gives only each feature's place.

    Notes
    -----
    Departures: features and a regression target are standardised. The validation samples are a fifth of each
    class, or of all samples; if that leaves none, the training samples serve. If ``k`` is all the features,
    masks leave one out.
    """

    _yields = "subset"
    _parameter_constraints = {
        **Selector._parameter_constraints,
        "hidden": [list, tuple],
        "selector_hidden": [list, tuple],
        "random_steps": [Interval(Integral, _SELECTOR_EVERY, None, closed="left")],
        "guided_steps": [Interval(Integral, 0, None, closed="left")],
        "patience": COUNT,
        "learning_rate": POSITIVE,
        "random_state": SEED,
    }

    def __init__(
        self,
        k: int = 10,
        *,
        hidden: Sequence[int] = (60, 30, 20),
        selector_hidden: Sequence[int] = (100, 50, 10),
        random_steps: int = 6000,
        guided_steps: int = 9000,
        patience: int = 600,
        learning_rate: float = 0.001,
        task: str = "auto",
        random_state: Any = None,
    ) -> None:
        super().__init__(k, task=task)
        self.hidden = hidden
        self.selector_hidden = selector_hidden
        self.random_steps = random_steps
        self.guided_steps = guided_steps
        self.patience = patience
        self.learning_rate = learning_rate
        self.random_state = random_state

    def check_params(self) -> None:
        super().check_params()
        check_hidden(self.hidden)
        check_hidden(self.selector_hidden)

    def _rank(self, X: Array, y: Array) -> Ranking:
        mask, importance = np.zeros(1, dtype=int), np.zeros(1)
        if X.shape[1] > 1:
            k = min(self.k, X.shape[1] - 1)
            with own_threads():
                mask, importance = search(self._train(standardize(X, np.float32), y, k), k, rounds=12)
        self.importance_ = self._per_feature(importance)
        chosen = np.isin(np.arange(X.shape[1]), mask)
        return Ranking.by_position(Ranking.by_score(chosen, importance).order, X.shape[1])

    def _train(self, X: Array, y: Array, k: int) -> Perceptron:
        rng, n_features, rate = (
            np.random.default_rng(draw_seed(self.random_state)),
            X.shape[1],
            self.learning_rate,
        )
        target, n_outputs = network_target(y, self.task_)
        train, validation = _hold_out(rng, y if n_outputs > 1 else np.zeros(len(y)))
        operator = Operator([2 * n_features, *self.hidden, n_outputs], rng, rate, SIGMOID, Nadam)
        selector = Perceptron([n_features, *self.selector_hidden, 1], rng, rate, SIGMOID)
        seen: list[tuple[Array, Array, Array]] = []
        searched = best_seen = np.arange(k)
        lowest, improved = np.inf, self.random_steps
        for step in range(1, self.random_steps + self.guided_steps + 1):
            masks, weights = random_masks(rng, _MASKS, k, n_features), np.ones(_MASKS, dtype=np.float32)
            if step > self.random_steps:
                near = perturb(rng, searched, _MASKS - _RANDOM - 2, n_features)
                masks[_RANDOM:], weights = np.vstack([searched, best_seen, near]), _GUIDED_WEIGHTS
            samples = train[rng.integers(len(train), size=_BATCH_SIZE)]
            seen.append((masks, operator.measure(X[samples], target[samples], masks, learn=True), weights))
            operator.optimizer.step()
            if is_due(step, self.random_steps + self.guided_steps):
                log_metric("train_loss", seen[-1][1].mean(), step)

            if step % _SELECTOR_EVERY == 0:
                masks, observed, weights = map(np.concatenate, zip(*seen, strict=True))
                check_loss(observed.sum(), rate)
                bits = as_bits(masks, n_features)
                errors = selector.forward(bits)[:, 0] - observed
                selector.backward((np.sign(errors) * weights / len(errors))[:, None], bits)
                selector.optimizer.step()
                seen, best_seen = [], masks[observed.argmin()]
                if step + _SELECTOR_EVERY > self.random_steps:
                    searched = search(selector, k, rounds=5)[0]
            if step > self.random_steps and step % _VALIDATE_EVERY == 0:
                loss = operator.measure(X[validation], target[validation], searched[None]).item()
                log_metric("validation_loss", loss, step)
                if loss < lowest:
                    lowest, improved = loss, step
                if step - improved >= self.patience:
                    break
        return selector


def _hold_out(rng: np.random.Generator, strata: Array) -> tuple[Array, Array]:
    """Training samples and validation samples."""
    groups = [rng.permutation(np.flatnonzero(strata == each)) for each in np.unique(strata)]
    held = np.concatenate([group[: len(group) // 5] for group in groups])
    train = np.delete(np.arange(len(strata)), held)
    return train, held if len(held) else train

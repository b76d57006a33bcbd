"""Self-supervision enhanced feature selection."""

from collections.abc import Callable, Sequence
from itertools import islice
from typing import Any

import numpy as np
from scipy.special import expit

from featsift.base import Array, Readouts
from featsift.baselines._copula import correlation_factor, uniform_batches
from featsift.curves import is_due, log_metric
from featsift.memory import FEWER_FEATURES, require_memory
from featsift.neural.activations import losses, sigmoid
from featsift.neural.networks import check_hidden, check_loss, draw_seed, network_target
from featsift.neural.optimizers import Adam
from featsift.neural.perceptron import Perceptron
from featsift.params import COUNT, NON_NEGATIVE, POSITIVE, SEED
from featsift.pretrained import PretrainedSelector
from featsift.ranking import Ranking
from featsift.threads import own_threads


class SEFS(PretrainedSelector):
    """Rank features by the chance that their gates are open, with gates that are correlated like the data.

    Source: Lee, Imrie and van der Schaar, "Self-Supervision Enhanced Feature Selection with Correlated
    Gates", 2022, as their code has it, with the values of its example. An encoder first learns to restore
    masked samples and to detect the mask. Then the gates, the encoder's last layer and a linear predictor
    learn from the labels.

    Parameters
    ----------
    k, task
        See ``Selector``.
    hidden : sequence of int, default=(100, 100)
        The hidden widths of the encoder, and of each decoder.
    code : int, default=10
        The width of the encoder's last layer.
    mask_weight : float, default=10
        The weight of detecting the mask, against restoring the values.
    lam : float, default=1
        The weight of the penalty, which is the mean chance that a gate is open.
    pretrain_steps, steps : int, default=20000
    batch_size : int, default=32
    learning_rate : float, default=0.0001
    scale_target : bool, default=True
        Standardise a regression target, as in ``GFS``. Unscaled, its unit sets the strength of the penalty.
    random_state : int, RandomState or None, default=None

    Notes
    -----
    From the paper, the code departs in filling closed gates with 0 in the second phase, and in freezing most
    of the encoder. From the code, this departs as follows.

    - Both phases take the G-FS paper's fixed number of steps, with no early stopping.
    - The correlations are those of all samples, shrunk by 1e-4 toward independence. Without that, duplicate
      features or fewer samples than features have no Cholesky factor. Constant features are left out, and
      rank last.
    - A regression target is standardised, except under ``budget=paper``.
    """

    _pretraining_params = (
        "hidden",
        "code",
        "mask_weight",
        "pretrain_steps",
        "batch_size",
        "learning_rate",
        "random_state",
    )
    _parameter_constraints = {
        **PretrainedSelector._parameter_constraints,
        "hidden": [list, tuple],
        "code": COUNT,
        "mask_weight": NON_NEGATIVE,
        "lam": NON_NEGATIVE,
        "pretrain_steps": COUNT,
        "steps": COUNT,
        "batch_size": COUNT,
        "learning_rate": POSITIVE,
        "scale_target": ["boolean"],
        "random_state": SEED,
    }

    def __init__(
        self,
        k: int = 10,
        *,
        hidden: Sequence[int] = (100, 100),
        code: int = 10,
        mask_weight: float = 10,
        lam: float = 1,
        pretrain_steps: int = 20000,
        steps: int = 20000,
        batch_size: int = 32,
        learning_rate: float = 0.0001,
        scale_target: bool = True,
        task: str = "auto",
        random_state: Any = None,
    ) -> None:
        super().__init__(k, task=task)
        self.hidden = hidden
        self.code = code
        self.mask_weight = mask_weight
        self.lam = lam
        self.pretrain_steps = pretrain_steps
        self.steps = steps
        self.batch_size = batch_size
        self.learning_rate = learning_rate
        self.scale_target = scale_target
        self.random_state = random_state

    def check_params(self) -> None:
        super().check_params()
        check_hidden(self.hidden)

    @own_threads()
    def _pretrain(self, X: Array) -> Readouts:
        require_memory(24 * X.shape[1] ** 2, f"SEFS on {X.shape[1]:,} features", FEWER_FEATURES)
        rng, rate = np.random.default_rng([draw_seed(self.random_state), 1]), self.learning_rate
        factor, means, size = correlation_factor(X), X.mean(axis=0), min(self.batch_size, len(X))
        networks = [Perceptron([X.shape[1], *self.hidden, self.code], rng, rate)]
        networks += [Perceptron([self.code, *self.hidden, X.shape[1]], rng, rate) for _ in range(2)]
        noises = uniform_batches(factor, size, int(rng.integers(2**31)))
        for step, noise in enumerate(islice(noises, self.pretrain_steps), 1):
            samples = X[rng.choice(len(X), size, replace=False)]
            loss = self._pretext_gradients(samples, np.where(noise < 0.5, samples, means), *networks)
            if is_due(step, self.pretrain_steps):
                log_metric("pretrain_loss", loss(), step)
            for network in networks:
                network.optimizer.step()
        check_loss(networks[0].values.sum(), rate)
        return {"encoder": networks[0].values, "factor": factor}

    def _pretext_gradients(
        self, samples: Array, masked: Array, encoder: Perceptron, restorer: Perceptron, detector: Perceptron
    ) -> Callable[[], float]:
        """Set the networks' gradients of the pretraining loss, and return a function that works it out.

        That is the mean of each sample's summed squared error plus ``mask_weight`` times its summed
        cross-entropy.
        """
        code = np.maximum(encoder.forward(masked), 0)
        restored, kept = sigmoid(restorer.forward(code)), sigmoid(detector.forward(code))
        by_values = restorer.backward(
            (restored - samples) * restored * (1 - restored) * (2 / len(samples)), code
        )
        by_mask = detector.backward(
            (kept - (masked == samples)) * float(self.mask_weight / len(samples)), code
        )
        by_code = by_values @ restorer.weights[0].T + by_mask @ detector.weights[0].T
        encoder.backward(by_code * (code > 0), masked)

        def loss() -> float:
            chances = np.where(masked == samples, kept, 1 - kept).clip(min=np.finfo(np.float32).tiny)
            return (np.square(restored - samples).sum() - self.mask_weight * np.log(chances).sum()) / len(
                samples
            )

        return loss

    @own_threads()
    def _rank(self, X: Array, y: Array) -> Ranking:
        rng, rate = np.random.default_rng([draw_seed(self.random_state), 2]), self.learning_rate
        X, (target, n_outputs) = X[self._labelled], network_target(y, self.task_, self.scale_target)
        widths, size = [X.shape[1], *self.hidden, self.code, n_outputs], min(self.batch_size, len(X))
        network = Perceptron(widths, rng, rate, frozen=len(self.hidden))
        network.values[: len(self.pretraining_["encoder"])] = self.pretraining_["encoder"]
        logits, gradient = np.zeros((2, X.shape[1]), dtype=np.float32)
        gates = Adam(logits, gradient, rate)
        noises = uniform_batches(self.pretraining_["factor"], size, int(rng.integers(2**31)))
        for step, noise in enumerate(islice(noises, self.steps), 1):
            samples = rng.choice(len(X), size, replace=False)
            gradient[:] = self._gate_gradient(X[samples], target[samples], noise, logits, network, step)
            gates.step()
            network.optimizer.step()
        check_loss(float(logits.sum()), rate)
        return Ranking.by_score(expit(logits.astype(np.float64)), logits)

    def _gate_gradient(
        self, X: Array, y: Array, noise: Array, logits: Array, network: Perceptron, step: int = 1
    ) -> Array:
        """The gradient of the penalised loss in the gates' logits. The network's gradients are set too."""
        odds = noise * np.exp(logits.clip(-30, 30))
        gates = odds / (odds + (1 - noise))  # the sigmoid of the logits plus the noise's logit
        gated = X * gates
        each, by_outputs = losses(network.forward(gated), y)
        if is_due(step, self.steps):
            log_metric("train_loss", each.mean(), step)
        by_input = network.backward(by_outputs) @ network.weights[0].T
        chances = sigmoid(logits)
        return np.einsum("ij,ij->j", by_input, gated * (1 - gates)) + self.lam / len(logits) * chances * (
            1 - chances
        )

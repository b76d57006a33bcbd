"""LassoNet."""

from collections.abc import Iterator, Sequence
from contextlib import nullcontext
from numbers import Real
from typing import Any

import numpy as np

from featsift.base import Array, Selector
from featsift.baselines._dense import Problem
from featsift.baselines._lassonet_fast import FastNetwork
from featsift.baselines._lassonet_products import WIDE_REGISTERS
from featsift.baselines._lassonet_start import first_penalty
from featsift.baselines._lassonet_torch import TorchNetwork
from featsift.curves import log_metric
from featsift.neural.networks import check_hidden, check_loss, torch_device, training
from featsift.params import COUNT, POSITIVE, SEED, Interval
from featsift.ranking import Ranking
from featsift.threads import own_threads

# The rest of the lassonet package's defaults.
_DENSE_PATIENCE, _STAGE_PATIENCE, _PROGRESS = 100, 10, 0.99


class LassoNet(Selector):
    """Rank features by the penalty at which a LassoNet first drops them.

    Source: Lemhadri, Ruan, Abraham and Tibshirani, "LassoNet: A Neural Network with Feature Sparsity", 2021,
    with the defaults of their ``lassonet`` package. Training starts dense, by Adam, then raises the penalty
    stage by stage, by proximal SGD, until no input is left. A tenth of the samples decides when a stage ends.

    Parameters
    ----------
    k, task
        See ``Selector``.
    hidden : sequence of int, default=(100,)
    M : float, default=10
        An input's first-layer weights are at most M times the norm of its skip weights.
    multiplier : float, default=1.02
        The ratio of each penalty to the one before.
    dense_epochs : int, default=1000
        The most epochs without a penalty.
    stage_epochs : int, default=100
        The most epochs at each penalty.
    batch_size : int or None, default=None
        None trains on all samples at once.
    learning_rate : float, default=0.001
    device : str, default="cpu"
        The CPU has compiled loops. Any other device takes the same steps in plain torch.
    random_state : int, RandomState or None, default=None

    Attributes
    ----------
    penalties_ : ndarray
        The penalty of each stage, from 0.

    Notes
    -----
    There are two departures from the package.

    - Features that vanish in one stage are ordered by their skip weights at the stage before, where the
      package leaves them tied.
    - With full batches on the CPU, a vanished feature that is far from coming back is left out of the
      products, and checked every tenth step. It can therefore come back up to nine steps late, or miss a
      return shorter than that.

    With many classes and correlated features, the last to vanish are much alike, and can predict worse than
    random features do. The package picks the same ones.
    """

    revision = 2
    _parameter_constraints = {
        **Selector._parameter_constraints,
        "hidden": [list, tuple],
        "M": POSITIVE,
        "multiplier": [Interval(Real, 1, None, closed="neither")],
        "dense_epochs": COUNT,
        "stage_epochs": COUNT,
        "batch_size": [*COUNT, None],
        "learning_rate": POSITIVE,
        "device": [str],
        "random_state": SEED,
    }

    def __init__(
        self,
        k: int = 10,
        *,
        hidden: Sequence[int] = (100,),
        M: float = 10,
        multiplier: float = 1.02,
        dense_epochs: int = 1000,
        stage_epochs: int = 100,
        batch_size: int | None = None,
        learning_rate: float = 0.001,
        device: str = "cpu",
        task: str = "auto",
        random_state: Any = None,
    ) -> None:
        super().__init__(k, task=task)
        self.hidden = hidden
        self.M = M
        self.multiplier = multiplier
        self.dense_epochs = dense_epochs
        self.stage_epochs = stage_epochs
        self.batch_size = batch_size
        self.learning_rate = learning_rate
        self.device = device
        self.random_state = random_state

    def check_params(self) -> None:
        super().check_params()
        check_hidden(self.hidden)
        torch_device(self.device)

    def _path(self, network: FastNetwork | TorchNetwork) -> Iterator[float]:
        """Train stage by stage, yielding each penalty, from 0, until no input is left."""
        self._settle(network, 0.0, self.dense_epochs, _DENSE_PATIENCE)
        yield 0
        penalty = first_penalty(*network.input_weights(), float(self.M), self.learning_rate)
        network.switch_to_sgd()
        while network.norms().any():
            self._settle(network, penalty, self.stage_epochs, _STAGE_PATIENCE)
            yield penalty
            penalty *= self.multiplier

    def _settle(
        self, network: FastNetwork | TorchNetwork, penalty: float, epochs: int, patience: int
    ) -> None:
        """Train at one penalty, until the held-out objective stops falling."""

        def objective() -> float:
            log_metric("validation_loss", loss := network.held_loss())
            value = loss + penalty * float(network.norms().sum())
            check_loss(value, self.learning_rate)
            return value

        best, waited = objective(), 0
        for _ in range(epochs):
            network.train_epoch(penalty)
            latest = objective()
            best, waited = (latest, 0) if latest < _PROGRESS * best else (best, waited + 1)
            if waited == patience:
                break

    def _rank(self, X: Array, y: Array) -> Ranking:
        problem = Problem.of(X, y, self.task_, self.device, self.random_state)
        plain = TorchNetwork(problem, self.hidden, float(self.M), self.batch_size, self.learning_rate)
        network = FastNetwork(plain, X) if self.device == "cpu" else plain
        vanished_at, last_norms = np.zeros((2, X.shape[1]))
        alive, penalties = np.ones(X.shape[1], dtype=bool), []
        threads = own_threads() if self.device == "cpu" and WIDE_REGISTERS else nullcontext()
        with training(), threads, np.errstate(over="ignore", invalid="ignore"):  # check_loss reports those
            for penalty in self._path(network):
                norms = network.norms()
                penalties.append(penalty)
                vanished_at[alive] = penalty
                alive &= norms > 0
                last_norms[alive] = norms[alive]
        self.penalties_ = np.array(penalties)
        # Up to half a stage more for larger skip weights, so that no score reaches the next stage's.
        extra = self.multiplier ** (last_norms / (2 * last_norms.max()))
        return Ranking.by_score(vanished_at * extra, last_norms)

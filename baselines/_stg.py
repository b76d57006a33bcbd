"""Stochastic gates."""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor

from featsift.base import Array, Readouts, StagedSelector
from featsift.baselines._dense import Layer, Problem, mlp
from featsift.curves import log_metric
from featsift.neural.networks import check_at_epoch, check_hidden, check_loss, torch_device, training
from featsift.params import COUNT, NON_NEGATIVE, POSITIVE, SEED
from featsift.ranking import Ranking


class STG(StagedSelector):
    """Rank features by the mean mu of a noisy gate on each, trained with an MLP.

    Source: Yamada, Lindenbaum, Negahban and Kluger, "Feature Selection using Stochastic Gates", 2020, as
    their ``stg`` package has it. A gate is clip(mu + 0.5 + sigma * noise, 0, 1), drawn once a batch. The
    scores are the unclipped mu, which still ranks when training is too short to close a gate.

    Parameters
    ----------
    k, task
        See ``Selector``.
    hidden : sequence of int, default=(400, 200)
    lam : float, default=0.5
        Weight of the penalty, which is the mean chance that a gate is open.
    sigma : float, default=0.5
    epochs : int, default=100
    at_epoch : int or None, default=None
        Rank from mu at the end of this epoch. In the harness, a sweep over it trains once.
    batch_size : int, default=100
    learning_rate : float, default=0.001
    weight_decay : float, default=0.001
        Adam's L2 penalty, on mu too.
    device : str, default="cpu"
    random_state : int, RandomState or None, default=None

    Attributes
    ----------
    gates_ : ndarray of shape (n_features_in_,)
        The gates without noise.

    Notes
    -----
    From the paper, the package departs in averaging the penalty where the paper sums it. From the package,
    this departs in reshuffling the samples every epoch, and in taking ``lam`` and ``learning_rate`` from the
    GradEnFS paper: the package's rate of 1e-5 barely moves a gate in 100 epochs.
    """

    _parameter_constraints = {
        **StagedSelector._parameter_constraints,
        "hidden": [list, tuple],
        "lam": NON_NEGATIVE,
        "sigma": POSITIVE,
        "epochs": COUNT,
        "at_epoch": [*COUNT, None],
        "batch_size": COUNT,
        "learning_rate": POSITIVE,
        "weight_decay": NON_NEGATIVE,
        "device": [str],
        "random_state": SEED,
    }

    def __init__(
        self,
        k: int = 10,
        *,
        hidden: Sequence[int] = (400, 200),
        lam: float = 0.5,
        sigma: float = 0.5,
        epochs: int = 100,
        at_epoch: int | None = None,
        batch_size: int = 100,
        learning_rate: float = 0.001,
        weight_decay: float = 0.001,
        device: str = "cpu",
        task: str = "auto",
        random_state: Any = None,
    ) -> None:
        super().__init__(k, task=task)
        self.hidden = hidden
        self.lam = lam
        self.sigma = sigma
        self.epochs = epochs
        self.at_epoch = at_epoch
        self.batch_size = batch_size
        self.learning_rate = learning_rate
        self.weight_decay = weight_decay
        self.device = device
        self.random_state = random_state

    def check_params(self) -> None:
        super().check_params()
        check_hidden(self.hidden)
        check_at_epoch(self.at_epoch, self.epochs)
        torch_device(self.device)

    def _penalty(self, mu: Tensor) -> Tensor:
        return self.lam * torch.special.ndtr((mu + 0.5) / self.sigma).mean()

    def training_spec(self) -> dict[str, Any]:
        params = {name: value for name, value in self.get_params().items() if name not in ("k", "at_epoch")}
        return params | {"every_epoch": self.at_epoch is not None}

    def _train(self, X: Array, y: Array) -> Readouts:
        problem = Problem.of(X, y, self.task_, self.device, self.random_state)

        def draw(n_inputs: int, n_outputs: int) -> Layer:
            weight = torch.empty(n_inputs, n_outputs)
            torch.nn.init.trunc_normal_(weight, a=-0.2, b=0.2, generator=problem.generator)
            return weight, torch.zeros(n_outputs)

        def noise() -> Tensor:
            return torch.randn(X.shape[1], generator=problem.generator).to(self.device)

        layers = problem.layers(self.hidden, draw)
        mu = problem.parameter(0.01 * noise())
        parameters = [mu, *(tensor for layer in layers for tensor in layer)]
        optimizer = torch.optim.Adam(
            parameters, self.learning_rate, weight_decay=self.weight_decay, fused=True
        )
        means = []
        with training():
            for epoch in range(1, self.epochs + 1):
                batch_losses = []
                for samples in problem.shuffled(len(X)).split(self.batch_size):
                    gates = (mu + 0.5 + self.sigma * noise()).clamp(0, 1)
                    loss = problem.loss(mlp(layers, problem.X[samples] * gates), problem.y[samples])
                    optimizer.zero_grad()
                    (loss + self._penalty(mu)).backward()
                    optimizer.step()
                    batch_losses.append(loss.detach())
                log_metric("train_loss", torch.stack(batch_losses).mean(), epoch)
                check_loss(loss.item(), self.learning_rate)
                if self.at_epoch or epoch == self.epochs:
                    means.append(mu.detach().to("cpu", copy=True))
        return {"mu": torch.stack(means).numpy()}

    def _read(self, readouts: Readouts) -> Ranking:
        means = readouts["mu"][(self.at_epoch or 0) - 1]
        self.gates_ = self._per_feature((means + 0.5).clip(0, 1))
        return Ranking.by_score(means)

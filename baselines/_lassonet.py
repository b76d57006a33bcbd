"""LassoNet."""

from collections.abc import Iterator, Sequence
from numbers import Real
from typing import Any

import numpy as np
import torch
from torch import Tensor

from featsift._base import Array, Selector
from featsift._networks import check_hidden, check_loss, torch_device, training
from featsift._params import COUNT, POSITIVE, SEED, Interval
from featsift._ranking import Ranking
from featsift.baselines._dense import Layer, Problem, mlp

# The rest of the lassonet package's defaults.
_MOMENTUM, _DENSE_PATIENCE, _STAGE_PATIENCE, _PROGRESS = 0.9, 100, 10, 0.99
# The first penalty would take this many steps to remove the strongest input, were there no loss to resist it.
_STEPS_AT_FIRST_PENALTY = 100_000


@torch.no_grad()
def hier_prox(skip: Tensor, first: Tensor, step: float, M: float) -> None:
    """The paper's Hier-Prox, in place. Each input has a row in the ``skip`` and ``first`` layer weights.

    An input's new bound w on ``first`` solves w = M (||skip|| - step + M sum(max(|first| - w, 0))). The paper
    sorts to find it. Newton's method from below lands on the same piece of that line in a few passes.
    """
    norm, sizes = skip.norm(dim=1), first.abs()
    spare = M * (norm - step)
    bound = spare.clamp(min=0)
    counted = torch.zeros_like(norm)
    for _ in range(first.shape[1] + 1):
        excess = (sizes - bound[:, None]).clamp_(min=0)
        total, count = excess.sum(dim=1), excess.sign_().sum(dim=1)
        if torch.equal(count, counted):
            break
        counted = count
        bound = bound + ((spare + M * M * total - bound) / (1 + M * M * count)).clamp(min=0)
    bound = torch.where(norm > 0, bound, 0)
    skip *= torch.where(norm > 0, bound / (M * norm), 0)[:, None]
    first.clamp_(-bound[:, None], bound[:, None])


class _Network:
    """A linear skip layer beside an MLP, and the rows that train and stop it."""

    def __init__(self, problem: Problem, hidden: Sequence[int], M: float, batch_size: int | None) -> None:
        def draw(n_inputs: int, n_outputs: int) -> Layer:
            values = (
                2 * torch.rand(n_inputs + 1, n_outputs, generator=problem.generator) - 1
            ) / n_inputs**0.5
            return values[1:].clone(), values[0].clone()

        self.problem, self.M, self.batch_size = problem, M, batch_size
        self.layers = problem.layers(hidden, draw)
        self.first = self.layers[0][0]
        self.skip = problem.parameter(draw(len(self.first), problem.n_outputs)[0])
        self.parameters = [self.skip, *(tensor for layer in self.layers for tensor in layer)]
        rows = problem.shuffled(len(problem.X))
        self.held, self.rest = (
            (problem.X[part], problem.y[part]) for part in rows.tensor_split([max(1, len(rows) // 10)])
        )

    def norms(self) -> Tensor:
        return self.skip.detach().norm(dim=1)

    def _loss(self, X: Tensor, y: Tensor) -> Tensor:
        return self.problem.loss(X @ self.skip + mlp(self.layers, X), y)

    def _batches(self) -> Iterator[tuple[Tensor, Tensor]]:
        X, y = self.rest
        if self.batch_size is None:
            yield X, y
        else:
            yield from ((X[rows], y[rows]) for rows in self.problem.shuffled(len(X)).split(self.batch_size))

    def settle(self, optimizer: torch.optim.Optimizer, penalty: float, epochs: int, patience: int) -> None:
        """Train at one penalty, until the held-out objective stops falling."""
        rate = optimizer.defaults["lr"]

        @torch.no_grad()
        def objective() -> float:
            value = float(self._loss(*self.held) + penalty * self.norms().sum())
            check_loss(value, rate)
            return value

        best, waited = objective(), 0
        for _ in range(epochs):
            for batch in self._batches():
                optimizer.zero_grad()
                self._loss(*batch).backward()
                optimizer.step()
                hier_prox(self.skip, self.first, rate * penalty, self.M)
            latest = objective()
            best, waited = (latest, 0) if latest < _PROGRESS * best else (best, waited + 1)
            if waited == patience:
                break


class LassoNet(Selector):
    """Rank columns by the penalty at which a LassoNet first drops them.

    Source: Lemhadri, Ruan, Abraham and Tibshirani, "LassoNet: A Neural Network with Feature Sparsity", 2021,
    with the defaults of their ``lassonet`` package. Training starts dense, by Adam, then raises the penalty
    stage by stage, by proximal SGD, until no input is left. A tenth of the rows decides when a stage ends.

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
        None trains on all rows at once.
    learning_rate : float, default=0.001
    device : str, default="cpu"
    random_state : int, RandomState or None, default=None

    Notes
    -----
    Departures: inputs that vanish in one stage are ordered by their skip weights at the stage before, where
    the package leaves them tied; and the first penalty comes from a formula, where the package searches.
    """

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

    def _path(self, network: _Network) -> Iterator[float]:
        """Train stage by stage, yielding each penalty, from 0, until no input is left."""
        adam = torch.optim.Adam(network.parameters, self.learning_rate, fused=True)
        network.settle(adam, 0, self.dense_epochs, _DENSE_PATIENCE)
        yield 0
        mass = network.norms() + self.M * network.first.detach().abs().sum(dim=1)
        penalty = float(mass.max()) / (self.learning_rate * _STEPS_AT_FIRST_PENALTY)
        sgd = torch.optim.SGD(network.parameters, self.learning_rate, momentum=_MOMENTUM)
        while network.norms().any():
            network.settle(sgd, penalty, self.stage_epochs, _STAGE_PATIENCE)
            yield penalty
            penalty *= self.multiplier

    def _rank(self, X: Array, y: Array) -> Ranking:
        problem = Problem.of(X, y, self.task_, self.device, self.random_state)
        network = _Network(problem, self.hidden, self.M, self.batch_size)
        vanished_at, last_norms = np.zeros((2, X.shape[1]))
        alive = np.ones(X.shape[1], dtype=bool)
        with training():
            for penalty in self._path(network):
                norms = network.norms().cpu().numpy()
                vanished_at[alive] = penalty
                alive &= norms > 0
                last_norms[alive] = norms[alive]
        # Up to half a stage more for larger skip weights, so that no score reaches the next stage's.
        extra = self.multiplier ** (last_norms / (2 * last_norms.max()))
        return Ranking.by_score(vanished_at * extra, last_norms)

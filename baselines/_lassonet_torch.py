"""LassoNet's network in plain torch. It runs on a GPU, and the CPU's version is tested against it."""

from collections.abc import Iterator, Sequence
from math import ceil

import torch
from torch import Tensor

from featsift.base import Array
from featsift.baselines._dense import Layer, Problem, mlp

MOMENTUM = 0.9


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


class TorchNetwork:
    """A linear skip layer beside an MLP, and the samples that train and stop it. It starts under Adam."""

    def __init__(
        self, problem: Problem, hidden: Sequence[int], M: float, batch_size: int | None, rate: float
    ) -> None:
        def draw(n_inputs: int, n_outputs: int) -> Layer:
            values = (
                2 * torch.rand(n_inputs + 1, n_outputs, generator=problem.generator) - 1
            ) / n_inputs**0.5
            return values[1:].clone(), values[0].clone()

        self.problem, self.M, self.batch_size, self.rate = problem, M, batch_size, rate
        self.layers = problem.layers(hidden, draw)
        self.first = self.layers[0][0]
        self.skip = problem.parameter(draw(len(self.first), problem.n_outputs)[0])
        self.parameters = [self.skip, *(tensor for layer in self.layers for tensor in layer)]
        self.optimizer: torch.optim.Optimizer = torch.optim.Adam(self.parameters, rate, fused=True)
        samples = problem.shuffled(len(problem.X))
        self.held, self.rest = samples.tensor_split([ceil(len(samples) / 10)])

    def switch_to_sgd(self) -> None:
        self.optimizer = torch.optim.SGD(self.parameters, self.rate, momentum=MOMENTUM)

    def norms(self) -> Array:
        """The norm of each input's skip weights."""
        return self.skip.detach().norm(dim=1).cpu().numpy()

    def input_weights(self) -> tuple[Array, Array]:
        """The skip layer and the first layer, with a row for each input."""
        return self.skip.detach().cpu().numpy(), self.first.detach().cpu().numpy()

    def batches(self) -> Iterator[Tensor]:
        """An epoch's batches. A last batch that is shorter than the others is dropped."""
        if self.batch_size is None:
            yield self.rest
        else:
            batches = self.rest[self.problem.shuffled(len(self.rest))].split(self.batch_size)
            yield from (batch for batch in batches if len(batch) == len(batches[0]))

    def train_epoch(self, penalty: float) -> None:
        for samples in self.batches():
            self.optimizer.zero_grad()
            self._loss(samples).backward()
            self.optimizer.step()
            hier_prox(self.skip, self.first, self.rate * penalty, self.M)

    @torch.no_grad()
    def held_loss(self) -> float:
        return float(self._loss(self.held))

    def _loss(self, samples: Tensor) -> Tensor:
        X = self.problem.X[samples]
        return self.problem.loss(X @ self.skip + mlp(self.layers, X), self.problem.y[samples])

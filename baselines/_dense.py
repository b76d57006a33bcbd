"""What the dense torch selectors share. All randomness comes from a private generator."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, Self

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from featsift.base import Array
from featsift.neural.networks import draw_seed, network_target, torch_device
from featsift.scaling import standardize

Layer = tuple[Tensor, Tensor]


@dataclass
class Problem:
    """A standardised table and its target on a device, and the generator of one fit."""

    X: Tensor
    y: Tensor
    n_outputs: int
    generator: torch.Generator

    @classmethod
    def of(cls, X: Array, y: Array, task: str | None, device: str, random_state: Any) -> Self:
        target, n_outputs = network_target(y, task)
        return cls(
            torch.from_numpy(standardize(X, np.float32)).to(torch_device(device)),
            torch.from_numpy(target).to(device),
            n_outputs,
            torch.Generator().manual_seed(draw_seed(random_state)),
        )

    def parameter(self, values: Tensor) -> Tensor:
        return values.to(self.X.device).requires_grad_()

    def layers(self, hidden: Sequence[int], draw: Callable[[int, int], Layer]) -> list[Layer]:
        """An MLP's weights (inputs x outputs) and biases, each pair from ``draw(inputs, outputs)``."""
        drawn = [draw(*shape) for shape in pairwise([self.X.shape[1], *hidden, self.n_outputs])]
        return [(self.parameter(weight), self.parameter(bias)) for weight, bias in drawn]

    def shuffled(self, count: int) -> Tensor:
        return torch.randperm(count, generator=self.generator).to(self.X.device)

    def loss(self, outputs: Tensor, truth: Tensor) -> Tensor:
        if self.n_outputs == 1:
            return functional.mse_loss(outputs[:, 0], truth)
        return functional.cross_entropy(outputs, truth)


def glorot(n_inputs: int, n_outputs: int, generator: torch.Generator) -> Layer:
    weight = torch.nn.init.xavier_uniform_(torch.empty(n_inputs, n_outputs), generator=generator)
    return weight, torch.zeros(n_outputs)


def mlp(layers: list[Layer], values: Tensor) -> Tensor:
    """Apply the layers, with ReLU between them."""
    for depth, (weight, bias) in enumerate(layers):
        values = torch.addmm(bias, torch.relu(values) if depth else values, weight)
    return values

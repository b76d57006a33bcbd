"""The plain engine: dense matrices, masks and autograd. It reads like the paper, and runs on a GPU."""

from collections import deque
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from scipy.sparse import issparse
from torch import Tensor
from torch.nn import functional

from featsift.neural.networks import torch_device
from featsift.sparse.rules import (
    ADAM_FLOOR,
    DECAY1,
    DECAY2,
    LEAST_ENERGY,
    NORM_FLOOR,
    Settings,
    Wiring,
    draw_positions,
)


class TorchNetwork:
    """A masked MLP in training: linear, batch norm and ReLU in each hidden layer.

    Hidden layers have no bias, which batch norm would cancel. One output means regression.
    """

    def __init__(
        self, X: Any, y: NDArray[Any], wirings: list[Wiring], settings: Settings, batches: list[NDArray[Any]]
    ) -> None:
        self.device, self.settings, self.steps = torch_device(settings.device), settings, 0
        self.X, self.y = X, torch.tensor(y, device=self.device)
        self.batches, self.n_features = batches, X.shape[1]
        self.weights, self.masks = [], []
        for wiring in wirings:
            weight, mask = torch.zeros(2, wiring.n_inputs, wiring.n_outputs)
            weight.view(-1)[wiring.positions] = torch.tensor(wiring.weights)
            mask.view(-1)[wiring.positions] = 1
            self.weights.append(self._parameter(weight))
            self.masks.append(mask.to(self.device, copy=True))
        self.gains = [self._parameter(torch.ones(width)) for width in settings.hidden]
        self.shifts = [self._parameter(torch.zeros(width)) for width in settings.hidden]
        self.bias = self._parameter(torch.zeros(wirings[-1].n_outputs))
        self.optimizer = torch.optim.Adam(
            [*self.weights, *self.gains, *self.shifts, self.bias], settings.learning_rate, fused=True
        )

        # For replay: each layer's (inputs, output gradients), newest step first, and two running means.
        self.traces: deque[list[tuple[Tensor, Tensor]]] = deque(maxlen=settings.replay)
        self.by_source = [torch.zeros(wiring.n_inputs, device=self.device) for wiring in wirings]
        self.by_target = [torch.zeros(wiring.n_outputs, device=self.device) for wiring in wirings]

    def _parameter(self, values: Tensor) -> Tensor:
        return values.to(self.device, copy=True).requires_grad_()

    def step(self, number: int) -> tuple[float, NDArray[Any]]:
        """Train on one of ``batches``. Return its mean loss, and each input's mean sensitivity (Eq. 3)."""
        self.steps += 1
        samples = self.batches[number]
        batch = self.X[samples].toarray() if issparse(self.X) else self.X[samples]
        inputs, sums = [torch.tensor(batch, device=self.device, requires_grad=True)], []
        for depth, weight in enumerate(self.weights):
            sums.append(inputs[-1] @ weight)
            sums[-1].retain_grad()
            if depth < len(self.gains):
                normal = functional.batch_norm(
                    sums[-1], None, None, self.gains[depth], self.shifts[depth], True, eps=NORM_FLOOR
                )
                inputs.append(torch.relu(normal))
        loss = self._loss(sums[-1] + self.bias, self.y[samples])
        self.optimizer.zero_grad()
        loss.backward()
        self.optimizer.step()
        if not self.settings.released:
            self._apply_masks()
        if self.settings.replay:
            self._remember([(x.detach(), _gradient(z)) for x, z in zip(inputs, sums, strict=True)])

        # The loss is a mean, so this sum over samples is the mean of the samples' own gradients, as in Eq. 4.
        sensitivity = _gradient(inputs[0]).abs().sum(dim=0)
        if self.settings.released:
            sensitivity /= len(samples)
        return loss.item(), sensitivity.cpu().numpy()

    def _loss(self, outputs: Tensor, truth: Tensor) -> Tensor:
        if outputs.shape[1] == 1:
            return functional.mse_loss(outputs[:, 0], truth)
        return functional.cross_entropy(outputs.softmax(dim=1) if self.settings.released else outputs, truth)

    def _remember(self, trace: list[tuple[Tensor, Tensor]]) -> None:
        self.traces.appendleft(trace)
        for (inputs, errors), by_source, by_target in zip(trace, self.by_source, self.by_target, strict=True):
            squares = errors.square()
            by_source.lerp_(squares.sum(dim=1) @ (inputs - inputs.mean(dim=0)).square(), 1 - DECAY2)
            by_target.lerp_(squares.sum(dim=0), 1 - DECAY2)

    @torch.no_grad()
    def _apply_masks(self) -> None:
        for weight, mask in zip(self.weights, self.masks, strict=True):
            weight *= mask

    @torch.no_grad()
    def rewire(self, rng: np.random.Generator, regrow: bool) -> None:
        """One SET update of every layer that is not dense. Without ``regrow`` it only drops."""
        for depth, (weight, square_mask) in enumerate(zip(self.weights, self.masks, strict=True)):
            mask = square_mask.view(-1)
            live = mask.nonzero()[:, 0]
            count = int(self.settings.alpha * len(live))
            if not count or len(live) == len(mask):
                continue
            mask[live[weight.view(-1)[live].abs().argsort(stable=True)[:count]]] = 0
            if regrow:
                free = (mask == 0).nonzero()[:, 0]
                grown = free[draw_positions(rng, len(free), count)]
                mask[grown] = 1
                # As released, a new connection keeps whatever dense Adam has made of it while it was absent.
                if not self.settings.released:
                    self._start(depth, grown)
        self._apply_masks()

    def _start(self, depth: int, grown: Tensor) -> None:
        """Set new connections' weights and moments by replay. With no step to replay, all are 0."""
        weight = self.weights[depth]
        first, second = torch.zeros(2, *weight.shape, device=self.device)
        for age, trace in enumerate(self.traces):
            inputs, errors = trace[depth]
            gradient = inputs.T @ errors
            first += (1 - DECAY1) * DECAY1**age * gradient
            second += (1 - DECAY2) * DECAY2**age * gradient.square()
        shares = self.by_target[depth] / self.by_target[depth].sum().clamp(min=LEAST_ENERGY)
        second = torch.maximum(second, torch.outer(self.by_source[depth], shares))
        seen1, seen2 = 1 - DECAY1**self.steps, 1 - DECAY2**self.steps
        start = -self.settings.learning_rate * (first / seen1) / ((second / seen2).sqrt() + ADAM_FLOOR)

        state = self.optimizer.state[weight]
        for stored, values in ((weight, start), (state["exp_avg"], first), (state["exp_avg_sq"], second)):
            stored.view(-1)[grown] = values.view(-1)[grown]

    def strength(self) -> NDArray[np.float64]:
        """Each input's summed absolute weights."""
        return self.weights[0].detach().abs().sum(dim=1).cpu().double().numpy()


def _gradient(tensor: Tensor) -> Tensor:
    assert tensor.grad is not None
    return tensor.grad

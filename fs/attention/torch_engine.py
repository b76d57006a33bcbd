"""Batch attention in plain torch, as Eq. 6 to 8 of the G-FS paper read."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from featsift.attention.fast_engine import FastEngine
from featsift.base import Array
from featsift.neural.perceptron import Perceptron


class TorchEngine:
    """Starts from the weights of a fast engine, and takes the same steps."""

    def __init__(self, start: FastEngine, rate: float, device: str) -> None:
        self.device = device
        self.attention = _copy(start.attention, nn.Tanh).to(device)
        self.predictor = _copy(start.predictor, nn.ReLU).to(device)
        self.optimizer = torch.optim.Adam([*self.attention.parameters(), *self.predictor.parameters()], rate)

    @torch.no_grad()
    def logits(self, X: Array) -> Array:
        return self.attention(torch.tensor(X, device=self.device)).cpu().numpy()

    @torch.enable_grad()
    def step(self, X: Array, y: Array) -> float:
        loss = self.loss(torch.tensor(X, device=self.device), torch.tensor(y, device=self.device))
        self.optimizer.zero_grad()
        loss.backward()
        self.optimizer.step()
        return loss.item()

    def loss(self, X: Tensor, y: Tensor) -> Tensor:
        alpha = self.attention(X).mean(dim=0).softmax(dim=0)
        outputs = self.predictor(X * alpha)
        if outputs.shape[1] == 1:
            return functional.mse_loss(outputs[:, 0], y)
        return functional.cross_entropy(outputs, y)


def _copy(source: Perceptron, activation: type[nn.Module]) -> nn.Sequential:
    layers: list[nn.Module] = []
    for weight, bias in zip(source.weights, source.biases, strict=True):
        linear = nn.Linear(weight.shape[0], weight.shape[1], device="meta")
        linear.weight, linear.bias = (nn.Parameter(torch.tensor(each.T.copy())) for each in (weight, bias))
        layers += [linear, activation()]
    return nn.Sequential(*layers[:-1])

"""The kernels as operations that torch can differentiate. ``kernels`` says what each computes."""

from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.autograd import Function

from featsift._base import Array
from featsift.graph import kernels
from featsift.graph.network import WIDTH


def _arrays(*tensors: Tensor) -> list[Array]:
    return [tensor.detach().contiguous().numpy() for tensor in tensors]


def _tensors(*arrays: Array) -> list[Tensor]:
    return [torch.from_numpy(array) for array in arrays]


class Gather(Function):
    @staticmethod
    def forward(
        context: Any, sent: Tensor, edges: Tensor, weight: Tensor, index: Array, shares: Array, floor: float
    ) -> Tensor:
        nodes, *inputs = _arrays(sent, edges, weight)
        heard, passed = np.zeros_like(nodes), np.empty((len(edges), WIDTH), dtype=bool)
        kernels.gather(nodes, *inputs, index, shares, floor, heard, passed)
        context.kept = *inputs, index, shares, passed
        return torch.from_numpy(heard)

    @staticmethod
    def backward(context: Any, *gradients: Tensor) -> tuple[Tensor | None, ...]:
        by_edges = np.empty_like(context.kept[0])
        by_sent, by_weight = kernels.gather_back(*context.kept, *_arrays(*gradients), by_edges)
        return *_tensors(by_sent, by_edges, by_weight), None, None, None


class Renew(Function):
    @staticmethod
    def forward(
        context: Any, sources: Tensor, targets: Tensor, edges: Tensor, weight: Tensor, index: Array
    ) -> Tensor:
        inputs, renewed = _arrays(edges, weight), np.empty((len(edges), WIDTH), dtype=np.float32)
        kernels.renew(*_arrays(sources, targets), *inputs, index, renewed)
        context.kept = len(sources), *inputs, index, renewed
        return torch.from_numpy(renewed)

    @staticmethod
    def backward(context: Any, *gradients: Tensor) -> tuple[Tensor | None, ...]:
        by_edges = np.empty_like(context.kept[1])
        *by_nodes, by_weight = kernels.renew_back(*context.kept, *_arrays(*gradients), by_edges)
        return *_tensors(*by_nodes, by_edges, by_weight), None


class Pair(Function):
    @staticmethod
    def forward(context: Any, rows: Tensor, columns: Tensor, weight: Tensor) -> Tensor:
        context.kept = _arrays(rows, columns, weight)
        return torch.from_numpy(kernels.pair(*context.kept))

    @staticmethod
    def backward(context: Any, *gradients: Tensor) -> tuple[Tensor, ...]:
        return tuple(_tensors(*kernels.pair_back(*context.kept, *_arrays(*gradients))))

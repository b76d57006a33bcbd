"""The fast engine's operations, each with its gradient. ``kernels`` says what they compute.

A step's node arrays are so small that torch's autograd would cost more than all the edges' arithmetic.
"""

from collections.abc import Callable, Sequence
from functools import reduce
from operator import iadd
from typing import Any

import numpy as np
import torch
from torch import Tensor

from featsift.base import Array
from featsift.graph import kernels
from featsift.graph.network import WIDTH
from featsift.threads import cut, spread

# Fewer edges than this are not worth a thread.
_EDGES_PER_THREAD = 1 << 14


class Value:
    """A float32 array, and its gradient so far."""

    def __init__(self, data: Array, grad: Array | None = None) -> None:
        self.data, self._grad = data, grad

    @property
    def grad(self) -> Array:
        if self._grad is None:
            wide = self.data.shape[1] == WIDTH
            self._grad = kernels.zeros(len(self.data)) if wide else np.zeros_like(self.data)
        return self._grad

    def add_grad(self, part: Array) -> None:
        """Add to the gradient. ``part`` may be stored without a copy, so the caller must not reuse it."""
        if self._grad is None:
            self._grad = part
        else:
            self._grad += part

    def __getitem__(self, index: Any) -> Value:
        return Value(self.data[index], self.grad[index])

    def times(self, weight: Value) -> Array:
        return self.data @ weight.data.T

    def times_back(self, weight: Value, gradient: Array) -> None:
        weight.add_grad(gradient.T @ self.data)
        self.add_grad(gradient @ weight.data)


class FirstStates:
    """A sample's node starts as its values. A feature's starts one-hot, so it picks a column of a weight."""

    def __init__(self, samples: Array, features: Array) -> None:
        self.samples, self.features = samples, features

    def times(self, weight: Value) -> Array:
        return np.concatenate([self.samples @ weight.data.T, weight.data.T[self.features]])

    def times_back(self, weight: Value, gradient: Array) -> None:
        part = gradient[: len(self.samples)].T @ self.samples
        part.T[self.features] += gradient[len(self.samples) :]
        weight.add_grad(part)


Nodes = Value | FirstStates


class Tape:
    """Notes how to carry a gradient back through each operation."""

    def __init__(self) -> None:
        self._steps: list[tuple[Value, Callable[[Array], object]]] = []

    def backward(self) -> None:
        """From the gradient that the last result has been given."""
        while self._steps:
            result, back = self._steps.pop()
            back(result.grad)

    def _note(self, data: Array, back: Callable[[Array], object]) -> Value:
        self._steps.append((result := Value(data), back))
        return result

    def linear(self, *terms: tuple[Nodes, Value], bias: Value | None = None) -> Value:
        """A layer over a concatenation, given as each part with its own weights."""

        def back(gradient: Array) -> None:
            for inputs, weight in terms:
                inputs.times_back(weight, gradient)
            if bias:
                bias.add_grad(np.ones(len(gradient), dtype=np.float32) @ gradient)

        sums = reduce(iadd, [inputs.times(weight) for inputs, weight in terms])
        return self._note(iadd(sums, bias.data) if bias else sums, back)

    def rectify(self, sums: Value, normalise: bool = False) -> Value:
        states, scales = kernels.rectify(sums.data, normalise)
        return self._note(states, lambda by: kernels.rectify_back(states, scales, normalise, by, sums.grad))

    def gather(self, sent: Value, edges: Value, weight: Value, index: Array, shares: Array) -> Value:
        passed, spans = np.empty(len(shares), dtype=np.uint64), _spans(index)

        def given(span: slice) -> tuple[Array, ...]:
            return edges.data[span], weight.data, index[0, span], index[1, span], shares[span], passed[span]

        def back(gradient: Array) -> None:
            by_edges = edges.grad
            parts = spread(lambda span: kernels.gather_back(*given(span), gradient, by_edges[span]), spans)
            _add_grads([sent, weight], parts)

        return self._note(
            reduce(iadd, spread(lambda span: kernels.gather(sent.data, *given(span)), spans)), back
        )

    def renew(self, as_source: Value, as_target: Value, edges: Value, weight: Value, index: Array) -> Value:
        renewed, spans, n_nodes = kernels.empty(index.shape[1]), _spans(index), len(as_source.data)

        def given(span: slice) -> tuple[Array, ...]:
            return edges.data[span], weight.data, index[0, span], index[1, span], renewed[span]

        def back(gradient: Array) -> None:
            by_edges = edges.grad
            parts = spread(
                lambda span: kernels.renew_back(n_nodes, *given(span), gradient[span], by_edges[span]), spans
            )
            _add_grads([as_source, as_target, weight], parts)

        spread(lambda span: kernels.renew(as_source.data, as_target.data, *given(span)), spans)
        return self._note(renewed, back)

    def pool(self, values: Value, picks: Array, targets: Array, shares: Array, n_nodes: int) -> Value:
        """Values that are one wide are constants."""
        if values.data.shape[1] == 1:
            sums = np.bincount(targets, shares * values.data[picks, 0], n_nodes)
            return Value(sums.astype(np.float32)[:, None])
        sums = kernels.zeros(n_nodes)
        kernels.pool(values.data, picks, targets, shares, sums)
        return self._note(sums, lambda by: kernels.pool(by, targets, picks, shares, values.grad))

    def pair(self, samples: Value, features: Value, weight: Value, bias: Value) -> Value:
        inputs = samples.data, features.data, weight.data

        def back(gradient: Array) -> None:
            _add_grads(
                [samples, features, weight, bias], [(*kernels.pair_back(*inputs, gradient), gradient.sum())]
            )

        return self._note(kernels.pair(*inputs) + bias.data, back)

    def through_torch(self, function: Callable[[Tensor], Tensor], inputs: Value) -> Value:
        """The weights that ``function`` uses get their gradients from torch."""
        leaf = torch.from_numpy(inputs.data).requires_grad_()
        outputs = function(leaf)

        def back(gradient: Array) -> None:
            outputs.backward(torch.from_numpy(gradient))
            inputs.add_grad(np.asarray(leaf.grad))

        return self._note(outputs.detach().numpy(), back)


def _spans(index: Array) -> list[slice]:
    return cut(index.shape[1], index.shape[1], _EDGES_PER_THREAD)


def _add_grads(values: list[Value], parts: Sequence[Sequence[Array]]) -> None:
    for part in parts:
        for value, gradient in zip(values, part, strict=True):
            value.add_grad(gradient)

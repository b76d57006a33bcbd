"""The encoders' layers for the fast engine.

A layer over a concatenation is split into one product for each part. The nodes' parts are computed once a
node, and only the edges' own parts once an edge.
"""

from abc import ABC, abstractmethod

import numpy as np

from featsift.base import Array
from featsift.graph.network import WIDTH
from featsift.graph.tape import Nodes, Tape, Value


class FastLayer(ABC):
    """``weights`` has the parameters of a ``network.Layer``, by name."""

    def __init__(self, weights: dict[str, Value]) -> None:
        self.renews = "edge.weight" in weights
        if self.renews:
            *self._of_ends, self.of_edge = split(weights["edge.weight"], WIDTH, 2 * WIDTH)
            self._edge_bias = weights["edge.bias"]

    @abstractmethod
    def send(self, tape: Tape, nodes: Nodes) -> Value:
        """The nodes' part of their messages."""

    @abstractmethod
    def listen(self, tape: Tape, sent: Value, edges: Value, index: Array, shares: Array) -> list[Value]:
        """Sums over the edges that reach each node."""

    @abstractmethod
    def update(self, tape: Tape, nodes: Nodes, heard: list[Value]) -> Value:
        """The nodes' new states."""

    def ends(self, tape: Tape, states: Value) -> tuple[Value, Value]:
        """Each node's part of an edge's update, as its source and as its target."""
        of_source, of_target = self._of_ends
        return tape.linear((states, of_source), bias=self._edge_bias), tape.linear((states, of_target))


class G2SAT(FastLayer):
    def __init__(self, weights: dict[str, Value]) -> None:
        super().__init__(weights)
        self._of_heard, self._of_own = split(weights["update.weight"], WIDTH)
        self._of_sender, self._of_carrier = split(weights["message.weight"], self._of_own.data.shape[1])
        self._message_bias, self._update_bias = weights["message.bias"], weights["update.bias"]

    def send(self, tape: Tape, nodes: Nodes) -> Value:
        return tape.linear((nodes, self._of_sender), bias=self._message_bias)

    def listen(self, tape: Tape, sent: Value, edges: Value, index: Array, shares: Array) -> list[Value]:
        return [tape.gather(sent, edges, self._of_carrier, index, shares)]

    def update(self, tape: Tape, nodes: Nodes, heard: list[Value]) -> Value:
        sums = tape.linear((heard[0], self._of_heard), (nodes, self._of_own), bias=self._update_bias)
        return tape.rectify(sums, normalise=True)


class EGCN(FastLayer):
    """A message is linear in its target, source, edge and bias, so each is summed before its product."""

    def __init__(self, weights: dict[str, Value]) -> None:
        super().__init__(weights)
        self._theta, self._bias = weights["theta"], weights["bias"]
        self._of_parts = [
            *split(weights["message.weight"], WIDTH, 2 * WIDTH),
            weights["message.bias"][:, None],
        ]

    def send(self, tape: Tape, nodes: Nodes) -> Value:
        return tape.linear((nodes, self._theta))

    def listen(self, tape: Tape, sent: Value, edges: Value, index: Array, shares: Array) -> list[Value]:
        (sources, targets), ones = index, Value(np.ones((len(sent.data), 1), dtype=np.float32))
        parts = (sent, targets), (sent, sources), (edges, np.arange(len(shares))), (ones, sources)
        return [tape.pool(values, picks, targets, shares, len(sent.data)) for values, picks in parts]

    def update(self, tape: Tape, nodes: Nodes, heard: list[Value]) -> Value:
        return tape.linear(*zip(heard, self._of_parts, strict=True), bias=self._bias)


def split(weight: Value, *starts: int) -> list[Value]:
    """The weights of each part of a concatenation."""
    return list(map(Value, np.hsplit(weight.data, starts), np.hsplit(weight.grad, starts), strict=True))

"""The graph network for a CPU.

A layer over a concatenation is split into one product for each part. The nodes' parts are computed once a
node, by torch. Only the edges' own parts are computed once an edge, by the kernels.
"""

from collections.abc import Callable
from functools import partial

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from featsift._base import Array
from featsift.graph.bipartite import Graph
from featsift.graph.network import WIDTH, Layer, Network
from featsift.graph.operations import Gather, Pair, Renew

#: Multiplies every node's state by a weight matrix (outputs x inputs).
Nodes = Callable[[Tensor], Tensor]

_BLOCK_CELLS = 1 << 15


class FastEngine:
    device = "cpu"

    def __init__(self, network: Network) -> None:
        self.network = network

    def encode(self, graph: Graph) -> Tensor:
        """The nodes' states after the last layer."""
        nodes, edges, shares = (
            self._first_states(graph.inputs, graph.columns),
            torch.from_numpy(graph.values),
            self._shares(graph),
        )
        totals = _totals(graph, shares)
        for layer in self.network.layers:
            sent, weight = self._send(layer, nodes, edges.shape[1])
            heard = Gather.apply(sent, edges, weight, graph.edges, shares, self._floor)
            states = self._update(layer, nodes, heard, totals)
            nodes = partial(functional.linear, states)
            if layer.edge:
                sources, targets, weight = _edge_parts(layer.edge, states)
                edges = Renew.apply(sources, targets, edges, weight, graph.edges)
        return states

    @torch.no_grad()
    def encode_table(self, X: Array) -> Tensor:
        """As ``encode`` with every edge, in little memory: each layer recomputes the edges by blocks."""
        (n_rows, n_columns), nodes = X.shape, self._first_states(X, np.arange(X.shape[1]))
        height = max(16, _BLOCK_CELLS // n_columns)
        renewals: list[tuple[Tensor, Tensor, Tensor]] = []
        for layer in self.network.layers:
            sent, weight = self._send(layer, nodes, WIDTH if renewals else 1)
            heard, totals = torch.zeros_like(sent), torch.zeros(len(sent), 1)
            for start in range(0, n_rows, height):
                block = X[start : start + height]
                graph = Graph.whole(block)
                own = torch.from_numpy(np.r_[start : start + len(block), n_rows : len(sent)])
                edges, shares = torch.from_numpy(graph.values), self._shares(graph)
                shares[: block.size] *= len(block) / n_rows  # a column hears only this part of its rows here
                for sources, targets, of_edge in renewals:
                    edges = Renew.apply(sources[own], targets[own], edges, of_edge, graph.edges)
                heard[own] += Gather.apply(sent[own], edges, weight, graph.edges, shares, self._floor)
                totals[own] += _totals(graph, shares)
            states = self._update(layer, nodes, heard, totals)
            nodes = partial(functional.linear, states)
            if layer.edge:
                renewals.append(_edge_parts(layer.edge, states))
        return states

    def predict(self, rows: Tensor, columns: Tensor) -> Tensor:
        """Every cell, from the embeddings of its row and its column."""
        pair, cell = self.network.pair, self.network.cell
        of_row, of_column = pair.weight.split(WIDTH, dim=1)
        parts = functional.linear(rows, of_row, pair.bias), functional.linear(columns, of_column)
        return Pair.apply(*parts, cell.weight[0]) + cell.bias

    def _first_states(self, rows: Array, columns: Array) -> Nodes:
        """A column starts as a unit vector, so its product with a matrix is a column of that matrix."""
        inputs, chosen = torch.from_numpy(rows) - self.network.centre, torch.from_numpy(columns)
        return lambda weight: torch.cat([functional.linear(inputs, weight), weight.index_select(1, chosen).T])

    @property
    def _floor(self) -> float:
        return -np.inf if self.network.convolves else 0.0

    def _shares(self, graph: Graph) -> Array:
        """What each edge's message is multiplied by."""
        degrees = np.concatenate([graph.visible.sum(axis=1), graph.visible.sum(axis=0)]).astype(np.float32)
        sources, targets = graph.edges
        if not self.network.convolves:
            return 1 / degrees[targets]
        stretch = np.float32(self.network.stretch(graph))
        scale = np.where(targets < len(graph.cells), stretch, 1 / stretch)
        return 1 / np.sqrt(degrees[sources] * degrees[targets] * scale)

    def _send(self, layer: Layer, nodes: Nodes, edge_width: int) -> tuple[Tensor, Tensor]:
        """The source's part of each message, and the weights of the edge's part."""
        weight = layer.message.weight
        of_node, of_edge = weight.split([weight.shape[1] - edge_width, edge_width], dim=1)
        if self.network.convolves:
            of_node = of_node[:, WIDTH:] @ layer.theta
        return nodes(of_node) + layer.message.bias, of_edge.T

    def _update(self, layer: Layer, nodes: Nodes, heard: Tensor, totals: Tensor) -> Tensor:
        if self.network.convolves:  # the target's own part is the same in each of its messages
            return layer.bias + heard + totals * nodes(layer.message.weight[:, :WIDTH] @ layer.theta)
        of_heard, of_node = layer.update.weight.split([WIDTH, layer.update.in_features - WIDTH], dim=1)
        return functional.normalize(
            (functional.linear(heard, of_heard, layer.update.bias) + nodes(of_node)).relu()
        )


def _totals(graph: Graph, shares: Array) -> Tensor:
    """Each node's summed shares."""
    return torch.from_numpy(np.bincount(graph.edges[1], shares, sum(graph.cells.shape))[:, None]).float()


def _edge_parts(linear: torch.nn.Linear, states: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    """Each node's part of an edge update as a source and as a target, and the weights of the edge's part."""
    of_source, of_target, of_edge = linear.weight.split([WIDTH, WIDTH, linear.in_features - 2 * WIDTH], dim=1)
    return functional.linear(states, of_source, linear.bias), functional.linear(states, of_target), of_edge.T

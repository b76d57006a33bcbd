"""The graph network in torch-geometric, as the paper reads: an edge list, and layers over concatenations."""

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional
from torch_geometric.nn import MessagePassing
from torch_geometric.utils import degree

from featsift.base import Array
from featsift.graph.bipartite import Graph
from featsift.graph.network import WIDTH, Layer, Network
from featsift.graph.pretraining import TorchAdam, squared_error

# The last pass takes so many cells at a time, which need about 1 GB.
_BLOCK_CELLS = 1 << 18


class _G2SAT(MessagePassing):
    """A layer is ``send``, then ``forward``, which sums messages, then ``finish``. ``sizes`` are degrees."""

    def __init__(self, layer: Layer) -> None:
        super().__init__(aggr="add")
        self.layer = layer

    def send(self, nodes: Tensor) -> Tensor:
        # The first layer's nodes are as wide as the table, too wide to copy onto every edge.
        return functional.linear(nodes, self.layer.message.weight[:, : nodes.shape[1]])

    def forward(self, sent: Tensor, index: Tensor, edges: Tensor, sizes: Tensor, scale: Tensor) -> Tensor:
        return self.propagate(index, sent=sent, edges=edges) / sizes.clamp(min=1)

    def message(self, sent_j: Tensor, edges: Tensor) -> Tensor:
        linear = self.layer.message
        return (sent_j + functional.linear(edges, linear.weight[:, -edges.shape[1] :], linear.bias)).relu()

    def finish(self, nodes: Tensor, heard: Tensor) -> Tensor:
        return functional.normalize(self.layer.update(torch.cat([heard, nodes], dim=1)).relu())


class _EGCN(MessagePassing):
    def __init__(self, layer: Layer) -> None:
        super().__init__(aggr="add")
        self.layer = layer

    def send(self, nodes: Tensor) -> Tensor:
        return functional.linear(nodes, self.layer.theta)

    def forward(self, sent: Tensor, index: Tensor, edges: Tensor, sizes: Tensor, scale: Tensor) -> Tensor:
        return scale * self.propagate(index, z=sent, roots=(sizes * scale).sqrt(), edges=edges)

    def message(self, z_i: Tensor, z_j: Tensor, roots_i: Tensor, roots_j: Tensor, edges: Tensor) -> Tensor:
        return self.layer.message(torch.cat([z_i, z_j, edges], dim=1)) / (roots_i * roots_j)

    def finish(self, nodes: Tensor, heard: Tensor) -> Tensor:
        return self.layer.bias + heard


class GeometricEngine:
    """A training step holds the state of every edge of its graph."""

    def __init__(self, network: Network, device: str = "cpu") -> None:
        self.network, self.device = network.to(device), device
        self._passes = [(_EGCN if network.convolves else _G2SAT)(layer) for layer in network.layers]
        self._optimizer = TorchAdam(network, network.parameters())

    def set_gradients(self, graph: Graph, scored: Array, reconstruct: bool = True) -> float:
        loss = squared_error(self, graph, scored, reconstruct)
        self._optimizer.zero_grad()
        loss.backward()
        return loss.item()

    def update(self, rate: float) -> None:
        self._optimizer.step_at(rate)

    def encode(self, graph: Graph) -> Tensor:
        index, edges = self._edges(graph)
        nodes, scale = self._first_states(graph)
        sizes = degree(index[1], len(nodes))[:, None]
        for layer, each in zip(self.network.layers, self._passes, strict=True):
            nodes = each.finish(nodes, each(each.send(nodes), index, edges, sizes, scale))
            edges = _renewed(layer, nodes, index, edges)
        return nodes

    def encode_table(self, X: Array) -> Tensor:
        """As ``encode`` with every edge, in little memory: each layer recomputes the edges by blocks."""
        (n_samples, n_features), (nodes, scale) = X.shape, self._first_states(Graph.whole(X))
        sizes = torch.full_like(scale, n_features)
        sizes[n_samples:] = n_samples
        height, states = max(1, _BLOCK_CELLS // n_features), list[Tensor]()
        for each in self._passes:
            sent = each.send(nodes)
            heard = torch.zeros_like(sent)
            for start in range(0, n_samples, height):
                block = X[start : start + height]
                own = torch.as_tensor(
                    np.r_[start : start + len(block), n_samples : len(sent)], device=self.device
                )
                index, edges = self._edges(Graph.whole(block))
                for layer, earlier in zip(self.network.layers, states, strict=False):
                    edges = _renewed(layer, earlier[own], index, edges)
                heard[own] += each(sent[own], index, edges, sizes[own], scale[own])
            states.append(nodes := each.finish(nodes, heard))
        return nodes

    def _edges(self, graph: Graph) -> tuple[Tensor, Tensor]:
        """The edges' ends, and their first states."""
        return torch.as_tensor(graph.edges, device=self.device), torch.as_tensor(
            graph.values, device=self.device
        )

    def _first_states(self, graph: Graph) -> tuple[Tensor, Tensor]:
        """The nodes' states, and the factor by which EGCN stretches each one's degree."""
        samples = torch.as_tensor(graph.inputs, device=self.device)
        features = functional.one_hot(torch.as_tensor(graph.features, device=self.device), samples.shape[1])
        nodes = torch.cat([samples - self.network.centre, features])
        scale = torch.ones_like(nodes[:, :1])
        scale[len(samples) :] = self.network.stretch(graph)
        return nodes, scale

    def predict(self, samples: Tensor, features: Tensor) -> Tensor:
        shape = len(samples), len(features), WIDTH
        pairs = torch.cat([samples[:, None].expand(shape), features.expand(shape)], dim=2)
        return self.network.cell(self.network.pair(pairs).relu())[:, :, 0]


def _renewed(layer: Layer, nodes: Tensor, index: Tensor, edges: Tensor) -> Tensor:
    """The edges' states after a layer, from the nodes' new ones."""
    if not layer.edge:
        return edges
    return layer.edge(torch.cat([*(nodes.index_select(0, end) for end in index), edges], dim=1)).relu()

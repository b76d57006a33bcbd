"""The graph network in torch-geometric, as the paper reads: an edge list, and layers over concatenations."""

import torch
from torch import Tensor
from torch.nn import functional
from torch_geometric.nn import MessagePassing
from torch_geometric.utils import degree

from featsift.base import Array
from featsift.graph.bipartite import Graph
from featsift.graph.network import WIDTH, Layer, Network
from featsift.graph.pretraining import TorchAdam, squared_error


class _G2SAT(MessagePassing):
    def __init__(self, layer: Layer) -> None:
        super().__init__(aggr="mean")
        self.layer = layer

    def forward(self, nodes: Tensor, index: Tensor, edges: Tensor, scale: Tensor) -> Tensor:
        # The first layer's nodes are as wide as the table, too wide to copy onto every edge.
        of_node, _ = self.layer.message.weight.split([nodes.shape[1], edges.shape[1]], dim=1)
        heard = self.propagate(index, sent=functional.linear(nodes, of_node), edges=edges)
        return functional.normalize(self.layer.update(torch.cat([heard, nodes], dim=1)).relu())

    def message(self, sent_j: Tensor, edges: Tensor) -> Tensor:
        linear = self.layer.message
        return (sent_j + functional.linear(edges, linear.weight[:, -edges.shape[1] :], linear.bias)).relu()


class _EGCN(MessagePassing):
    def __init__(self, layer: Layer) -> None:
        super().__init__(aggr="add")
        self.layer = layer

    def forward(self, nodes: Tensor, index: Tensor, edges: Tensor, scale: Tensor) -> Tensor:
        roots = (degree(index[1], len(nodes))[:, None] * scale).sqrt()
        z = functional.linear(nodes, self.layer.theta)
        return self.layer.bias + scale * self.propagate(index, z=z, roots=roots, edges=edges)

    def message(self, z_i: Tensor, z_j: Tensor, roots_i: Tensor, roots_j: Tensor, edges: Tensor) -> Tensor:
        return self.layer.message(torch.cat([z_i, z_j, edges], dim=1)) / (roots_i * roots_j)


class GeometricEngine:
    """Every edge's state is held at once, in the last pass over the whole table too."""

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
        index, edges, samples = (
            torch.as_tensor(each, device=self.device) for each in (graph.edges, graph.values, graph.inputs)
        )
        features = functional.one_hot(torch.as_tensor(graph.features, device=self.device), samples.shape[1])
        nodes = torch.cat([samples - self.network.centre, features])
        scale = torch.ones_like(nodes[:, :1])
        scale[len(samples) :] = self.network.stretch(graph)
        for layer, send in zip(self.network.layers, self._passes, strict=True):
            nodes = send(nodes, index, edges, scale)
            if layer.edge:
                ends = [nodes.index_select(0, end) for end in index]
                edges = layer.edge(torch.cat([*ends, edges], dim=1)).relu()
        return nodes

    def encode_table(self, X: Array) -> Tensor:
        return self.encode(Graph.whole(X))

    def predict(self, samples: Tensor, features: Tensor) -> Tensor:
        shape = len(samples), len(features), WIDTH
        pairs = torch.cat([samples[:, None].expand(shape), features.expand(shape)], dim=2)
        return self.network.cell(self.network.pair(pairs).relu())[:, :, 0]

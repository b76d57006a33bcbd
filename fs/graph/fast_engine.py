"""The graph network for a CPU. It does what ``GeometricEngine`` does, which is the one to read first."""

import numpy as np
import torch
from torch import Tensor

from featsift.base import Array
from featsift.graph.bipartite import Graph
from featsift.graph.fast_layers import EGCN, G2SAT, split
from featsift.graph.network import WIDTH, Network
from featsift.graph.pretraining import TorchAdam
from featsift.graph.tape import FirstStates, Nodes, Tape, Value
from featsift.neural.optimizers import Adam

_BLOCK_CELLS = 1 << 15


class FastEngine:
    """Moves the network's weights and their gradients into two flat arrays, which torch shares."""

    device = "cpu"

    def __init__(self, network: Network) -> None:
        self.network, self._weights = network, {}
        ours = {name: each for name, each in network.named_parameters() if not name.startswith("friends")}
        ends = np.cumsum([each.numel() for each in ours.values()])
        values, self._gradients = np.zeros((2, ends[-1]), dtype=np.float32)
        for (name, parameter), end in zip(ours.items(), ends, strict=True):
            data, grad = (
                flat[end - parameter.numel() : end].reshape(parameter.shape)
                for flat in (values, self._gradients)
            )
            data[:] = parameter.detach().numpy()
            parameter.data, parameter.grad = torch.from_numpy(data), torch.from_numpy(grad)
            self._weights[name] = Value(data, grad)
        kind = EGCN if network.convolves else G2SAT
        self._layers = [
            kind({name: self._weights[f"rounds.{depth}.{name}"] for name, _ in layer.named_parameters()})
            for depth, layer in enumerate(network.layers)
        ]
        self._of_pair = split(self._weights["pair.weight"], WIDTH)
        self._optimizer = Adam(values, self._gradients, 0)
        self._of_friends = network.friends and TorchAdam(network, network.friends.parameters())

    def set_gradients(self, graph: Graph, scored: Array, redraw: bool = True) -> float:
        tape, n_samples, weights = Tape(), len(graph.cells), self._weights
        self._gradients.fill(0)
        states = self._encode(tape, graph)
        if self._of_friends:
            self._of_friends.zero_grad()
            states = tape.through_torch(lambda each: self.network.befriend(each, n_samples, redraw), states)
        units = tape.linear((states, weights["node_mlp.0.weight"]), bias=weights["node_mlp.0.bias"])
        nodes = tape.linear(
            (tape.rectify(units), weights["node_mlp.2.weight"]), bias=weights["node_mlp.2.bias"]
        )
        cells = self._predict(tape, nodes[:n_samples], nodes[n_samples:])
        errors, count = (cells.data - graph.cells) * scored, max(1, int(np.count_nonzero(scored)))
        cells.add_grad(errors * (2 / count))
        tape.backward()
        return float(np.vdot(errors, errors)) / count

    def update(self, rate: float) -> None:
        self._optimizer.rate = rate
        self._optimizer.step()
        if self._of_friends:
            self._of_friends.step_at(rate)

    def encode(self, graph: Graph) -> Tensor:
        return torch.from_numpy(self._encode(Tape(), graph).data)

    def encode_table(self, X: Array) -> Tensor:
        """As ``encode`` with every edge, in little memory: each layer recomputes the edges by blocks."""
        (n_samples, n_features), nodes = X.shape, self._first_states(X, np.arange(X.shape[1]))
        height = max(16, _BLOCK_CELLS // n_features)
        renewals: list[tuple[Value, Value, Value]] = []
        for layer in self._layers:
            sent = layer.send(Tape(), nodes).data
            heard: list[Value] = []
            for start in range(0, n_samples, height):
                tape, block = Tape(), X[start : start + height]
                graph, own = Graph.whole(block), np.r_[start : start + len(block), n_samples : len(sent)]
                edges, shares = Value(graph.values), self._shares(graph)
                # The block holds only some of each feature's edges.
                shares[: block.size] *= len(block) / n_samples
                for as_source, as_target, of_edge in renewals:
                    ends = Value(as_source.data[own]), Value(as_target.data[own])
                    edges = tape.renew(*ends, edges, of_edge, graph.edges)
                parts = layer.listen(tape, Value(sent[own]), edges, graph.edges, shares)
                heard = heard or [
                    Value(np.zeros((len(sent), each.data.shape[1]), np.float32)) for each in parts
                ]
                for whole, part in zip(heard, parts, strict=True):
                    whole.data[own] += part.data
            nodes = states = layer.update(Tape(), nodes, heard)
            if layer.renews:
                renewals.append((*layer.ends(Tape(), states), layer.of_edge))
        return torch.from_numpy(states.data)

    def predict(self, samples: Tensor, features: Tensor) -> Tensor:
        return torch.from_numpy(self._predict(Tape(), Value(samples.numpy()), Value(features.numpy())).data)

    def _encode(self, tape: Tape, graph: Graph) -> Value:
        nodes = self._first_states(graph.inputs, graph.features)
        edges, shares = Value(graph.values), self._shares(graph)
        for layer in self._layers:
            heard = layer.listen(tape, layer.send(tape, nodes), edges, graph.edges, shares)
            nodes = states = layer.update(tape, nodes, heard)
            if layer.renews:
                edges = tape.renew(*layer.ends(tape, states), edges, layer.of_edge, graph.edges)
        return states

    def _predict(self, tape: Tape, samples: Value, features: Value) -> Value:
        (of_sample, of_feature), weights = self._of_pair, self._weights
        parts = (
            tape.linear((samples, of_sample), bias=weights["pair.bias"]),
            tape.linear((features, of_feature)),
        )
        return tape.pair(*parts, weights["cell.weight"], weights["cell.bias"])

    def _first_states(self, samples: Array, features: Array) -> Nodes:
        return FirstStates(samples - self.network.centre.numpy(), features)

    def _shares(self, graph: Graph) -> Array:
        """What each edge's message is multiplied by."""
        sources, targets = graph.edges
        degrees = np.bincount(targets).astype(np.float32)
        if not self.network.convolves:
            return 1 / degrees[targets]
        stretch = np.float32(self.network.stretch(graph))
        scale = np.where(targets < len(graph.cells), stretch, 1 / stretch)
        return 1 / np.sqrt(degrees[sources] * degrees[targets] * scale)

"""The weights of the graph network, which both engines apply."""

from typing import cast

import torch
from torch import Tensor, nn

from featsift.graph.bipartite import Graph
from featsift.graph.friends import Friends

WIDTH = 64


class Layer(nn.Module):
    """One round of messages. The last round has no edge update, since nothing would read it."""

    def __init__(self, node_width: int, edge_width: int, convolves: bool, last: bool) -> None:
        super().__init__()
        if convolves:
            self.theta = nn.Parameter(torch.empty(WIDTH, node_width))
            self.bias = nn.Parameter(torch.zeros(WIDTH))
            self.message = nn.Linear(2 * WIDTH + edge_width, WIDTH)  # of [target; source; edge]
        else:
            self.message = nn.Linear(node_width + edge_width, WIDTH)  # of [source; edge]
            self.update = nn.Linear(WIDTH + node_width, WIDTH)  # of [messages; node]
        self.edge = None if last else nn.Linear(2 * WIDTH + edge_width, WIDTH)  # of [source; target; edge]


class Network(nn.Module):
    """The encoder's layers, the MLP on its nodes, and the head that predicts a cell from two nodes."""

    #: Subtracted from each sample node's first state.
    centre: Tensor
    #: The ratio of samples to features in the graphs of the training, or 0 before it.
    aspect: Tensor

    def __init__(self, n_features: int, encoder: str, depth: int, seed: int) -> None:
        super().__init__()
        self.convolves = encoder == "egcn"
        widths = [(n_features, 1), *[(WIDTH, WIDTH)] * (depth - 1)]
        with torch.random.fork_rng(devices=[]):  # torch's own initialisers, without moving its global stream
            torch.default_generator.manual_seed(seed)
            self.layers = [
                Layer(*each, self.convolves, at == depth) for at, each in enumerate(widths, start=1)
            ]
            self.rounds = nn.ModuleList(self.layers)
            for layer in self.layers if self.convolves else []:
                nn.init.xavier_uniform_(layer.theta)
            self.node_mlp = nn.Sequential(nn.Linear(WIDTH, WIDTH), nn.ReLU(), nn.Linear(WIDTH, WIDTH))
            self.pair, self.cell = nn.Linear(2 * WIDTH, WIDTH), nn.Linear(WIDTH, 1)
            self.friends = Friends(WIDTH, seed) if encoder == "igrm" else None
        self.register_buffer("centre", torch.zeros(n_features))
        self.register_buffer("aspect", torch.zeros(()))

    def stretch(self, graph: Graph) -> float:
        """The factor that scales the feature nodes' degrees and sums in EGCN to their size in training."""
        n_samples, n_features = graph.cells.shape
        return self.aspect.item() * n_features / n_samples or 1.0

    @torch.no_grad()
    def start_near_identity(self, means: Tensor) -> None:
        """Let the differences between nodes reach the head from the first step.

        With torch's initial weights, biases and messages swamp them within three layers, and the network
        predicts little more than feature means for thousands of steps.
        """
        self.centre[:] = means
        first, second = (cast(nn.Linear, self.node_mlp[at]) for at in (0, 2))
        for linear in (first, second, self.pair):
            _rescale(linear)
        for layer in self.layers:
            if self.convolves:
                layer.message.weight *= 0.1
                layer.message.weight[:, :WIDTH].diagonal().add_(1)
                if layer is not self.layers[0]:
                    nn.init.eye_(layer.theta)
                continue
            _rescale(layer.message)
            if layer.edge:
                _rescale(layer.edge)
            _favour_own_state(layer.update, square=layer is not self.layers[0])
        if self.friends:
            _favour_own_state(self.friends.update, square=True)
        if not self.convolves:
            first.weight *= 4  # its inputs have length 1
        self.cell.weight *= 0.25
        self.cell.bias[:] = means.mean()

    def embed(self, states: Tensor, n_samples: int, redraw: bool = True) -> tuple[Tensor, Tensor]:
        """The samples' and the features' embeddings, from the last layer's states."""
        embeddings = self.node_mlp(self.befriend(states, n_samples, redraw))
        return embeddings[:n_samples], embeddings[n_samples:]

    def befriend(self, states: Tensor, n_samples: int, redraw: bool) -> Tensor:
        """Apply IGRM's round of messages between samples. Other encoders have none."""
        return (
            torch.cat([self.friends(states[:n_samples], redraw), states[n_samples:]])
            if self.friends
            else states
        )


def _rescale(linear: nn.Linear) -> None:
    """From torch's default to He's scale, which a ReLU does not shrink."""
    linear.weight *= 6**0.5
    linear.bias.zero_()


def _favour_own_state(update: nn.Linear, square: bool) -> None:
    _rescale(update)
    update.weight[:, :WIDTH] *= 0.1
    if square:
        update.weight[:, WIDTH:].diagonal().add_(4)
    else:  # the first layer, where what is learnt should soon outweigh the draw
        update.weight[:, WIDTH:] *= 0.4

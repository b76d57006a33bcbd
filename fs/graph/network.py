"""The weights of the graph network, which both engines apply."""

from typing import cast

import torch
from torch import Tensor, nn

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

    #: Subtracted from each row node's first state.
    centre: Tensor

    def __init__(self, n_columns: int, encoder: str, depth: int, seed: int) -> None:
        super().__init__()
        self.convolves = encoder == "egcn"
        widths = [(n_columns, 1), *[(WIDTH, WIDTH)] * (depth - 1)]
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
        self.register_buffer("centre", torch.zeros(n_columns))

    @torch.no_grad()
    def start_near_identity(self, means: Tensor) -> None:
        """Let the differences between nodes reach the head from the first step.

        With torch's initial weights, biases and messages drown them within three layers, and the network
        predicts little more than column means for thousands of steps.
        """
        self.centre[:] = means
        linears = [cast(nn.Linear, self.node_mlp[0]), cast(nn.Linear, self.node_mlp[2]), self.pair]
        updates = [self.friends.update] if self.friends else []
        for layer in [] if self.convolves else self.layers:
            linears += [layer.message, *([layer.edge] if layer.edge else [])]
            updates.append(layer.update)
        for linear in linears + updates:
            linear.weight *= 6**0.5  # He's scale
            linear.bias.zero_()
        for update in updates:
            update.weight[:, :WIDTH] *= 0.1
            if not self.convolves and update is self.layers[0].update:
                update.weight[:, WIDTH:] *= 0.4  # so that what is learnt soon outweighs the draw
            else:
                update.weight[:, WIDTH:] += 4 * torch.eye(WIDTH, device=update.weight.device)
        if not self.convolves:
            linears[0].weight *= 4  # its inputs have length 1
        self.cell.weight *= 0.25
        self.cell.bias[:] = means.mean()

    def embed(self, states: Tensor, n_rows: int, rebuild: bool = True) -> tuple[Tensor, Tensor]:
        """The rows' and the columns' embeddings, from the last layer's states."""
        if self.friends:
            states = torch.cat([self.friends(states[:n_rows], rebuild), states[n_rows:]])
        embeddings = self.node_mlp(states)
        return embeddings[:n_rows], embeddings[n_rows:]

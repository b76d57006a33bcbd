"""IGRM's learnt graph between samples.

Source: Zhong, Gui and Ye, "Data Imputation with Iterative Graph Reconstruction", 2023, as their code has it.
"""

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

#: The graph is drawn anew after this many steps, as long as the samples stay the same.
REDRAW_EVERY = 100
# More samples than this are split into groups, each with a graph of its own, when no gradient is needed.
_LARGEST_GROUP = 4096


class Friends(nn.Module):
    """Updates each sample's state from its neighbours in a graph that an autoencoder draws."""

    def __init__(self, width: int, seed: int) -> None:
        super().__init__()
        sizes = [(width, 128), (128, 32)]
        self.drawing = nn.ParameterList(nn.init.xavier_uniform_(torch.empty(size)) for size in sizes)
        self.message, self.update = nn.Linear(width, width), nn.Linear(2 * width, width)
        self.seed, self.generator = seed, torch.Generator().manual_seed(seed)
        #: The weight of the edge from sample i to sample j, or 0.
        self.weights = torch.empty(0, 0)

    def forward(self, states: Tensor, redraw: bool) -> Tensor:
        if redraw and len(states) > _LARGEST_GROUP and not torch.is_grad_enabled():
            return torch.cat([self(group, True) for group in states.chunk(-(-len(states) // _LARGEST_GROUP))])
        weights = self._draw(states) if redraw else self.weights
        self.weights = weights.detach()
        counts = (weights > 0).sum(dim=0)[:, None]
        heard = self.message(weights.T @ states / counts.clamp(min=1)) * (counts > 0)
        return functional.normalize(self.update(torch.cat([heard, states], dim=1)).relu())

    def _draw(self, states: Tensor) -> Tensor:
        """The authors round a relaxed Bernoulli draw, which at any temperature is a plain Bernoulli draw."""
        start = self._first_graph(len(states)).to(states.device)
        codes = (start @ (start @ states) @ self.drawing[0] @ self.drawing[1]).relu()
        products = codes @ codes.T
        chances = products / products.max().clamp(min=1e-12)
        drawn = torch.rand(chances.shape, generator=self.generator).to(states.device) < chances
        return (chances * drawn).triu(diagonal=1)

    def _first_graph(self, n_samples: int) -> Tensor:
        """As many random pairs as samples, with self-loops, normalised. It is the same at every draw."""
        n_pairs = n_samples * (n_samples - 1) // 2
        picks = np.random.default_rng(self.seed).choice(n_pairs, min(n_samples, n_pairs), replace=False)
        later = ((1 + np.sqrt(1 + 8 * picks)) // 2).astype(np.int64)
        earlier = picks - later * (later - 1) // 2
        adjacency = torch.eye(n_samples)
        adjacency[later, earlier] = adjacency[earlier, later] = 1
        roots = adjacency.sum(dim=0).sqrt()
        return adjacency / roots / roots[:, None]

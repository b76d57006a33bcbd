"""The first phase of G-FS: training the graph network to predict the table."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np
import torch
from torch import Tensor

from featsift._base import Array
from featsift._networks import check_loss
from featsift.graph.bipartite import Graph
from featsift.graph.friends import REBUILD_EVERY
from featsift.graph.network import Network

HELD_OUT = 0.3
# With mini-batches, validation reads a fixed sample of this many batches' rows.
_VALIDATION_BATCHES = 8
_FRIENDS_RATE = 0.001


class Engine(Protocol):
    network: Network
    device: str

    def encode(self, graph: Graph) -> Tensor: ...

    def encode_table(self, X: Array) -> Tensor: ...

    def predict(self, rows: Tensor, columns: Tensor) -> Tensor: ...


@dataclass(frozen=True)
class Pretraining:
    """``GFS`` describes these settings."""

    steps: int
    batch_rows: int
    rate: float
    schedule: str
    mask_rate: float
    leak: bool
    validate_every: int

    def run(self, engine: Engine, X: Array, rng: np.random.Generator) -> Array:
        """Train, keep the weights with the lowest RMSE on the held-out cells, and return each check's RMSE."""
        network, (n_rows, n_columns) = engine.network, X.shape
        batched = self.batch_rows < n_rows
        trained = rng.random(X.shape, dtype=np.float32) >= HELD_OUT
        checked = np.sort(rng.permutation(n_rows)[: _VALIDATION_BATCHES * self.batch_rows])
        validation = self._graph(X, checked, trained[checked])
        optimizer, curve, best = make_optimizer(network), [], {}
        for step in range(self.steps):
            rows = rng.choice(n_rows, self.batch_rows, replace=False) if batched else np.arange(n_rows)
            kept = rng.random((len(rows), n_columns), dtype=np.float32) >= self.mask_rate
            graph = self._graph(X, rows, trained[rows] & kept)
            loss = squared_error(engine, graph, trained[rows], batched or step % REBUILD_EVERY == 0)
            check_loss(loss.item(), self.rate, "pretrain_rate")
            optimizer.param_groups[0]["lr"] = self._rate_at(step)
            optimizer.zero_grad()
            loss.backward()
            optimizer.step()
            if (step + 1) % self.validate_every == 0 or step + 1 == self.steps:
                with torch.no_grad():
                    curve.append(squared_error(engine, validation, ~trained[checked], batched).item() ** 0.5)
                check_loss(curve[-1], self.rate, "pretrain_rate")
                if curve[-1] <= min(curve):
                    best = {name: values.clone() for name, values in network.state_dict().items()}
        network.load_state_dict(best)
        return np.array(curve)

    def _graph(self, X: Array, rows: Array, visible: Array) -> Graph:
        cells = X[rows]
        return Graph(cells, visible, cells if self.leak else cells * visible, len(X) / len(rows))

    def _rate_at(self, step: int) -> float:
        """One cycle rises in a straight line for a tenth of the steps, then falls in one."""
        if self.schedule == "constant":
            return self.rate
        done = (step + 0.5) / self.steps
        return self.rate * min(done / 0.1, (1 - done) / 0.9)


def make_optimizer(network: Network) -> torch.optim.Adam:
    """The weights that draw IGRM's graph have a constant rate of their own, in the second group."""
    drawing = list(network.friends.drawing) if network.friends else []
    rest = [each for each in network.parameters() if not any(each is other for other in drawing)]
    return torch.optim.Adam([{"params": rest}, {"params": drawing, "lr": _FRIENDS_RATE}], fused=True)


def squared_error(engine: Engine, graph: Graph, scored: Array, rebuild: bool = True) -> Tensor:
    """The mean over the ``scored`` cells."""
    predicted = engine.predict(*engine.network.embed(engine.encode(graph), len(graph.cells), rebuild))
    cells, counted = (torch.as_tensor(each, device=engine.device) for each in (graph.cells, scored))
    return ((predicted - cells).square() * counted).sum() / max(1, int(scored.sum()))

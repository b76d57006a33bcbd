"""The first phase of G-FS: training the graph network to predict the table."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np
import torch
from torch import Tensor

from featsift.base import Array
from featsift.curves import is_due, log_metric
from featsift.graph.bipartite import Graph
from featsift.graph.friends import REDRAW_EVERY
from featsift.graph.network import Network
from featsift.neural.networks import check_loss

HELD_OUT = 0.3
# Validation reads a fixed part of the table, this many times a mini-batch's height and width.
_VALIDATION_SCALE = 4
_FRIENDS_RATE = 0.001


class Engine(Protocol):
    network: Network
    device: str

    def set_gradients(self, graph: Graph, scored: Array, redraw: bool = True) -> float:
        """Return ``squared_error``, and leave its gradient with each of the network's weights."""

    def update(self, rate: float) -> None:
        """One step of Adam."""

    def encode(self, graph: Graph) -> Tensor:
        """The nodes' states after the last layer."""

    def encode_table(self, X: Array) -> Tensor:
        """The same, with every cell of a table as an edge."""

    def predict(self, samples: Tensor, features: Tensor) -> Tensor:
        """Every cell, from the embeddings of its sample and its feature."""


@dataclass(frozen=True)
class Pretraining:
    """``GFS`` describes these settings."""

    pretrain_steps: int
    batch_rows: int | None
    batch_columns: int | None
    pretrain_rate: float
    schedule: str
    mask_rate: float
    leak: bool
    validate_every: int

    def run(self, engine: Engine, X: Array, rng: np.random.Generator) -> Array:
        """Train, keep the weights with the lowest RMSE on held-out cells, and return each check's RMSE."""
        height = min(len(X), self.batch_rows or len(X))
        width = min(X.shape[1], self.batch_columns or X.shape[1])
        network, batched = engine.network, height < len(X)
        network.aspect.fill_(height / width)
        trained = rng.random(X.shape, dtype=np.float32) >= HELD_OUT
        validation, seen = self._draw(X, trained, rng, 0, _VALIDATION_SCALE)
        curve, best = [], {}
        for step in range(self.pretrain_steps):
            graph, scored = self._draw(X, trained, rng, self.mask_rate)
            loss = engine.set_gradients(graph, scored, batched or step % REDRAW_EVERY == 0)
            if is_due(step + 1, self.pretrain_steps):
                log_metric("pretrain_loss", loss, step + 1)
            check_loss(loss, self.pretrain_rate, "pretrain_rate")
            engine.update(self._rate_at(step))
            if (step + 1) % self.validate_every == 0 or step + 1 == self.pretrain_steps:
                with torch.no_grad():
                    curve.append(squared_error(engine, validation, ~seen, batched).item() ** 0.5)
                log_metric("pretrain_validation_rmse", curve[-1], step + 1)
                check_loss(curve[-1], self.pretrain_rate, "pretrain_rate")
                if curve[-1] <= min(curve):
                    best = {name: values.clone() for name, values in network.state_dict().items()}
        network.load_state_dict(best)
        return np.array(curve)

    def _draw(
        self, X: Array, trained: Array, rng: np.random.Generator, mask_rate: float, scale: int = 1
    ) -> tuple[Graph, Array]:
        """A mini-batch with a fresh mask, and which of its cells are for training."""
        samples, features = (
            rng.choice(count, scale * size, replace=False)
            if size and scale * size < count
            else np.arange(count)
            for count, size in zip(X.shape, (self.batch_rows, self.batch_columns), strict=True)
        )
        inputs, scored = X[samples], trained[samples]
        cells, visible = inputs.take(features, axis=1), scored.take(features, axis=1)
        visible &= rng.random(cells.shape, dtype=np.float32) >= mask_rate
        if not self.leak:
            inputs *= scored & (rng.random(inputs.shape, dtype=np.float32) >= mask_rate)
            inputs[:, features] = cells * visible
        return Graph(cells, visible, inputs, features), scored.take(features, axis=1)

    def _rate_at(self, step: int) -> float:
        """One cycle rises in a straight line for a tenth of the steps, then falls in one."""
        if self.schedule == "constant":
            return self.pretrain_rate
        done = (step + 0.5) / self.pretrain_steps
        return self.pretrain_rate * min(done / 0.1, (1 - done) / 0.9)


class TorchAdam(torch.optim.Adam):
    """The weights that draw IGRM's graph have a constant rate of their own, in the second group."""

    def __init__(self, network: Network, parameters: Iterable[Tensor]) -> None:
        drawing = list(network.friends.drawing) if network.friends else []
        rest = [each for each in parameters if not any(each is other for other in drawing)]
        groups: list[dict[str, Any]] = [{"params": rest}, {"params": drawing, "lr": _FRIENDS_RATE}]
        super().__init__(groups, fused=True)

    def step_at(self, rate: float) -> None:
        self.param_groups[0]["lr"] = rate
        self.step()


def squared_error(engine: Engine, graph: Graph, scored: Array, redraw: bool = True) -> Tensor:
    """The mean over the ``scored`` cells."""
    predicted = engine.predict(*engine.network.embed(engine.encode(graph), len(graph.cells), redraw))
    cells, counted = (torch.as_tensor(each, device=engine.device) for each in (graph.cells, scored))
    return ((predicted - cells).square() * counted).sum() / max(1, int(scored.sum()))

"""What GradEnFS and QS have in common: the parameters of the network, and its training."""

from collections.abc import Sequence
from dataclasses import asdict
from numbers import Integral, Real
from typing import Any

import numpy as np
from scipy.sparse import issparse

from featsift.base import Array, Readouts, SelectorTags, StagedSelector
from featsift.neural.networks import check_at_epoch, check_hidden, draw_seed, torch_device
from featsift.params import COUNT, POSITIVE, SEED, Interval, StrOptions
from featsift.scaling import standardize, standardize_sparse
from featsift.sparse.rules import DEFAULT_REPLAY, Settings
from featsift.sparse.training import Snapshots, build_network, train

#: Every training tracks the betas of the paper's Figure 5, so that a sweep over them trains once.
PAPER_BETAS = (0.0, 0.1, 0.3, 0.5, 0.7, 0.9, 1.0, 1.1, 1.3, 1.5, 1.7, 2.0)
#: Likewise, it keeps a snapshot at these epochs.
SNAPSHOT_EPOCHS = (1, 2, 3, 5, 10, 15, 20, 30, 50, 75)


class SparseNetworkSelector(StagedSelector):
    """Base class of the selectors that read a sparse network. ``GradEnFS`` describes the parameters."""

    revision = 2
    _takes_sparse = True
    _parameter_constraints = {
        **StagedSelector._parameter_constraints,
        "update": [StrOptions({"epoch", "batch"})],
        "hidden": [list, tuple],
        "epsilon": [Interval(Real, 0, np.inf, closed="right")],
        "alpha": [Interval(Real, 0, 1, closed="left")],
        "epochs": COUNT,
        "at_epoch": [*COUNT, None],
        "batch_size": [Interval(Integral, 2, None, closed="left")],
        "learning_rate": POSITIVE,
        "replay": [Interval(Integral, 0, None, closed="left"), None],
        "engine": [StrOptions({"numba", "torch"})],
        "device": [str],
        "released": ["boolean"],
        "random_state": SEED,
    }

    def __init__(
        self,
        k: int = 10,
        *,
        update: str = "epoch",
        hidden: Sequence[int] = (1000, 1000, 1000),
        epsilon: float = 10,
        alpha: float = 0.3,
        epochs: int = 100,
        at_epoch: int | None = None,
        batch_size: int = 100,
        learning_rate: float = 0.001,
        replay: int | None = None,
        engine: str = "numba",
        device: str = "cpu",
        released: bool = False,
        task: str = "auto",
        random_state: Any = None,
    ) -> None:
        super().__init__(k, task=task)
        self.update = update
        self.hidden = hidden
        self.epsilon = epsilon
        self.alpha = alpha
        self.epochs = epochs
        self.at_epoch = at_epoch
        self.batch_size = batch_size
        self.learning_rate = learning_rate
        self.replay = replay
        self.engine = engine
        self.device = device
        self.released = released
        self.random_state = random_state

    def check_params(self) -> None:
        super().check_params()
        check_hidden(self.hidden)
        check_at_epoch(self.at_epoch, self.epochs)
        if self.engine != "torch" and self.released:
            raise ValueError("released=True trains dense matrices, so it needs engine='torch'.")
        if self.released and self.replay:
            raise ValueError("released=True has no replay: its dense Adam tracks absent connections.")
        if self.device != "cpu":
            if self.engine != "torch":
                raise ValueError(f"device={self.device!r} needs engine='torch'.")
            torch_device(self.device)

    def __sklearn_tags__(self) -> SelectorTags:
        tags = super().__sklearn_tags__()
        tags.portable = self.engine == "numba"
        return tags

    def _settings(self) -> Settings:
        replay = DEFAULT_REPLAY[self.update] if self.replay is None else self.replay
        return Settings(
            hidden=tuple(map(int, self.hidden)),
            epsilon=float(self.epsilon),
            alpha=float(self.alpha),
            update=self.update,
            epochs=self.epochs,
            batch_size=self.batch_size,
            learning_rate=float(self.learning_rate),
            replay=0 if self.released else replay,
            engine=self.engine,
            device=self.device,
            released=self.released,
        )

    def _betas(self) -> list[float]:
        return list(PAPER_BETAS)

    def _snapshots(self) -> Snapshots:
        epochs = sorted({*SNAPSHOT_EPOCHS, self.at_epoch or 1})
        return Snapshots([int(epoch) for epoch in epochs if epoch < self.epochs], beta=0.9)

    def _early(self, readouts: Readouts, name: str) -> Array | None:
        """A read-out at ``at_epoch``, unless that is the end of training."""
        if self.at_epoch in (None, self.epochs):
            return None
        return readouts[f"early_{name}"][self._snapshots().epochs.index(self.at_epoch)]

    def training_spec(self) -> dict[str, Any]:
        return {
            **asdict(self._settings()),
            "betas": self._betas(),
            "snapshots": self._snapshots(),
            "task": self.task,
            "seed": self.random_state,
        }

    def _train(self, X: Array, y: Array) -> Readouts:
        target = y.astype(np.int64) if self.task_ == "classification" else standardize(y, np.float32)
        # A sparse table is not centred. That changes nothing, since batch norm takes the means out.
        scale = standardize_sparse if issparse(X) else standardize
        rng = np.random.default_rng(draw_seed(self.random_state))
        # Nothing else holds the scaled table, so it is freed once the engine has laid out its batches.
        network = build_network(scale(X, np.float32), target, self._settings(), rng)
        return train(network, rng, self._betas(), self._snapshots())

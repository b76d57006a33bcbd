"""Attention-based self-supervised feature selection."""

from collections.abc import Sequence
from numbers import Real
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from featsift.attention.selector import AttentionSelector
from featsift.base import Array, Readouts
from featsift.baselines._dense import glorot, mlp
from featsift.curves import is_due, log_metric
from featsift.memory import FEWER_FEATURES, require_memory
from featsift.neural.networks import check_loss, draw_seed, training
from featsift.params import COUNT, NON_NEGATIVE, POSITIVE, Interval

_LAYERS = ("encoder", "values", "mask")


class ASFS(AttentionSelector):
    """Learn batch attention on the table as reconstructed by an autoencoder that repairs swapped cells.

    Source: Qiu, Zeng, Liao and Gui, "A-SFS: Semi-supervised Feature Selection based on Multi-task
    Self-supervision", 2022. **Neither its code nor the body of its paper was available: see the notes.**

    Parameters
    ----------
    k, task
        See ``Selector``.
    corruption : float, default=0.3
        The chance that a cell takes its feature's value from another sample.
    value_weight : float, default=2
        The weight of repairing the values, against spotting the swaps.
    pretrain_steps : int, default=20000
    pretrain_rate : float, default=0.001
        RMSprop's rate.
    steps, batch_size, learning_rate, head, scale_target, engine, random_state
        As in ``GFS``. ``batch_size`` holds for both phases, and ``engine`` for the attention.
    device : str, default="cpu"
        Where the autoencoder and the torch engine run.

    Notes
    -----
    Confirmed, by the abstract and the G-FS paper: an autoencoder with two pretext tasks yields a table in the
    original features, batch attention follows, and each phase takes 20,000 iterations. The rest is inferred.

    - The two tasks, the three square layers, RMSprop and the default values are those of VIME (Yoon, Zhang,
      Jordon and van der Schaar, 2020), from whose files the same group's G-FS code derives.
    - An iteration is one mini-batch with fresh corruption. It may have been an epoch.
    - The reconstructed table is the value head's output for uncorrupted samples.
    - The attention is that of ``GFS``, with its departures.
    """

    _pretraining_params = (
        "corruption",
        "value_weight",
        "pretrain_steps",
        "pretrain_rate",
        "batch_size",
        "device",
        "random_state",
    )
    _parameter_constraints = {
        **AttentionSelector._parameter_constraints,
        "corruption": [Interval(Real, 0, 1, closed="neither")],
        "value_weight": NON_NEGATIVE,
        "pretrain_steps": COUNT,
        "pretrain_rate": POSITIVE,
    }

    def __init__(
        self,
        k: int = 10,
        *,
        corruption: float = 0.3,
        value_weight: float = 2,
        pretrain_steps: int = 20000,
        pretrain_rate: float = 0.001,
        steps: int = 20000,
        batch_size: int = 128,
        learning_rate: float = 0.002,
        head: Sequence[int] = (64,),
        scale_target: bool = True,
        engine: str = "numba",
        device: str = "cpu",
        task: str = "auto",
        random_state: Any = None,
    ) -> None:
        super().__init__(k, task=task)
        self.corruption = corruption
        self.value_weight = value_weight
        self.pretrain_steps = pretrain_steps
        self.pretrain_rate = pretrain_rate
        self.steps = steps
        self.batch_size = batch_size
        self.learning_rate = learning_rate
        self.head = head
        self.scale_target = scale_target
        self.engine = engine
        self.device = device
        self.random_state = random_state

    def _pretrain(self, X: Array) -> Readouts:
        require_memory(40 * X.shape[1] ** 2, f"A-SFS on {X.shape[1]:,} features", FEWER_FEATURES)
        seed, n_features = draw_seed(self.random_state), X.shape[1]
        rng, generator = np.random.default_rng(seed), torch.Generator().manual_seed(seed)
        drawn = {
            f"{layer}_{part}": values.to(self.device).requires_grad_()
            for layer in _LAYERS
            for part, values in zip(
                ("weight", "bias"), glorot(n_features, n_features, generator), strict=True
            )
        }
        encoder, values, mask = _layers(drawn, *_LAYERS)
        optimizer = torch.optim.RMSprop(drawn.values(), self.pretrain_rate, alpha=0.9, eps=1e-7)
        with training():
            for step in range(1, self.pretrain_steps + 1):
                samples = X[rng.choice(len(X), min(self.batch_size, len(X)), replace=False)]
                clean = torch.from_numpy(samples).to(self.device)
                corrupted = torch.from_numpy(corrupt(samples, X, self.corruption, rng)).to(self.device)
                code = mlp([encoder], corrupted).relu()
                spotting = functional.binary_cross_entropy_with_logits(
                    mlp([mask], code), (corrupted != clean).float()
                )
                loss = spotting + self.value_weight * functional.mse_loss(
                    mlp([values], code).sigmoid(), clean
                )
                optimizer.zero_grad()
                loss.backward()
                optimizer.step()
                if is_due(step, self.pretrain_steps):
                    log_metric("pretrain_loss", loss, step)
        check_loss(loss.item(), self.pretrain_rate, "pretrain_rate")
        return {name: each.detach().cpu().numpy() for name, each in drawn.items()}

    def _reconstruct(self, X: Array, samples: Array) -> Array:
        named = {name: torch.tensor(each) for name, each in self.pretraining_.items()}
        return mlp(_layers(named, "encoder", "values"), torch.from_numpy(X[samples])).sigmoid().numpy()


def corrupt(samples: Array, X: Array, chance: float, rng: np.random.Generator) -> Array:
    """Copy ``samples``. With probability ``chance``, a cell takes its value from a random sample of ``X``."""
    corrupted = samples.copy()
    cells = np.flatnonzero(rng.random(samples.size, dtype=np.float32) < chance)
    corrupted.reshape(-1)[cells] = X[rng.integers(len(X), size=len(cells)), cells % X.shape[1]]
    return corrupted


def _layers(named: dict[str, Tensor], *layers: str) -> list[tuple[Tensor, Tensor]]:
    return [(named[f"{layer}_weight"], named[f"{layer}_bias"]) for layer in layers]

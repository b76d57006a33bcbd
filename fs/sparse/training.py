"""Algorithm 1 of the GradEnFS paper, over either engine."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import nullcontext
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from featsift.compiled import compiled
from featsift.curves import log_metric
from featsift.neural.networks import check_loss
from featsift.sparse.rules import Settings, draw_wirings
from featsift.threads import own_threads

if TYPE_CHECKING:
    from featsift.sparse.fast_engine import FastNetwork
    from featsift.sparse.torch_engine import TorchNetwork

Array = NDArray[Any]


class Snapshots(NamedTuple):
    """The epochs at whose end the strength, and the importance for one beta, are kept."""

    epochs: list[int]
    beta: float


def cut_batches(samples: Array, settings: Settings) -> list[Array]:
    """Cut an epoch into batches of at least two samples, which batch norm needs."""
    if settings.released:
        return np.split(samples, range(settings.batch_size, len(samples) - 1, settings.batch_size))
    return np.array_split(samples, min(-(-len(samples) // settings.batch_size), len(samples) // 2))


def build_network(
    X: Array, y: Array, settings: Settings, rng: np.random.Generator
) -> FastNetwork | TorchNetwork:
    """Draw a network, and the batches that it sees in every epoch.

    ``X`` is a scaled float32 table, dense or CSR. ``y`` is int64 codes, or a float32 regression target.
    """
    n_outputs = int(y.max()) + 1 if y.dtype.kind == "i" else 1
    wirings = draw_wirings(rng, [X.shape[1], *settings.hidden, n_outputs], settings.epsilon)
    batches = cut_batches(rng.permutation(len(y)), settings)
    if settings.engine == "torch":
        from featsift.sparse.torch_engine import TorchNetwork

        return TorchNetwork(X, y, wirings, settings, batches)
    from featsift.sparse.fast_engine import FastNetwork

    return FastNetwork(X, y, wirings, settings, batches)


class Step(NamedTuple):
    """``share`` is the batch's part of its epoch's samples. Epochs count from 1."""

    epoch: int
    ends_epoch: bool
    share: float
    loss: float
    sensitivity: Array


def steps(
    network: FastNetwork | TorchNetwork,
    rng: np.random.Generator,
    watch: Callable[[], object] | None = None,
) -> Iterator[Step]:
    """Train by SET. ``watch`` is called at each epoch's end, before any connection is dropped."""
    settings, batches = network.settings, network.batches
    n_samples = sum(map(len, batches))
    for epoch in range(1, settings.epochs + 1):
        for number, batch in enumerate(batches):
            loss, sensitivity = network.step(number)
            check_loss(loss if np.isfinite(sensitivity).all() else np.nan, settings.learning_rate)
            ends_epoch = number == len(batches) - 1
            if ends_epoch and watch:
                watch()
            if ends_epoch or settings.update == "batch":
                network.rewire(rng, regrow=not (ends_epoch and epoch == settings.epochs))
            yield Step(epoch, ends_epoch, len(batch) / n_samples, loss, sensitivity)


def train(
    network: FastNetwork | TorchNetwork,
    rng: np.random.Generator,
    betas: Sequence[float],
    snapshots: Snapshots,
) -> dict[str, Array]:
    """Train, and return the read-outs.

    They are ``importance`` (a row for each of ``betas``), ``strength`` (after the last drop), ``lot`` (a
    seeded shuffle, for ties) and ``loss`` (the mean of each epoch). ``early_importance`` and
    ``early_strength`` have a row for each snapshot.
    """
    settings, n_features = network.settings, network.n_features

    # Above 1, Eq. 4 overflows. Dividing it by beta ** t keeps its order: old terms stay and new ones shrink.
    decay, shrink, gain = np.minimum(betas, 1.0), np.maximum(betas, 1.0), np.ones(len(betas))
    importance = np.zeros((len(betas), n_features))
    early = np.zeros((2, len(snapshots.epochs), n_features), dtype=np.float32)
    losses = np.zeros(settings.epochs)

    threads = own_threads() if settings.engine == "numba" else nullcontext()
    with threads, np.errstate(over="ignore", invalid="ignore"):  # check_loss reports a divergence
        for step in steps(network, rng):
            losses[step.epoch - 1] += step.loss * step.share
            _accumulate(importance, decay, gain, step.sensitivity)
            gain /= shrink
            if step.ends_epoch:
                log_metric("train_loss", losses[step.epoch - 1], step.epoch)
            if step.ends_epoch and step.epoch in snapshots.epochs:
                seen = importance[betas.index(snapshots.beta)], network.strength()
                early[:, snapshots.epochs.index(step.epoch)] = seen
    readouts = {"importance": importance, "strength": network.strength(), "loss": losses}
    return readouts | {
        "lot": rng.permutation(n_features),
        "early_importance": early[0],
        "early_strength": early[1],
    }


@compiled
def _accumulate(importance: Array, decay: Array, gain: Array, sensitivity: Array) -> None:
    for beta in range(len(importance)):
        kept, added = decay[beta], gain[beta]
        for feature in range(len(sensitivity)):
            importance[beta, feature] = kept * importance[beta, feature] + added * sensitivity[feature]

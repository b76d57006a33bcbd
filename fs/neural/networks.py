"""Small pieces that every neural selector needs. Importing this does not load torch."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from numbers import Integral
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray
from sklearn.utils import check_random_state

from featsift.scaling import standardize

if TYPE_CHECKING:
    import torch


def draw_seed(random_state: Any) -> int:
    """Turn scikit-learn's ``random_state`` into one integer that seeds a private generator."""
    return int(check_random_state(random_state).randint(np.iinfo(np.int32).max))


def network_target(y: NDArray[Any], task: str | None, scale: bool = True) -> tuple[NDArray[Any], int]:
    """Class codes or a float32 target, standardised with ``scale``, and how many outputs a network needs."""
    if task == "classification":
        return y.astype(np.int64), int(y.max()) + 1
    return standardize(y, np.float32) if scale else y.astype(np.float32), 1


def check_hidden(hidden: Sequence[int]) -> None:
    """Refuse anything but one or more positive layer widths."""
    if not len(hidden) or not all(isinstance(width, Integral) and width > 0 for width in hidden):
        raise ValueError(f"hidden must list one or more positive layer widths, such as [100]. Got {hidden}.")


def check_at_epoch(at_epoch: int | None, epochs: int) -> None:
    if at_epoch is not None and at_epoch > epochs:
        raise ValueError(f"at_epoch={at_epoch} lies past the training, which has epochs={epochs}.")


def check_loss(loss: float, rate: float, name: str = "learning_rate") -> None:
    """Stop a training that has diverged."""
    if not np.isfinite(loss):
        raise FloatingPointError(f"Training diverged: the loss is {loss}. Lower {name}, which is {rate}.")


def torch_device(name: str) -> torch.device:
    """Return the torch device of that name, if this machine has it."""
    import torch

    try:
        return torch.empty(0, device=name).device
    except (AssertionError, RuntimeError) as error:
        cause = str(error).partition("\n")[0]
        raise ValueError(f"device={name!r} is not available on this machine: {cause}") from error


@contextmanager
def training() -> Iterator[None]:
    """Record gradients, and flush denormal numbers: decaying weights become such, and slow every product."""
    import torch

    was_flushing = bool(torch.tensor(1e-30) * 1e-10 == 0)
    torch.set_flush_denormal(True)
    try:
        with torch.enable_grad():
            yield
    finally:
        torch.set_flush_denormal(was_flushing)

"""Small pieces that every neural selector needs. Importing this does not load torch."""

from collections.abc import Sequence
from numbers import Integral
from typing import TYPE_CHECKING, Any

import numpy as np
from sklearn.utils import check_random_state

if TYPE_CHECKING:
    import torch


def draw_seed(random_state: Any) -> int:
    """Turn scikit-learn's ``random_state`` into one integer that seeds a private generator."""
    return int(check_random_state(random_state).randint(np.iinfo(np.int32).max))


def check_hidden(hidden: Sequence[int]) -> None:
    """Refuse anything but one or more positive layer widths."""
    if not len(hidden) or not all(isinstance(width, Integral) and width > 0 for width in hidden):
        raise ValueError(f"hidden must list one or more positive layer widths, such as [100]. Got {hidden}.")


def check_loss(loss: float, learning_rate: float) -> None:
    """Stop a training that has diverged."""
    if not np.isfinite(loss):
        raise FloatingPointError(
            f"Training diverged: the loss is {loss}. Lower learning_rate, which is {learning_rate}."
        )


def torch_device(name: str) -> "torch.device":
    """Return the torch device of that name, if this machine has it."""
    import torch

    try:
        return torch.empty(0, device=name).device
    except (AssertionError, RuntimeError) as error:
        raise ValueError(f"device={name!r} is not available on this machine: {error}") from error

"""How our loops are compiled: by numba, for the processor at hand, with no bounds checks and no GIL."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

from numba import njit


def compiled(function: Callable[..., Any], fastmath: set[str] | bool = False) -> Any:
    """The code is cached beside its source, or else in the user's cache folder, or else not at all."""
    dispatcher = njit(nogil=True, error_model="numpy", fastmath=fastmath)(function)
    with suppress(RuntimeError):  # neither folder can be written
        dispatcher.enable_caching()
    return dispatcher


def reordered(function: Callable[..., Any]) -> Any:
    """As ``compiled``, and sums may be taken in any order, which lets them use vector instructions."""
    return compiled(function, {"contract", "reassoc"})

"""The settings, constants and random draws that both engines share."""

from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

# torch's defaults, which the GradEnFS authors' code uses.
DECAY1, DECAY2, ADAM_FLOOR, NORM_FLOOR = 0.9, 0.999, 1e-8, 1e-5
# Keeps replay from dividing by 0 in a layer that no gradient has reached.
LEAST_ENERGY = 1e-30

DEFAULT_REPLAY = {"batch": 10, "epoch": 0}


@dataclass(frozen=True)
class Settings:
    """What a training depends on, besides the data and the seed. ``GradEnFS`` describes each field."""

    hidden: tuple[int, ...]
    epsilon: float
    alpha: float
    update: str
    epochs: int
    batch_size: int
    learning_rate: float
    replay: int
    engine: str
    device: str
    released: bool


@dataclass(frozen=True)
class Wiring:
    """A layer's first connections. ``positions`` ascend, and each is ``source * n_outputs + target``."""

    n_inputs: int
    n_outputs: int
    positions: NDArray[np.int64]
    weights: NDArray[np.float32]


def draw_positions(rng: np.random.Generator, among: int, count: int) -> NDArray[np.int64]:
    """Draw ``count`` distinct numbers below ``among``, uniformly, and sort them."""
    drawn = rng.choice(among, count, replace=False, shuffle=False)
    return np.sort(drawn.astype(np.int32 if among < 2**31 else np.int64)).astype(np.int64)  # narrow is faster


def count_connections(n_inputs: int, n_outputs: int, epsilon: float) -> int:
    """Eq. 5, capped at a dense layer."""
    return max(1, round(min(epsilon * (n_inputs + n_outputs), n_inputs * n_outputs)))


def draw_wirings(rng: np.random.Generator, widths: list[int], epsilon: float) -> list[Wiring]:
    """Draw Erdős-Rényi layers (Eq. 5), with torch's initial weights for the dense fan-in."""
    wirings = []
    for n_inputs, n_outputs in pairwise(widths):
        count = count_connections(n_inputs, n_outputs, epsilon)
        positions = draw_positions(rng, n_inputs * n_outputs, count)
        weights = rng.uniform(-1, 1, count) / np.sqrt(n_inputs)
        wirings.append(Wiring(n_inputs, n_outputs, positions, weights.astype(np.float32)))
    return wirings


def adam_constants(learning_rate: float, steps: int) -> tuple[Any, ...]:
    """Both decays and their complements, then the rate and floor with the bias corrections folded in."""
    root = np.sqrt(1 - DECAY2**steps)
    rate = learning_rate * root / (1 - DECAY1**steps)
    return tuple(np.array([DECAY1, 1 - DECAY1, DECAY2, 1 - DECAY2, rate, ADAM_FLOOR * root], np.float32))

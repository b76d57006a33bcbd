"""The rows that a racer or the judge works on."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from featsift.base import Array

_FARTHEST = 4


@dataclass
class Sample:
    """``X`` is float32, with columns of about unit size. ``y`` has class codes or amounts."""

    X: Array
    y: Array
    classify: bool

    @cached_property
    def standardized(self) -> Array:
        spreads = np.where(np.ptp(self.X, axis=0) > 0, self.X.std(axis=0), np.inf)
        return (self.X - self.X.mean(axis=0)) / np.maximum(spreads, 1e-20)

    @cached_property
    def tamed(self) -> Array:
        """Standardised and clipped, so that no few rows decide."""
        clipped = self.standardized.clip(-_FARTHEST, _FARTHEST)
        return clipped - clipped.mean(axis=0)

    @cached_property
    def indicators(self) -> Array:
        return (self.y[:, None] == np.unique(self.y)).astype(np.float32)

    @cached_property
    def targets(self) -> Array:
        """The amount, or a column for each class, centred and with a total variance of 1."""
        columns = self.indicators if self.classify else self.y[:, None]
        centred = (columns - columns.mean(axis=0))[:, : 1 if columns.shape[1] == 2 else None]
        return (centred / np.sqrt((centred**2).sum(axis=1).mean())).astype(np.float32)

    @cached_property
    def relevance(self) -> Array:
        """Each column's squared covariance with the targets."""
        return ((self.tamed.T @ self.targets) ** 2).sum(axis=1)


def rbf(first: Array, second: Array) -> Array:
    """exp(-d ** 2) for each pair of rows."""
    squares = (first**2).sum(axis=1)[:, None] + (second**2).sum(axis=1) - 2 * first @ second.T
    return np.exp(-squares.clip(0, 25))  # the floor keeps later products clear of slow, denormal numbers

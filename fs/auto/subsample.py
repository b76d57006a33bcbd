"""The samples that a candidate ranks on, or is scored on."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from featsift.base import Array

_CLIP_AT = 4


@dataclass
class Subsample:
    """``X`` is float32, with features of about unit size. ``y`` has class codes or a regression target."""

    X: Array
    y: Array
    classify: bool

    @cached_property
    def standardized(self) -> Array:
        spreads = np.where(np.ptp(self.X, axis=0) > 0, self.X.std(axis=0), np.inf)
        return (self.X - self.X.mean(axis=0)) / np.maximum(spreads, 1e-20)

    @cached_property
    def clipped(self) -> Array:
        """Standardised and clipped, so that a few outliers cannot decide a ranking."""
        clipped = self.standardized.clip(-_CLIP_AT, _CLIP_AT)
        return clipped - clipped.mean(axis=0)

    @cached_property
    def indicators(self) -> Array:
        return (self.y[:, None] == np.unique(self.y)).astype(np.float32)

    @cached_property
    def targets(self) -> Array:
        """The regression target, or a column for each class, centred and with a total variance of 1."""
        columns = self.indicators if self.classify else self.y[:, None]
        centred = (columns - columns.mean(axis=0))[:, : 1 if columns.shape[1] == 2 else None]
        return (centred / np.sqrt((centred**2).sum(axis=1).mean())).astype(np.float32)

    @cached_property
    def relevance(self) -> Array:
        """Each feature's squared covariance with the targets."""
        return ((self.clipped.T @ self.targets) ** 2).sum(axis=1)


def rbf(first: Array, second: Array) -> Array:
    """exp(-d ** 2) for each pair of samples."""
    squares = (first**2).sum(axis=1)[:, None] + (second**2).sum(axis=1) - 2 * first @ second.T
    return np.exp(-squares.clip(0, 25))  # the floor keeps later products clear of slow, denormal numbers

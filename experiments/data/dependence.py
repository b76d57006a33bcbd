"""Measuring whether samples resemble the others of their group, or their neighbours in an order."""

from functools import cached_property

import numpy as np
import pandas as pd
from scipy import sparse, special
from scipy.stats import rankdata

from featsift.base import Array
from featsift.datasets.tables import Column

_MOST_CELLS, _FEWEST_FEATURES, _MOST_FEATURES = 1_000_000, 8, 1000
_MOST_CLASSES = 10
_TINY = 1e-12


class Sketch:
    """The labelled samples of a table, with as many of its features as quick tests can afford.

    ``samples`` has their places in the table, in an order that depends on their values alone and is as good
    as random. All other arrays follow it.
    """

    def __init__(self, features: dict[Column, Array], y: Array, classify: bool, hashes: Array) -> None:
        self.features, self.classify, self.n_samples = features, classify, len(y)
        with_target = hashes + pd.util.hash_array(np.nan_to_num(y, nan=np.inf) + 0.0)
        #: All the samples, labelled or not.
        self.order = np.argsort(with_target, kind="stable")
        self.samples = self.order[~np.isnan(y[self.order])]
        self.y, self.hashes = y[self.samples], hashes[self.samples]
        most = np.clip(_MOST_CELLS // len(self.samples), _FEWEST_FEATURES, _MOST_FEATURES)
        self.columns = list(features)[:: -(-len(features) // most)]
        self.values = np.array([features[column][self.samples] for column in self.columns]).T

    @cached_property
    def ranks(self) -> Array:
        """The features' ranks, standardised. A missing value is the lowest."""
        return standardized(rankdata(np.nan_to_num(self.values, nan=-np.inf), axis=0))

    @cached_property
    def targets(self) -> Array:
        """The target's ranks, or an indicator for each of the commonest classes, standardised."""
        if not self.classify:
            return standardized(rankdata(self.y)[:, None])
        classes, counts = np.unique(self.y, return_counts=True)
        commonest = classes[np.argsort(-counts, kind="stable")][: 1 if len(classes) == 2 else _MOST_CLASSES]
        return standardized(1.0 * (self.y[:, None] == commonest))

    @cached_property
    def unexplained(self) -> Array:
        """What the target leaves of ``ranks``."""
        if self.classify:
            return within(self.ranks, self.y)
        return self.ranks - self.targets @ (self.targets.T @ self.ranks) / len(self.y)


def standardized(table: Array) -> Array:
    centred = table - table.mean(axis=0)
    return centred / np.maximum(centred.std(axis=0), _TINY)


def _group_means(table: Array, codes: Array) -> tuple[Array, Array, Array]:
    _, members, sizes = np.unique(codes, return_inverse=True, return_counts=True)
    return sparse.csr_array((1 / sizes[members], (members, np.arange(len(codes))))) @ table, members, sizes


def within(table: Array, codes: Array) -> Array:
    """Each sample's difference from the mean of those that share its code."""
    means, members, _ = _group_means(table, codes)
    return table - means[members]


def intraclass(table: Array, codes: Array, without_trend: bool = False) -> tuple[Array, Array]:
    """For each column, the correlation between two samples of a group, and its p-value.

    ``without_trend`` compares each group only with the next, so a smooth function of the code counts as none.
    """
    means, members, sizes = _group_means(table, codes)
    between_df, within_df = float(len(sizes) - 1), len(codes) - len(sizes)
    if not (between_df and within_df):
        return np.zeros(table.shape[1]), np.ones(table.shape[1])
    noise = ((table - means[members]) ** 2).sum(axis=0) / within_df + _TINY
    if without_trend:
        between = (np.diff(means, axis=0) ** 2 / (1 / sizes[1:] + 1 / sizes[:-1])[:, None]).mean(axis=0)
        between_df *= 2 / 3  # neighbouring differences overlap
    else:
        between = sizes @ (means - table.mean(axis=0)) ** 2 / between_df
    correlations = (between - noise) / (between + (sizes.mean() - 1) * noise)
    return correlations.clip(0, 1), special.fdtrc(between_df, within_df, between / noise)


def serial(table: Array, pairs: Array, lag: int = 1) -> tuple[Array, Array]:
    """For each centred column, the correlation of samples ``lag`` apart, and its size in standard errors.

    ``pairs`` marks the pairs that count. Rare values make a few large products, which the error allows for.
    """
    first, second = table[:-lag][pairs], table[lag:][pairs]
    products = first * second
    scale = np.sqrt((first**2).sum(axis=0) * (second**2).sum(axis=0)) + _TINY
    error = np.maximum(np.linalg.norm(products, axis=0) / 2, scale / np.sqrt(max(1, len(first))))
    return products.sum(axis=0) / scale, products.sum(axis=0) / error


def drifts(table: Array, runs: Array) -> Array:
    """Which columns differ more between samples three apart in a run than between neighbours.

    This needs no run's mean, whose removal would hide the dependence in short runs.
    """
    near, far = (((table[lag:] - table[:-lag]) ** 2)[runs[lag:] == runs[:-lag]] for lag in (1, 3))
    if len(far) < 20:
        return np.zeros(table.shape[1], bool)
    return far.mean(axis=0) > near.mean(axis=0) * max(1.5, 1 + 7 / np.sqrt(len(far)))


def wanders(table: Array) -> Array:
    """Which columns move like a random walk, and not like independent samples around a smooth curve.

    Second differences remove the curve. What is left grows with the step only if the samples are dependent.
    """
    if len(table) < 30:
        return np.zeros(table.shape[1], bool)
    near, far = (
        ((table[2 * step :] - 2 * table[step:-step] + table[: -2 * step]) ** 2).mean(axis=0)
        for step in (1, 4)
    )
    turns = (np.diff(table, axis=0) > 0).any(axis=0) & (np.diff(table, axis=0) < 0).any(axis=0)
    return turns & (far > near * max(1.6, 1 + 8 / np.sqrt(len(table))))

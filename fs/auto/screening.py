"""Cheap scores that decide which features the candidates see, and which of them interact."""

from typing import NamedTuple

import numpy as np

from featsift.auto import criteria
from featsift.auto.subsample import Subsample
from featsift.base import Array
from featsift.ranking import Ranking

_REGRESSED_FEATURES, _BLOCK_CELLS = 100, 500_000
# With fewer samples, no product of two features stands out from the chance ones.
_FEWEST_PAIR_SAMPLES = 100
_PAIR_SAMPLES, _PAIR_PRODUCTS, _PAIR_FEATURES, _PAIR_BLOCK = 200, 6e9, 10_000, 256
_TESTED_PAIRS = 50


class Screening(NamedTuple):
    """Features, best first, and for each of them in that order its ``interaction_gains``."""

    order: Array
    interactions: Array


def screen(data: Subsample, rng: np.random.Generator) -> Screening:
    """Put features that interact first, and order the others by their best rank under three scores.

    Those are the covariance with the target, the fit of a step function, and the covariance with what the
    most relevant features leave unexplained.
    """
    n_samples, width = data.X.shape
    relevance = ((data.targets.T @ data.X) ** 2).sum(axis=0)
    relevant = data.X[:, Ranking.by_score(relevance).order[:_REGRESSED_FEATURES]].T
    residuals = criteria.ridge_residuals(relevant, data.targets, criteria.shrinkage(n_samples) * n_samples)
    blocks = np.array_split(np.arange(width), min(width, 1 + data.X.size // _BLOCK_CELLS))
    steps = np.concatenate([next(criteria.additive(data.take_features(block))) for block in blocks])
    scores = [relevance, steps, ((residuals.T @ data.X) ** 2).sum(axis=0)]
    places: Array = np.min([np.argsort(Ranking.by_score(each).order) for each in scores], axis=0)
    gains = np.zeros(width, np.float32)
    if n_samples >= _FEWEST_PAIR_SAMPLES:
        paired = np.argsort(places, kind="stable")[:_PAIR_FEATURES]
        contrast = rng.standard_normal(residuals.shape[1], np.float32)  # of the classes, if there are several
        gains[paired] = interaction_gains(data.bins, paired, residuals @ contrast / np.linalg.norm(contrast))
    order = Ranking.by_score(gains > 0, -places).order
    return Screening(order, gains[order])


def interaction_gains(bins: Array, features: Array, target: Array) -> Array:
    """The squared error that a product with another feature removes, or 0 if chance could remove as much.

    Every pair is tried on the first samples, and the strongest pairs are tested on all.
    """
    count, target = max(_PAIR_SAMPLES, int(_PAIR_PRODUCTS / len(features) ** 2)), target - target.mean()
    table = _centred(bins[:count].take(features, axis=1))
    weighted = table * target[:count, None]
    first = Ranking.by_score(_strongest_products(table, weighted)).order[:_TESTED_PAIRS]
    covariances = np.abs(table[:, first].T @ weighted)
    covariances[np.arange(len(first)), first] = -1
    products = _centred(bins.take(features[first], axis=1))
    products *= _centred(bins.take(features[covariances.argmax(axis=1)], axis=1))
    products -= products.mean(axis=0)
    squares, explained = products**2, (target @ products) ** 2
    # The largest of n squared normal scores is about 2 ln n.
    real = explained > (2 * np.log(len(features) ** 2) + 4) * (target**2 @ squares)
    gains = np.zeros(len(features))
    gains[first[real]] = explained[real] / squares.sum(axis=0)[real]
    return gains


def _centred(bins: Array) -> Array:
    table = bins.astype(np.float32)
    return table - table.mean(axis=0)


def _strongest_products(table: Array, weighted: Array) -> Array:
    """The largest absolute entry of each row of the symmetric ``table.T @ weighted``, off its diagonal."""
    best = np.zeros(table.shape[1], np.float32)
    for start in range(0, len(best), _PAIR_BLOCK):
        block = slice(start, start + _PAIR_BLOCK)
        products = table[:, block].T @ weighted[:, start:]
        np.fill_diagonal(np.abs(products, out=products), 0)
        best[block] = np.maximum(best[block], products.max(axis=1))
        best[start:] = np.maximum(best[start:], products.max(axis=0))
    return best

"""What each feature would add to the picks so far, under several simple models.

A criterion is a generator. It yields every feature's gain, and is sent the feature that was picked.
"""

from collections.abc import Generator

import numpy as np

from featsift.auto.subsample import BINS, Subsample
from featsift.base import Array

Criterion = Generator[Array, int]

#: The ridge penalty on a summed loss. It counts for less as the samples grow.
PENALTY = 10.0
# Newton's step would overshoot if it moved a logit further.
_LONGEST_MOVE = 4
# Among a few samples, a feature may not vary within the classes by chance.
_VARIANCE_FLOOR = 0.1
# Naive Bayes takes the picks for independent, so only this share of their evidence counts.
_PRIOR_SAMPLES, _BAYES_RATE = 2, 0.25


class Cholesky:
    """The rows of the Cholesky factor of ``X.T @ X + diag(penalty)`` that belong to the picks.

    ``variances`` has what the picks leave unexplained of that matrix's diagonal.
    """

    def __init__(self, X: Array, penalty: Array | float) -> None:
        self._X, self._penalty = X, penalty
        self._rows = np.empty((0, X.shape[1]), X.dtype)
        self.variances = self._initial = np.einsum("ij,ij->j", X, X) + penalty

    def add(self, pick: int) -> Array:
        """Return each feature's slope on the part of ``pick`` that is new."""
        size = np.sqrt(self.variances[pick])
        row = (self._X[:, pick].copy() @ self._X - self._rows[:, pick] @ self._rows) / size
        self._rows = np.vstack([self._rows, row])
        self.variances = np.maximum(self.variances - row**2, self._penalty)
        return row / size

    @property
    def novelty(self) -> Array:
        """The share of each feature's variance that the picks leave unexplained."""
        return self.variances / self._initial


def shrinkage(n_samples: int) -> float:
    """How far a covariance is drawn towards its diagonal. At 1, the two count equally."""
    return (100 / n_samples) ** 0.5


def ridge_residuals(features: Array, targets: Array, penalty: float) -> Array:
    """What a ridge regression leaves of ``targets``. ``features`` has a row for each feature."""
    system = features @ features.T + penalty * np.eye(len(features), dtype=np.float32)
    return targets - features.T @ np.linalg.solve(system, features @ targets)


def ridge(X: Array, targets: Array, penalty: float) -> Criterion:
    """The fall in the objective of a ridge regression."""
    factor, covariances = Cholesky(X, penalty), targets.T @ X
    while True:
        pick = yield (covariances**2).sum(axis=0) / factor.variances
        covariances -= covariances[:, [pick]] * factor.add(pick)


def additive(data: Subsample) -> Criterion:
    """The fall in squared error from a step function, after a line and such a function for each pick."""
    residuals, sizes = data.targets, data.bin_sizes + PENALTY
    chosen = np.empty((0, len(residuals)), np.float32)
    while True:
        pick = yield (data.bin_sums(residuals) ** 2 / sizes).sum(axis=(0, 1))
        chosen, bins = np.vstack([chosen, data.X[:, pick]]), data.bins[:, pick]
        residuals = ridge_residuals(chosen, residuals, PENALTY)
        residuals -= (np.bincount(bins, residuals[:, 0], BINS) / sizes[:, 0, pick])[bins, None]


def logistic(data: Subsample) -> Criterion:
    """The score test of a ridge logistic regression, which takes two more steps after each pick."""
    truth, squares = data.indicators.T.copy(), data.X**2
    factor = Cholesky(data.X, 0.1 * len(data.y))
    chosen, weights = np.ones((1, len(data.y)), np.float32), np.log(truth.mean(axis=1, keepdims=True))
    chances = _softmax(weights @ chosen)
    while True:
        curvatures = chances * (1 - chances)
        slopes = (truth - chances) @ data.X
        pick = yield (slopes**2 / (curvatures @ squares * factor.novelty + PENALTY)).sum(axis=0)
        factor.add(pick)
        chosen, weights = np.vstack([chosen, data.X[:, pick]]), np.hstack([weights, 0 * weights[:, :1]])
        penalties = np.float32(PENALTY) * (np.arange(len(chosen)) > 0)
        hessian = chosen @ chosen.T * (curvatures.mean() + 1e-3) + np.diag(penalties)
        inverse = np.linalg.inv(hessian)
        for _ in range(2):
            descent = (truth - chances) @ chosen.T - penalties * weights
            direction = descent @ inverse
            moves = direction @ chosen
            spread = (chances * (moves - (chances * moves).sum(axis=0)) ** 2).sum()
            newton = (descent * direction).sum() / (spread + (penalties * direction**2).sum() + 1e-9)
            weights += direction * min(newton, _LONGEST_MOVE / (np.abs(moves).max() + 1e-9))
            chances = _softmax(weights @ chosen)


def discriminant(data: Subsample) -> Criterion:
    """The fall in Bhattacharyya's bound on the errors of a linear discriminant with a shrunken covariance.

    The bound is a sum over pairs of classes, and only the most confused pairs count.
    """
    truth, shrink = data.indicators, shrinkage(len(data.y))
    means, shares = (truth / truth.sum(axis=0)).T @ data.X, truth.mean(axis=0)
    within = (data.X - truth @ means) / max(1, len(truth) - len(shares)) ** 0.5
    factor = Cholesky(within, shrink * ((within**2).sum(axis=0) + _VARIANCE_FLOOR) + _VARIANCE_FLOOR)
    first, second = np.triu_indices(len(shares), 1)
    bounds = np.sqrt(shares[first] * shares[second])
    while True:
        scaled = means * np.sqrt((1 + shrink) / 8 / factor.variances)
        worst = np.argsort(-bounds)[: 4 * len(shares)]
        falls = 1 - np.exp(-np.minimum((scaled[first[worst]] - scaled[second[worst]]) ** 2, 25))
        pick = yield bounds[worst] @ falls
        bounds *= np.exp(-np.minimum((scaled[first, pick] - scaled[second, pick]) ** 2, 25))
        bounds = np.maximum(bounds / bounds.max(), 1e-12)
        means -= means[:, [pick]] * factor.add(pick)


def naive_bayes(data: Subsample) -> Criterion:
    """The slope of the log-likelihood of naive Bayes on the bins, as a feature's evidence is mixed in."""
    truth = data.indicators
    prior = _PRIOR_SAMPLES * (data.bin_sizes / len(truth) + 0.02)
    evidence = np.log((data.bin_sums(truth) + prior) / (truth.sum(axis=0)[:, None] + _PRIOR_SAMPLES))
    logits = np.tile(np.log(truth.mean(axis=0))[:, None], len(truth))
    while True:
        slopes = np.einsum("bcf,bcf->f", data.bin_sums(truth - _softmax(logits).T), evidence)
        pick = yield slopes
        logits += _BAYES_RATE * evidence[data.bins[:, pick], :, pick].T


def plus(criterion: Criterion, gains: Array) -> Criterion:
    """Add gains that do not depend on the picks."""
    pick = yield next(criterion) + gains
    while True:
        pick = yield criterion.send(pick) + gains


def _softmax(logits: Array) -> Array:
    """Over the classes, which are the rows. The floor keeps later products clear of denormal numbers."""
    powers = np.exp(np.maximum(logits - logits.max(axis=0), -25))
    return powers / powers.sum(axis=0)

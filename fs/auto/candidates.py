"""AutoSelector's candidate rankings. Each orders all the features of a subsample, best first."""

from collections.abc import Callable

import lightgbm
import numpy as np
from scipy.linalg import lapack
from scipy.special import softmax
from sklearn.linear_model import ridge_regression

from featsift.auto.subsample import Subsample, rbf
from featsift.base import Array
from featsift.information.cmim import CMIM
from featsift.ranking import Ranking

Generator = np.random.Generator

#: The forward searches stop here, and the other features follow by their relevance.
MOST_PICKS = 100
_KERNEL_SAMPLES = 600
_COUNTED_CELLS = 1_500_000


def _eliminate(width: int, weigh: Callable[[Array], Array], fast: float, slow: float) -> Array:
    """Order the features by dropping those with the lowest weights, round by round.

    A round keeps the share ``fast`` of them, or the share ``slow`` once no more than 400 are left.
    """
    order, left = np.arange(width), width
    while left > 1:
        order[:left] = order[:left][np.argsort(-weigh(order[:left]), kind="stable")]
        left = min(left - 1, round(left * (fast if left > 400 else slow)))
    return order


def _complete_order(picks: Array, data: Subsample) -> Array:
    return Ranking.by_score(Ranking.by_position(picks, data.X.shape[1]).scores, data.relevance).order


def forward(data: Subsample, rng: Generator, ridge: float = 1.0) -> Array:
    """Add the feature that most lowers the objective of a ridge regression, by a partial Cholesky factor."""
    X, penalty = data.clipped, ridge * len(data.y)
    covariances, variances = X.T @ data.targets, (X**2).sum(axis=0) + penalty
    factor, picks = np.zeros((min(MOST_PICKS, X.shape[1]), X.shape[1]), np.float32), list[int]()
    for line in factor:
        gains = (covariances**2).sum(axis=1) / variances
        gains[picks] = -1
        picks.append(pick := int(gains.argmax()))
        size = np.sqrt(variances[pick])
        line[:] = (X[:, pick] @ X - factor[:, pick] @ factor) / size
        covariances -= np.outer(line, covariances[pick] / size)
        variances = np.maximum(variances - line**2, penalty)
    return _complete_order(np.array(picks), data)


def linear(data: Subsample, rng: Generator) -> Array:
    """Recursive elimination under ridge regression, or a logistic one that goes on training as it shrinks."""
    X, (n_samples, width) = data.clipped, data.X.shape
    if not data.classify:
        y = data.targets[:, 0]
        return _eliminate(
            width, lambda left: ridge_regression(X[:, left], y, 0.1 * n_samples) ** 2, 0.7, 0.92
        )
    truth = data.indicators
    state, bias = np.zeros((2, width, truth.shape[1]), np.float32), np.log(truth.mean(axis=0))

    def weigh(left: Array) -> Array:
        table, (weights, speed), rate = (
            X.take(left, axis=1),
            state[:, left],
            0.3 * min(1, (200 / len(left)) ** 0.5),
        )
        for _ in range(15):
            errors = (softmax((table @ weights + bias).clip(-30, 30), axis=1) - truth) / n_samples
            speed = 0.8 * speed + table.T @ errors + 0.03 * weights
            weights -= rate * speed
            bias[:] -= errors.sum(axis=0)
        state[:, left] = weights, speed
        return (weights**2).sum(axis=1)

    return _eliminate(width, weigh, 0.75, 0.93)


def leave_one_out_slopes(X: Array, targets: Array, weights: Array, ridge: float = 0.2) -> Array:
    """The gradient, in each feature's weight, of a kernel ridge regression's leave-one-out squared error."""
    scaled = X * np.sqrt(weights)
    kernel_matrix = rbf(scaled, scaled)
    system = kernel_matrix + ridge * np.eye(len(X), dtype=X.dtype)
    factorise, invert = lapack.get_lapack_funcs(["potrf", "potri"], [system])
    inverse = invert(factorise(system, lower=True)[0], lower=True)[0]
    inverse += np.tril(inverse, -1).T
    duals, diagonal = inverse @ targets, inverse.diagonal()[:, None]
    errors = duals / diagonal
    pull = inverse @ (errors / diagonal) @ duals.T
    by_pair = (2 * (inverse * (errors**2 / diagonal).sum(axis=1)) @ inverse - pull - pull.T) * kernel_matrix
    return 2 * (((by_pair @ X) * X).sum(axis=0) - by_pair.sum(axis=1) @ X**2)


def kernel(data: Subsample, rng: Generator) -> Array:
    """Learn each feature's weight in an RBF kernel by leave-one-out error, and drop the lowest in rounds."""
    logits = np.zeros(data.X.shape[1], np.float32)

    def weigh(left: Array) -> Array:
        for _ in range(2):
            samples, weights = rng.permutation(len(data.y))[:_KERNEL_SAMPLES], softmax(logits[left])
            slopes = leave_one_out_slopes(
                data.clipped[samples].take(left, axis=1), data.targets[samples], weights
            )
            steps = (slopes - slopes @ weights) / (slopes.std() or 1)
            logits[left] = 0.9 * logits[left] - 0.5 * steps.clip(-3, 3)
        return logits[left]

    return _eliminate(len(logits), weigh, 0.55, 0.9)


def trees(data: Subsample, rng: Generator) -> Array:
    """LightGBM's total gain, with each tree on a share of the features."""
    (n_samples, width), classes = data.X.shape, data.indicators.shape[1] if data.classify else 1
    settings = {
        "objective": {1: "regression", 2: "binary"}.get(classes, "multiclass"),
        "num_class": classes if classes > 2 else 1,
        "learning_rate": 0.3 if classes > 2 else 0.1,
        "feature_fraction": float(np.clip(20 / width, 0.3, 1)),
        "min_data_in_leaf": int(np.clip(n_samples // max(8, 2 * classes), 1, 10)),
        "min_gain_to_split": 1e-9,
        "max_bin": 31,
        "min_data_in_bin": 1,
        "feature_pre_filter": False,
        "seed": int(rng.integers(2**31)),
        "num_threads": 1,
        "force_col_wise": True,
        "verbose": -1,
    }
    y = data.indicators.argmax(axis=1) if data.classify else data.targets[:, 0]
    rounds = max(5, (100 if n_samples >= 300 else 60) * 2 // max(2, classes))
    model = lightgbm.train(settings, lightgbm.Dataset(data.X, y, params=settings), rounds)
    return Ranking.by_score(model.feature_importance("gain"), data.relevance).order


def information(data: Subsample, rng: Generator) -> Array:
    """CMIM, on the more relevant features of a large table. A regression target is cut at its quartiles."""
    y = data.y
    if not data.classify:
        y = np.searchsorted(np.unique(np.quantile(y[y < y.max()], [0.25, 0.5, 0.75], method="lower")), y)
    features = np.sort(np.argsort(-data.relevance, kind="stable")[: _COUNTED_CELLS // len(y)])
    selector = CMIM(min(MOST_PICKS, len(features)), bins=3 if len(y) < 300 else 5, task="classification")
    return _complete_order(features[selector.fit(data.X[:, features], y).order_], data)


CANDIDATES: dict[str, Callable[[Subsample, Generator], Array]] = {
    "forward ridge": forward,
    "linear elimination": linear,
    "kernel elimination": kernel,
    "boosted trees": trees,
    "CMIM": information,
}

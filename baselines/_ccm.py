"""Conditional covariance minimisation."""

from numbers import Integral
from typing import Any

import numpy as np
from scipy.linalg import cho_factor, cho_solve

from featsift.base import Array, Selector
from featsift.memory import require_memory
from featsift.neural.networks import draw_seed
from featsift.params import COUNT, POSITIVE, SEED, Interval
from featsift.ranking import Ranking
from featsift.scaling import standardize


class CCM(Selector):
    """Weight the features of a Gaussian kernel so that it leaves the least of the target unexplained.

    Source: Chen, Stern, Wainwright and Jordan, "Kernel Feature Selection via Conditional Covariance
    Minimization", 2017, as their code has it. The weights lie in [0, 1] and add up to at most ``k``, so each
    ``k`` needs a fit of its own. A step takes time in the cube of the samples, and memory in their square.

    Parameters
    ----------
    k, task
        See ``Selector``.
    epsilon : float or None, default=None
        The ridge. None is the authors' 0.001 for classes and 0.1 for regression.
    steps : int, default=1000
    learning_rate : float, default=0.001
    max_rows : int or None, default=None
        Use only a random subset of this many labelled samples.
    random_state : int, RandomState or None, default=None
        Draws that subset.

    Notes
    -----
    Departures: a regression target is standardised, since its scale would act as a step size. The authors
    break ties at random; here a weight that fell to 0 later goes first. The bandwidth is the exact median
    distance, or that of distinct samples if most are equal. Their random Fourier features are not offered.
    """

    _yields = "subset"
    _parameter_constraints = {
        **Selector._parameter_constraints,
        "epsilon": [*POSITIVE, None],
        "steps": COUNT,
        "learning_rate": POSITIVE,
        "max_rows": [Interval(Integral, 2, None, closed="left"), None],
        "random_state": SEED,
    }

    def __init__(
        self,
        k: int = 10,
        *,
        epsilon: float | None = None,
        steps: int = 1000,
        learning_rate: float = 0.001,
        max_rows: int | None = None,
        task: str = "auto",
        random_state: Any = None,
    ) -> None:
        super().__init__(k, task=task)
        self.epsilon = epsilon
        self.steps = steps
        self.learning_rate = learning_rate
        self.max_rows = max_rows
        self.random_state = random_state

    def _rank(self, X: Array, y: Array) -> Ranking:
        if self.task_ == "regression":
            Y, epsilon = standardize(y)[:, None], self.epsilon or 0.1
        else:
            Y = 2.0 * y[:, None] - 1 if y.max() == 1 else np.eye(y.max() + 1)[y]
            epsilon = self.epsilon or 0.001
        samples = np.sort(
            np.random.default_rng(draw_seed(self.random_state)).permutation(len(X))[: self.max_rows]
        )
        require_memory(32 * len(samples) ** 2, f"CCM on {len(samples):,} samples", "Set max_rows.")
        X, Y = standardize(X)[samples], Y[samples] - Y[samples].mean(axis=0)
        X /= _bandwidth(X)

        k, n_features = min(self.k, X.shape[1]), X.shape[1]
        weights, wished, lived = (
            np.full(n_features, k / n_features),
            np.zeros(n_features),
            np.zeros(n_features),
        )
        for step in range(self.steps):
            live = np.flatnonzero(weights)  # a weight of 0 has no gradient, and stays there
            wished[live] = weights[live] - self.learning_rate * gradient(
                X[:, live], Y, weights[live], epsilon
            )
            weights[live], lived[live] = project(wished[live], k), step
        return Ranking(np.lexsort([-wished, -lived, -weights]), weights)


def gradient(X: Array, Y: Array, weights: Array, epsilon: float) -> Array:
    """The gradient of trace(Y' (G + n epsilon I)^-1 Y), in the weights.

    G is the centred kernel of bandwidth 1 on ``X * weights``.
    """
    kernel = _half_squared_distances(X * weights)
    np.exp(np.negative(kernel, out=kernel), out=kernel)
    means = kernel.mean(axis=0)
    system = kernel - (means - means.mean())
    system -= means[:, None]
    system[np.diag_indices(len(X))] += len(X) * epsilon
    solved = cho_solve(cho_factor(system.T, overwrite_a=True, check_finite=False), Y, check_finite=False)
    kernel *= solved @ solved.T  # the solution is centred already, since Y is
    return 2 * weights * np.einsum("ij,ij->j", X, kernel.sum(axis=1)[:, None] * X - kernel @ X)


def project(weights: Array, k: int) -> Array:
    """Clip to [0, 1]; then, if the sum exceeds ``k``, take the nearest non-negative point of sum ``k``."""
    weights = weights.clip(0, 1)
    if weights.sum() <= k:
        return weights
    shifts = (np.cumsum(np.sort(weights)[::-1]) - k) / np.arange(1, len(weights) + 1)
    return np.maximum(weights - shifts.max(), 0)


def _half_squared_distances(X: Array) -> Array:
    products = X @ X.T
    halves = products.diagonal() / 2
    np.subtract(halves, products, out=products)
    products += halves[:, None]
    return products


def _bandwidth(X: Array) -> float:
    halves = _half_squared_distances(X)
    distances = np.sqrt(2 * np.where(halves > 1e-10, halves, 0))
    if not distances.any():
        raise ValueError("The samples that were drawn are all equal. Raise max_rows.")
    return float(np.median(distances) or np.median(distances[distances > 0]))

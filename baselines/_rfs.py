"""Robust feature selection."""

import numpy as np
from scipy.linalg import solve

from featsift.base import Array, Selector
from featsift.memory import FEWER_FEATURES, require_memory
from featsift.params import COUNT, NON_NEGATIVE, POSITIVE, StrOptions
from featsift.ranking import Ranking
from featsift.scaling import standardize

_RIDGE, _SMALLEST_NORM = 1e-6, 1e-16


class RFS(Selector):
    """Rank features by their rows of W, where W minimises ||XW - Y||_2,1 + gamma ||W||_2,1.

    Source: Nie, Huang, Cai and Ding, "Efficient and Robust Feature Selection via Joint l2,1-Norms
    Minimization", 2010, with the start, ridge and stopping rule of scikit-feature.

    Parameters
    ----------
    k, task
        See ``Selector``.
    gamma : float, default=1
        Weight of the penalty.
    coding : {"01", "pm1"}, default="01"
        Whether Y is one-hot with 0 or with -1 elsewhere. There is no intercept, so this matters.
    tol : float, default=0.001
        Stop when the objective moves by less.
    max_iter : int, default=1000

    Attributes
    ----------
    n_iter_ : int
    objective_ : float

    Notes
    -----
    Departures: features are standardised, and with more samples than features each round solves an equivalent
    system of the smaller size.
    """

    _tasks = ("classification",)
    _parameter_constraints = {
        **Selector._parameter_constraints,
        "gamma": POSITIVE,
        "coding": [StrOptions({"01", "pm1"})],
        "tol": NON_NEGATIVE,
        "max_iter": COUNT,
    }

    def __init__(
        self,
        k: int = 10,
        *,
        gamma: float = 1,
        coding: str = "01",
        tol: float = 0.001,
        max_iter: int = 1000,
        task: str = "auto",
    ) -> None:
        super().__init__(k, task=task)
        self.gamma = gamma
        self.coding = coding
        self.tol = tol
        self.max_iter = max_iter

    def _rank(self, X: Array, y: Array) -> Ranking:
        require_memory(
            24 * (min(X.shape) ** 2 + X.size), f"RFS on {len(X):,} x {X.shape[1]:,}", FEWER_FEATURES
        )
        Y = np.where(y[:, None] == np.unique(y), 1.0, 0.0 if self.coding == "01" else -1.0)
        return Ranking.by_score(self._solve(standardize(X), Y))

    def _solve(self, X: Array, Y: Array) -> Array:
        """Return the row norms of W, by iteratively reweighted least squares."""
        n_samples, n_features = X.shape
        by_feature, by_sample = np.ones(n_features), np.ones(n_samples)
        self.objective_, self.n_iter_ = np.inf, 0
        while self.n_iter_ < self.max_iter:
            self.n_iter_ += 1
            root = np.sqrt(by_feature)
            slack = (self.gamma**2 * by_sample + _RIDGE)[:, None]
            if n_features < n_samples:
                weighted = X / np.sqrt(slack)
                system = weighted.T @ weighted * np.outer(root, root) + np.eye(n_features)
                W = root[:, None] * solve(system, root[:, None] * (X.T @ (Y / slack)), assume_a="pos")
                residuals = Y - X @ W
                Z = residuals / slack
            else:
                weighted = X * root
                Z = solve(weighted @ weighted.T + np.diag(slack[:, 0]), Y, assume_a="pos")
                W = by_feature[:, None] * (X.T @ Z)
                residuals = Y - X @ W
            norms = np.linalg.norm(W, axis=1)
            by_feature = 2 * np.maximum(norms, _SMALLEST_NORM)
            by_sample = 2 * np.maximum(self.gamma * by_sample * np.linalg.norm(Z, axis=1), _SMALLEST_NORM)

            before = self.objective_
            self.objective_ = np.linalg.norm(residuals, axis=1).sum() + self.gamma * norms.sum()
            if abs(before - self.objective_) < self.tol:
                break
        return norms

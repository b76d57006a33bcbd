"""One selection, on some of a problem's samples, at several K."""

import warnings
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from scipy import linalg, sparse
from scipy.stats import rankdata

from featsift.base import Array, Selector, StagedSelector
from featsift.encoding import rank_sources
from featsift.experiments.data.dependence import standardized
from featsift.experiments.select.preparation import Preparation, unit_sizes
from featsift.experiments.specs.fitting import TrainingData, fit, train
from featsift.experiments.specs.methods import Method

# A column is adjusted if the included features explain this share of its variance, beyond chance.
_LEAST_OVERLAP = 0.1


class Choice(NamedTuple):
    """Features, best first, with the method's score for each of them, and its explanation."""

    order: Array
    scores: Array
    explanation: str


class Chooser:
    """Trains once where a method allows it. The included features come first, and count towards K."""

    def __init__(self, prepared: Preparation, method: Method, seed: int) -> None:
        self._problem, self._sources, self._method, self._seed = (
            prepared.problem,
            prepared.sources,
            method,
            seed,
        )
        X, y = prepared.training, prepared.y
        if (included := np.isin(self._sources, self._problem.included)).any():
            X, y = _given(X, y, included, self._problem.task == "regression")
        self._data = TrainingData(X, y, prepared.groups, prepared.times)
        self._readouts: Any = None

    def at(self, sizes: Sequence[int]) -> dict[int, Choice]:
        if self._method.tags.yields == "subset":
            return {k: self._choose(k) for k in sizes}
        return dict.fromkeys(sizes, self._choose(max(sizes)))

    def _choose(self, k: int) -> Choice:
        selector, order, scores = rank_sources(self._fit, self._sources, len(self._problem.names), k)
        order = np.r_[np.array(self._problem.included, int), order[~np.isin(order, self._problem.included)]]
        return Choice(order, scores[order], getattr(selector, "explanation_", ""))

    def _fit(self, k: int) -> Selector:
        selector = self._method.build(k, self._problem.task, self._seed)
        # The held-out score says more than a method's own warnings.
        with warnings.catch_warnings(action="ignore", category=UserWarning):
            if isinstance(selector, StagedSelector) and self._readouts is None:
                self._readouts = train(selector, self._data)
            return fit(selector, self._data, self._readouts)


def _given(X: Any, y: Array, included: Array, regression: bool) -> tuple[Any, Array]:
    """Take out of the other columns, and of a regression target, what the ``included`` columns explain.

    Those stay in the table, so that a method can still find what matters only together with them.
    """

    def dense(columns: Array) -> Array:
        cells = X[:, columns].toarray() if sparse.issparse(X) else X[:, columns]
        return cells / unit_sizes(cells)

    own = dense(np.flatnonzero(included))
    curves = standardized(np.hstack([own, rankdata(own, axis=0)]))
    basis = linalg.orth(curves, 1e-6)
    if regression:
        known, y = ~np.isnan(y), y.copy()
        fitted = linalg.orth(standardized(curves[known]), 1e-6)
        rest = y[known] - fitted @ (fitted.T @ y[known])
        if np.ptp(rest) > 1e-9 * np.ptp(y[known]):
            y[known] = rest

    if sparse.issparse(X):
        spreads = X.power(2).sum(axis=0) - X.sum(axis=0) ** 2 / len(y)
        overlaps = ((X.T @ basis) ** 2).sum(axis=1) / np.maximum(spreads, 1e-300)
    else:
        overlaps = ((basis.T @ standardized(X / unit_sizes(X))) ** 2).sum(axis=0) / len(y)
    related = np.flatnonzero(~included & (overlaps > _LEAST_OVERLAP + 3 * basis.shape[1] / len(y)))
    if not len(related):
        return X, y
    cells = standardized(dense(related))
    rests = cells - basis @ (basis.T @ cells)
    rests[:, rests.std(axis=0) < 1e-6] = 0  # all that is left of a copy is rounding
    X = X.tolil() if sparse.issparse(X) else X.copy()
    X[:, related] = rests
    return X.tocsr() if sparse.issparse(X) else X, y

"""The numbers that a selector and an evaluator see, learnt from the training samples alone."""

from typing import Any

import numpy as np
from scipy import special

from featsift.base import Array
from featsift.encoding import DATE, Encoding
from featsift.experiments.data.dependence import standardized
from featsift.experiments.data.problem import SelectionProblem

# A column is skewed beyond this skewness, or with a value this many standard deviations from its mean.
_MOST_SKEW, _FARTHEST = 1.5, 6
# The normal scores that its quantiles get. The first and the last go to its extremes.
_SCORES = np.linspace(-3, 3, 13)
_LEVELS = np.r_[0, special.ndtr(_SCORES[1:-1]), 1]
_MOST_SAMPLES = 5000
# A part of a date that the target follows by fewer standard errors than this gets this much emphasis.
_LEAST_EVIDENCE, _FAINT = 2.5, 0.1


def unit_sizes(table: Array) -> Array:
    """What to divide each column by so that its squares stay within range."""
    return np.where(table.any(axis=0), np.abs(table).max(axis=0), 1)


def are_binary(table: Array) -> Array:
    return ((table == table.min(axis=0)) | (table == table.max(axis=0))).all(axis=0)


class NormalScores:
    """Replaces each skewed column, and each with outliers, by its normal scores, which keep its order.

    Given a ``regression_target``, a column that it follows more closely as it is stays as it is.
    """

    def __init__(self, table: Array, regression_target: Array | None) -> None:
        scaled = standardized(table / unit_sizes(table))
        skewed = np.abs(np.einsum("ij,ij,ij->j", scaled, scaled, scaled)) > _MOST_SKEW * len(table)
        skewed |= np.abs(scaled).max(axis=0) > _FARTHEST
        self._columns = np.flatnonzero(skewed & ~are_binary(table))
        cells = table[:, self._columns]
        self._knots = np.quantile(cells[:: -(-len(cells) // _MOST_SAMPLES)], _LEVELS, axis=0)
        self._knots[[0, -1]] = cells.min(axis=0), cells.max(axis=0)
        if regression_target is not None and len(self._columns):
            known = ~np.isnan(regression_target)
            y = regression_target[known] / np.abs(regression_target[known]).max()
            before, after = (
                np.abs(y @ standardized(each[known]))
                for each in (scaled[:, self._columns], self._scores(cells))
            )
            self._columns, self._knots = self._columns[after > before], self._knots[:, after > before]

    def _scores(self, cells: Array) -> Array:
        scores = np.full(cells.shape, _SCORES[0])
        for low, high, step in zip(self._knots[:-1], self._knots[1:], np.diff(_SCORES), strict=True):
            passed = (cells.clip(low, high) - low) / np.where(high > low, high - low, 1)
            passed[:, high == low] = (np.sign(cells[:, high == low] - low[high == low]) + 1) / 2
            scores += step * passed
        return scores

    def apply(self, table: Array) -> Array:
        """This writes to ``table``."""
        table[:, self._columns] = self._scores(table[:, self._columns])
        return table


class Preparation:
    """``training`` is the encoded ``samples``, and ``sources`` has the feature of each of its columns.

    A sparse table is left as it is.
    """

    def __init__(self, problem: SelectionProblem, samples: Array, seed: int) -> None:
        self.problem, self.samples, self.y = problem, samples, problem.y[samples]
        self.groups, self.times = problem.rule.inner(samples)
        self.training, self.sources = problem.values[samples], np.arange(len(problem.names))
        if problem.is_sparse:
            return
        self._encoding = Encoding(
            self.training, problem.kinds, self.y, problem.task, seed, self.groups, self.times
        )
        self.sources = self._encoding.sources
        self._scores = NormalScores(self._encoding.training, self.y if problem.task == "regression" else None)
        self.training = self._scores.apply(self._encoding.training)

    def emphasis(self) -> Array:
        """A weight for each column. In a kernel, a date's idle calendar parts would drown its trend."""
        weights, known = np.ones(len(self.sources)), ~np.isnan(self.y)
        for source in np.intersect1d(np.flatnonzero(self.problem.kinds == DATE), self.sources):
            columns = np.flatnonzero(self.sources == source)
            table, y = standardized(self.training[np.ix_(known, columns)]), self.y[known, None]
            targets = standardized(1.0 * (y == np.unique(y)) if self.problem.classes else y / np.abs(y).max())
            trend = table[:, :1]
            rests = [standardized(each - trend @ (trend.T @ each) / len(y)) for each in (table, targets)]
            evidence = np.abs(rests[0].T @ rests[1]).max(axis=1) / np.sqrt(len(y))
            weights[columns[1:]] = np.where(evidence[1:] > _LEAST_EVIDENCE, 1, _FAINT)
        return weights

    def encode(self, others: Array) -> Any:
        values = self.problem.values[others]
        return values if self.problem.is_sparse else self._scores.apply(self._encoding(values))

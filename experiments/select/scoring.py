"""The model that scores a set of columns, and its measure."""

import numpy as np
from scipy.stats import norm
from sklearn.dummy import DummyClassifier, DummyRegressor
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.svm import SVR

from featsift.base import Array
from featsift.encoding import Encoding
from featsift.experiments.data.problem import Problem
from featsift.experiments.specs.svm import BlockSVC
from featsift.folds import take_turns

# An SVM's cost grows with the square of its rows.
_MOST_ROWS = 2000
_PENALTY = 3
_LUCK = 0.02
_FARTHEST = 5


def sample_rows(problem: Problem, rows: Array, seed: int) -> Array:
    """As many of some labelled rows as an SVM can afford, drawn evenly by class."""
    rows = np.random.default_rng(seed).permutation(rows)
    return (take_turns(rows, problem.y) if problem.task == "classification" else rows)[:_MOST_ROWS]


def _curved_and_straight(first: Array, second: Array) -> Array:
    """An RBF kernel alone falls back to the mean at the ends of a trend."""
    width = first.shape[1]
    return rbf_kernel(first, second, 0.5 / width) + first @ second.T / width


class Scorer:
    """An SVM on one split. Each candidate has a variance of 1, however many encoded columns it has."""

    def __init__(self, problem: Problem, encoding: Encoding, train: Array, test: Array, seed: int) -> None:
        self._classify, self._sources = problem.task == "classification", encoding.sources
        train = sample_rows(problem, train[problem.labelled[train]], seed)
        self._y, self._truth, self._spread = problem.y[train], problem.y[test], np.nanvar(problem.y)
        known, unseen = (encoding(problem.values[rows]) for rows in (train, test))
        sizes = np.where(known.any(axis=0), np.abs(known).max(axis=0), 1)  # keeps the squares within range
        known, unseen = known / sizes, unseen / sizes
        scales = np.sqrt(np.bincount(self._sources, known.var(axis=0)))[self._sources]
        scales[np.ptp(known, axis=0) == 0] = np.inf
        self._known, self._unseen = (
            ((table - known.mean(axis=0)) / scales).clip(-_FARTHEST, _FARTHEST) for table in (known, unseen)
        )

    def merits(self, columns: Array, shuffled: bool = False) -> Array:
        """For each test row, 1 if its class is right, or 1 less its squared error over y's variance.

        With ``shuffled`` there is a line of these for each of ``columns``, with that one's values shuffled.
        """
        used = np.flatnonzero(np.isin(self._sources, columns))
        known, unseen, gamma = self._known[:, used], self._unseen[:, used], 1 / len(columns)
        if self._classify:
            model, centre, scale = BlockSVC(C=_PENALTY, gamma=gamma, class_weight="balanced"), 0, 1
        else:
            model, centre, scale = SVR(kernel=_curved_and_straight), self._y.mean(), self._y.std() or 1
        if not known.any():
            model = DummyClassifier() if self._classify else DummyRegressor()
        model.fit(known, (self._y - centre) / scale)

        def score(table: Array) -> Array:
            errors = model.predict(table) * scale + centre - self._truth
            return 1.0 * (errors == 0) if self._classify else 1 - errors**2 / self._spread

        if not shuffled:
            return score(unseen)
        others = np.random.default_rng(0).permutation(unseen)
        return np.array([score(np.where(self._sources[used] == each, others, unseen)) for each in columns])


class Measure:
    """Balanced accuracy or R squared, from the merits of ``rows``. Rows of one group vary together."""

    def __init__(self, problem: Problem, rows: Array, groups: Array) -> None:
        classify = problem.task == "classification"
        self._strata = np.unique(problem.y[rows] * classify, return_inverse=True)[1]
        self._sizes, self._groups = np.bincount(self._strata), groups[rows]
        self._weights = 1 / (len(self._sizes) * self._sizes[self._strata])
        self._squares = (
            None if classify else (problem.y[rows] - np.nanmean(problem.y)) ** 2 / np.nanvar(problem.y)
        )
        self.chance = 1 / len(self._sizes) if classify else 0.0

    def score(self, merits: Array) -> float:
        return float(self._weights @ merits)

    def error(self, merits: Array) -> float:
        """The standard error. R squared is a ratio, whose two sums vary together."""
        if self._squares is not None:
            merits = merits + (1 - self.score(merits)) * self._squares
        usual = (np.bincount(self._strata, merits) / self._sizes)[self._strata]
        return float(np.linalg.norm(np.bincount(self._groups, self._weights * (merits - usual))))

    def beats_chance(self, merits: Array, candidates: int) -> bool:
        """By three standard errors, and by more than the luckiest of so many columns of noise would.

        A column that fits all the rows by luck is chosen in every fold, and so scores well on each.
        """
        lead, bar = self.score(merits) - self.chance, max(3, norm.isf(_LUCK / candidates))
        if self._squares is None:
            luck = bar * np.linalg.norm(self._weights) * np.sqrt(self.chance * (1 - self.chance))
        else:
            luck = np.tanh(bar / np.sqrt(len(merits) - 3)) ** 2
        return bool(lead > max(3 * self.error(merits), luck))

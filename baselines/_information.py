"""What the information filters share: binning, plug-in entropies in bits, and the greedy search."""

from abc import abstractmethod
from collections.abc import Iterator
from numbers import Integral

import numpy as np
from numba import njit

from featsift._base import Array, Selector
from featsift._params import Interval
from featsift._ranking import Ranking

#: Criteria this close are tied: equal ones differ by rounding.
TIE = 1e-9


def discretize(X: Array, bins: int | None) -> Array:
    """Return a row of integer codes for each column of ``X``.

    A column with more than ``bins`` values is cut into bins of equal frequency. Equal values stay together,
    in the bin of their middle rank, so a mostly-zero column still tells zero from the rest.
    """
    codes = np.empty(X.shape[::-1], dtype=np.uint32)
    for column, values in enumerate(X.T):
        distinct, counts = np.unique(values, return_counts=True)
        levels = np.arange(len(distinct))
        if bins is not None and len(distinct) > bins:
            levels = (2 * np.cumsum(counts) - counts) * bins // (2 * len(values))
        codes[column] = levels[np.searchsorted(distinct, values)]
    return codes


def information(codes: Array, y: Array, given: Array | None = None) -> Array:
    """I(f; y | given) for every row f of ``codes``; I(f; y) without ``given``. Rows of a 2-D ``y`` add up."""
    targets = np.atleast_2d(y)
    condition = np.zeros(codes.shape[1], dtype=np.int64) if given is None else given.astype(np.int64)
    before = _entropy(codes, condition)
    return np.sum([before - _entropy(codes, condition * (each.max() + 1) + each) for each in targets], axis=0)


def _entropy(codes: Array, given: Array) -> Array:
    """H(f | given) for every row f of ``codes``."""
    sizes = np.unique(given, return_counts=True)[1]
    counts = np.arange(len(given) + 1)
    terms = counts * np.log2(np.maximum(counts, 1))
    rows = np.argsort(given, kind="stable").astype(np.uint32)
    return (terms[sizes].sum() - _sum_cells(codes, rows, sizes, terms)) / len(given)


@njit(cache=True, nogil=True)
def _sum_cells(codes: Array, rows: Array, sizes: Array, terms: Array) -> Array:
    """For each feature, the sum of ``terms[count]`` over its table against groups of consecutive ``rows``."""
    sums = np.zeros(len(codes))
    counts = np.zeros(codes.shape[1], dtype=np.uint32)
    for feature, values in enumerate(codes):
        levels, start = values.max() + 1, 0
        for size in sizes:
            group = rows[start : start + size]
            start += size
            for row in group:
                counts[values[row]] += 1
            # Visit the filled cells by whichever way is shorter.
            for at in range(min(levels, size)):
                level = at if levels <= size else np.int64(values[group[at]])
                sums[feature] += terms[counts[level]]
                counts[level] = 0
    return sums


class InformationFilter(Selector):
    """Base class of the filters that count discrete values.

    Parameters
    ----------
    k, task
        See ``Selector``.
    bins : int or None, default=5
        Columns with more values are cut into this many bins of equal frequency. With None, as in
        scikit-feature, every value is a category, which makes continuous columns look perfect.
    """

    _tasks = ("classification",)
    _parameter_constraints = {
        **Selector._parameter_constraints,
        "bins": [Interval(Integral, 2, None, closed="left"), None],
    }

    def __init__(self, k: int = 10, *, bins: int | None = 5, task: str = "auto") -> None:
        super().__init__(k, task=task)
        self.bins = bins

    def _encode(self, X: Array, y: Array) -> tuple[Array, Array]:
        """The first two arguments of ``information``."""
        return discretize(X, self.bins), y


class GreedyFilter(InformationFilter):
    """Base class of the filters that pick columns one by one, starting from the most informative.

    Attributes
    ----------
    order_ : ndarray
        The ``k`` picks. Ties go to the lowest index.
    scores_ : ndarray
        ``k`` for the first pick, down to 1 for the last, and 0 for the rest.
    criterion_ : ndarray
        The criterion of each pick, in bits. It need not fall from one pick to the next.
    """

    _yields = "prefix"

    @abstractmethod
    def _criteria(self, relevance: Array, conditionals: Iterator[Array]) -> Iterator[Array]:
        """Yield every column's criterion after each pick s, from I(f; y) and the stream of I(f; y | s)."""

    def _rank(self, X: Array, y: Array) -> Ranking:
        codes, y = self._encode(X, y)
        picks: list[int] = []
        values = []

        def conditionals() -> Iterator[Array]:
            while True:
                yield information(codes, y, given=codes[picks[-1]])

        relevance = information(codes, y)
        criteria = self._criteria(relevance, conditionals())
        for _ in range(min(self.k, len(codes))):
            criterion = np.array(next(criteria) if picks else relevance)
            criterion[picks] = -np.inf
            picks.append(int(np.argmax(criterion >= criterion.max() - TIE)))
            values.append(criterion[picks[-1]])
        self.criterion_ = np.array(values)
        return Ranking.by_position(picks, len(codes))

"""The Fisher score."""

import numpy as np
from scipy.sparse import issparse
from sklearn.utils.sparsefuncs import mean_variance_axis

from featsift.base import Array, Selector
from featsift.ranking import Ranking
from featsift.scaling import standardize, standardize_sparse


class Fisher(Selector):
    """Rank features by their sum of squares between classes over that within classes.

    Source: the per-feature score that Gu, Li and Han start from in "Generalized Fisher Score for Feature
    Selection", 2012, as scikit-feature computes it. It sees class means only: it misses interactions and
    takes duplicates. Ties go to the lowest index. The parameters are those of ``Selector``.

    Notes
    -----
    One departure: a feature that is constant within every class would score infinity, and scores 2 ** 52.

    Examples
    --------
    >>> from sklearn.datasets import load_digits
    >>> Fisher(k=3).fit(*load_digits(return_X_y=True)).order_[:3].tolist()
    [33, 26, 42]
    """

    _tasks = ("classification",)
    _takes_sparse = True
    _portable = True

    def _rank(self, X: Array, y: Array) -> Ranking:
        X = standardize_sparse(X) if issparse(X) else standardize(X)
        centre, (between, within) = X.mean(axis=0), np.zeros((2, X.shape[1]))
        for label, size in enumerate(np.bincount(y)):
            samples = X[y == label]
            mean, variance = (
                mean_variance_axis(samples, 0) if issparse(X) else (samples.mean(axis=0), samples.var(axis=0))
            )
            between += size * (mean - centre) ** 2
            within += size * variance
        return Ranking.by_score(between / np.maximum(within, np.finfo(float).eps * between))

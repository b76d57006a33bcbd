"""scikit-learn's SVC, with faster predictions."""

from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.svm import SVC

_BLOCK_CELLS = 1 << 21


class BlockSVC(SVC):
    """libsvm takes the kernel one pair of rows at a time. This takes it by blocks, and votes alike."""

    def predict(self, X: NDArray[Any]) -> NDArray[Any]:
        if self.kernel != "rbf" or self.break_ties:
            return super().predict(X)
        first, second = np.triu_indices(len(self.classes_), 1)
        own = [slice(*ends) for ends in pairwise([0, *self.n_support_.cumsum()])]
        sign, winners = -1 if len(first) == 1 else 1, []  # scikit-learn turns the sign of a lone pair
        cells = len(X) * max(len(self.support_), len(first))
        for block in np.array_split(X, min(len(X), 1 + cells // _BLOCK_CELLS)):
            kernel = rbf_kernel(block, self.support_vectors_, self._gamma)
            # What each class's vectors add to its margin against each of the other classes.
            parts = np.stack([kernel[:, each] @ self.dual_coef_[:, each].T for each in own], axis=1)
            margins = parts[:, first, second - 1] + parts[:, second, first] + self.intercept_
            winners += [np.bincount(votes).argmax() for votes in np.where(sign * margins > 0, first, second)]
        return self.classes_[winners]

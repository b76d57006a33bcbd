"""scikit-learn's SVC, with faster predictions."""

from copy import copy
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.svm import SVC

from featsift.library_internals import fitted_gamma, one_vs_rest_scores

_BLOCK_CELLS = 1 << 21


class BlockSVC(SVC):
    """libsvm takes the kernel one pair of samples at a time. This takes it by blocks, and votes alike."""

    def predict(self, X: NDArray[Any]) -> NDArray[Any]:
        return self.predict_with_scores(X)[0]

    def predict_with_scores(self, X: NDArray[Any]) -> tuple[NDArray[Any], NDArray[Any]]:
        """The classes, and what ``decision_function`` gives for each class against the rest."""
        if self.kernel != "rbf" or self.break_ties:
            return super().predict(X), copy(self).set_params(decision_function_shape="ovr").decision_function(
                X
            )
        first, second = np.triu_indices(len(self.classes_), 1)
        own = [slice(*ends) for ends in pairwise([0, *self.n_support_.cumsum()])]
        sign, winners, scores = -1 if len(first) == 1 else 1, [], []  # scikit-learn turns a lone pair's sign
        cells = len(X) * max(len(self.support_), len(first))
        for block in np.array_split(X, min(len(X), 1 + cells // _BLOCK_CELLS)):
            kernel = rbf_kernel(block, self.support_vectors_, fitted_gamma(self))
            # What each class's vectors add to its margin against each of the other classes.
            parts = np.stack([kernel[:, each] @ self.dual_coef_[:, each].T for each in own], axis=1)
            margins = parts[:, first, second - 1] + parts[:, second, first] + self.intercept_
            winners += [np.bincount(votes).argmax() for votes in np.where(sign * margins > 0, first, second)]
            scores += [margins[:, 0] if sign < 0 else one_vs_rest_scores(margins < 0, -margins, len(own))]
        return self.classes_[winners], np.concatenate(scores)

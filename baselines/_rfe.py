"""Recursive feature elimination."""

from numbers import Real
from typing import Any

import numpy as np
from sklearn.base import clone
from sklearn.linear_model import Ridge
from sklearn.svm import LinearSVC

from featsift.base import Array, Selector
from featsift.library_internals import HasMethods
from featsift.params import COUNT, Interval
from featsift.ranking import Ranking
from featsift.scaling import standardize


class RFE(Selector):
    """Fit a model, remove its weakest features and fit again. The order is the reverse of the removals.

    Source: Guyon, Weston, Barnhill and Vapnik, "Gene Selection for Cancer Classification using Support Vector
    Machines", 2002.

    Parameters
    ----------
    k, task
        See ``Selector``.
    step : int or float, default=1
        How many features each round removes; below 1, what share of those that are left.
    estimator : estimator or None, default=None
        A model with ``coef_``, whose squares are summed over classes, or with ``feature_importances_``.
        None is a linear SVM with C = 1, or ridge regression.

    Notes
    -----
    Departures: the SVM is scikit-learn's ``LinearSVC``, which squares the hinge loss and sets each class
    against the rest. Ridge regression is our choice for a regression target.
    """

    _parameter_constraints = {
        **Selector._parameter_constraints,
        "step": [*COUNT, Interval(Real, 0, 1, closed="neither")],
        "estimator": [HasMethods("fit"), None],
    }

    def __init__(self, k: int = 10, *, step: float = 1, estimator: Any = None, task: str = "auto") -> None:
        super().__init__(k, task=task)
        self.step = step
        self.estimator = estimator

    def _rank(self, X: Array, y: Array) -> Ranking:
        X, y = standardize(X), y if self.task_ == "classification" else standardize(y)
        order, left = np.arange(X.shape[1]), X.shape[1]
        while left > 1:
            survivors = np.sort(order[:left])
            model = self._model(len(X), left).fit(X[:, survivors], y)
            order[:left] = survivors[Ranking.by_score(_weights(model)).order]
            left -= int(self.step) or max(1, int(self.step * left))
        return Ranking.by_position(order, X.shape[1])

    def _model(self, n_samples: int, n_features: int) -> Any:
        if self.estimator is not None:
            return clone(self.estimator)
        if self.task_ == "regression":
            return Ridge()
        # With up to two samples per feature the classes are separable, and the primal solver is slow.
        return LinearSVC(dual=n_samples <= 2 * n_features, random_state=0)


def _weights(model: Any) -> Array:
    if hasattr(model, "coef_"):
        return (np.atleast_2d(model.coef_) ** 2).sum(axis=0)
    if hasattr(model, "feature_importances_"):
        return model.feature_importances_
    raise ValueError(f"RFE needs a model with coef_ or feature_importances_, and {model} has neither.")

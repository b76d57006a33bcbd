"""The Lasso with a cross-validated penalty, as a selector."""

from numbers import Integral, Real

import numpy as np

from featsift.base import Array, Selector
from featsift.baselines._l1_path import l1_path
from featsift.params import COUNT, Interval
from featsift.ranking import Ranking
from featsift.scaling import standardize


class LassoCV(Selector):
    """Rank features by the size of their Lasso weights, at the penalty with the lowest held-out loss.

    Source: Tibshirani, "Regression Shrinkage and Selection via the Lasso", 1996. The G-FS paper gives no
    penalty and no rule for classes, so these are ours. Each class has an L1 logistic model against the rest,
    and a feature's absolute weights are added. Features with no weight follow as they enter the path, and
    those that never enter by their last gradient.

    Parameters
    ----------
    k, task
        See ``Selector``.
    folds : int, default=5
        Samples are assigned to the folds in turn, in the order of their targets, so the folds are stratified
        and need no seed.
    n_penalties : int, default=20
    depth : float, default=0.01
        The ratio of the last penalty to the largest at which a feature enters.

    Attributes
    ----------
    alpha_ : float
        The chosen penalty, for standardised features and a standardised regression target.
    weights_ : ndarray of shape (n_features_in_,)
        The summed absolute weights at that penalty. ``scores_`` gives only each feature's place.
    """

    _parameter_constraints = {
        **Selector._parameter_constraints,
        "folds": [Interval(Integral, 2, None, closed="left")],
        "n_penalties": COUNT,
        "depth": [Interval(Real, 0, 1, closed="neither")],
    }

    def __init__(
        self, k: int = 10, *, folds: int = 5, n_penalties: int = 20, depth: float = 0.01, task: str = "auto"
    ) -> None:
        super().__init__(k, task=task)
        self.folds = folds
        self.n_penalties = n_penalties
        self.depth = depth

    def _rank(self, X: Array, y: Array) -> Ranking:
        logistic = self.task_ == "classification"
        features = np.ascontiguousarray(standardize(X).T)
        if logistic:
            targets = (y == np.arange(int(y.max() == 1), y.max() + 1)[:, None]).astype(np.float64)
        else:
            targets = standardize(y)[None]
        largest = max(np.abs(targets @ features.T).max() / len(y), 1e-12)
        penalties = largest * np.geomspace(1, self.depth, self.n_penalties + 1)[1:]
        best = np.argmin(self._held_out_loss(features, targets, penalties, np.argsort(y, kind="stable")))

        paths, _, pulls = zip(
            *(l1_path(features, each, penalties, logistic) for each in targets), strict=True
        )
        sizes = np.abs(paths).sum(axis=0)
        entered = sizes.any(axis=0)
        entry = np.where(entered, np.argmax(sizes > 0, axis=0), len(sizes))
        at_entry = sizes[np.minimum(entry, len(sizes) - 1), np.arange(len(features))]
        self.alpha_, self.weights_ = float(penalties[best]), self._per_feature(sizes[best])
        order = np.lexsort([-np.max(pulls, axis=0), -at_entry, entry, -sizes[best]])
        return Ranking.by_position(order, len(features))

    def _held_out_loss(self, features: Array, targets: Array, penalties: Array, by_target: Array) -> Array:
        logistic, total = self.task_ == "classification", np.zeros(len(penalties))
        for fold in range(min(self.folds, len(by_target))):
            held = by_target[fold :: self.folds]
            rest = np.ascontiguousarray(np.delete(features, held, axis=1))
            for target in targets:
                if np.ptp(known := np.delete(target, held)):  # or else the fold holds this whole class
                    weights, intercepts, _ = l1_path(rest, known, penalties, logistic)
                    sums, truth = weights @ features[:, held] + intercepts[:, None], target[held]
                    total += (np.logaddexp(0, sums) - truth * sums if logistic else (sums - truth) ** 2).sum(
                        axis=1
                    )
        return total

"""The Lasso path as a selector."""

from numbers import Real

import numpy as np
from sklearn.linear_model import MultiTaskLasso

from featsift.base import Array, Selector
from featsift.params import Interval
from featsift.ranking import Ranking
from featsift.scaling import standardize


class Lasso(Selector):
    """Order features as they enter the Lasso path.

    Source: Tibshirani, "Regression Shrinkage and Selection via the Lasso", 1996. The GradEnFS paper gives
    no penalty and no rule for several classes, so the rule here is ours. The penalty falls from the largest
    at which a feature enters until ``k`` have. Features that enter together go by the size of their weights.
    If the path ends first, the rest follow by their correlation with the residual.

    Parameters
    ----------
    k, task
        See ``Selector``.
    shrink : float, default=0.95
        The ratio of each penalty to the one before.
    depth : float, default=0.001
        The ratio of the last penalty to the largest.

    Attributes
    ----------
    alpha_max_ : float
        The smallest penalty that keeps every feature out.

    Notes
    -----
    Departure: classes are one-hot and centred, and a feature's weights for them are penalised as one group.
    """

    _yields = "prefix"
    _parameter_constraints = {
        **Selector._parameter_constraints,
        "shrink": [Interval(Real, 0, 1, closed="neither")],
        "depth": [Interval(Real, 0, 1, closed="neither")],
    }

    def __init__(
        self, k: int = 10, *, shrink: float = 0.95, depth: float = 0.001, task: str = "auto"
    ) -> None:
        super().__init__(k, task=task)
        self.shrink = shrink
        self.depth = depth

    def _rank(self, X: Array, y: Array) -> Ranking:
        Y = (y[:, None] == np.unique(y)).astype(float) if self.task_ == "classification" else standardize(y)
        X, Y = _compress(standardize(X), (Y - Y.mean(axis=0)).reshape(len(y), -1))
        pull = np.linalg.norm(X.T @ Y, axis=1) / len(X)
        self.alpha_max_ = float(pull.max())

        model = MultiTaskLasso(fit_intercept=False, warm_start=True, tol=1e-5, max_iter=100_000)
        order: list[int] = []
        alpha = self.shrink * self.alpha_max_
        while alpha > self.depth * self.alpha_max_:
            W = model.set_params(alpha=alpha).fit(X, Y).coef_.T
            norms = np.linalg.norm(W, axis=1)
            norms[order] = 0
            order.extend(Ranking.by_score(norms).order[: np.count_nonzero(norms)])
            if len(order) >= min(self.k, X.shape[1]):
                return Ranking.by_position(order, X.shape[1])
            pull = np.linalg.norm(X.T @ (Y - X @ W), axis=1)
            alpha *= self.shrink
        pull[order] = -1
        order.extend(Ranking.by_score(pull).order[: X.shape[1] - len(order)])
        return Ranking.by_position(order, X.shape[1])


def _compress(X: Array, Y: Array) -> tuple[Array, Array]:
    """Rotate a tall problem into a square one with the same mean squared error for every W."""
    both = np.hstack([X, Y])
    if len(both) > both.shape[1]:
        both = np.linalg.qr(both, mode="r") * np.sqrt(both.shape[1] / len(both))
    return np.asfortranarray(both[:, : X.shape[1]]), both[:, X.shape[1] :]

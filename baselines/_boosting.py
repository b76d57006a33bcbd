"""What the selectors built on boosted trees share."""

from abc import abstractmethod
from numbers import Integral
from typing import Any

import numpy as np

from featsift.base import Array, Selector
from featsift.params import COUNT, Interval, StrOptions
from featsift.ranking import Ranking
from featsift.scaling import standardize

BINS = [Interval(Integral, 3, None, closed="left")]
_USUAL_LEAF = 20


def smallest_leaf(n_samples: int, n_classes: int | None = None) -> int:
    """LightGBM's 20 samples, but no more than half an average class or a fifth of all samples."""
    return int(np.clip(n_samples // max(5, 2 * (n_classes or 0)), 1, _USUAL_LEAF))


def lightgbm_settings(leaf: int, max_bin: int) -> dict[str, Any]:
    """One thread and a fixed layout make the sums, and so the trees, the same in every process."""
    sizes: dict[str, Any] = {"min_child_samples": leaf, "min_data_in_bin": min(3, leaf), "max_bin": max_bin}
    if leaf < _USUAL_LEAF:  # small leaves are soon pure, and would go on to split on rounding errors
        sizes["min_split_gain"] = 1e-9
    return sizes | {"n_jobs": 1, "force_col_wise": True, "verbose": -1}


class BoosterSelector(Selector):
    """Base class of the selectors that rank by a boosted model's own importance.

    Parameters
    ----------
    k, task
        See ``Selector``.
    importance : {"gain", "mean_gain", "split"}
        The total gain of a feature's splits, their mean gain, or their number.
    n_estimators : int, default=100
    max_bin : int, default=255

    Notes
    -----
    Departures from the libraries' defaults: on few samples, where those allow no split, leaves may be
    smaller. Ties go to the higher total gain, and features without a split follow by their correlation with
    the target.
    """

    _parameter_constraints = {
        **Selector._parameter_constraints,
        "importance": [StrOptions({"gain", "mean_gain", "split"})],
        "n_estimators": COUNT,
        "max_bin": BINS,
    }

    def __init__(self, k: int, importance: str, n_estimators: int, max_bin: int, task: str) -> None:
        super().__init__(k, task=task)
        self.importance = importance
        self.n_estimators = n_estimators
        self.max_bin = max_bin

    @abstractmethod
    def _boost(self, X: Array, y: Array, n_classes: int | None) -> tuple[Array, Array]:
        """Each feature's total gain, and its number of splits."""

    def _rank(self, X: Array, y: Array) -> Ranking:
        # Boosters hold values as float32, which a large offset would blur.
        X = standardize(X)
        if self.task_ == "classification":
            gain, splits = self._boost(X, y, int(y.max()) + 1)
            target = standardize(y[:, None] == np.unique(y))
        else:
            target = standardize(y)[:, None]
            gain, splits = self._boost(X, target[:, 0], None)
        scores = {"gain": gain, "split": splits, "mean_gain": gain / np.maximum(splits, 1)}[self.importance]
        correlation = np.linalg.norm(X.T @ target, axis=1)
        return Ranking.by_score(scores, np.where(splits > 0, gain, correlation))

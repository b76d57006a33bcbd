"""XGBoost as a selector."""

import numpy as np
from xgboost import XGBClassifier, XGBRegressor

from featsift.base import Array
from featsift.baselines._boosting import BoosterSelector, smallest_leaf


class XGBoost(BoosterSelector):
    """Rank features by their importance in an XGBoost model.

    Source: Chen and Guestrin, "XGBoost: A Scalable Tree Boosting System", 2016. ``BoosterSelector`` describes
    the parameters and the departures. The default importance is the library's, the mean gain of a split.
    """

    revision = 2

    def __init__(
        self,
        k: int = 10,
        *,
        importance: str = "mean_gain",
        n_estimators: int = 100,
        max_bin: int = 256,
        task: str = "auto",
    ) -> None:
        super().__init__(k, importance, n_estimators, max_bin, task)

    def _boost(self, X: Array, y: Array, n_classes: int | None) -> tuple[Array, Array]:
        # XGBoost bounds a leaf's summed curvature, to which a sample adds about this much at first.
        curvature = 1 / (n_classes + 2) if n_classes else 1
        model = (XGBClassifier if n_classes else XGBRegressor)(
            n_estimators=self.n_estimators,
            max_bin=self.max_bin,
            min_child_weight=min(1, curvature * smallest_leaf(len(X), n_classes)),
            n_jobs=1,
        )
        booster = model.fit(X, y).get_booster()
        found = [booster.get_score(importance_type=kind) for kind in ("total_gain", "weight")]
        gain, splits = (np.array([each.get(f"f{at}", 0) for at in range(X.shape[1])]) for each in found)
        return gain, splits

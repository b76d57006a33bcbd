"""LightGBM as a selector."""

from lightgbm import LGBMClassifier, LGBMRegressor

from featsift.base import Array
from featsift.baselines._boosting import BoosterSelector, lightgbm_settings, smallest_leaf


class LightGBM(BoosterSelector):
    """Rank features by their importance in a LightGBM model.

    Source: Ke et al., "LightGBM: A Highly Efficient Gradient Boosting Decision Tree", 2017.
    ``BoosterSelector`` describes the parameters and the departures. The default importance is the gain;
    the library's is the number of splits.
    """

    def __init__(
        self,
        k: int = 10,
        *,
        importance: str = "gain",
        n_estimators: int = 100,
        max_bin: int = 255,
        task: str = "auto",
    ) -> None:
        super().__init__(k, importance, n_estimators, max_bin, task)

    def _boost(self, X: Array, y: Array, n_classes: int | None) -> tuple[Array, Array]:
        settings = lightgbm_settings(smallest_leaf(len(X), n_classes), self.max_bin)
        model = (LGBMClassifier if n_classes else LGBMRegressor)(n_estimators=self.n_estimators, **settings)
        booster = model.fit(X, y).booster_
        return booster.feature_importance("gain"), booster.feature_importance("split")

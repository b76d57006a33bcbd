"""Feature relevance based unsupervised feature selection."""

from collections.abc import Iterator
from typing import Any

import lightgbm
import numpy as np
from sklearn.tree import DecisionTreeRegressor

from featsift.base import Array, Selector
from featsift.baselines._boosting import BINS, lightgbm_settings, smallest_leaf
from featsift.memory import FEWER_FEATURES, require_memory
from featsift.neural.networks import draw_seed
from featsift.params import COUNT, SEED, StrOptions
from featsift.ranking import Ranking
from featsift.scaling import standardize

# LightGBM keeps a histogram of every feature for each leaf of a tree.
_LEAVES = 31


class FRUFS(Selector):
    """Rank features by how much they help to predict the other features. No label is used.

    Source: Atif Hassan's FRUFS package. One model predicts each feature from the rest, and a feature's score
    is its mean importance in them. The G-FS paper cites a fuzzy-rough method under this name, but its figures
    fit this one.

    Parameters
    ----------
    k, task
        See ``Selector``.
    model : {"lightgbm", "tree"}, default="lightgbm"
        LightGBM counts splits, as in the package's examples. With a full tree, the package's default, each
        model's importances add up to 1.
    rows : {"all", "labelled"}, default="all"
        The G-FS paper seems to have used the labelled samples alone.
    n_estimators : int, default=100
    max_bin : int, default=255
        LightGBM's.
    max_targets : int or None, default=None
        Predict only a random subset of this many features, for an estimate of the scores.
    random_state : int, RandomState or None, default=None

    Notes
    -----
    Departures: every feature is predicted by regression, where the package lets some be declared categorical.
    On under 100 samples LightGBM's leaves may be smaller than its default, which allows no split on under 40.
    """

    _learning = "unsupervised"
    _parameter_constraints = {
        **Selector._parameter_constraints,
        "model": [StrOptions({"lightgbm", "tree"})],
        "rows": [StrOptions({"all", "labelled"})],
        "n_estimators": COUNT,
        "max_bin": BINS,
        "max_targets": [*COUNT, None],
        "random_state": SEED,
    }

    def __init__(
        self,
        k: int = 10,
        *,
        model: str = "lightgbm",
        rows: str = "all",
        n_estimators: int = 100,
        max_bin: int = 255,
        max_targets: int | None = None,
        task: str = "auto",
        random_state: Any = None,
    ) -> None:
        super().__init__(k, task=task)
        self.model = model
        self.rows = rows
        self.n_estimators = n_estimators
        self.max_bin = max_bin
        self.max_targets = max_targets
        self.random_state = random_state

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        if self.rows == "labelled":
            tags.learning, tags.target_tags.required = "supervised", True
        return tags

    def _rank(self, X: Array, y: Array) -> Ranking:
        if X.shape[1] == 1:
            return Ranking.by_score([0])
        seed = draw_seed(self.random_state)
        rng = np.random.default_rng(seed)
        targets = np.sort(rng.permutation(X.shape[1])[: self.max_targets])
        # One model lives at a time: the time is in the square of the features, but the memory is not.
        n_bytes = 20 * X.size
        if self.model == "lightgbm":
            n_bytes += 16 * _LEAVES * min(self.max_bin, len(X)) * X.shape[1]
        require_memory(n_bytes, f"FRUFS on {len(X):,} x {X.shape[1]:,}", FEWER_FEATURES)
        X = standardize(X)
        importances = self._boost(X, targets) if self.model == "lightgbm" else _grow(X, targets, seed)
        return Ranking.by_score(sum(importances, np.zeros(X.shape[1])) / len(targets), rng.random(X.shape[1]))

    def _boost(self, X: Array, targets: Array) -> Iterator[Array]:
        """The table is binned once. A model cannot split on its target, whose gains are multiplied by 0."""
        settings = lightgbm_settings(smallest_leaf(len(X)), self.max_bin) | {"feature_pre_filter": False}
        table = lightgbm.Dataset(X, X[:, 0], params=settings).construct()
        for target in targets:
            allowed = (np.arange(X.shape[1]) != target).astype(int).tolist()
            table.set_label(X[:, target].astype(np.float32))
            booster = lightgbm.train(
                settings | {"feature_contri": allowed}, table, self.n_estimators, keep_training_booster=True
            )
            yield booster.feature_importance("split")


def _grow(X: Array, targets: Array, seed: int) -> Iterator[Array]:
    for target in targets:
        tree = DecisionTreeRegressor(random_state=seed).fit(np.delete(X, target, axis=1), X[:, target])
        yield np.insert(tree.feature_importances_, target, 0)

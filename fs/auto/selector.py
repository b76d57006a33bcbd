"""AutoSelector."""

import warnings
from functools import partial
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.linalg import cho_factor, cho_solve
from threadpoolctl import threadpool_limits

from featsift.auto.candidates import CANDIDATES
from featsift.auto.subsample import Subsample, rbf
from featsift.base import Array, Readouts, StagedSelector
from featsift.folds import assign_folds, take_turns
from featsift.neural.networks import draw_seed
from featsift.params import SEED
from featsift.ranking import Ranking
from featsift.scaling import standardize

_FEWEST_SAMPLES, _MOST_SAMPLES, _SAMPLED_CELLS = 2500, 20_000, 2_000_000
_RANKED_CELLS = 8_000_000
_SCORER_SAMPLES, _SCORER_RIDGE = 1500, 0.3
# A candidate this many standard errors behind the best gets 0.6 of the best one's weight.
_WEIGHT_WIDTH = 1.5


class AutoSelector(StagedSelector):
    """Compare five different rankings by cross-validation, and take the best, or a rank ensemble of them.

    This is featsift's own method. The candidates are forward ridge regression, elimination under a linear
    model, elimination under an RBF kernel with a learnt weight for each feature, boosted trees, and CMIM.
    Each ranks inside every fold, and its best ``k`` are scored on the fold's samples by kernel ridge
    regression.

    Parameters
    ----------
    k, task
        See ``Selector``. The candidates are compared at ``k``, so another ``k`` may give another order.
    random_state : int, RandomState or None, default=None

    Attributes
    ----------
    order_, scores_, task_, k_
        See ``Selector``. A score is a weighted sum of reciprocal ranks.
    race_ : DataFrame
        For each candidate and their rank ensemble: the share of the target's ``variance`` that it explains on
        held-out samples, how many standard errors it is ``behind`` the best candidate, and its ``weight`` in
        the result.
    explanation_ : str
        What was chosen, and why.

    Notes
    -----
    Unlabelled samples are set aside. To bound the time, a tall table is sampled, evenly by class, to between
    2,500 and 20,000 samples. Beyond 8 million cells, only the features most correlated with the target are
    ranked by the candidates.

    Examples
    --------
    >>> import numpy as np
    >>> X = np.random.default_rng(0).standard_normal((300, 20))
    >>> AutoSelector(k=2, random_state=0).fit(X, X[:, 3] * X[:, 11] > 0).get_support(indices=True).tolist()
    [3, 11]
    """

    _yields = "subset"
    _parameter_constraints = {**StagedSelector._parameter_constraints, "random_state": SEED}

    def __init__(self, k: int = 10, *, task: str = "auto", random_state: Any = None) -> None:
        super().__init__(k, task=task)
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: ArrayLike | None = None, groups: ArrayLike | None = None) -> Self:
        """Rank the features of ``X``. Samples with the same value in ``groups`` stay in one inner fold."""
        table, target = self._prepare(X, y, groups)
        return self._fit(table, target, partial(self._finish, readouts=self._train(table, target)))

    def train(self, X: ArrayLike, y: ArrayLike, groups: ArrayLike | None = None) -> Readouts:
        readouts = self._train(*self._prepare(X, y, groups))
        if groups is not None and self._encoding is not None:  # fit_from must encode by the same groups
            readouts["encoding_groups"] = pd.factorize(np.asarray(groups, dtype=object))[0]
        return readouts

    def training_spec(self) -> dict[str, Any]:
        return {"task": self.task, "seed": self.random_state}

    def _train(self, X: Array, y: Array) -> Readouts:
        """``orders`` has each candidate's order without each fold, and then on all samples in ``rows``."""
        seed, classify = draw_seed(self.random_state), self.task_ == "classification"
        rng = np.random.default_rng(seed)
        samples = rng.permutation(len(y))
        most = np.clip(_SAMPLED_CELLS // X.shape[1], _FEWEST_SAMPLES, _MOST_SAMPLES)
        if len(samples) > most:
            samples = (take_turns(samples, y) if classify else samples)[:most]
        whole = self._subsample(X, y, samples)
        folds = assign_folds(
            whole.y,
            classify,
            None if self._groups is None else self._groups[samples],
            3 if len(samples) > 500 else 5,
            seed,
        )
        parts = [*(folds != fold for fold in range(folds.max() + 1)), slice(None)]
        with threadpool_limits(1), warnings.catch_warnings(action="ignore", category=UserWarning):
            orders = [
                _candidate_orders(Subsample(whole.X[part], whole.y[part], classify), rng) for part in parts
            ]
        return {"rows": samples, "folds": folds, "orders": np.stack(orders, axis=1).astype(np.int32)}

    def _subsample(self, X: Array, y: Array, samples: Array) -> Subsample:
        return Subsample(standardize(X, np.float32)[samples], y[samples], self.task_ == "classification")

    def _finish(self, X: Array, y: Array, readouts: Readouts) -> Ranking:
        data, folds = self._subsample(X, y, readouts["rows"]), readouts["folds"]
        orders, k = readouts["orders"], min(self.k, X.shape[1])
        with threadpool_limits(1):
            errors = np.array([_held_out_errors(data, folds, each[:, :k]) for each in orders])
            best = int(errors.mean(axis=1).argmin())
            weights = np.exp(-0.5 * (_behind(errors, best) / _WEIGHT_WIDTH) ** 2)
            ensemble = np.array(
                [_rank_ensemble(each, weights, k).order[:k] for each in orders.swapaxes(0, 1)]
            )
            errors = np.vstack([errors, _held_out_errors(data, folds, ensemble)])
        use_ensemble = errors[-1].mean() < errors[best].mean()
        weights = weights / weights.sum() if use_ensemble else np.eye(len(weights))[best]
        self.race_ = pd.DataFrame(
            {
                "variance": 1 - errors.mean(axis=1),
                "behind": _behind(errors, best),
                "weight": [*weights, np.nan],
            },
            index=[*CANDIDATES, "rank ensemble"],
        )
        self.explanation_ = _explain(self.race_, use_ensemble)
        return _rank_ensemble(orders[:, -1], weights, k)


def _candidate_orders(data: Subsample, rng: np.random.Generator) -> Array:
    n_samples, width = data.X.shape
    if np.ptp(data.y) == 0 or not np.ptp(data.X, axis=0).any():  # a fold of a tiny table
        return np.tile(np.arange(width), (len(CANDIDATES), 1))
    ranked = np.argsort(-np.where(np.ptp(data.X, axis=0) > 0, data.relevance, -1), kind="stable")
    count = min(_RANKED_CELLS // n_samples, np.count_nonzero(np.ptp(data.X, axis=0)))
    screened = np.sort(ranked[:count])
    data = Subsample(data.X.take(screened, axis=1), data.y, data.classify)
    return np.array([[*screened[candidate(data, rng)], *ranked[count:]] for candidate in CANDIDATES.values()])


def _held_out_errors(data: Subsample, folds: Array, chosen: Array) -> Array:
    """Each sample's squared error, with the features that were chosen without its fold."""
    errors = np.zeros(len(folds))
    for fold, features in enumerate(chosen[:-1]):
        table = data.standardized[:, np.sort(features)].astype(np.float64) / np.sqrt(len(features))
        train, test = np.flatnonzero(folds != fold)[:_SCORER_SAMPLES], folds == fold
        system = rbf(table[train], table[train]) + 1 + _SCORER_RIDGE * np.eye(len(train))
        predictions = (rbf(table[test], table[train]) + 1) @ cho_solve(
            cho_factor(system), data.targets[train]
        )
        errors[test] = ((predictions - data.targets[test]) ** 2).sum(axis=1)
    return errors


def _behind(errors: Array, best: int) -> Array:
    """How far each mean error is above the best one, in standard errors of the paired difference."""
    gaps = errors - errors[best]
    return gaps.mean(axis=1) / (gaps.std(axis=1) / np.sqrt(gaps.shape[1]) + 1e-12)


def _rank_ensemble(orders: Array, weights: Array, k: int) -> Ranking:
    return Ranking.by_score(weights @ (1 / (np.argsort(orders, axis=1) + k / 2)))


def _explain(race: pd.DataFrame, use_ensemble: bool) -> str:
    candidates = race[:-1].sort_values("variance", ascending=False, kind="stable")
    shares = ", ".join(f"{name} {share:.0%}" for name, share in candidates["variance"].items())
    weights = ", ".join(
        f"{name} {weight:.0%}" for name, weight in candidates["weight"].items() if weight >= 0.005
    )
    taken = f"a rank ensemble ({weights})" if use_ensemble else f"the ranking of {candidates.index[0]}"
    return (
        f"AutoSelector took {taken}, whose choice explained most of the target's variance in its own"
        f" cross-validation: {shares}, and their rank ensemble {race['variance'].iloc[-1]:.0%}."
    )

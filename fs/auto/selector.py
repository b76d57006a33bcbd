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
from featsift.folds import assign_folds, forward_folds, take_turns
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

    def fit(
        self,
        X: ArrayLike,
        y: ArrayLike | None = None,
        groups: ArrayLike | None = None,
        times: ArrayLike | None = None,
    ) -> Self:
        """Rank the features of ``X``.

        Samples with the same value in ``groups`` stay in one inner fold. With ``times``, which may be numbers
        or dates, each inner fold trains on the past and is scored on the future.
        """
        table, target = self._prepare(X, y, groups, times)
        return self._fit(table, target, partial(self._finish, readouts=self._train(table, target)))

    def train(
        self, X: ArrayLike, y: ArrayLike, groups: ArrayLike | None = None, times: ArrayLike | None = None
    ) -> Readouts:
        readouts = self._train(*self._prepare(X, y, groups, times))
        for name, values in {"encoding_groups": groups, "encoding_times": times}.items():
            if values is not None and self._encoding is not None:  # fit_from must encode by the same folds
                readouts[name] = pd.factorize(np.asarray(values, dtype=object), sort=values is times)[0]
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
        readouts = {"rows": samples} | self._inner_folds(whole, samples, seed)
        parts: list[Array | slice] = [*(train for train, _ in _masks(readouts)), slice(None)]
        with threadpool_limits(1), warnings.catch_warnings(action="ignore", category=UserWarning):
            orders = [
                _candidate_orders(Subsample(whole.X[part], whole.y[part], classify), rng) for part in parts
            ]
        return readouts | {"orders": np.stack(orders, axis=1).astype(np.int32)}

    def _inner_folds(self, data: Subsample, samples: Array, seed: int) -> Readouts:
        """Each sample's fold. In time, that is -1 if it is never scored, and ``pasts`` marks what trains."""
        count = 3 if len(samples) > 500 else 5
        groups = None if self._groups is None else self._groups[samples]
        if self._times is None:
            return {"folds": assign_folds(data.y, data.classify, groups, count, seed)}
        if not (masks := forward_folds(self._times[samples], groups, count, seed)):
            raise ValueError(
                "times has too few values among the labelled samples to leave a future to test on."
            )
        pasts, futures = np.array(masks).swapaxes(0, 1)
        return {"folds": np.where(futures.any(axis=0), futures.argmax(axis=0), -1), "pasts": pasts}

    def _subsample(self, X: Array, y: Array, samples: Array) -> Subsample:
        return Subsample(standardize(X, np.float32)[samples], y[samples], self.task_ == "classification")

    def _finish(self, X: Array, y: Array, readouts: Readouts) -> Ranking:
        held_out = _HeldOutErrors(self._subsample(X, y, readouts["rows"]), readouts)
        orders, k = readouts["orders"], min(self.k, X.shape[1])
        with threadpool_limits(1):
            errors = np.array([held_out(each[:, :k]) for each in orders])
            best = int(errors.mean(axis=1).argmin())
            weights = np.exp(-0.5 * (_behind(errors, best) / _WEIGHT_WIDTH) ** 2)
            ensemble = np.array(
                [_rank_ensemble(each, weights, k).order[:k] for each in orders.swapaxes(0, 1)]
            )
            errors = np.vstack([errors, held_out(ensemble)])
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


def _masks(readouts: Readouts) -> list[tuple[Array, Array]]:
    """The training and the test samples of each inner fold."""
    tests = [readouts["folds"] == fold for fold in range(readouts["folds"].max() + 1)]
    return list(zip(readouts.get("pasts", [~test for test in tests]), tests, strict=True))


class _HeldOutErrors:
    """Scores choices of features by kernel ridge regression. Candidates that agree share one fit."""

    def __init__(self, data: Subsample, readouts: Readouts) -> None:
        self._data, self._masks, self._scored = data, _masks(readouts), readouts["folds"] >= 0
        self._known: dict[tuple[int, ...], Array] = {}

    def __call__(self, chosen: Array) -> Array:
        """Each scored sample's squared error, with the features that were chosen without its fold."""
        errors = np.zeros(len(self._scored))
        for fold, features in enumerate(np.sort(chosen[:-1])):
            if (key := (fold, *features.tolist())) not in self._known:
                self._known[key] = self._in_fold(*self._masks[fold], features)
            errors[self._masks[fold][1]] = self._known[key]
        return errors[self._scored]

    def _in_fold(self, trained: Array, test: Array, features: Array) -> Array:
        data, train = self._data, np.flatnonzero(trained)[:_SCORER_SAMPLES]
        table = data.standardized[:, features].astype(np.float64) / np.sqrt(len(features))
        system = rbf(table[train], table[train]) + 1 + _SCORER_RIDGE * np.eye(len(train))
        predictions = (rbf(table[test], table[train]) + 1) @ cho_solve(
            cho_factor(system), data.targets[train]
        )
        return ((predictions - data.targets[test]) ** 2).sum(axis=1)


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

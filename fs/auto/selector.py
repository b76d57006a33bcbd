"""AutoSelector."""

import warnings
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.linalg import cho_factor, cho_solve
from threadpoolctl import threadpool_limits

from featsift.auto.candidates import RACERS
from featsift.auto.subsample import Sample, rbf
from featsift.base import Array, Readouts, StagedSelector
from featsift.folds import assign_folds, take_turns
from featsift.neural.networks import draw_seed
from featsift.params import SEED
from featsift.ranking import Ranking
from featsift.scaling import standardize

_FEWEST_ROWS, _MOST_ROWS, _SAMPLED_CELLS = 2500, 20_000, 2_000_000
_RACED_CELLS = 8_000_000
_JUDGE_ROWS, _JUDGE_RIDGE = 1500, 0.3
# A racer this many standard errors behind the best has 0.6 of its weight.
_PATIENCE = 1.5


class AutoSelector(StagedSelector):
    """Race five unlike rankings under cross-validation, and take the best, or a merger of the leaders.

    This is featsift's own method. The racers are forward ridge regression, elimination under a linear model,
    elimination under an RBF kernel with a learnt weight for each column, boosted trees, and CMIM. Each ranks
    inside every fold, and its best ``k`` are scored on the fold's rows by kernel ridge regression.

    Parameters
    ----------
    k, task
        See ``Selector``. The race is judged at ``k``, so another ``k`` may give another order.
    random_state : int, RandomState or None, default=None

    Attributes
    ----------
    order_, scores_, task_, k_
        See ``Selector``. A score is a weighted sum of reciprocal ranks.
    race_ : DataFrame
        For each racer and their merger: the share of the target's ``variance`` that it explains on held-out
        rows, how many standard errors it is ``behind`` the best racer, and its ``weight`` in the result.
    explanation_ : str
        What was chosen, and why.

    Notes
    -----
    Unlabelled rows are set aside. To bound the time, a tall table is sampled, evenly by class, to between
    2,500 and 20,000 rows. Beyond 8 million cells, only the columns most correlated with the target race.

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
        """Rank the columns of ``X``. Rows with the same value in ``groups`` stay in one fold of the race."""
        table, target = self._prepare(X, y)
        readouts = self._train(table, target, _labelled_groups(groups, y))
        return self._fit(table, target, lambda *_: self._finish(table, target, readouts))

    def train(self, X: ArrayLike, y: ArrayLike, groups: ArrayLike | None = None) -> Readouts:
        return self._train(*self._prepare(X, y), _labelled_groups(groups, y))

    def training_spec(self) -> dict[str, Any]:
        return {"task": self.task, "seed": self.random_state}

    def _train(self, X: Array, y: Array, groups: Array | None = None) -> Readouts:
        """``orders`` has each racer's order without each fold, and then on all of ``rows``."""
        seed, classify = draw_seed(self.random_state), self.task_ == "classification"
        rng = np.random.default_rng(seed)
        rows = rng.permutation(len(y))
        most = np.clip(_SAMPLED_CELLS // X.shape[1], _FEWEST_ROWS, _MOST_ROWS)
        if len(rows) > most:
            rows = (take_turns(rows, y) if classify else rows)[:most]
        whole = self._sample(X, y, rows)
        folds = assign_folds(
            whole.y, classify, None if groups is None else groups[rows], 3 if len(rows) > 500 else 5, seed
        )
        parts = [*(folds != fold for fold in range(folds.max() + 1)), slice(None)]
        with threadpool_limits(1), warnings.catch_warnings(action="ignore", category=UserWarning):
            orders = [_race(Sample(whole.X[part], whole.y[part], classify), rng) for part in parts]
        return {"rows": rows, "folds": folds, "orders": np.stack(orders, axis=1).astype(np.int32)}

    def _sample(self, X: Array, y: Array, rows: Array) -> Sample:
        return Sample(standardize(X, np.float32)[rows], y[rows], self.task_ == "classification")

    def _finish(self, X: Array, y: Array, readouts: Readouts) -> Ranking:
        sample, folds = self._sample(X, y, readouts["rows"]), readouts["folds"]
        orders, k = readouts["orders"], min(self.k, X.shape[1])
        with threadpool_limits(1):
            errors = np.array([_held_out_errors(sample, folds, each[:, :k]) for each in orders])
            best = int(errors.mean(axis=1).argmin())
            weights = np.exp(-0.5 * (_behind(errors, best) / _PATIENCE) ** 2)
            merged = np.array([_merge(each, weights, k).order[:k] for each in orders.swapaxes(0, 1)])
            errors = np.vstack([errors, _held_out_errors(sample, folds, merged)])
        merging = errors[-1].mean() < errors[best].mean()
        weights = weights / weights.sum() if merging else np.eye(len(weights))[best]
        self.race_ = pd.DataFrame(
            {
                "variance": 1 - errors.mean(axis=1),
                "behind": _behind(errors, best),
                "weight": [*weights, np.nan],
            },
            index=[*RACERS, "merger"],
        )
        self.explanation_ = _explain(self.race_, merging, k)
        return _merge(orders[:, -1], weights, k)


def _labelled_groups(groups: ArrayLike | None, y: Any) -> Array | None:
    if groups is None:
        return None
    labelled, codes = (
        ~pd.isna(np.asarray(y, dtype=object)).ravel(),
        pd.factorize(np.asarray(groups, dtype=object))[0],
    )
    if len(codes) != len(labelled) or codes.min() < 0:
        raise ValueError(f"groups needs a value for each of the {len(labelled)} rows.")
    if len(set(codes[labelled])) < 2:
        raise ValueError("groups has only one group with labels, so there is none to hold out.")
    return codes[labelled]


def _race(sample: Sample, rng: np.random.Generator) -> Array:
    n_rows, width = sample.X.shape
    if np.ptp(sample.y) == 0 or not np.ptp(sample.X, axis=0).any():  # a fold of a tiny table
        return np.tile(np.arange(width), (len(RACERS), 1))
    ranked = np.argsort(-np.where(np.ptp(sample.X, axis=0) > 0, sample.relevance, -1), kind="stable")
    count = min(_RACED_CELLS // n_rows, np.count_nonzero(np.ptp(sample.X, axis=0)))
    raced = np.sort(ranked[:count])
    sample = Sample(sample.X.take(raced, axis=1), sample.y, sample.classify)
    return np.array([[*raced[racer(sample, rng)], *ranked[count:]] for racer in RACERS.values()])


def _held_out_errors(sample: Sample, folds: Array, chosen: Array) -> Array:
    """Each row's squared error, with the columns that were chosen without its fold."""
    errors = np.zeros(len(folds))
    for fold, columns in enumerate(chosen[:-1]):
        table = sample.standardized[:, np.sort(columns)].astype(np.float64) / np.sqrt(len(columns))
        train, test = np.flatnonzero(folds != fold)[:_JUDGE_ROWS], folds == fold
        system = rbf(table[train], table[train]) + 1 + _JUDGE_RIDGE * np.eye(len(train))
        guesses = (rbf(table[test], table[train]) + 1) @ cho_solve(cho_factor(system), sample.targets[train])
        errors[test] = ((guesses - sample.targets[test]) ** 2).sum(axis=1)
    return errors


def _behind(errors: Array, best: int) -> Array:
    """In standard errors of the difference, paired by row."""
    gaps = errors - errors[best]
    return gaps.mean(axis=1) / (gaps.std(axis=1) / np.sqrt(gaps.shape[1]) + 1e-12)


def _merge(orders: Array, weights: Array, k: int) -> Ranking:
    return Ranking.by_score(weights @ (1 / (np.argsort(orders, axis=1) + k / 2)))


def _explain(race: pd.DataFrame, merging: bool, k: int) -> str:
    racers = race[:-1].sort_values("variance", ascending=False, kind="stable")
    shares = ", ".join(f"{name} {share:.0%}" for name, share in racers["variance"].items())
    weights = ", ".join(
        f"{name} {weight:.0%}" for name, weight in racers["weight"].items() if weight >= 0.005
    )
    taken = f"a merger of ranks ({weights})" if merging else f"the ranking of {racers.index[0]}"
    return (
        f"AutoSelector took {taken}, whose best {k} explained most of the target's variance in its own"
        f" cross-validation: {shares}, and their merger {race['variance'].iloc[-1]:.0%}."
    )

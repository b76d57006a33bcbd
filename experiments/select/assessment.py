"""Selecting on all rows, and finding out how far to trust that by selecting again inside each fold."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd
from joblib import Parallel, cpu_count, delayed
from psutil import virtual_memory
from threadpoolctl import threadpool_limits
from tqdm import tqdm

from featsift.base import Array
from featsift.datasets.tables import BYTES_PER_CELL, TableError
from featsift.experiments.data.problem import Problem
from featsift.experiments.select.choosing import Choice, Chooser
from featsift.experiments.select.scoring import Measure, Scorer, sample_rows
from featsift.experiments.specs.methods import Method
from featsift.folds import assign_folds

SIZES = (1, 2, 3, 4, 5, 6, 8, 10, 12, 15, 20, 25, 30, 40, 50, 75, 100)
_RANDOM_DRAWS = 3
# Below this, starting workers takes longer than the work.
_PARALLEL_CELLS = 10_000


class Score(NamedTuple):
    value: float
    error: float


class Fold(NamedTuple):
    """The merits of a fold's test rows, by K where they depend on it."""

    test: Array
    choices: dict[int, Choice]
    chosen: dict[int, Array]
    everything: Array
    scorer: Scorer


@dataclass
class Assessment:
    """``shares`` is how often the folds choose each candidate, and ``drops`` what shuffling it costs."""

    k: int
    choice: Choice
    folds: int
    selected: Score
    everything: Score
    random: Score
    chance: float
    beats_chance: bool
    curve: dict[int, Score]
    shares: Array
    random_curve: dict[int, Score]
    drops: Array

    @property
    def columns(self) -> Array:
        return self.choice.order[: self.k]


def assess(
    problem: Problem, method: Method, k: int | None, folds: int, seed: int, jobs: int | None, detailed: bool
) -> Assessment:
    """Without a ``k``, it is the smallest within one standard error of the best."""
    width = len(problem.columns)
    sizes = sorted({min(size, width) for size in (*SIZES * (detailed or not k), k or 1)})
    rows, groups = _canonical_rows(problem), _groups(problem)
    groups[rows] = pd.factorize(groups[rows])[0]
    splits = _splits(problem, rows, groups, folds, seed)
    work = [delayed(_fold)(problem, *split, method, sizes, seed) for split in splits]
    work.append(delayed(_choices)(problem, rows, method, sizes, seed))
    large = problem.values.size > _PARALLEL_CELLS
    fitting = max(1, virtual_memory().total // (BYTES_PER_CELL * problem.values.size))
    workers = min(jobs or (cpu_count() if large else 1), len(work), fitting)
    with (
        threadpool_limits(1),
        tqdm(total=len(work) + 1, desc="Selecting", unit="step", delay=0 if large else 2, leave=False) as bar,
    ):
        done = []
        for each in Parallel(workers, return_as="generator")(work):
            done.append(each)
            bar.update()
        *parts, final = done
        return _summarise(problem, groups, parts, final, k and min(k, width), seed, detailed)


def _summarise(
    problem: Problem,
    groups: Array,
    folds: list[Fold],
    final: dict[int, Choice],
    k: int | None,
    seed: int,
    detailed: bool,
) -> Assessment:
    measure, width = _measure(problem, groups, folds), len(problem.columns)

    def score(merits: Sequence[Array]) -> Score:
        return Score(measure.score(joined := np.concatenate(merits)), measure.error(joined))

    def at_random(size: int) -> Score:
        draws = np.random.default_rng([seed, size])
        merits = [
            np.mean(
                [fold.scorer.merits(draws.permutation(width)[:size]) for _ in range(_RANDOM_DRAWS)], axis=0
            )
            for fold in folds
        ]
        return score(merits)

    # A fold is scored at the K that the other folds point to, since the best of many K flatters.
    merits = [
        fold.chosen[k or _smallest_good(problem, groups, [each for each in folds if each is not fold])]
        for fold in folds
    ]
    k = k or _smallest_good(problem, groups, folds)
    shares, drops = np.zeros((2, width))
    for place, fold in enumerate(folds):
        shares[columns := fold.choices[k].order[:k]] += 1 / len(folds)
        if detailed:
            for column, shuffled in zip(columns, fold.scorer.merits(columns, shuffled=True), strict=True):
                lost = [
                    fold.chosen[k] - shuffled if at == place else 0 * each.everything
                    for at, each in enumerate(folds)
                ]
                drops[column] += measure.score(np.concatenate(lost))
    random = {size: at_random(size) for size in (final if detailed else [k])}
    return Assessment(
        k,
        final[k],
        len(folds),
        score(merits),
        score([fold.everything for fold in folds]),
        random[k],
        measure.chance,
        measure.beats_chance(np.concatenate(merits), width),
        {size: score([fold.chosen[size] for fold in folds]) for size in final},
        shares,
        random,
        drops,
    )


def _measure(problem: Problem, groups: Array, folds: Sequence[Fold]) -> Measure:
    return Measure(problem, np.concatenate([fold.test for fold in folds]), groups)


def _smallest_good(problem: Problem, groups: Array, folds: Sequence[Fold]) -> int:
    measure = _measure(problem, groups, folds)
    merits = {k: np.concatenate([fold.chosen[k] for fold in folds]) for k in folds[0].chosen}
    best = max(merits.values(), key=measure.score)
    return min(
        k for k, each in merits.items() if measure.score(each) >= measure.score(best) - measure.error(best)
    )


def _choices(problem: Problem, rows: Array, method: Method, sizes: list[int], seed: int) -> dict[int, Choice]:
    return Chooser(problem, rows, method, seed).at(sizes)


def _fold(problem: Problem, train: Array, test: Array, method: Method, sizes: list[int], seed: int) -> Fold:
    chooser = Chooser(problem, train, method, seed)
    choices, scorer = chooser.at(sizes), Scorer(problem, chooser.encoding, train, test, seed)
    chosen = {k: scorer.merits(choice.order[:k]) for k, choice in choices.items()}
    return Fold(test, choices, chosen, scorer.merits(np.arange(len(problem.columns))), scorer)


def _canonical_rows(problem: Problem) -> Array:
    """An order of the rows that does not depend on how the file is sorted."""
    return np.lexsort([*problem.values[:, :50].T, problem.y])


def _groups(problem: Problem) -> Array:
    """Without named groups, copies of a row are one group, if some column has too many values for chance."""
    if problem.groups is not None:
        return problem.groups.copy()
    values = np.nan_to_num(problem.values, nan=np.inf)
    distinct = {row.tobytes(): place for place, row in enumerate(values)}
    varied = any(len(np.unique(column)) > max(20, len(distinct) / 4) for column in values.T)
    return np.array([distinct[row.tobytes()] for row in values]) if varied else np.arange(len(values))


def _splits(problem: Problem, rows: Array, groups: Array, count: int, seed: int) -> list[tuple[Array, Array]]:
    """No row of a test row's group is trained on, even without its label."""
    labelled, classify = rows[problem.labelled[rows]], problem.task == "classification"
    if len(np.unique(groups[labelled])) < 3:
        raise TableError("A held-out score needs labelled rows from at least 3 groups.")
    folds = assign_folds(problem.y[labelled], classify, groups[labelled], count, seed)
    splits = []
    for fold in np.unique(folds):
        test = labelled[folds == fold]
        train = rows[~np.isin(groups[rows], groups[test])]
        if np.nanmin(problem.y[train]) == np.nanmax(problem.y[train]):
            raise TableError(
                f"{problem.target.name!r} varies in too few groups or rows: with some held out, the rest"
                " are all alike."
            )
        splits.append((train, sample_rows(problem, test, seed)))
    return splits

"""Features that leak the target, and features that can stand in for each other."""

import numpy as np
import pandas as pd
from scipy.stats import rankdata
from scipy.stats.contingency import association, crosstab

from featsift.base import Array
from featsift.encoding import Encoding
from featsift.experiments.data.problem import SelectionProblem

ALIKE = 0.9
_SUSPECTS = 20
_MOST_SAMPLES, _FEWEST_SAMPLES, _MOST_SPARSE_FEATURES = 5000, 10, 500
# A feature leaks the target if it alone leaves no more than this share of a blind guess's error.
_LEFT_OVER = 0.02
# With a rare class that is a sample or two, so it may also get this share wrong, if that is few of the rare.
_WRONG, _WRONG_OF_RARE = 0.01, 1 / 3


def _part(problem: SelectionProblem, allowed: Array, chosen: Array) -> tuple[Array, Array, Array]:
    """Some of the allowed samples, the features to compare, and their values as a dense table.

    Of a sparse table, those are the chosen features and the ones most correlated with the target.
    """
    order = problem.rule.order
    samples = np.random.default_rng(0).permutation(order[allowed[order]])[:_MOST_SAMPLES]
    values = problem.values[samples]
    if not problem.is_sparse:
        return samples, np.arange(values.shape[1]), values
    y = np.nan_to_num(problem.y[samples] - np.nanmean(problem.y[samples]))
    related = np.abs(y @ values) / np.sqrt(np.maximum(values.power(2).sum(axis=0), 1e-300))
    features = np.union1d(chosen, np.argsort(-related, kind="stable")[:_MOST_SPARSE_FEATURES])
    return samples, features, values[:, features].toarray()


def _unit(table: Array) -> Array:
    centred = table - table.mean(axis=0)
    return centred / np.where(norms := np.linalg.norm(centred, axis=0), norms, 1)


def leaking_features(problem: SelectionProblem, chosen: Array) -> list[int]:
    """The best chosen and the most related features each predict held-out samples on their own."""
    samples, features, values = _part(problem, problem.labelled, chosen)
    y, classify = problem.y[samples], problem.task == "classification"
    encoding = Encoding(values, problem.kinds[features])
    X, targets = encoding.training, y[:, None] == np.unique(y) if classify else rankdata(y)[:, None]
    related = np.linalg.norm(_unit(rankdata(X, axis=0)).T @ _unit(targets), axis=1)
    suspects = [
        *np.searchsorted(features, chosen[:_SUSPECTS]),
        *pd.unique(encoding.sources[np.argsort(-related)])[:_SUSPECTS],
    ]
    places = pd.Index(samples).get_indexer
    folds = [
        (places(train), places(test))
        for train, test in problem.rule.folds(samples, problem.y, classify, 5, 0)
    ]
    y, in_order = y if classify else rankdata(y), problem.rule.times is not None
    return [
        int(features[each])
        for each in dict.fromkeys(suspects)
        if _leaks(values[:, each], y, folds, classify, in_order)
    ]


def _by_nearest_value(known: Array, y: Array, unseen: Array, classify: bool) -> Array:
    """The commonest class or the mean target at the nearest known value, as a fully grown tree predicts."""
    levels, codes = np.unique(known, return_inverse=True)
    guesses: Array
    if classify:
        n_classes = int(y.max()) + 1
        counts = np.bincount(codes * n_classes + y.astype(int), minlength=len(levels) * n_classes)
        guesses = counts.reshape(-1, n_classes).argmax(axis=1)
    else:
        guesses = np.bincount(codes, y) / np.bincount(codes)
    return guesses[np.searchsorted((levels[:-1] + levels[1:]) / 2, unseen)]


def _leaks(values: Array, y: Array, folds: list[tuple[Array, Array]], classify: bool, in_order: bool) -> bool:
    cells = rankdata(np.nan_to_num(values, nan=-np.inf), "dense")
    guesses = np.full(len(y), np.nan)
    for train, test in folds:
        if in_order and len(train):  # a series cannot be followed beyond the values that were seen
            test = test[(cells[train].min() <= cells[test]) & (cells[test] <= cells[train].max())]
        if len(train) and len(test):
            guesses[test] = _by_nearest_value(cells[train], y[train], cells[test], classify)
    y, guesses = y[~np.isnan(guesses)], guesses[~np.isnan(guesses)]
    if len(y) < _FEWEST_SAMPLES or np.ptp(y) == 0:
        return False
    if not classify:
        return bool(np.mean((guesses - y) ** 2) <= _LEFT_OVER * y.var())
    blind = 1 - np.bincount(y.astype(int)).max() / len(y)
    return bool(np.mean(guesses != y) <= max(_LEFT_OVER * blind, min(_WRONG, _WRONG_OF_RARE * blind)))


def interchangeable(problem: SelectionProblem, chosen: Array) -> dict[int, list[tuple[int, float]]]:
    """The features that are like each chosen one: by Spearman's correlation, or Cramer's V for text."""
    _, features, values = _part(problem, np.ones(len(problem.y), bool), chosen)
    textual = problem.textual[features]
    few = np.array([len(np.unique(column)) <= 2 for column in values.T])
    ranks = (
        rankdata(values, axis=0, nan_policy="omit") if np.isnan(values).any() else rankdata(values, axis=0)
    )
    ranks = _unit(np.where(np.isnan(ranks), ((~np.isnan(ranks)).sum(axis=0) + 1) / 2, ranks))
    ranks[:, textual & ~few] = 0
    found = {}
    for column in np.searchsorted(features, chosen):
        likeness = np.abs(ranks.T @ ranks[:, column])
        for other in np.flatnonzero(textual & ~few) if textual[column] and not few[column] else ():
            counts = crosstab(*np.nan_to_num(values[:, [column, other]], nan=-1).T).count
            # V reaches 1 when either column settles the other. Both must, so it is scaled to the larger.
            likeness[other] = association(counts) * np.sqrt((min(counts.shape) - 1) / (max(counts.shape) - 1))
        likeness[column] = 0
        others = np.argsort(-likeness, kind="stable")[: (likeness >= ALIKE).sum()]
        found[int(features[column])] = [(int(features[other]), float(likeness[other])) for other in others]
    return found

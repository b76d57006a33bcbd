"""Columns that give the target away, and columns that can stand in for each other."""

import numpy as np
import pandas as pd
from scipy.stats import rankdata
from scipy.stats.contingency import association, crosstab
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from featsift.base import Array
from featsift.encoding import CATEGORY, NUMBER, Encoding
from featsift.experiments.data.problem import Problem
from featsift.folds import assign_folds

ALIKE = 0.9
_SUSPECTS = 20
_MOST_ROWS = 5000
# A column gives the target away if it alone leaves no more than this share of a blind guess's error.
_LEFT_OVER = 0.02


def _sample(rows: Array) -> Array:
    return np.random.default_rng(0).permutation(rows)[:_MOST_ROWS]


def _unit(table: Array) -> Array:
    centred = table - table.mean(axis=0)
    return centred / np.where(norms := np.linalg.norm(centred, axis=0), norms, 1)


def giveaways(problem: Problem, chosen: Array) -> list[int]:
    """A tree on one column is tried on held-out rows, for the first chosen and the most related columns."""
    rows, classify = _sample(np.flatnonzero(problem.labelled)), problem.task == "classification"
    values, y = problem.values[rows], problem.y[rows]
    encoding = Encoding(values, np.where(problem.textual, CATEGORY, NUMBER))
    X, targets = encoding.training, y[:, None] == np.unique(y) if classify else rankdata(y)[:, None]
    related = np.linalg.norm(_unit(rankdata(X, axis=0)).T @ _unit(targets), axis=1)
    suspects = [*chosen[:_SUSPECTS], *pd.unique(encoding.sources[np.argsort(-related)])[:_SUSPECTS]]
    folds, found = assign_folds(y, classify, None, 5, 0), []
    y = y if classify else rankdata(y)
    blind = 1 - np.bincount(y.astype(int)).max() / len(y) if classify else y.var()
    for column in dict.fromkeys(suspects):
        # Ranks, since a tree holds values as float32.
        cells, guesses = (
            rankdata(np.nan_to_num(values[:, column], nan=-np.inf), "dense")[:, None],
            np.empty(len(y)),
        )
        for fold in np.unique(folds):
            tree = DecisionTreeClassifier() if classify else DecisionTreeRegressor()
            guesses[folds == fold] = tree.fit(cells[folds != fold], y[folds != fold]).predict(
                cells[folds == fold]
            )
        if np.mean(guesses != y if classify else (guesses - y) ** 2) <= _LEFT_OVER * blind:
            found.append(int(column))
    return found


def interchangeable(problem: Problem, chosen: Array) -> dict[int, list[tuple[int, float]]]:
    """The columns that are like each chosen one: by Spearman's correlation, or Cramer's V for text."""
    values, textual = problem.values[_sample(np.arange(len(problem.y)))], problem.textual
    few = np.array([len(np.unique(column)) <= 2 for column in values.T])
    ranks = (
        rankdata(values, axis=0, nan_policy="omit") if np.isnan(values).any() else rankdata(values, axis=0)
    )
    ranks = _unit(np.where(np.isnan(ranks), ((~np.isnan(ranks)).sum(axis=0) + 1) / 2, ranks))
    ranks[:, textual & ~few] = 0
    found = {}
    for column in chosen:
        likeness = np.abs(ranks.T @ ranks[:, column])
        for other in np.flatnonzero(textual & ~few) if textual[column] and not few[column] else ():
            counts = crosstab(*np.nan_to_num(values[:, [column, other]], nan=-1).T).count
            # V reaches 1 when either column settles the other. Both must, so it is scaled to the larger.
            likeness[other] = association(counts) * np.sqrt((min(counts.shape) - 1) / (max(counts.shape) - 1))
        likeness[column] = 0
        others = np.argsort(-likeness, kind="stable")[: (likeness >= ALIKE).sum()]
        found[int(column)] = [(int(other), float(likeness[other])) for other in others]
    return found

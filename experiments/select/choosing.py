"""One selection, on some of a problem's rows, at several K."""

import warnings
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from featsift.base import Array, Selector, StagedSelector
from featsift.encoding import CATEGORY, NUMBER, Encoding, rank_sources
from featsift.experiments.data.problem import Problem
from featsift.experiments.specs.fitting import TrainingData, fit, train
from featsift.experiments.specs.methods import Method


class Choice(NamedTuple):
    """Candidates, best first, with the method's score for each of them, and its account of itself."""

    order: Array
    scores: Array
    account: str


class Chooser:
    """Encodes the rows once, and trains once where a method allows it."""

    def __init__(self, problem: Problem, rows: Array, method: Method, seed: int) -> None:
        self._problem, self._method, self._seed = problem, method, seed
        self.encoding = Encoding(problem.values[rows], np.where(problem.textual, CATEGORY, NUMBER))
        groups = None if problem.groups is None else problem.groups[rows]
        self._data = TrainingData(self.encoding.training, problem.y[rows], groups)
        self._readouts: Any = None

    def at(self, sizes: Sequence[int]) -> dict[int, Choice]:
        if self._method.tags.yields == "subset":
            return {k: self._choose(k) for k in sizes}
        return dict.fromkeys(sizes, self._choose(max(sizes)))

    def _choose(self, k: int) -> Choice:
        selector, order, scores = rank_sources(
            self._fit, self.encoding.sources, len(self._problem.columns), k
        )
        return Choice(order, scores[order], getattr(selector, "explanation_", ""))

    def _fit(self, k: int) -> Selector:
        selector = self._method.build(k, self._problem.task, self._seed)
        # The held-out score says more than a method's own warnings.
        with warnings.catch_warnings(action="ignore", category=UserWarning):
            if isinstance(selector, StagedSelector) and self._readouts is None:
                self._readouts = train(selector, self._data)
            return fit(selector, self._data, self._readouts)

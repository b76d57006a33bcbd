"""How the samples of a user's table are split, for ``select`` and for ``run`` alike."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from featsift.base import Array
from featsift.folds import assign_folds, forward_folds, periods

_INNER_BLOCKS = 10
# Standard errors take this many stretches of a series as independent.
_STRETCHES = 15
_WIDEST_GAP = 0.05


@dataclass(frozen=True)
class SplitRule:
    """Which samples belong together, and in what order they came.

    Attributes
    ----------
    kind : {"shuffled", "groups", "time", "blocks"}
    column, reason
        The column that decides, if one does, and a sentence for the user.
    order
        The samples in an order that does not depend on how the file is sorted.
    groups
        A code for each sample. No group is on both sides of a split.
    times
        Each sample's time. In blocks, this is its place in its series, from 0 to 1.
    series
        A code for each sample, if the table has several series.
    reach
        In blocks, over how many samples the dependence lasts.
    is_ordered_by_user
        Whether the user asked for a split in time or in blocks.
    """

    kind: str
    column: str | None
    reason: str
    order: Array
    groups: Array | None = None
    times: Array | None = None
    series: Array | None = None
    reach: int = 0
    is_ordered_by_user: bool = False

    def spec(self) -> list[Any]:
        """All that decides a split."""
        return [
            self.kind,
            self.order,
            self.groups,
            self.times,
            self.series,
            self.reach,
            self.is_ordered_by_user,
        ]

    def folds(
        self, samples: Array, y: Array, classify: bool, count: int, seed: int
    ) -> list[tuple[Array, Array]]:
        """The training and the test part of each fold of some labelled ``samples``."""
        groups = None if self.groups is None else self.groups[samples]
        if self.times is None:
            folds = assign_folds(y[samples], classify, groups, count, seed)
            tests = [samples[folds == fold] for fold in np.unique(folds)]
        elif self.kind == "time":
            masks = forward_folds(self.times[samples], groups, count, seed)
            return [(samples[train], samples[test]) for train, test in masks]
        else:
            blocks = periods(self.times[samples], count)
            tests = [samples[blocks == block] for block in np.unique(blocks)]
        return [(samples[self.apart_from(test)[samples]], test) for test in tests]

    def hold_out(self, samples: Array, share: float, seed: int) -> tuple[Array, Array]:
        """A training and a test part of samples with times: the latest, or a block drawn by the seed."""
        assert self.times is not None
        times, rng = self.times[samples], np.random.default_rng(seed)
        if self.kind == "blocks":
            start = rng.uniform(0, 1 - share)
            first, last = np.quantile(times, [start, start + share])
            test = samples[(first <= times) & (times <= last)]
        else:
            test = samples[times >= np.quantile(times, 1 - share, method="higher")]
            if self.groups is not None:
                groups = rng.permutation(np.unique(self.groups[test]))
                test = test[np.isin(self.groups[test], groups[: max(1, round(share * len(groups)))])]
        return samples[self.apart_from(test)[samples]], test

    def apart_from(self, test: Array) -> Array:
        """Which of all the samples may be trained on, even without a label, while ``test`` is held out."""
        allowed = np.ones(len(self.order), bool)
        allowed[test] = False
        if self.groups is not None:
            allowed &= ~np.isin(self.groups, self.groups[test])
        if self.times is None or not len(test):
            return allowed
        if self.kind == "time":
            return allowed & (self.times < self.times[test].min())
        n_series = 1 if self.series is None else len(np.unique(self.series))
        gap = min(self.reach * n_series / len(self.order), _WIDEST_GAP)
        tested = np.sort(self.times[test])
        near = np.searchsorted(tested, self.times - gap) < np.searchsorted(tested, self.times + gap, "right")
        return allowed & ~near

    def inner(self, samples: Array) -> tuple[Array | None, Array | None]:
        """The groups and the times with which a selector or an encoding splits its training samples again."""
        groups = None if self.groups is None else self.groups[samples]
        if self.times is None:
            return groups, None
        if self.kind == "blocks":
            return periods(self.times[samples], _INNER_BLOCKS), None
        times = self.times[samples]
        return (groups, times) if forward_folds(times, groups, 2, 0) else (groups, None)

    def clusters(self, samples: Array) -> Array:
        """A code for each of ``samples``, which it shares with those whose errors vary with its own."""
        if self.groups is not None and self.kind != "blocks":
            return self.groups[samples]
        return samples if self.times is None else periods(self.times[samples], _STRETCHES)

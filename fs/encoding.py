"""Turning candidates with text and missing cells into the numbers that selectors take."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from featsift.base import Array, Selector

_MOST_LEVELS = 30
_FEWEST_GAPS = 3


class Encoding:
    """Fitted on some rows. ``sources`` has the candidate that each encoded column comes from.

    A text column becomes an indicator for each of its commonest values. A missing number becomes the median,
    and gets an indicator too.
    """

    def __init__(self, values: Array, textual: Array) -> None:
        gaps = np.isnan(values).sum(axis=0)
        self._numeric = np.flatnonzero(~textual & (gaps < len(values)))
        self._medians = np.zeros(values.shape[1])
        for column in self._numeric[gaps[self._numeric] > 0]:
            self._medians[column] = np.nanmedian(values[:, column])
        # An indicator is a column and a code, of which -1 is a missing cell.
        flags = [(column, -1) for column in self._numeric[gaps[self._numeric] >= _FEWEST_GAPS]]
        for column in np.flatnonzero(textual):
            codes, counts = np.unique(np.nan_to_num(values[:, column], nan=-1), return_counts=True)
            commonest = codes[np.argsort(-counts, kind="stable")]
            flags += [(column, code) for code in commonest[: 1 if len(codes) == 2 else _MOST_LEVELS]]
        self._flagged, self._codes = np.array(flags, int).reshape(-1, 2).T
        self.sources = np.concatenate([self._numeric, self._flagged])

    def __call__(self, values: Array) -> Array:
        numbers, flagged = values[:, self._numeric], values[:, self._flagged]
        np.copyto(numbers, self._medians[self._numeric], where=np.isnan(numbers))
        flags = np.where(self._codes < 0, np.isnan(flagged), flagged == self._codes)
        return np.hstack([numbers, flags]) if len(self._codes) else numbers


def rank_sources(
    fit: Callable[[int], Selector], sources: Array, width: int, k: int
) -> tuple[Selector, Array, Array]:
    """An order of at least ``k`` of ``width`` candidates, and their scores, from a fit on encoded columns.

    A candidate stands where the first of its encoded columns does. ``fit`` takes how many it must order.
    """
    asked = k
    while True:
        selector = fit(min(asked, len(sources)))
        order = pd.unique(sources[selector.order_])
        if len(order) >= k or asked >= len(sources):
            break
        asked *= 2
    scores = np.full(width, selector.scores_.min())
    np.maximum.at(scores, sources, selector.scores_)
    if len(order) < k:  # the rest are empty on these rows
        order = np.concatenate([order, np.setdiff1d(np.arange(width), order)])
    return selector, order, scores

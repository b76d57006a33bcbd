"""Turning features with categories, dates and missing values into the numbers that a method ranks."""

from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Any, NamedTuple, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from featsift import dates
from featsift.arrays import CATEGORY, DATE, NUMBER, Array
from featsift.ranking import Ranking, rank_by_source
from featsift.target import Task, read_target
from featsift.target_encoding import CrossFitting, TargetMeans

if TYPE_CHECKING:
    from featsift.base import Selector

__all__ = ["CATEGORY", "DATE", "NUMBER", "Encoding", "rank_sources"]

# A category with more values than this is many-valued.
_MOST_INDICATORS = 30
# From this many values on, no single indicator shows what a category is worth, so it gets target means too.
_FEWEST_FOR_MEANS = 5
# Missing values, or a value of a many-valued category, need this many samples to get an indicator.
_FEWEST_SAMPLES = 3
# Beside its target means, a many-valued category has indicators only of values that are this common.
_COMMON_SHARE = 0.05

_PARTS = ["whole", *dates.PARTS]
_VALUE, _INDICATOR, _MEANS = range(3)


class _Column(NamedTuple):
    """How one encoded column is made from a feature, or from a part of a date.

    ``number`` is what replaces a missing value, the code that an indicator marks (NaN for a missing one), or
    the place of this column among the target means of its category.
    """

    source: int
    part: int
    form: int
    number: float


class Encoding:
    """The numeric form of a table, fitted on some of its samples. Calling it encodes other samples.

    - A missing number becomes the median, and gets an indicator if at least three are missing.
    - A category with up to 30 values becomes an indicator for each value that repeats.
    - With ``y``, a category with five values or more also becomes the mean target of each value, cross-fitted
      by scikit-learn's ``TargetEncoder``, if that predicts the target. Several classes give at most three
      columns. A many-valued category then keeps indicators only of its common values. Without ``y`` it has
      those of its 30 commonest.
    - A date becomes its trend, and its time of day, weekday, day of month and season, as far as the samples
      vary in those cycles and span them. With ``y``, each cycle is also encoded like a category.

    A feature that is always missing, or whose values never repeat although it is a category, has no column.

    Parameters
    ----------
    values : ndarray of shape (n_samples, n_features)
        Floats, with NaN for a missing value.
    kinds : array-like of shape (n_features,)
        ``NUMBER``, ``CATEGORY`` (whole codes) or ``DATE`` (seconds since 1970, in local wall time).
    y : array-like of shape (n_samples,), default=None
        NaN or None marks an unlabelled sample.
    task : {"classification", "regression"}, default=None
        None reads it from the data.
    seed : int, default=0
        Draws the folds of the cross-fitting.
    groups : array-like of shape (n_samples,), default=None
        No sample is encoded with the labels of its own group.
    times : ndarray of shape (n_samples,), default=None
        A sample is encoded only with the labels of earlier ones.

    Attributes
    ----------
    sources : ndarray of int
        The feature that each encoded column comes from, in ascending order.
    training : ndarray
        The encoded ``values``. Train on this: a call on the same samples would show each its own label.
    """

    def __init__(
        self,
        values: Array,
        kinds: ArrayLike,
        y: Any = None,
        task: Task | None = None,
        seed: int = 0,
        groups: Array | None = None,
        times: Array | None = None,
    ) -> None:
        kinds, fitting = np.asarray(kinds), None
        if y is not None and (kinds != NUMBER).any() and pd.Series(y).nunique() > 1:
            fitting = CrossFitting(read_target(y, task or "auto", values), groups, seed, times)
        self._means: dict[tuple[int, int], TargetMeans] = {}
        cross_fitted: dict[tuple[int, int], Array] = {}

        def target_means(source: int, part: int, codes: Array) -> list[_Column]:
            if fitting is None or (found := fitting.encode(codes)) is None:
                return []
            self._means[source, part], cross_fitted[source, part] = found
            return [_Column(source, part, _MEANS, place) for place in range(found[1].shape[1])]

        columns = list(_number_columns(values, np.flatnonzero(kinds != CATEGORY)))
        for source in np.flatnonzero(kinds == CATEGORY).tolist():
            codes = values[:, source]
            means = target_means(source, 0, codes) if len(pd.unique(codes)) >= _FEWEST_FOR_MEANS else []
            marked = _marked_codes(codes, supervised=fitting is not None, has_means=bool(means))
            columns += [*means, *(_Column(source, 0, _INDICATOR, code) for code in marked)]
        for source in np.flatnonzero(kinds == DATE).tolist():
            columns += _calendar_columns(source, values[:, source], target_means)
        plan = np.array(columns, dtype=np.float64).reshape(-1, len(_Column._fields))
        self._follow(plan[np.argsort(plan[:, 0], kind="stable")])
        self.training = self._encode(values, cross_fitted)

    @classmethod
    def from_plan(cls, plan: Array) -> Self:
        """The encoding with this ``plan``, without ``training``. It must have been fitted without ``y``."""
        encoding = cls.__new__(cls)
        encoding._means = {}
        encoding._follow(plan)
        if (encoding._forms == _MEANS).any():
            raise ValueError(
                "These read-outs come from a fit that encoded categories with its labels, so they cannot"
                " serve another fit. Get them from pretrain(X)."
            )
        return encoding

    @classmethod
    def of_medians(cls, values: Array) -> Self:
        """An encoding that only fills missing numbers, and so has exactly one column for each feature."""
        columns = [_Column(source, 0, _VALUE, median) for source, median in enumerate(_medians(values))]
        return cls.from_plan(np.array(columns))

    def _follow(self, plan: Array) -> None:
        #: A row of numbers for each encoded column, which says how it is made.
        self.plan = plan
        self.sources, self._parts, self._forms = plan[:, :3].astype(np.intp).T
        self._numbers = plan[:, 3]

    @property
    def unchanged(self) -> Array:
        """Which encoded columns hold their feature's own values, wherever those are not missing."""
        return (self._forms == _VALUE) & (self._parts == 0)

    def __call__(self, values: Array) -> Array:
        means = {key: encode(_part(values[:, key[0]], key[1])) for key, encode in self._means.items()}
        return self._encode(values, means)

    def _encode(self, values: Array, means: dict[tuple[int, int], Array]) -> Array:
        encoded = values[:, self.sources]
        for column in np.flatnonzero(~self.unchanged):
            source, part, number = self.sources[column], self._parts[column], self._numbers[column]
            if self._forms[column] == _MEANS:
                encoded[:, column] = means[source, part][:, int(number)]
                continue
            cells = _part(encoded[:, column], part)
            if self._forms[column] == _INDICATOR:
                cells = np.isnan(cells) if np.isnan(number) else cells == number
            encoded[:, column] = cells
        np.copyto(encoded, self._numbers, where=np.isnan(encoded))
        return encoded


def _part(cells: Array, part: int) -> Array:
    return dates.part_of(cells, _PARTS[part]) if part else cells


def _number_columns(values: Array, sources: Array) -> Iterator[_Column]:
    """Each number or date itself, and an indicator of where it is missing."""
    gaps, medians = np.isnan(values).sum(axis=0), _medians(values)
    for source in sources[gaps[sources] < len(values)]:
        yield _Column(source, 0, _VALUE, medians[source])
        if gaps[source] >= _FEWEST_SAMPLES:
            yield _Column(source, 0, _INDICATOR, np.nan)


def _medians(values: Array) -> Array:
    """Each feature's median, or 0 if it is always missing."""
    ordered, counts = np.sort(values, axis=0), (~np.isnan(values)).sum(axis=0)  # NaN sorts last
    low, high = np.take_along_axis(ordered, np.array([(counts - 1) // 2, counts // 2]), axis=0)
    return np.nan_to_num(low / 2 + high / 2)


def _marked_codes(codes: Array, supervised: bool, has_means: bool) -> Array:
    """The values of a category that get an indicator, commonest first. NaN counts as a value."""
    distinct, counts = np.unique(codes, return_counts=True)
    order = np.argsort(-counts, kind="stable")
    distinct, counts = distinct[order], counts[order]
    if len(distinct) <= _MOST_INDICATORS:
        varies = (counts > 1) & (counts < len(codes))
        return distinct[varies][: 1 if len(distinct) == 2 else None]
    frequent = counts >= _FEWEST_SAMPLES
    if not supervised:
        return distinct[frequent][:_MOST_INDICATORS]
    # The best of many indicators of noise would beat a weak real feature.
    wanted = (counts >= _COMMON_SHARE * len(codes)) | np.isnan(distinct)
    wanted[0] |= not has_means
    return distinct[frequent & wanted]


def _calendar_columns(
    source: int, seconds: Array, target_means: Callable[[int, int, Array], list[_Column]]
) -> Iterator[_Column]:
    known = seconds[~np.isnan(seconds)].astype(np.float64)
    for cycle in dates.cycles(known) if len(known) else []:
        part = _PARTS.index(cycle.codes)
        yield from target_means(source, part, _part(seconds, part))
        for name in cycle.numbers:
            yield _Column(source, _PARTS.index(name), _VALUE, float(np.median(dates.PARTS[name](known))))
        if not cycle.numbers:
            codes = _marked_codes(_part(known, part), supervised=False, has_means=False)
            yield from (_Column(source, part, _INDICATOR, code) for code in codes)


def rank_sources(
    fit: Callable[[int], Selector], sources: Array, width: int, k: int
) -> tuple[Selector, Array, Array]:
    """The last fit on encoded columns, an order of at least ``k`` of ``width`` features, and their scores.

    ``fit`` is told how many encoded columns it must order. ``rank_by_source`` has the rule.
    """
    fits = {(first := min(k, len(sources))): fit(first)}

    def rank(count: int) -> Ranking:
        if count not in fits:
            fits[count] = fit(count)
        return Ranking(fits[count].order_, fits[count].scores_)

    ranking = rank_by_source(rank, sources, width, k, fits[first].__sklearn_tags__().yields == "subset")
    return fits[max(fits)], ranking.order, ranking.scores

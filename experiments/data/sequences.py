"""Finding an order along which samples depend on each other: a time, a counter, or the file's own."""

import re
from collections.abc import Collection, Iterable
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import special

from featsift.base import Array
from featsift.datasets.tables import Column
from featsift.experiments.data.dependence import Sketch, drifts, serial, wanders, within

_TIME_NAME = re.compile(
    r"(?i)^(t|ts)$|(^|[\W_])(time|timestamp|datetime|date|epoch|year|quarter|month|week|day|hour|minute|second"
    r"|period|step|timestep|tick|cycle|frame)s?([\W_](id|no|nr|number|index|idx|s|ms|sec))?$"
)
_BIRTH = re.compile(r"(?i)birth|born|(^|[\W_])dob($|[\W_])")
_FEWEST_TIMES, _FEWEST_TICKS = 8, 25
_MOST_MISSING, _MOST_SERIES = 0.1, 10
# Dependence counts from this correlation between neighbours, and this many standard errors.
_LEAST_CORRELATION, _LEAST_EVIDENCE = 0.1, 3.5
# Blocks need these correlations between neighbours' features.
_ALIKE, _ALIKE_IF_SORTED, _VERY_ALIKE = 0.25, 0.45, 0.6


class Ordering(NamedTuple):
    """The ``times``, ``series`` and ``reach`` of a ``SplitRule``, and the column that gives the order."""

    column: Column | None
    times: Array
    series: Array | None
    reach: int = 0


def find_time(
    sketch: Sketch, numbers: dict[Column, Array], dates: Collection[Column], subjects: Array | None
) -> Ordering | None:
    """The date, or the number named like a time, along which the target depends most on its past."""
    best, found = _LEAST_EVIDENCE, None
    for column, cells in numbers.items():
        if not (column in dates or _TIME_NAME.search(column.name)) or _BIRTH.search(column.name):
            continue
        own = cells[sketch.samples]
        if np.isnan(own).mean() > _MOST_MISSING or len(np.unique(own)) < _FEWEST_TIMES:
            continue
        ordering = in_time(sketch, column, cells, subjects)
        order = np.argsort(own, kind="stable")
        # A duration or a model year is a feature, which the target may well follow smoothly.
        is_clock = column in dates or "stamp" in column.name.lower() or _ticks_evenly(own)
        if not (
            is_clock or (wanders(sketch.targets[order]).any() and wanders(sketch.ranks[order]).mean() >= 0.3)
        ):
            continue
        if (evidence := _evidence_in_time(sketch, ordering, subjects)) > best:
            best, found = evidence, ordering
    return found


def in_time(sketch: Sketch, column: Column, cells: Array, subjects: Array | None) -> Ordering:
    """A sample without a time counts as the earliest, so it is trained on and never tested."""
    times = np.nan_to_num(cells, nan=np.nanmin(cells))
    return Ordering(column, times, _series_of(sketch, times) if subjects is None else subjects)


def _ticks_evenly(cells: Array) -> bool:
    values, counts = np.unique(cells[~np.isnan(cells)], return_counts=True)
    steps = np.diff(values)
    regular = np.isclose(steps, np.median(steps), rtol=0.01).mean() > 0.7
    return bool(len(values) >= _FEWEST_TICKS and regular and (counts == np.median(counts)).mean() > 0.7)


def _series_of(sketch: Sketch, times: Array) -> Array | None:
    """In a panel, the feature with fewest values of which each has at most one sample at a time."""
    moments = pd.factorize(times[sketch.samples])[0]
    if moments.max() > 0.75 * len(moments):
        return None
    fewest, found = len(moments) / _FEWEST_TIMES, None
    for column, cells in zip(sketch.columns, sketch.values.T, strict=True):
        codes = pd.factorize(cells, use_na_sentinel=False)[0]
        is_crossed = codes.max() < fewest and len(pd.unique(codes * len(codes) + moments)) > 0.98 * len(codes)
        if is_crossed:
            fewest, found = codes.max(), np.unique(sketch.features[column], return_inverse=True)[1]
    return found


def _distinct(sketch: Sketch, order: Array) -> Array:
    """``order`` without the later copies of a sample, which would pass for dependent neighbours.

    If nearly all samples repeat, that is because their features have few values, and all stay.
    """
    repeats = pd.DataFrame({"x": sketch.hashes[order], "y": sketch.y[order]}).duplicated().to_numpy()
    return order if repeats.mean() > 0.9 else order[~repeats]


def _evidence_in_time(sketch: Sketch, ordering: Ordering, subjects: Array | None) -> float:
    """Dependence between all samples that are close in time, or else within the series of a panel.

    Dependence within a subject does not count, since whole subjects are held out anyway.
    """
    order = _distinct(sketch, np.argsort(ordering.times[sketch.samples], kind="stable"))
    if ordering.series is None:
        return _evidence(sketch.targets[order], np.zeros(len(order)))
    series = ordering.series[sketch.samples][order]
    targets = within(sketch.targets[order], series)
    shared = _evidence(targets, np.zeros(len(order)), series)
    if subjects is not None:
        return shared
    by_series = np.argsort(series, kind="stable")
    return max(shared, _evidence(targets[by_series], series[by_series]))


def _evidence(table: Array, runs: Array, subjects: Array | None = None) -> float:
    """In standard errors, how much the most dependent column resembles its neighbours in the same run.

    A pair of samples of one subject does not count. The bar rises with the number of columns.
    """
    table, lags = within(table, runs), []
    for lag in range(1, min(8, len(table) // 4) + 1):
        pairs = runs[lag:] == runs[:-lag]
        lags.append(
            serial(table, pairs if subjects is None else pairs & (subjects[lag:] != subjects[:-lag]), lag)
        )
    if not lags:
        return 0.0
    correlations, sizes = np.array(lags).swapaxes(0, 1)
    # A slow drift under much noise shows only in several lags together.
    near = np.where(correlations[0] > _LEAST_CORRELATION, sizes[0], 0)
    slow = np.where(correlations.mean(axis=0) > _LEAST_CORRELATION, sizes.sum(axis=0) / np.sqrt(len(lags)), 0)
    allowance = -special.ndtri(special.ndtr(-_LEAST_EVIDENCE) / table.shape[1]) - _LEAST_EVIDENCE
    return float(max(near.max(), slow.max() - 0.5) - allowance)


def find_blocks(
    sketch: Sketch, unused: dict[Column, Array], subjects: Array | None, forced: bool = False
) -> Ordering | None:
    """The order of the file or of a counter, if both the target and some features are dependent along it."""
    places = np.arange(sketch.n_samples)
    counters = {column: cells for column, cells in unused.items() if _is_counter(cells)}
    keys = [*sketch.features.items(), *((each, unused[each]) for each in unused if each not in counters)]
    orders: list[tuple[Column | None, Array]] = [(None, places)]
    orders += [(each, np.argsort(cells)) for each, cells in counters.items() if (np.diff(cells) < 0).any()]
    if (turns := next(filter(_takes_turns, sketch.features.values()), None)) is not None:
        orders.append((None, np.argsort(turns, kind="stable")))
    for column, whole in orders:
        order = _distinct(sketch, np.argsort(np.argsort(whole)[sketch.samples]))
        own = None if subjects is None else subjects[sketch.samples][order]
        targets, ranks = sketch.targets[order], sketch.unexplained[order]
        if own is not None:
            targets, ranks = within(targets, own), within(ranks, own)
        if not forced and _evidence(targets, np.zeros(len(order)), own) < _LEAST_EVIDENCE:
            continue
        runs, by_target, by_measurement = _sorted_runs(sketch, keys, order)
        if by_measurement:  # what rises throughout is the sort key, unless it is a clock
            wandering = wanders(sketch.ranks[order])
            dependent = not runs[-1] and wandering.sum() >= max(2, len(wandering) / 3)
        else:
            tables = [ranks] if by_target else [ranks, targets]
            dependent = all(_evidence(table, runs, own) > _LEAST_EVIDENCE for table in tables)
            dependent = dependent and _could_be_recognised(ranks, runs, by_target)
            if not dependent and runs[-1] >= _MOST_SERIES and own is None:
                dependent = drifts(targets, runs).any() and drifts(sketch.ranks[order], runs).mean() >= 0.25
        if dependent or forced:
            return _as_blocks(column, whole, sketch.samples[order], runs, _reach(ranks, runs))
    return None


def _could_be_recognised(ranks: Array, runs: Array, by_target: bool) -> bool:
    """Whether neighbours are alike enough for a model to tell them: in most features, or in one very much.

    Many files have a faint trace of the order of collection, which leaks nothing. Where the target is what
    the file is sorted by, it gives no evidence of its own, so the features must give more.
    """
    correlations, sizes = serial(within(ranks, runs), np.diff(runs) == 0)
    if np.median(correlations) > (_ALIKE_IF_SORTED if by_target else _ALIKE):
        return True
    return not by_target and bool(((correlations > _VERY_ALIKE) & (sizes > 2 * _LEAST_EVIDENCE)).any())


def _takes_turns(cells: Array) -> bool:
    """Whether a few values repeat in a fixed cycle, as the names of interleaved series do."""
    (repeats,) = np.nonzero(cells[1 : _MOST_SERIES + 1] == cells[0])
    period = int(repeats[0]) + 1 if len(repeats) else 0
    return period > 1 and bool((cells[period:] == cells[:-period]).all())


def _is_counter(cells: Array) -> bool:
    return bool((cells % 1 == 0).all()) and len(np.unique(cells)) == len(cells)


def _sorted_runs(
    sketch: Sketch, keys: Iterable[tuple[Column, Array]], order: Array
) -> tuple[Array, bool, bool]:
    """A code for each run of samples that tie in the discrete columns that the table is sorted by.

    Then whether the target is one of those, and whether the runs are sorted by a measurement within.
    """
    samples, runs, by_target = sketch.samples[order], np.zeros(len(order), int), False
    columns = [(sketch.classify, sketch.y[order]), *((each.is_text, cells[samples]) for each, cells in keys)]
    while places := [place for place, each in enumerate(columns) if _is_sorted(*each, runs)]:
        cells = np.nan_to_num([columns[place][1] for place in places], nan=np.inf)
        finer = np.r_[0, np.cumsum((cells[:, 1:] != cells[:, :-1]).any(axis=0) | (np.diff(runs) > 0))]
        if finer[-1] > len(runs) / 2:
            return runs, by_target, True
        runs, by_target = finer, by_target or 0 in places
    return runs, by_target, False


def _is_sorted(nominal: bool, cells: Array, runs: Array) -> bool:
    """Whether the values vary within runs, and never turn back there. Categories may come in any order."""
    same = np.diff(runs) == 0
    if nominal and (codes := pd.factorize(cells, use_na_sentinel=False)[0]).max() < len(codes) / 2:
        changes = np.count_nonzero(np.diff(codes)[same])
        return bool(changes and changes + runs[-1] + 1 == len(pd.unique(runs * len(runs) + codes)))
    rises, falls = (cells[1:] > cells[:-1])[same].any(), (cells[1:] < cells[:-1])[same].any()
    return bool(rises != falls and np.count_nonzero(np.diff(np.isnan(cells))[same]) <= runs[-1] + 1)


def _reach(ranks: Array, runs: Array) -> int:
    """About the first lag at which the more dependent features have lost their correlation."""
    table, lag = within(ranks, runs), 1
    first = serial(table, np.diff(runs) == 0)[0]
    table = table[:, first >= min(first.max(), first.max() / 2)]
    while (
        lag < len(table) / 2 and serial(table, runs[lag:] == runs[:-lag], lag)[0].mean() > _LEAST_CORRELATION
    ):
        lag = max(lag + 1, round(1.25 * lag))
    return lag


def _as_blocks(column: Column | None, whole: Array, samples: Array, runs: Array, reach: int) -> Ordering:
    """Each of a few runs, such as the classes of a sorted file, is cut into blocks of its own."""
    codes = pd.Series(runs if runs[-1] < _MOST_SERIES else 0, index=samples).reindex(whole).ffill().bfill()
    by_run = codes.groupby(codes)
    times = (by_run.cumcount() + 0.5) / by_run.transform("size")
    return Ordering(column, times.sort_index().to_numpy(), codes.sort_index().to_numpy(int), reach)

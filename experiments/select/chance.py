"""Whether held-out predictions are better than luck could make them."""

import numpy as np
import pandas as pd
from scipy import special

from featsift.base import Array
from featsift.experiments.data.dependence import intraclass, serial, standardized, within
from featsift.experiments.data.problem import SelectionProblem
from featsift.experiments.select.scoring import DEFAULT_METRICS, HeldOutMetric

_STANDARD_ERRORS, _LUCK = 3, 0.02
# A score differs between the stretches of a real trend, which widens its standard error.
_STANDARD_ERRORS_IN_ORDER = 2
# The target's recent past is its mean over each of so many samples.
_WINDOWS = (1, 2, 4, 16, 64)
_MOST_CLASSES = 10
# Errors that are more alike than this from one sample to the next may be those of a drift.
_MOST_SERIAL = 0.5


def beats_chance(problem: SelectionProblem, samples: Array, prediction: Array) -> bool:
    """By three standard errors, and by more than the luckiest of so many features of noise would.

    A feature that fits all the samples by luck is chosen in every fold, and so scores well on each. The test
    is on balanced accuracy or R squared, or on AUROC if the prediction has the classes' scores.
    """
    name = "auroc" if prediction.shape[1] > 1 else DEFAULT_METRICS[problem.task]
    metric, rule = HeldOutMetric(problem, samples, name), problem.rule
    if not (difference := metric.value(prediction) - metric.chance) > 0:
        return False
    bar = max(_STANDARD_ERRORS, -special.ndtri(_LUCK / len(problem.names)))
    inflation = 1.0
    if rule.times is not None:
        series = np.zeros(len(problem.y), int) if rule.series is None else rule.series
        if np.abs(within(_as_columns(problem, metric.truth), series[samples])).max() < 1e-9:
            inflation = max(1, rule.reach)  # each series is one class, so the target has no course to follow
        elif _evidence_beyond_the_past(problem, samples, prediction, series) > bar:
            return True
        else:
            correlation, inflation = _serial_errors(problem, metric, prediction, series)
            if correlation > _MOST_SERIAL:
                return False
    luck = _luck(problem, metric, bar, inflation)
    errors = _STANDARD_ERRORS if rule.times is None else _STANDARD_ERRORS_IN_ORDER
    return bool(difference > max(errors * metric.error(prediction), luck))


def latest_target(problem: SelectionProblem, test: Array) -> Array:
    """A prediction that repeats the last target before ``test``, from a sample's own series if it can."""
    rule, known = problem.rule, np.flatnonzero(problem.labelled & problem.rule.apart_from(test))
    known = known[_in_sequence(problem, known, np.zeros(len(problem.y)))]
    said = np.full(len(test), problem.y[known[-1]])
    if rule.series is not None:
        last = pd.Series(problem.y[known]).groupby(rule.series[known]).last()
        said = last.reindex(rule.series[test]).fillna(said[0]).to_numpy()
    return np.column_stack([said, said[:, None] == np.arange(len(problem.classes))])


def _as_columns(problem: SelectionProblem, values: Array) -> Array:
    """A regression target as one column, or an indicator for each of the commonest classes."""
    if not problem.classes:
        return values[:, None] / np.nanmax(np.abs(problem.y))
    counts = np.bincount(problem.y[problem.labelled].astype(int))
    return 1.0 * (values[:, None] == np.argsort(-counts, kind="stable")[:_MOST_CLASSES])


def _luck(problem: SelectionProblem, metric: HeldOutMetric, bar: float, inflation: float) -> float:
    """How far above chance ``bar`` standard errors of a blind guess are. Similar samples count less."""
    _, strata, sizes = np.unique(
        metric.truth if problem.classes else 0 * metric.clusters, return_inverse=True, return_counts=True
    )
    weights = 1 / (len(sizes) * sizes[strata])
    variance = float(inflation * weights @ weights)
    if problem.rule.groups is not None:
        groups = pd.factorize(problem.rule.groups[metric.samples])[0]
        alike = intraclass(standardized(_as_columns(problem, metric.truth)), groups)[0].max()
        variance += alike * ((np.bincount(groups, weights) ** 2).sum() - weights @ weights)
    if not problem.classes:
        return float(np.tanh(bar / np.sqrt(max(1 / variance - 3, 0.01))) ** 2)
    spread = (
        len(sizes) / (len(sizes) - 1) / 6 if metric.name == "auroc" else metric.chance * (1 - metric.chance)
    )
    return float(bar * np.sqrt(variance * spread))


def _in_sequence(problem: SelectionProblem, samples: Array, series: Array) -> Array:
    """The order of ``samples`` by series and time. Ties do not depend on how the file is sorted."""
    assert problem.rule.times is not None
    return np.lexsort([np.argsort(problem.rule.order)[samples], problem.rule.times[samples], series[samples]])


def _recent_means(problem: SelectionProblem, samples: Array, table: Array, series: Array) -> list[Array]:
    """For each window, the mean of a centred table over the samples just before each one in its series."""
    order = _in_sequence(problem, samples, series)
    own, places = series[samples][order], np.arange(len(samples))
    sums = np.vstack([np.zeros(table.shape[1]), (table - table.mean(axis=0))[order].cumsum(axis=0)])
    starts = [np.maximum(places - window, np.searchsorted(own, own)) for window in _WINDOWS]
    means = [(sums[places] - sums[start]) / np.maximum(places - start, 1)[:, None] for start in starts]
    return [each[np.argsort(order)] for each in means]


def _evidence_beyond_the_past(
    problem: SelectionProblem, samples: Array, prediction: Array, series: Array
) -> float:
    """In standard errors, how well predictions follow what the target's recent past leaves open.

    Two series that drift can agree by luck for a long time, but their steps do not.
    """
    rule, labelled = problem.rule, np.flatnonzero(problem.labelled)
    targets, tested = _as_columns(problem, problem.y[labelled]), np.searchsorted(labelled, samples)
    # Subjects that were held out are new to the model, so only what all have in common can be luck.
    views = (
        [0 * series, series]
        if np.ptp(series) and (rule.groups is None or rule.kind == "blocks")
        else [0 * series]
    )
    past = [each[tested] for view in views for each in _recent_means(problem, labelled, targets, view)]
    said = _as_columns(problem, prediction[:, 0])
    if prediction.shape[1] > 1:
        said = prediction[:, 1:] @ _as_columns(problem, np.arange(len(problem.classes)))
    last_said = _recent_means(problem, samples, said, views[-1])[0]
    # The first sample of a series has no past, so all of it would count as a step.
    order = _in_sequence(problem, samples, views[-1])
    later = order[1:][np.diff(views[-1][samples][order]) == 0]
    if len(later) < 2 * (len(past) + 1) * targets.shape[1]:
        return 0.0
    evidence = []
    # A model of blocks has seen where the series ends up, which its level would give away. Its steps do not.
    for controls in ([*past, last_said], past) if rule.kind == "time" else ([*past, last_said],):
        design = standardized(np.hstack(controls)[later])
        both = np.hstack([targets[tested], said])[later]
        both -= both.mean(axis=0)
        surprises, news = np.hsplit(both - design @ np.linalg.lstsq(design, both, rcond=1e-8)[0], 2)
        products = (surprises * news).sum(axis=1)
        errors = [
            np.linalg.norm(np.bincount(pd.factorize(codes[samples[later]])[0], products - products.mean()))
            for codes in (rule.times, rule.groups)
            if codes is not None
        ]
        evidence.append(products.sum() / max(*errors, 1e-9 * (both**2).sum()))
    return float(max(evidence))


def _serial_errors(
    problem: SelectionProblem, metric: HeldOutMetric, prediction: Array, series: Array
) -> tuple[float, float]:
    """The correlation of neighbouring errors, and how many samples are worth one independent one."""
    order = _in_sequence(problem, metric.samples, series)
    errors = _as_columns(problem, metric.truth) - _as_columns(problem, prediction[:, 0])
    errors, own = errors[order], series[metric.samples][order]
    correlations: list[float] = []
    for lag in range(1, min(len(order) // 4, 200)):
        correlations.append(float(serial(errors, own[lag:] == own[:-lag], lag)[0].mean()))
        if correlations[-1] < 0.05:
            break
    return max(correlations, default=0.0), max(1, 1 + 2 * sum(correlations))

"""Telling class codes from counts and other measurements, when a target is made of numbers."""

from typing import Any, Literal

import numpy as np
from scipy import sparse, special

from featsift.arrays import Array

Task = Literal["classification", "regression"]

#: Up to this many whole numbers can always serve as classes, as ratings do.
FEW_VALUES = 10
_MOST_WITHOUT_ORDER, _MOST_UNDECIDED_CLASSES, _MOST_CLASSES = 4, 20, 50
_FEWEST_SAMPLES_PER_CLASS = 3
# How much of X is looked at.
_MOST_CELLS, _FEWEST_SAMPLES, _MOST_SAMPLES, _MOST_SPARSE_FEATURES = 2_000_000, 300, 3000, 1000
_CLIP_AT = 3
# The share of the differences between the values' feature means that a smooth curve explains.
_ORDERED_SHARE, _UNORDERED_SHARE = 0.7, 0.5


def infer_task(y: Array, X: Any = None) -> Task | None:
    """Whether the numbers in ``y`` are classes or a regression target, or None if the data cannot tell.

    NaN in ``y`` is an unlabelled sample. ``X`` is a dense or sparse matrix, and may hold NaN and codes.

    Fractions, and whole numbers that seldom repeat, are regression. Up to four whole numbers are classes. For
    more, two things are weighed. Neighbouring values of a measurement have similar feature means, where those
    of class codes are as different as any. And a measurement's histogram rises and falls, where that of codes
    numbered from 0 or 1 is flat or ragged.
    """
    y = np.asarray(y, dtype=np.float64)
    values, counts = np.unique(y[~np.isnan(y)], return_counts=True)
    if (values != np.round(values)).any():
        return "regression"
    if counts.sum() < _FEWEST_SAMPLES_PER_CLASS * len(values):
        return "regression" if len(values) > FEW_VALUES else None
    if len(values) <= _MOST_WITHOUT_ORDER:
        return "classification"

    numbered, shape = _are_numbered(values), _histogram_shape(counts)
    if len(values) > _MOST_CLASSES and not numbered:
        return "regression"
    if len(values) <= _MOST_CLASSES and numbered and np.ptp(counts) <= 1:  # balanced by design
        return "classification"
    if len(values) > FEW_VALUES:  # the zeros of a measurement often have a cause of their own
        y = np.where(y == 0, np.nan, y)
    ordered = None if X is None else _features_follow_the_order(X, y)
    if ordered is None:
        if shape == "hill":
            return "regression"
        if len(values) > _MOST_CLASSES:
            return None if shape == "flat" else "regression"
        return "classification" if numbered and shape in ("flat", "ragged") else None
    if not ordered:
        return None if shape == "hill" else "classification"
    tails_off = shape in ("hill", "one peak") and counts[-2:].sum() < counts.max()
    if len(values) > FEW_VALUES or (tails_off and values.tolist() != [1, 2, 3, 4, 5]):
        return "regression"
    return None  # a few ordered values, which may be ratings, grades or a measurement


def default_task(y: Array) -> Task:
    """The choice where ``infer_task`` cannot tell and nobody can be asked. ``y`` has no NaN."""
    n_values = len(np.unique(y))
    few = n_values <= _MOST_UNDECIDED_CLASSES and len(y) >= _FEWEST_SAMPLES_PER_CLASS * n_values
    return "classification" if few else "regression"


def _are_numbered(values: Array) -> bool:
    """Whether the values run like 0, 1, 2 or 1, 2, 3 or 10, 20, 30, with few left out."""
    step = np.diff(values).min()
    return bool(values[0] in (-1, 0, 1, step) and len(values) >= 0.8 * (np.ptp(values) / step + 1))


def _histogram_shape(counts: Array) -> Literal["flat", "hill", "one peak", "ragged"]:
    """A hill is one smooth peak away from the ends. Classes numbered by size have their peak first."""
    if special.chdtrc(len(counts) - 1, len(counts) * counts.var() / counts.mean()) > 0.001:
        return "flat"
    # The root of a count has a standard deviation of 0.5. Clipped values and zeros pile up at the two ends.
    roots = np.sqrt(counts)
    inner = roots[1:-1]
    peak = int(inner.argmax())
    dips = [np.maximum.accumulate(side) - side for side in (inner[: peak + 1], inner[peak:][::-1])]
    if np.concatenate(dips).max() > 2:
        return "ragged"
    smooth = len(counts) >= 7 and np.diff(roots).var() < roots.var()
    return "hill" if smooth and 0 < peak < len(inner) - 1 and inner[peak] > roots[0] else "one peak"


def _features_follow_the_order(X: Any, y: Array) -> bool | None:
    """Whether the features' means change smoothly from value to value, or None if too little shows.

    The sum of squares between the values is split into what a low polynomial in their ranks explains, and the
    rest. Each is counted beyond what noise would give, over the features that depend on the target.
    """
    table, y = _standardized_part(X, y)
    _, places, counts = np.unique(y, return_inverse=True, return_counts=True)
    n_values, n_features = len(counts), table.shape[1]
    if not n_features or n_values <= _MOST_WITHOUT_ORDER or len(y) < 2 * n_values:
        return None
    degree = 1 if n_values < 8 else 2 if n_values < 16 else 3
    smooth_df, rough_df, within_df = degree, n_values - 1 - degree, len(y) - n_values

    members = sparse.csr_array((1 / np.sqrt(counts[places]), (places, np.arange(len(y)))))
    means = members @ table  # each times the root of its count, so that their squares add up
    ranks = (counts.cumsum() - counts / 2) / len(y) - 0.5
    curves = np.linalg.qr(np.sqrt(counts)[:, None] * np.vander(ranks, degree + 1)).Q
    between, smooth = (means**2).sum(axis=0), ((curves.T @ means) ** 2).sum(axis=0)
    noise = np.maximum(1 - between, 1e-9) / within_df

    chance = np.minimum(
        special.fdtrc(smooth_df, within_df, smooth / smooth_df / noise),
        special.fdtrc(n_values - 1, within_df, between / (n_values - 1) / noise),
    )
    related = chance < 0.005 / n_features
    if not related.any():
        return None
    explained = (smooth - smooth_df * noise)[related].sum()
    rest = (between - smooth - rough_df * noise)[related].sum()
    doubt = np.sqrt(2 * rough_df * (noise[related] ** 2).sum())
    if explained >= _ORDERED_SHARE * (explained + max(0, rest - doubt)):
        return True
    return False if explained < _UNORDERED_SHARE * (explained + rest - 2 * doubt) else None


def _standardized_part(X: Any, y: Array) -> tuple[Array, Array]:
    """Some labelled samples, with each feature clipped, centred and scaled to a sum of squares of 1."""
    if sparse.issparse(X):
        X = sparse.csc_array(X)
        X = X[:, np.argsort(-np.diff(X.indptr), kind="stable")[:_MOST_SPARSE_FEATURES]]
    samples = np.argsort(y, kind="stable")[: np.count_nonzero(~np.isnan(y))]
    most = np.clip(_MOST_CELLS // X.shape[1], _FEWEST_SAMPLES, _MOST_SAMPLES)
    samples = samples[:: -(-len(samples) // most)]
    table = np.array(X[samples].toarray() if sparse.issparse(X) else X[samples], dtype=np.float64)
    np.copyto(table, np.fmin.reduce(table, axis=0), where=np.isnan(table))
    # A feature that is nearly constant would single out the few samples of a rare value by chance.
    low, high = table.min(axis=0), table.max(axis=0)
    usable = np.maximum((table == low).mean(axis=0), (table == high).mean(axis=0)) <= 0.9
    usable &= low < high
    table = (table[:, usable] - low[usable]) / (high - low)[usable]
    table = ((table - table.mean(axis=0)) / table.std(axis=0)).clip(-_CLIP_AT, _CLIP_AT)
    table -= table.mean(axis=0)
    return table / np.linalg.norm(table, axis=0), y[samples]

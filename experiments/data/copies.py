"""Finding samples that were copied from others: exactly, with a little noise, or by interpolation."""

from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse, special
from scipy.sparse.csgraph import connected_components
from sklearn.neighbors import NearestNeighbors

from featsift.base import Array
from featsift.experiments.data.dependence import Sketch, standardized

_BLOCK_CELLS = 1 << 20
_FEWEST_PATTERNS = 20
# Near-copies are looked for in measurements, which have more distinct values than this.
_FEW_VALUES = 10
_FEWEST_MEASUREMENTS, _MOST_MEASUREMENTS = 4, 100
_NEIGHBOURS, _PROBES, _MOST_SAMPLES = 30, 200, 50_000
_LEAST_GAP, _LEAST_SHARE, _LEAST_INTERPOLATED = 2.0, 0.1, 0.2
# A sample lies on a line if it is off it by less than this share of the line's length.
_OFF_LINE = 0.01


def hash_rows(values: Any) -> Array:
    """A 64-bit hash of each sample's values, which may be a CSR array."""
    salts = pd.util.hash_array(np.arange(1, values.shape[1] + 1))

    def mixed(cells: Array, salt: Array) -> Array:
        bits = (np.where(np.isnan(cells), np.inf, cells) + 0.0).astype(np.float64).view(np.uint64) ^ salt
        return pd.util.hash_array(bits.ravel()).reshape(cells.shape)

    if sparse.issparse(values):
        cells = np.where(values.data == 0, np.uint64(0), mixed(values.data, salts[values.indices]))
        return np.diff(np.r_[np.zeros(1, np.uint64), cells.cumsum()][values.indptr])
    blocks = np.array_split(values, 1 + values.size // _BLOCK_CELLS)
    return np.concatenate([mixed(block, salts).sum(axis=1) for block in blocks])


def joined(first: Array, second: Array) -> Array:
    """Codes for the smallest groups that keep together the samples of each group of either kind."""
    ones, others = (np.unique(codes, return_inverse=True)[1] for codes in (first, second))
    return _components(ones, len(first) + others, 2 * len(first))[ones]


def _components(starts: Array, ends: Array, size: int) -> Array:
    graph = sparse.coo_array((np.ones(len(starts)), (starts, ends)), shape=(size, size))
    return connected_components(graph, directed=False)[1]


def exact_copies(sketch: Sketch) -> Array | None:
    """Codes that copies share, unless samples repeat only as a few discrete features make them."""
    patterns, members, counts = np.unique(sketch.hashes, return_inverse=True, return_counts=True)
    if len(patterns) == len(members):
        return None
    codes = np.array([pd.factorize(column, use_na_sentinel=False)[0] for column in sketch.values.T])
    if codes.max() < max(_FEWEST_PATTERNS, len(patterns) / 4) and not _repeat_too_often(
        sketch, codes, members
    ):
        return None
    # The commonest patterns, such as all zeros, still repeat by chance.
    shares = sum(np.log(np.bincount(column)[column] / len(members)) for column in codes)
    copied = (counts[members] > 1) & (counts[members] > 3 * len(members) * np.exp(shares))
    return np.where(copied, members, len(members) + np.arange(len(members))) if copied.any() else None


def _pairs(codes: Array) -> float:
    counts = np.unique(codes, return_counts=True)[1].astype(float)
    return float(counts @ (counts - 1) / 2)


def _pairs_one_apart(codes: Array) -> float:
    """How many pairs of samples differ in exactly one feature. ``codes`` has a line for each feature."""
    terms = codes.astype(np.uint64) * pd.util.hash_array(np.arange(1, len(codes) + 1))[:, None]
    whole = terms.sum(axis=0)
    return sum(_pairs(whole - term) for term in terms) - len(terms) * _pairs(whole)


def _repeat_too_often(sketch: Sketch, codes: Array, patterns: Array) -> bool:
    """Whether more samples are equal than independent features would make, and those agree in the target.

    Related features make many samples equal too, but even more of them nearly equal.
    """
    if patterns.max() < _FEWEST_PATTERNS:
        return False
    labels = np.unique(sketch.y, return_inverse=True)[1]
    strata = labels if sketch.classify else np.zeros_like(labels)
    expected = 0.0
    for stratum in np.unique(strata):
        if possible := _pairs(strata[inside := strata == stratum]):
            expected += possible * float(np.prod([_pairs(column[inside]) / possible for column in codes]))
    agreeing = _pairs(patterns * len(labels) + labels)
    if not agreeing or special.pdtrc(agreeing - 1, 1.5 * expected) > 1e-4:
        return False
    if _pairs_one_apart(codes) > 1.5 * agreeing:
        return False
    usually_differ = 1 - _pairs(labels) / _pairs(np.zeros(len(labels)))
    return _pairs(patterns) - agreeing < 0.2 * usually_differ * (agreeing - expected)


def _measurements(sketch: Sketch) -> Array:
    """The sketch's features that distances can be taken in, if there are enough of them."""
    ordered = np.sort(sketch.values[:1000], axis=0)
    varied = (np.diff(ordered, axis=0) > 0).sum(axis=0) >= _FEW_VALUES
    found = np.flatnonzero(varied & ~np.array([column.is_text for column in sketch.columns]))
    usable = len(found) >= _FEWEST_MEASUREMENTS and _NEIGHBOURS < len(sketch.y) <= _MOST_SAMPLES
    return found[: _MOST_MEASUREMENTS if usable else 0]


def _dimension(table: Array) -> float:
    """In about how many directions a standardised table varies."""
    covariances = table.T @ table
    return float(np.trace(covariances) ** 2 / max((covariances**2).sum(), 1e-12))


def near_copies(sketch: Sketch) -> Array | None:
    """Codes for small, tight clusters that stand apart from all else, if many samples are in such."""
    if not len(features := _measurements(sketch)):
        return None
    _, distinct, members = np.unique(sketch.hashes, return_index=True, return_inverse=True)
    table = sketch.ranks[np.ix_(distinct, features)]
    if len(table) <= _NEIGHBOURS or (dimension := _dimension(table)) < 2:
        return None
    index = NearestNeighbors(n_neighbors=_NEIGHBOURS, algorithm="brute").fit(table)

    def twins(queries: Array) -> tuple[Array, Array]:
        distances, neighbours = index.kneighbors(queries)
        gaps = np.log(np.maximum(distances[:, 2:], 1e-6) / np.maximum(distances[:, 1:-1], 1e-6))
        # Among scattered samples, the j-th neighbour is r times as near as the next with the chance r^(-j d).
        counts = np.arange(1, _NEIGHBOURS - 1)
        clear = (gaps > np.log(_LEAST_GAP)) & (gaps * counts * dimension / 2 > np.log(100))
        return neighbours, (clear * counts).max(axis=1)

    if (twins(table[:_PROBES])[1] > 0).mean() < _LEAST_SHARE:
        return None
    neighbours, counts = twins(table)
    starts, places = np.nonzero(np.arange(_NEIGHBOURS) <= counts[:, None])
    codes = _components(starts, neighbours[starts, places], len(table))
    # A few clusters that are the classes themselves are signal.
    fewest = max(_FEW_VALUES, 3 * len(np.unique(sketch.y)) if sketch.classify else 0)
    return codes[members] if codes.max() + 1 >= fewest else None


def interpolated_samples(sketch: Sketch) -> Array:
    """The places in the table of the samples that lie between two others of their class, as SMOTE's do."""
    found = [sketch.samples[:0]]
    if not sketch.classify or not len(features := _measurements(sketch)):
        return found[0]
    values = sketch.values[:, features]
    values = values[:, ~np.isnan(values).any(axis=0)]
    if values.shape[1] < _FEWEST_MEASUREMENTS:
        return found[0]
    table = standardized(values / np.abs(values).max(axis=0))
    classes, sizes = np.unique(sketch.y, return_counts=True)
    for label in classes[sizes > _NEIGHBOURS]:
        own = table[inside := sketch.y == label]
        steps = np.diff(np.sort(own[: _PROBES // 2], axis=0), axis=0)
        if np.median((steps > 0).mean(axis=0)) < 0.5:  # on a coarse grid, many samples are in line
            continue
        index = NearestNeighbors(n_neighbors=_NEIGHBOURS, algorithm="brute").fit(own)
        if (
            _lie_between(own[: _PROBES // 4], own, index).mean() < _LEAST_INTERPOLATED
            or _dimension(standardized(own)) < 2.5
        ):
            continue
        made = np.zeros(len(own), bool)
        # With those that were found out of the way, the far ends of other lines come into view.
        while len(left := own[~made]) > 2:
            index = NearestNeighbors(n_neighbors=min(_NEIGHBOURS, len(left)), algorithm="brute").fit(left)
            blocks = np.array_split(left, 1 + len(left) // _PROBES)
            if not (more := np.concatenate([_lie_between(block, left, index) for block in blocks])).any():
                break
            made[~made] = more
        found.append(sketch.samples[inside][made])
    return np.concatenate(found)


def _lie_between(queries: Array, table: Array, index: NearestNeighbors) -> Array:
    arms = table[index.kneighbors(queries, return_distance=False)] - queries[:, None]
    products = arms @ arms.swapaxes(1, 2)
    squares = products.diagonal(axis1=1, axis2=2)
    first, second = squares[:, :, None], squares[:, None, :]
    spans = first + second - 2 * products
    # Twice a triangle's area is its height times its base.
    on_line = first * second - products**2 < (_OFF_LINE * spans) ** 2
    opposite = products < -0.95 * np.sqrt(first * second) - 1e-12
    return (on_line & opposite).any(axis=(1, 2))

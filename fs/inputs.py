"""Checking the ``X`` and the ``groups`` that a selector is given."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import sparse
from sklearn.base import BaseEstimator
from sklearn.utils.validation import assert_all_finite, check_array, validate_data

from featsift.arrays import NUMBER, Array
from featsift.frames import is_frame, is_mixed_frame, is_polars, read_frame, with_text_names


class Table(NamedTuple):
    """The arguments of ``Encoding``. A plain table is complete and numeric, and so needs no encoding."""

    values: Array
    kinds: Array
    is_plain: bool

    def take(self, samples: Array) -> Table:
        return self._replace(values=self.values[samples])


def read_table(
    selector: BaseEstimator,
    X: Any,
    takes_sparse: bool = False,
    kinds: Array | None = None,
    reset: bool = True,
) -> Table:
    """Read ``X``, whose features must be of the given ``kinds``, if any.

    With ``reset``, the selector is told the number and the names of the features. Otherwise they are checked.
    """
    if is_polars(X, "LazyFrame"):
        raise ValueError("X is a LazyFrame. Pass X.collect().")
    mixed = is_mixed_frame(X) or (is_frame(X) and kinds is not None and (kinds != NUMBER).any())
    if is_frame(X) and not reset:
        X = named_as_fitted(selector, X)
    elif mixed or (is_frame(X) and any(isinstance(name, str) for name in X.columns)):
        X = with_text_names(X)
    checks = {
        "accept_sparse": "csc" if takes_sparse else False,
        "dtype": [np.float64, np.float32],
        "ensure_min_samples": 2 if reset else 1,
        "ensure_all_finite": False,
    }
    if mixed:
        validate_data(selector, X, reset=reset, skip_check_array=True)
        _require_width(X.shape[1], kinds)
        values, kinds = read_frame(X, kinds)
        values = check_array(values, estimator=selector, **checks)
    else:
        values = validate_data(selector, X, reset=reset, **checks)
        _require_width(values.shape[1], kinds)
        if kinds is not None and (kinds != NUMBER).any():
            raise ValueError(
                "The selector was trained on a frame with categories or dates, so X must be one."
            )
        kinds = np.full(values.shape[1], NUMBER, dtype=np.int8)

    if sparse.issparse(values):
        values = sparse.csc_array(values, copy=True)
        assert_all_finite(values.data, input_name="X")
        values.sum_duplicates()
        values.eliminate_zeros()
        return Table(values, kinds, is_plain=True)
    complete = _is_complete(values, X.columns if is_frame(X) else None)
    return Table(values, kinds, complete and not (kinds != NUMBER).any())


def named_as_fitted(selector: BaseEstimator, frame: Any) -> Any:
    """The frame with its names as text, if those of the fit were kept."""
    return with_text_names(frame) if hasattr(selector, "feature_names_in_") else frame


def read_groups(groups: ArrayLike, labelled: Array) -> Array:
    """A code for each sample's group."""
    codes = pd.factorize(np.asarray(groups, dtype=object))[0]
    if len(codes) != len(labelled) or codes.min() < 0:
        raise ValueError(f"groups needs a value for each of the {len(labelled)} samples.")
    if len(set(codes[labelled])) < 2:
        raise ValueError("groups has only one group with labels, so there is none to hold out.")
    return codes


def read_times(times: ArrayLike, n_samples: int) -> Array:
    """Each sample's place among the distinct times, which may be numbers or dates."""
    places = pd.factorize(pd.Series(times), sort=True)[0]
    if len(places) != n_samples or places.min() < 0:
        raise ValueError(f"times needs a value for each of the {n_samples} samples.")
    return places


def _require_width(n_features: int, kinds: Array | None) -> None:
    if kinds is not None and len(kinds) != n_features:
        raise ValueError(f"X has {n_features} features, but the pretraining had {len(kinds)}.")


def _is_complete(values: Array, names: Any) -> bool:
    """Whether no value is missing. Infinity is refused."""
    with np.errstate(over="ignore", invalid="ignore"):
        if np.isfinite(values.sum()):  # one pass, and no copy
            return True
    if len(infinite := np.flatnonzero(np.isinf(values).any(axis=0))):
        name = int(infinite[0]) if names is None else list(names)[infinite[0]]
        raise ValueError(f"The column {name!r} of X contains infinity. Use NaN for a missing value.")
    return not np.isnan(values).any()

"""Every private part of another library that featsift uses.

These can change in any release, so ``pyproject.toml`` puts an upper bound on scikit-learn and Ray. Check each
name here before raising a bound.
"""

import importlib
from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import Any
from unittest.mock import patch

from sklearn.feature_selection._base import _get_feature_importances as feature_importances
from sklearn.utils._openmp_helpers import _openmp_effective_n_threads as openmp_thread_count
from sklearn.utils._param_validation import HasMethods, Interval, StrOptions
from sklearn.utils.multiclass import _ovr_decision_function as one_vs_rest_scores

__all__ = [
    "HasMethods",
    "Interval",
    "StrOptions",
    "feature_importances",
    "fitted_gamma",
    "one_vs_rest_scores",
    "openmp_thread_count",
    "ray_without_api_server",
    "validate_params",
    "wrapping_imports",
]


def validate_params(estimator: Any) -> None:
    """Check an estimator against its ``_parameter_constraints``, if it has that table."""
    if hasattr(estimator, "_parameter_constraints"):
        estimator._validate_params()


def fitted_gamma(svm: Any) -> float:
    """The number that ``gamma="scale"`` came to in a fit."""
    return svm._gamma


def ray_without_api_server() -> AbstractContextManager[Any]:
    """Even with usage statistics off, Ray's API server asks the clouds' metadata addresses where it is."""
    return patch("ray._private.node.Node.start_api_server")


def wrapping_imports(wrap: Callable[[Callable[..., Any]], Callable[..., Any]]) -> AbstractContextManager[Any]:
    """Wrap the function by which Python loads a module. It has no public hook for the end of an import."""
    machinery: Any = importlib._bootstrap
    return patch.object(machinery, "_find_and_load", wrap(machinery._find_and_load))

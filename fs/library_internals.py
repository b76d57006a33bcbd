"""Every private part of another library that featsift uses.

These can change in any release, so ``pyproject.toml`` puts an upper bound on scikit-learn, Hydra and Ray.
Check each name here before raising a bound.
"""

import importlib
import logging
from collections.abc import Callable
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Any
from unittest.mock import patch

from sklearn.feature_selection._base import _get_feature_importances as feature_importances
from sklearn.utils._openmp_helpers import _openmp_effective_n_threads as openmp_thread_count
from sklearn.utils._param_validation import HasMethods, Interval, StrOptions
from sklearn.utils.multiclass import _ovr_decision_function as one_vs_rest_scores

__all__ = [
    "HYDRA_BASIC_LAUNCHER",
    "HasMethods",
    "Interval",
    "StrOptions",
    "feature_importances",
    "fitted_gamma",
    "hydra_application",
    "hydra_context",
    "one_vs_rest_scores",
    "openmp_thread_count",
    "print_hydra_info",
    "ray_without_api_server",
    "validate_params",
    "wrapping_imports",
]

HYDRA_BASIC_LAUNCHER = "hydra._internal.core_plugins.basic_launcher.BasicLauncher"


def validate_params(estimator: Any) -> None:
    """Check an estimator against its ``_parameter_constraints``, if it has that table."""
    if hasattr(estimator, "_parameter_constraints"):
        estimator._validate_params()


def fitted_gamma(svm: Any) -> float:
    """The number that ``gamma="scale"`` came to in a fit."""
    return svm._gamma


def hydra_application(name: str, config_path: str, config_dir: Path | None) -> Any:
    """What ``hydra.main`` makes once it has parsed the command line. Its parser raises on Python 3.14."""
    from hydra import version
    from hydra._internal.config_loader_impl import ConfigLoaderImpl
    from hydra._internal.hydra import Hydra
    from hydra._internal.utils import create_config_search_path
    from hydra.core.config_search_path import SearchPathQuery

    version.setbase(None)
    search_path = create_config_search_path(config_path)
    if config_dir:
        search_path.prepend("command-line", f"file://{config_dir.resolve()}", SearchPathQuery("schema"))
    return Hydra(name, ConfigLoaderImpl(search_path))


def hydra_context(config_loader: Any, config: Any) -> Any:
    """What a sweeper is set up with."""
    from hydra._internal.callbacks import Callbacks
    from hydra.types import HydraContext

    return HydraContext(config_loader, Callbacks(config))


def print_hydra_info(application: Any, topic: str, config_name: str, overrides: list[str]) -> None:
    """Hydra's ``--info``. It prints through the root logger, which is then put back as it was."""
    root = logging.getLogger()
    level = root.level
    try:
        with patch.object(root, "handlers", []):
            application.show_info(topic, config_name, overrides)
    finally:
        root.setLevel(level)


def ray_without_api_server() -> AbstractContextManager[Any]:
    """Even with usage statistics off, Ray's API server asks the clouds' metadata addresses where it is."""
    return patch("ray._private.node.Node.start_api_server")


def wrapping_imports(wrap: Callable[[Callable[..., Any]], Callable[..., Any]]) -> AbstractContextManager[Any]:
    """Wrap the function by which Python loads a module. It has no public hook for the end of an import."""
    machinery: Any = importlib._bootstrap
    return patch.object(machinery, "_find_and_load", wrap(machinery._find_and_load))

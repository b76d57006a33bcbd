"""Feature selectors, and a harness that reproduces the papers behind them."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from featsift._gfs import GFS
    from featsift._gradenfs import GradEnFS
    from featsift.auto.selector import AutoSelector
    from featsift.base import Selector, StagedSelector
    from featsift.curves import log_metric
    from featsift.experiments.api import compare
    from featsift.experiments.select.analysis import select
    from featsift.experiments.store.loading import load_results
    from featsift.pretrained import PretrainedSelector
    from featsift.ranking import Ranking

__all__ = [
    "GFS",
    "AutoSelector",
    "GradEnFS",
    "PretrainedSelector",
    "Ranking",
    "Selector",
    "StagedSelector",
    "compare",
    "load_results",
    "log_metric",
    "select",
]

# Names load on first use, so that the command line starts without scikit-learn.
_HOMES = {
    "AutoSelector": "featsift.auto.selector",
    "GFS": "featsift._gfs",
    "GradEnFS": "featsift._gradenfs",
    "PretrainedSelector": "featsift.pretrained",
    "Ranking": "featsift.ranking",
    "Selector": "featsift.base",
    "StagedSelector": "featsift.base",
    "compare": "featsift.experiments.api",
    "load_results": "featsift.experiments.store.loading",
    "log_metric": "featsift.curves",
    "select": "featsift.experiments.select.analysis",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'featsift' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)


def __dir__() -> list[str]:
    return __all__

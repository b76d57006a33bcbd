"""The selectors that the papers compare against."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from featsift.baselines._all_features import AllFeatures
    from featsift.baselines._cmim import CMIM
    from featsift.baselines._fisher import Fisher
    from featsift.baselines._icap import ICAP
    from featsift.baselines._jmi import JMI
    from featsift.baselines._lasso import Lasso
    from featsift.baselines._lassonet import LassoNet
    from featsift.baselines._mim import MIM
    from featsift.baselines._qs import QS
    from featsift.baselines._random_features import RandomFeatures
    from featsift.baselines._rfs import RFS
    from featsift.baselines._stg import STG

__all__ = [
    "CMIM",
    "ICAP",
    "JMI",
    "MIM",
    "QS",
    "RFS",
    "STG",
    "AllFeatures",
    "Fisher",
    "Lasso",
    "LassoNet",
    "RandomFeatures",
]


def __getattr__(name: str) -> Any:
    # Each class loads on first use from the module of its name, so that Fisher does not wait for torch.
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}._{name.replace('Features', '_features').lower()}"), name)


def __dir__() -> list[str]:
    return __all__

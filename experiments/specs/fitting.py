"""The one way to fit a selector, for ``run`` and for ``select``."""

from collections.abc import Callable
from typing import Any, NamedTuple

from featsift.base import Array, Readouts, Selector, StagedSelector
from featsift.experiments.specs.signatures import parameters_of


class TrainingData(NamedTuple):
    """What a selector learns from. ``y`` has NaN for a hidden label.

    Samples of a group belong together. With ``times``, a sample may be predicted only from earlier ones.
    """

    X: Array
    y: Array
    groups: Array | None = None
    times: Array | None = None


def train(selector: StagedSelector, data: TrainingData) -> Readouts:
    """The costly half of a staged selector's fit."""
    return selector.train(data.X, data.y, **_extras(selector.train, data))


def fit(selector: Any, data: TrainingData, readouts: Readouts | None = None) -> Selector:
    """Fit from scratch, or from the read-outs of a training or a pretraining."""
    if readouts is not None:
        return selector.fit_from(data.X, data.y, readouts)
    return selector.fit(data.X, data.y, **_extras(selector.fit, data))


def _extras(function: Callable[..., Any], data: TrainingData) -> dict[str, Any]:
    """The parts of the data besides X and y that a function has a parameter for."""
    taken = parameters_of(function)
    given = {name: getattr(data, name) for name in TrainingData._fields[2:]}
    return {name: value for name, value in given.items() if name in taken and value is not None}

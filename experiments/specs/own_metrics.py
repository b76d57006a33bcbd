"""A user's own metric: a function of the truth and the predictions, from Python or a YAML file."""

import warnings
from collections.abc import Callable, Container
from functools import partial
from typing import Any

import numpy as np

from featsift.base import Array
from featsift.experiments.errors import UsageError, check_name
from featsift.experiments.specs.methods import import_class
from featsift.experiments.specs.metrics import BUILT_IN_METRICS, METRICS, Metric
from featsift.experiments.specs.signatures import parameters_of

# What scikit-learn calls the second argument of a metric that takes the classes' scores.
_SCORE_ARGUMENTS = ("y_score", "y_proba", "y_prob", "probas_pred", "pred_decision")
_FAULTS = (ValueError, TypeError, AttributeError, IndexError, KeyError)


def add_function(function: Callable[..., Any], tasks: Container[str]) -> str:
    """Make a function a metric, and return its name. It is for regression if it can be."""
    name = str(getattr(getattr(function, "func", function), "__name__", "metric")).strip("<>")
    name += "".join(f" {key}={value}" for key, value in getattr(function, "keywords", {}).items())
    name = f"own_{name}" if name in BUILT_IN_METRICS else name
    try:
        task = "regression" if "regression" in tasks else "classification"
        METRICS[name] = _metric(name, function, task)
    except UsageError:
        if "classification" not in tasks:
            raise
        METRICS[name] = _metric(name, function, "classification")
    return name


def add_config(name: str, config: dict[str, Any]) -> None:
    """Make a metric of a YAML file. The keys that are not ours are the function's arguments."""
    arguments = {key: value for key, value in config.items() if key != "name"}
    if name in BUILT_IN_METRICS:
        raise UsageError(f"metric/{name}.yaml has a built-in's name. Rename it.")
    if not {"_target_", "task"} <= arguments.keys():
        raise UsageError(f"Metric {name} needs a _target_, which names a function, and a task.")
    function, label, task = (
        import_class(arguments.pop("_target_")),
        arguments.pop("label", name),
        arguments.pop("task"),
    )
    check_name(f"task of metric {name}:", str(task), ("classification", "regression"))
    options = {key: arguments.pop(key, None) for key in ("higher_is_better", "needs_scores")}
    if not callable(function):
        raise UsageError(f"Metric {name}: {config['_target_']} is not a function.")
    METRICS[name] = _metric(str(label), partial(function, **arguments), task, **options)


def _metric(
    label: str,
    function: Callable[..., Any],
    task: str,
    higher_is_better: bool | None = None,
    needs_scores: bool | None = None,
) -> Metric:
    """The function is tried on perfect and on poor predictions, which also shows which way is better."""
    if needs_scores is None:
        try:
            second = [*parameters_of(function)][1:2]
        except ValueError:  # the trial below says what is wrong with its arguments
            second = []
        needs_scores = task == "classification" and any(name in _SCORE_ARGUMENTS for name in second)

    def rule(truth: Array, predicted: Array) -> float:
        of_two_classes = predicted.ndim == 2 and predicted.shape[1] == 2
        try:
            return float(function(truth, predicted[:, 1] if of_two_classes else predicted))
        except _FAULTS as error:
            raise UsageError(
                f"The metric {label} must take y_true and y_pred, and give a number: {error}"
            ) from error

    truth: Array = np.arange(12) % 2 if task == "classification" else np.arange(12) + 1.5
    guesses = truth, np.where(np.arange(12) < 8, truth[::-1], truth)
    with warnings.catch_warnings(action="ignore"):
        perfect, poor = (
            rule(truth, np.eye(2)[each] * 0.8 + 0.1 if needs_scores else each) for each in guesses
        )
    if higher_is_better is None and not (perfect > poor or perfect < poor):
        raise UsageError(
            f"The metric {label} gives {perfect:g} for perfect predictions, and {poor:g} for poor ones."
        )
    higher = perfect > poor if higher_is_better is None else higher_is_better
    return Metric(
        label, task, 1 if higher else -1, 3 if higher else None, rule, needs_scores, in_percent=False
    )

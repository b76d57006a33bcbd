"""Methods and evaluators that are Python objects, and not configs."""

import json
import re
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from sklearn.base import clone, is_classifier, is_regressor

import featsift.baselines
from featsift.base import Selector
from featsift.experiments.errors import UsageError
from featsift.experiments.hashing import as_json, code_digest, digest, is_ours
from featsift.experiments.specs import adapter
from featsift.experiments.specs.catalog import built_in
from featsift.experiments.specs.evaluators import TASKS, Evaluator
from featsift.experiments.specs.fingerprints import Pickled
from featsift.experiments.specs.methods import Method, class_settings
from featsift.library_internals import validate_params

_LONGEST_DESCRIPTION = 60


@dataclass(frozen=True, kw_only=True)
class ObjectMethod(Method):
    """``params`` only describes the ``estimator``, which is cloned for each fit."""

    estimator: Pickled

    @property
    def _template(self) -> Any:
        return self.estimator.value

    @cached_property
    def cls(self) -> Any:
        return type(self._template) if isinstance(self._template, Selector) else adapter.Adapted

    @property
    def is_built_in(self) -> bool:
        return False

    @cached_property
    def defaults(self) -> dict[str, Any]:
        return _described(adapter.defaults_of(type(self._template)), _set_by_harness(self._template))

    @cached_property
    def code(self) -> str:
        return digest(code_digest(adapter.Adapted), self.estimator.code)

    @cached_property
    def origin(self) -> list[str]:
        return [self.target]

    def check(self) -> None:
        try:
            self.build(1, "auto", 0).check_params()
        except (ValueError, TypeError, RuntimeError) as error:
            raise UsageError(f"Method {self.name}: {error}") from error

    def build(self, k: int, task: str, seed: int) -> Selector:
        if self.cls is adapter.Adapted:
            return adapter.Adapted(k, target=self._template, params={}, random_state=seed, task=task)
        return adapter.seeded(clone(self._template), seed).set_params(k=k, task=task)


@dataclass(frozen=True, kw_only=True)
class ObjectEvaluator(Evaluator):
    """``params`` only describes the ``estimator``, which is cloned for each fit."""

    estimator: Pickled

    def spec(self, task: str, seed: int) -> list[Any]:
        return [self.name, self.build(task, seed).get_params()]

    def code(self, task: str) -> str:
        return self.estimator.code

    def is_users(self, task: str) -> bool:
        return True

    def check(self, task: str) -> None:
        if task not in self.targets:
            raise UsageError(f"The evaluator {self.name} does not do {task}.")
        try:
            validate_params(self.build(task, seed=0))
        except ValueError as error:
            raise UsageError(f"Evaluator {self.name}: {error}") from error

    def build(self, task: str, seed: int) -> Any:
        return adapter.seeded(clone(self.estimator.value), seed)


def method_of(name: str, estimator: Any) -> Method:
    """One of our own selectors is the method that a config would give, so that the two share results."""
    params = _changed_params(estimator, f"Method {name}", "fit")
    kind, given = type(estimator), _described(params, _set_by_harness(estimator))
    package = next((each for each in (featsift, featsift.baselines) if kind.__name__ in each.__all__), None)
    if package and is_ours(kind.__module__) and all(map(_is_plain, params.values())):
        method = Method(name, name, f"{package.__name__}.{kind.__name__}", given)
    else:
        method = ObjectMethod(name, name, _path(kind), given, estimator=_pickled(estimator))
    # Under a built-in's name, all that differs from that method is shown as a setting.
    configured = built_in("method", name) or {"_target_": method.target} | given
    return replace(method, configured=class_settings(configured))


def evaluator_of(estimator: Any) -> Evaluator:
    params, kind = _described(_changed_params(estimator, "The evaluator", "predict"), ()), type(estimator)
    tasks = [task for task, test in zip(TASKS, (is_classifier, is_regressor), strict=True) if test(estimator)]
    targets = dict.fromkeys(tasks or TASKS, _path(kind))
    return ObjectEvaluator(kind.__name__, kind.__name__, targets, params, estimator=_pickled(estimator))


def _changed_params(estimator: Any, subject: str, needed: str) -> dict[str, Any]:
    if isinstance(estimator, type):
        raise UsageError(f"{subject} is a class. Give an instance, such as {estimator.__name__}().")
    if not (hasattr(estimator, "get_params") and hasattr(estimator, needed)):
        raise UsageError(
            f"{subject} must be an id, or a scikit-learn estimator with get_params and {needed}."
        )
    defaults = adapter.defaults_of(type(estimator))
    return {
        name: value
        for name, value in estimator.get_params(deep=False).items()
        if repr(value) != repr(defaults.get(name))
    }


def _set_by_harness(estimator: Any) -> tuple[str | None, ...]:
    return ("k", "task") if isinstance(estimator, Selector) else (adapter.size_parameter(type(estimator)),)


def _pickled(estimator: Any) -> Pickled:
    """Plain parameters are in a result's key as they are. All else counts as code."""
    unfitted = clone(estimator)
    others = {name: value for name, value in unfitted.get_params(deep=False).items() if not _is_plain(value)}
    return Pickled(unfitted, (type(unfitted), others))


def _described(params: dict[str, Any], left_out: tuple[str | None, ...]) -> dict[str, Any]:
    return {name: _description(value) for name, value in params.items() if name not in left_out}


def _description(value: Any) -> Any:
    """A JSON value that is the same in every process. A long one is shortened, and ends in a hash."""
    if _is_plain(value):
        return json.loads(as_json(value))
    text = getattr(value, "__name__", None) or " ".join(re.sub(r" at 0x\w+", "", repr(value)).split())
    if len(text) <= _LONGEST_DESCRIPTION:
        return text
    return f"{text[:_LONGEST_DESCRIPTION]}... {Pickled(value, value).fingerprint[:6]}"


def _is_plain(value: Any) -> bool:
    if isinstance(value, list | tuple):
        return all(map(_is_plain, value))
    return value is None or isinstance(value, bool | int | float | str | np.number)


def _path(kind: type) -> str:
    return f"{kind.__module__}.{kind.__name__}"

"""Any scikit-learn selector, behind our contract."""

from collections.abc import Iterator
from functools import partial
from inspect import Parameter
from pkgutil import resolve_name
from typing import Any

import numpy as np
from hydra.utils import instantiate
from sklearn.base import clone
from sklearn.feature_selection import SelectFromModel, SelectKBest
from sklearn.preprocessing import minmax_scale, scale
from sklearn.utils import get_tags

from featsift.base import Array, Selector, SelectorTags
from featsift.experiments.specs.signatures import parameters_of
from featsift.library_internals import feature_importances, validate_params
from featsift.ranking import Ranking

_SCALINGS = {"none": np.array, "standard": scale, "minmax": minmax_scale}
_TASKS = ("classification", "regression")
#: Keys of a method's config that are for us, and not for its class.
OPTIONS = {"_scale_": "none", "_tasks_": None}


def defaults_of(kind: type) -> dict[str, Any]:
    named = (each for each in parameters_of(kind).values() if each.kind != each.VAR_KEYWORD)
    return {each.name: None if each.default is Parameter.empty else each.default for each in named}


def size_parameter(kind: type) -> str | None:
    """The parameter through which a class is told K."""
    if issubclass(kind, SelectFromModel):
        return "max_features"
    return next((name for name in ("n_features_to_select", "k") if name in defaults_of(kind)), None)


def instantiated(params: dict[str, Any]) -> dict[str, Any]:
    """The parameters, with each mapping that has a ``_target_`` built."""
    return {
        name: instantiate({"value": value}, _convert_="all")["value"]
        if isinstance(value, dict | list)
        else value
        for name, value in params.items()
    }


def seeded(estimator: Any, seed: int | None) -> Any:
    """Give the seed to every part of an estimator that has none."""
    for name, value in estimator.get_params().items():
        if name.rpartition("__")[2] == "random_state" and value is None:
            estimator.set_params(**{name: seed})
        elif name == "score_func" and defaults_of(value).get("random_state", 0) is None:
            estimator.set_params(score_func=partial(value, random_state=seed))
    return estimator


def named_code(kind: type, params: dict[str, Any]) -> Iterator[Any]:
    """The class, and each class and function that its parameters name."""
    yield kind
    yield from _functions(kind, params).values()
    pending = list(params.values())
    while pending:
        if isinstance(value := pending.pop(), dict):
            yield from [resolve_name(value["_target_"])] if "_target_" in value else []
            pending += value.values()
        elif isinstance(value, list):
            pending += value


def _functions(kind: type, params: dict[str, Any]) -> dict[str, Any]:
    """Where a default is a function, text names another."""
    defaults = defaults_of(kind)
    return {
        name: resolve_name(value)
        for name, value in params.items()
        if isinstance(value, str) and callable(defaults.get(name))
    }


class Adapted(Selector):
    """The class ``target``, built from ``params``, in which a mapping with a ``_target_`` is built too.
    ``target`` may also be an estimator, which is cloned.

    A class that is told K is fitted for each K, and ``get_support`` gives its choice. ``SelectKBest``,
    ``SelectFromModel`` and classes that take no K are fitted once, and their scores give the order.
    """

    def __init__(
        self,
        k: int = 10,
        *,
        target: Any = "",
        params: Any = None,
        random_state: Any = None,
        task: str = "auto",
    ) -> None:
        super().__init__(k, task=task)
        self.target = target
        self.params = params
        self.random_state = random_state

    def check_params(self) -> None:
        super().check_params()
        options = OPTIONS | self.params
        if options["_scale_"] not in _SCALINGS:
            raise ValueError(f"_scale_ must be one of {', '.join(_SCALINGS)}, not {options['_scale_']!r}.")
        if not set(options["_tasks_"] or []) <= set(_TASKS):
            raise ValueError("_tasks_ must be a list of classification, regression or both.")
        inner = self._inner(1)
        for each in [inner, *inner.get_params().values()]:
            validate_params(each)

    def _inner(self, k: int) -> Any:
        is_named = isinstance(self.target, str)
        kind = resolve_name(self.target) if is_named else type(self.target)
        size = {name: k for name in [size_parameter(kind)] if name}
        if not is_named:
            return seeded(clone(self.target).set_params(**size), self.random_state)
        given = {name: value for name, value in self.params.items() if name not in OPTIONS}
        return seeded(kind(**instantiated(given) | _functions(kind, given) | size), self.random_state)

    def _rank(self, X: Array, y: Array) -> Ranking:
        inner = self._inner(k := min(self.k, X.shape[1]))
        name = type(inner).__name__
        if k == X.shape[1] and _is_fitted_for_each_k(type(inner)):  # which some classes refuse
            return Ranking.by_position(np.arange(k), k)
        inner.fit(_SCALINGS[(OPTIONS | self.params)["_scale_"]](X), y.copy())
        scores = _scores(inner, X.shape[1])
        if _is_fitted_for_each_k(type(inner)):
            chosen = np.flatnonzero(inner.get_support())
            if len(chosen) != k:
                raise ValueError(f"{name} kept {len(chosen)} features when it was asked for {k}.")
            order = chosen if scores is None else chosen[Ranking.by_score(scores[chosen]).order]
            return Ranking.by_position(order, X.shape[1])
        if scores is None:
            raise ValueError(
                f"{name} cannot give the best K features. It needs a parameter k or n_features_to_select, or"
                " else one of the attributes scores_, feature_importances_, coef_ and ranking_."
            )
        return Ranking.by_score(scores)

    def __sklearn_tags__(self) -> SelectorTags:
        tags, inner = super().__sklearn_tags__(), self._inner(1)
        tags.yields = "subset" if _is_fitted_for_each_k(type(inner)) else "order"
        tags.tasks = tuple(self.params.get("_tasks_") or _tasks(inner))
        return tags


def _is_fitted_for_each_k(kind: type) -> bool:
    return bool(size_parameter(kind)) and not issubclass(kind, SelectKBest | SelectFromModel)


def _tasks(inner: Any) -> Any:
    """A classifier or an F test would silently take any target for classes, and a regressor the reverse."""
    function = getattr(inner, "score_func", None)
    name = getattr(getattr(function, "func", function), "__name__", "")
    model = getattr(inner, "estimator", None)
    model = inner if model is None else model
    kind = get_tags(model).estimator_type if hasattr(model, "__sklearn_tags__") else None
    if kind == "classifier" or name.endswith(("_classif", "chi2")):
        return ["classification"]
    return ["regression"] if kind == "regressor" or name.endswith("_regression") else _TASKS


def _scores(inner: Any, width: int) -> Array | None:
    """Higher is better. A feature whose score is NaN comes last."""
    if isinstance(inner, SelectFromModel):
        found = [feature_importances(inner.estimator_, inner.importance_getter, "norm", inner.norm_order)]
    else:
        found = [getattr(inner, name, None) for name in ("scores_", "feature_importances_", "variances_")]
        found += [np.abs(np.atleast_2d(inner.coef_)).sum(axis=0)] if hasattr(inner, "coef_") else []
        found += [-np.asarray(inner.ranking_)] if hasattr(inner, "ranking_") else []
    scores = next((np.asarray(each, float) for each in found if np.shape(each) == (width,)), None)
    if scores is None or np.isnan(scores).all():
        return scores
    largest = np.finfo(float).max / 2
    return np.nan_to_num(scores, nan=-largest, posinf=largest, neginf=-largest)

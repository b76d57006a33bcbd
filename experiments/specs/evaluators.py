"""Scoring chosen columns with a predictor."""

from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from inspect import signature
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.dummy import DummyClassifier, DummyRegressor
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from featsift.datasets import Dataset
from featsift.experiments.data.protocols import Split
from featsift.experiments.errors import UsageError, check_name
from featsift.experiments.hashing import editable_digest, module_digest
from featsift.experiments.specs.methods import import_class
from featsift.experiments.specs.svm import BlockSVC
from featsift.library_internals import validate_params

TASKS = ("classification", "regression")


@dataclass(frozen=True)
class Evaluator:
    """A predictor for each task. Its name stands for ``settings``; ``params`` holds changes to them.

    A ``mirrored`` one misreads an order on purpose: it takes the column i from the end for the column i.
    """

    name: str
    label: str
    targets: dict[str, str]
    params: dict[str, Any]
    settings: dict[str, Any] = field(default_factory=dict)
    mirrored: bool = False

    @classmethod
    def from_config(cls, config: dict[str, Any]) -> Self:
        params = dict(config)
        if "name" not in params:
            raise UsageError(f"An evaluator's config needs a name, and has {', '.join(params)}.")
        name, targets = params.pop("name"), {task: params.pop(task) for task in TASKS if task in params}
        label, settings = params.pop("label", name), params.pop("settings", {})
        return cls(name, label, targets, params, settings, params.pop("mirrored", False))

    def with_params(self, params: dict[str, Any]) -> Self:
        return replace(self, params=self.params | params)

    def seed(self, task: str, seed: int) -> dict[str, int]:
        """The seed as a parameter, if the predictor draws on one."""
        kind = import_class(self.targets[task])
        # SVC has a random_state, but draws from it only to fit probabilities.
        draws = "random_state" in _parameters(kind) and not issubclass(kind, SVC)
        return {"random_state": seed} if draws else {}

    def spec(self, task: str, seed: int) -> list[Any]:
        """All that settles an evaluation, besides the rows and the columns."""
        target = self.targets[task]
        code = editable_digest(import_class(target))
        params = self.seed(task, seed) | self.settings | self.params
        return [target, params, self.mirrored, code, module_digest(__name__)]

    @cached_property
    def variant(self) -> str:
        """The name, with any parameters."""
        return " ".join([self.name, *(f"{key}={value}" for key, value in sorted(self.params.items()))])

    def check(self, task: str) -> None:
        """Refuse unknown parameters, and bad values where the predictor can tell."""
        if task not in self.targets:
            raise UsageError(f"Evaluator {self.name} names no predictor for {task}.")
        known = _parameters(import_class(self.targets[task])) | self.settings.keys()
        for name in self.params:
            check_name(f"{self.name} parameter", name, known)
        try:
            validate_params(self.build(task, seed=0))
        except ValueError as error:
            raise UsageError(f"Evaluator {self.name}: {error}") from error

    def build(self, task: str, seed: int) -> Any:
        return import_class(self.targets[task])(**(self.seed(task, seed) | self.settings | self.params))


@cache
def _parameters(kind: type) -> set[str]:
    """CatBoost's ``get_params`` lists only those that are set, and XGBoost's signature only a few."""
    named = signature(kind).parameters.values()
    return {each.name for each in named if each.kind != each.VAR_KEYWORD} | kind().get_params().keys()


def evaluate(
    predictor: Any, dataset: Dataset, split: Split, columns: NDArray[Any]
) -> tuple[dict[str, float | None], dict[str, NDArray[Any]]]:
    """Fit a scaler and the predictor on the training rows. Score and predict the other parts.

    The score is the percentage of right classes, or the mean absolute error; None for a part without rows.
    With classes, a part also gets the predictor's score for each of them, if it gives any.
    """

    def table(rows: NDArray[Any]) -> NDArray[np.float64]:
        return dataset.X[np.ix_(rows, np.sort(columns))].astype(np.float64)

    classify = dataset.task == "classification"
    scaler, y = StandardScaler(copy=False), dataset.y[split.train]
    X = scaler.fit_transform(table(split.train))
    if not np.ptp(X, axis=0).any():  # nothing to learn from, which CatBoost refuses
        predictor = DummyClassifier() if classify else DummyRegressor()
    classes, codes = np.unique(y, return_inverse=True)  # XGBoost allows no gap where a class is absent
    predictor.fit(X, codes if classify else y)

    scores: dict[str, float | None] = {}
    predictions = {}
    for part, rows in (("validation", split.validation), ("test", split.test)):
        truth = dataset.y[rows]
        if not len(rows):
            scores[part], predictions[part] = None, truth
            continue
        predicted, support = _predict(predictor, scaler.transform(table(rows)), classify)
        predicted = classes[predicted.ravel()] if classify else predicted.ravel()
        if support is not None:
            # A class that had no training row gets the same score everywhere.
            predictions[f"{part}_scores"] = np.zeros((len(rows), dataset.y.max() + 1), np.float32)
            predictions[f"{part}_scores"][:, classes] = (
                np.column_stack([-support, support]) if support.ndim == 1 else support
            )
        each = 100.0 * (predicted == truth) if classify else np.abs(predicted - truth)
        scores[part], predictions[part] = float(each.mean()), predicted
    return scores, predictions


def _predict(predictor: Any, X: NDArray[Any], classify: bool) -> tuple[NDArray[Any], NDArray[Any] | None]:
    if isinstance(predictor, BlockSVC):
        return predictor.predict_with_scores(X)
    names = [name for name in ("predict_proba", "decision_function") if classify and hasattr(predictor, name)]
    return predictor.predict(X), getattr(predictor, names[0])(X) if names else None

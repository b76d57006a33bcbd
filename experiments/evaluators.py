"""Scoring chosen columns with a predictor."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from featsift.datasets import Dataset
from featsift.experiments.errors import UsageError, check_name
from featsift.experiments.methods import import_class
from featsift.experiments.protocols import Split

#: Accuracy is in percent.
METRICS = {"classification": "accuracy", "regression": "mae"}


@dataclass(frozen=True)
class Evaluator:
    """A predictor for each task, and the parameters that configs and overrides have set."""

    name: str
    label: str
    targets: dict[str, str]
    params: dict[str, Any]

    @classmethod
    def from_config(cls, config: dict[str, Any]) -> Self:
        params = dict(config)
        if "name" not in params:
            raise UsageError(f"An evaluator's config needs a name, and has {', '.join(params)}.")
        name, targets = params.pop("name"), {task: params.pop(task) for task in METRICS if task in params}
        return cls(name, params.pop("label", name), targets, params)

    @property
    def variant(self) -> str:
        """The name, with any parameters."""
        return " ".join([self.name, *(f"{key}={value}" for key, value in sorted(self.params.items()))])

    def check(self, task: str) -> None:
        """Refuse unknown parameters, and bad values where the predictor can tell."""
        if task not in self.targets:
            raise UsageError(f"Evaluator {self.name} names no predictor for {task}.")
        for name in self.params:
            check_name(f"{self.name} parameter", name, import_class(self.targets[task])().get_params())
        predictor = self.build(task, seed=0)
        if hasattr(predictor, "_parameter_constraints"):
            try:
                predictor._validate_params()
            except ValueError as error:
                raise UsageError(f"Evaluator {self.name}: {error}") from error

    def build(self, task: str, seed: int) -> Any:
        predictor = import_class(self.targets[task])()
        # SVC has a random_state, but draws from it only to fit probabilities.
        if "random_state" in predictor.get_params() and not isinstance(predictor, SVC):
            predictor.set_params(random_state=seed)
        return predictor.set_params(**self.params)


def evaluate(
    predictor: Any, dataset: Dataset, split: Split, columns: NDArray[Any]
) -> tuple[dict[str, float], dict[str, NDArray[Any]]]:
    """Fit a scaler and the predictor on the training rows. Score and predict the other parts."""

    def table(rows: NDArray[Any]) -> NDArray[np.float64]:
        return dataset.X[np.ix_(rows, np.sort(columns))].astype(np.float64)

    model = make_pipeline(StandardScaler(copy=False), predictor).fit(
        table(split.train), dataset.y[split.train]
    )
    scores, predictions = {}, {}
    for part, rows in (("validation", split.validation), ("test", split.test)):
        predicted, truth = model.predict(table(rows)), dataset.y[rows]
        each = 100.0 * (predicted == truth) if dataset.task == "classification" else np.abs(predicted - truth)
        scores[part], predictions[part] = float(each.mean()), predicted
    return scores, predictions

"""Splitting rows. A split depends on dataset, protocol, seed and fold alone."""

from dataclasses import dataclass, fields
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from featsift.datasets import Dataset
from featsift.experiments.errors import UsageError

Rows = NDArray[np.intp]


class Split(NamedTuple):
    train: Rows
    validation: Rows
    test: Rows


@dataclass
class Protocol:
    """How rows are split.

    The test part is ``test_fraction`` of the rows, or one of ``folds``. The validation part is
    ``validation_fraction`` of the rest. With ``use_provided``, a provider's split is kept, and the end of its
    training part is for validation, so that every seed has the same rows.
    """

    name: str
    test_fraction: float = 0.2
    validation_fraction: float = 0.1
    folds: int | None = None
    stratify: bool = True
    use_provided: bool = False
    max_train_rows: int | None = None

    def check(self) -> None:
        for name in ("test_fraction", "validation_fraction"):
            if not 0 < getattr(self, name) < 1:
                raise UsageError(f"protocol.{name} must lie between 0 and 1, not {getattr(self, name)}.")
        for name in ("folds", "max_train_rows"):
            if getattr(self, name) is not None and getattr(self, name) < 2:
                raise UsageError(f"protocol.{name} must be at least 2, not {getattr(self, name)}.")
        if self.folds and self.use_provided:
            raise UsageError("A protocol cannot both draw folds and keep a provided split.")

    def spec(self) -> dict[str, Any]:
        """The name, and the settings that are not at their defaults."""
        return {f.name: getattr(self, f.name) for f in fields(self) if getattr(self, f.name) != f.default}

    def is_fixed(self, provided_train: int | None) -> bool:
        return self.use_provided and provided_train is not None

    def split(self, dataset: Dataset, seed: int, fold: int = 0) -> Split:
        n_rows = len(dataset.y)
        if self.is_fixed(dataset.provided_train):
            rest, test = np.split(np.arange(n_rows), [dataset.provided_train or 0])
        else:
            stratified = self.stratify and dataset.task == "classification"
            rows = _shuffle(dataset.y if stratified else np.zeros(n_rows), seed)
            if self.folds:
                test = np.array_split(rows, self.folds)[fold]
            else:
                test = rows[: int(self.test_fraction * n_rows)]
            rest = rows[~np.isin(rows, test)]
        n_train = len(rest) - max(1, round(self.validation_fraction * len(rest)))
        if n_train < 2 or not len(test):
            raise UsageError(f"{n_rows} rows are too few for a training, a validation and a test part.")
        return Split(rest[:n_train][: self.max_train_rows], rest[n_train:], test)


def _shuffle(strata: NDArray[Any], seed: int) -> Rows:
    """A random order in which any stretch has each stratum in proportion, to within a row or so."""
    rng = np.random.default_rng(seed)
    places = np.empty(len(strata))
    for stratum in np.unique(strata):
        members = np.flatnonzero(strata == stratum)
        places[members] = (rng.permutation(len(members)) + rng.random()) / len(members)
    return np.argsort(places, kind="stable")

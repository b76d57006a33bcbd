"""The base class of selectors that first learn from a table without its labels."""

from abc import abstractmethod
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils.validation import check_array

from featsift.base import Array, Learning, Readouts, Selector
from featsift.scaling import to_unit_range


class PretrainedSelector(Selector):
    """A selector whose first phase needs no labels, so that one pretraining serves many fits.

    A subclass writes ``_pretrain``, and a ``_rank`` that reads ``self.pretraining_``. Both get the features
    that vary in the pretraining table, as float32, scaled so that they span [0, 1] there. The harness
    pretrains once for all selectors with equal ``pretraining_spec()``.
    """

    _learning: ClassVar[Learning] = "semi-supervised"
    #: The parameters that the pretraining depends on.
    _pretraining_params: tuple[str, ...] = ()

    @abstractmethod
    def _pretrain(self, X: Array) -> Readouts:
        """Learn from every sample, and return named arrays."""

    def pretraining_spec(self) -> dict[str, Any]:
        """Every setting that the read-outs depend on, as JSON values."""
        return {name: getattr(self, name) for name in self._pretraining_params}

    def pretrain(self, X: ArrayLike) -> Readouts:
        """Do the half of ``fit`` that needs no labels, and return named arrays for ``fit_from``."""
        self.check_params()
        table = check_array(X, dtype=[np.float64, np.float32], ensure_min_samples=2, input_name="X")
        bounds = np.array([table.min(axis=0), table.max(axis=0)], dtype=np.float64)
        if (bounds[0] == bounds[1]).all():
            raise ValueError("Every feature of X is constant: there is nothing to rank.")
        return self._pretrain(to_unit_range(table, bounds)) | {"bounds": bounds}

    def fit(self, X: ArrayLike, y: ArrayLike | None = None) -> Self:
        """Rank the features of ``X``. Samples match by position. NaN or None in ``y`` is a missing label."""
        table, target = self._validate(X, y)  # first, so that bad labels cost no pretraining
        return self._finish(table, target, self.pretrain(table))

    def fit_from(self, X: ArrayLike, y: ArrayLike | None, readouts: Readouts) -> Self:
        """Finish ``fit`` from a pretraining with the same spec, on any samples of the same features."""
        return self._finish(*self._validate(X, y), readouts)

    def _finish(self, table: Array, target: Array, readouts: Readouts) -> Self:
        bounds = readouts["bounds"]
        if bounds.shape[1] != table.shape[1]:
            raise ValueError(f"X has {table.shape[1]} features, but the pretraining had {bounds.shape[1]}.")
        self._varies = bounds[0] < bounds[1]
        self.pretraining_ = readouts
        return self._fit(to_unit_range(table, bounds), target, self._rank)

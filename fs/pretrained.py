"""The base class of selectors that first learn from a table without its labels."""

from abc import abstractmethod
from copy import copy
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike

from featsift.arrays import NUMBER
from featsift.base import Array, Learning, Readouts, Selector
from featsift.encoding import Encoding
from featsift.inputs import Table, read_table
from featsift.scaling import to_unit_range


class PretrainedSelector(Selector):
    """A selector whose first phase needs no labels, so that one pretraining serves many fits.

    A subclass writes ``_pretrain``, and a ``_rank`` that reads ``self.pretraining_``. Both get the features
    that vary in the pretraining table, as float32, scaled so that they span [0, 1] there. The harness
    pretrains once for all selectors with equal ``pretraining_spec()``.

    ``pretrain`` has no labels, so it encodes a many-valued category by its commonest values, and ``fit_from``
    keeps that encoding. ``fit`` encodes it by the target, and so ranks it better.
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
        reader = copy(self)  # reading notes the table's features, and this selector may be fitted on others
        return self._pretrain_encoded(reader._encode_table(read_table(reader, X)), reader)

    def _pretrain_encoded(self, table: Array, reader: Selector) -> Readouts:
        """``reader`` is the selector that encoded the table."""
        bounds = np.array([table.min(axis=0), table.max(axis=0)], dtype=np.float64)
        if (bounds[0] == bounds[1]).all():
            raise reader._nothing_to_rank(on_labelled=False)
        readouts = self._pretrain(to_unit_range(table, bounds)) | {"bounds": bounds}
        if reader._encoding is not None:
            readouts |= {"encoding_kinds": reader._kinds, "encoding_plan": reader._encoding.plan}
        return readouts

    def fit(self, X: ArrayLike, y: ArrayLike | None = None) -> Self:
        """Rank the features of ``X``. Samples match by position. NaN or None in ``y`` is a missing label."""
        table, target = self._validate(X, y)  # first, so that bad labels cost no pretraining
        return self._finish(table, target, self._pretrain_encoded(table, self))

    def fit_from(self, X: ArrayLike, y: ArrayLike | None, readouts: Readouts) -> Self:
        """Finish ``fit`` from a pretraining with the same spec, on any samples of the same features."""
        plan = readouts.get("encoding_plan")
        self._encoding = None if plan is None else Encoding.from_plan(plan)
        self._kinds = readouts.get("encoding_kinds", np.full(readouts["bounds"].shape[1], NUMBER))
        table, target = self._read_inputs(X, y, kinds=self._kinds)
        return self._finish(self._encode_as_pretrained(table), target, readouts)

    def _encode_as_pretrained(self, table: Table) -> Array:
        if self._encoding is not None:
            return self._encoding(table.values)
        # The pretraining saw no missing value, so it has no column for an indicator.
        return table.values if table.is_plain else Encoding.of_medians(table.values)(table.values)

    def _finish(self, table: Array, target: Array, readouts: Readouts) -> Self:
        bounds = readouts["bounds"]
        self._varies = bounds[0] < bounds[1]
        self.pretraining_ = readouts
        return self._fit(to_unit_range(table, bounds), target, self._rank)

"""What ``featsift.select`` returns."""

from collections.abc import Sequence
from copy import deepcopy
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from featsift.experiments.errors import as_value_errors
from featsift.experiments.select.assessment import Assessment
from featsift.experiments.select.findings import as_text, gather
from featsift.frames import is_frame, is_polars, take_columns


class SelectionResult:
    """The chosen features of a table, and how well they predict held-out samples. Printing it sums that up.

    Attributes
    ----------
    selected : list
        The chosen features, best first, by the frame's own labels.
    """

    def __init__(self, assessment: Assessment, inputs: Sequence[str] = ()) -> None:
        self._assessment, self._inputs, self._findings = assessment, inputs, gather(assessment)
        self._columns = [assessment.problem.column(feature) for feature in assessment.features]
        self.selected = [each.name if each.label is None else each.label for each in self._columns]

    def to_dict(self) -> dict[str, Any]:
        """What ``featsift select --format json`` prints."""
        return deepcopy(self._findings)

    def transform(self, frame: Any) -> Any:
        """The chosen columns of a pandas or polars frame, unchanged and best first.

        A chosen feature that is the frame's index stays its index.
        """
        if not is_frame(frame):
            raise ValueError(
                f"transform takes a pandas or polars DataFrame, and not a {type(frame).__name__}."
            )
        labels, places = list(frame.columns), []
        for column, label in zip(self._columns, self.selected, strict=True):
            if labels.count(label) > 1:
                raise ValueError(f"The frame has several columns called {label!r}. Rename them.")
            if label in labels:
                places.append(labels.index(label))
            elif column.label is not None or self._inputs or is_polars(frame):
                raise ValueError(f"The frame has no column {label!r}, which was selected.")
        return take_columns(frame, np.array(places, int))

    def report(self, folder: str | Path) -> Path:
        """Write ``report.html``, ``ranking.csv`` and ``reduced.csv``, and return the path of the first.

        The report has the score at every K, so if one K was given, the selection runs again.
        """
        from featsift.experiments.select.files import check_folder, write_files  # only this needs matplotlib

        with as_value_errors():
            check_folder(Path(folder), self._inputs)
        if (request := self._assessment.request).k and not request.all_sizes:
            self._assessment = Assessment(self._assessment.problem, replace(request, all_sizes=True))
        return write_files(Path(folder), self._assessment, self._findings)[0]

    def __repr__(self) -> str:
        return as_text(self._findings)

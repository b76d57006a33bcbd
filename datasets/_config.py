"""What a dataset's YAML file says."""

from dataclasses import dataclass, field
from typing import Any


class DatasetError(Exception):
    """A dataset cannot be had, or is not what its config says. ``reason`` is short enough for a footnote."""

    def __init__(self, message: str, reason: str | None = None) -> None:
        super().__init__(message)
        self.reason = reason or message


@dataclass
class File:
    """One file, at ``path`` below the mirror or the cache.

    It comes from ``url``, or is the ARFF file of the OpenML dataset ``openml_id``; with neither, it cannot be
    downloaded. ``sha256`` is of the content, so a ``.gz`` file is unzipped first.
    """

    path: str
    url: str | None = None
    openml_id: int | None = None
    sha256: str | None = None


@dataclass
class Copy:
    """One way to get a dataset. ``note`` says how it differs from the copy that a paper used.

    ``rows`` is the copy's length, where that is not the config's.
    """

    format: str
    files: list[File] = field(default_factory=list)
    options: dict[str, Any] = field(default_factory=dict)
    note: str | None = None
    rows: int | None = None


@dataclass
class Sample:
    """The first so many rows, or with ``balanced`` a fixed random draw, as even as the classes allow."""

    rows: int
    balanced: bool = False


@dataclass
class DatasetConfig:
    """A dataset. ``shape`` and ``classes`` are checked against every copy.

    ``provided_train`` says that the provider's training rows are that many at the top, and the rest its test
    rows. ``keep`` takes only the first so many rows of each of these two parts. ``sample`` takes part of a
    table that has no provided split. Generated data may say that its first ``relevant`` columns, and no
    others, bear on the target.
    """

    name: str
    label: str
    task: str
    shape: list[int]
    copies: list[Copy]
    classes: int | None = None
    provided_train: int | None = None
    keep: list[int] | None = None
    sample: Sample | None = None
    note: str | None = None
    credit: str = ""
    domain: str = ""
    relevant: int | None = None

    @property
    def rows(self) -> int:
        """How many rows are used."""
        return self.sample.rows if self.sample else sum(self.keep or self.shape[:1])

"""Splitting a user's table, which may have groups, a fixed split, text, gaps and unlabelled rows."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

from featsift.base import Array
from featsift.datasets import Dataset
from featsift.encoding import CATEGORY, NUMBER, Encoding
from featsift.experiments.data.problem import PARTS
from featsift.experiments.data.protocols import Indices, Protocol, Split, samples_of_classes
from featsift.experiments.data.tables import Table
from featsift.experiments.data.views import View
from featsift.experiments.errors import UsageError


@dataclass(frozen=True, kw_only=True)
class TableView(View):
    """``dataset`` is the table as numbers, and ``sources`` has the table's column for each of its own.

    ``spare`` are the rows without a label that belong with the training rows.
    """

    given: Split
    spare: Indices
    sources: Array
    names: list[str]
    groups: Array | None

    @classmethod
    def of(cls, protocol: Protocol, table: Table, seed: int, fold: int) -> Self:
        split = split_table(protocol, table, seed, fold)
        spare = ~table.labelled
        if table.groups is not None:  # group 0 is that of the unlabelled rows which name none
            spare &= ~np.isin(table.groups, table.groups[np.concatenate([split.validation, split.test])])
        if table.parts is not None:
            spare &= ~(table.parts > PARTS.index("train"))
        shared = protocol.shared_pretraining_seed is not None  # then every row is seen, without its label
        kinds = np.where(table.textual, CATEGORY, NUMBER)
        encoding = Encoding(table.X if shared else table.X[split.train], kinds)
        numbers = Dataset(encoding(table.X), table.y, table.task)
        rows = np.flatnonzero(spare)
        return cls(
            protocol,
            numbers,
            seed,
            fold,
            given=split,
            spare=rows,
            sources=encoding.sources,
            names=table.names,
            groups=table.groups,
        )

    @cached_property
    def split(self) -> Split:
        return self.given

    @cached_property
    def shown(self) -> Indices:
        rows, most = super().shown, self.protocol.unlabelled
        if self.protocol.shared_pretraining_seed is not None:
            return rows
        room = None if most is None else most - (len(rows) - len(self.labelled))
        return np.concatenate([rows, self.spare[:room]])


def split_table(protocol: Protocol, table: Table, seed: int, fold: int) -> Split:
    """The protocol splits the groups as it would rows, each under its commonest class."""
    whole, rows = replace(protocol, max_train_rows=None, scored_classes=None), np.flatnonzero(table.labelled)
    if table.parts is None:
        train, validation, test = _by_groups(whole, table, rows, seed, fold)
    else:
        train, validation, test = (rows[table.parts[rows] == place] for place in range(len(PARTS)))
        if protocol.validation_fraction and not len(validation):
            count = len(train if table.groups is None else np.unique(table.groups[train]))
            share = max(protocol.validation_fraction, 1.5 / count)
            drawing = replace(whole, test_fraction=share, validation_fraction=0)
            train, _, validation = _by_groups(drawing, table, train, seed, fold)
    if protocol.scored_classes is not None:
        test = samples_of_classes(test, table, protocol.scored_classes, "scored_classes")
    return Split(train[: protocol.max_train_rows], validation, test)


def _by_groups(protocol: Protocol, table: Table, rows: Indices, seed: int, fold: int) -> Split:
    if table.groups is None:
        parts = protocol.split(Dataset(rows, table.y[rows], table.task), seed, fold)
        return Split(*(rows[part] for part in parts))
    members = pd.factorize(table.groups[rows])[0]
    pairs = pd.DataFrame({"group": members, "y": table.y[rows]}).value_counts().reset_index()
    commonest = pairs.drop_duplicates("group").sort_values("group")["y"].to_numpy()
    try:
        parts = protocol.split(Dataset(commonest, commonest, table.task), seed, fold)
    except UsageError as error:
        raise UsageError(str(error).replace("samples", "groups")) from error
    places = (pd.Index(part).get_indexer(members) for part in parts)
    return Split(*(rows[each >= 0][np.argsort(each[each >= 0], kind="stable")] for each in places))

"""Splitting a user's table, which may have groups, times, a fixed split, text, gaps and unlabelled rows."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self, cast

import numpy as np
import pandas as pd

from featsift.base import Array
from featsift.datasets import Dataset
from featsift.encoding import Encoding
from featsift.experiments.data.problem import PARTS
from featsift.experiments.data.protocols import Indices, Protocol, Split, samples_of_classes
from featsift.experiments.data.split_rules import SplitRule
from featsift.experiments.data.tables import TableDataset
from featsift.experiments.data.views import View, hides_anything
from featsift.experiments.errors import UsageError
from featsift.target import Task

# The names of the papers' protocols start with these.
_PAPERS = ("gradenfs", "gfs")


@dataclass(frozen=True, kw_only=True)
class TableView(View):
    """``dataset`` is the table as numbers, and ``sources`` has the table's column for each of its own.

    ``spare`` are the rows without a label that belong with the training rows.
    """

    given: Split
    spare: Indices
    sources: Array
    names: list[str]
    rule: SplitRule

    @classmethod
    def of(cls, protocol: Protocol, table: TableDataset, seed: int, fold: int) -> Self:
        rule = _rule_under(protocol, table)
        split = split_table(protocol, table, seed, fold)
        spare = ~table.labelled & rule.apart_from(np.concatenate([split.validation, split.test]))
        if table.parts is not None:
            spare &= ~(table.parts > PARTS.index("train"))
        encoding, X = _encoded(protocol, table, rule, split.train, seed)
        numbers = Dataset(X, table.y, table.task)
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
            rule=rule,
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


def _rule_under(protocol: Protocol, table: TableDataset) -> SplitRule:
    """A paper's protocol and a fixed split follow only what the user has said about the samples."""
    if table.parts is None and (table.rule.is_ordered_by_user or not protocol.name.startswith(_PAPERS)):
        return table.rule
    kind = "shuffled" if table.groups is None else "groups"
    return SplitRule(kind, None, "", np.arange(len(table.y)), table.groups)


def _encoded(
    protocol: Protocol, table: TableDataset, rule: SplitRule, train: Indices, seed: int
) -> tuple[Encoding, Array]:
    """Every sample as numbers. Categories get target means only if no training label is to be hidden."""
    if protocol.shared_pretraining_seed is not None:  # then every sample is seen, without its label
        encoding = Encoding(table.X, table.kinds)
        return encoding, encoding.training
    y = None if hides_anything(protocol) else table.y[train]
    encoding = Encoding(table.X[train], table.kinds, y, cast(Task, table.task), seed, *rule.inner(train))
    X = encoding(table.X)
    X[train] = encoding.training
    return encoding, X


def split_table(protocol: Protocol, table: TableDataset, seed: int, fold: int) -> Split:
    whole, rule = replace(protocol, max_train_rows=None, scored_classes=None), _rule_under(protocol, table)
    rows = rule.order[table.labelled[rule.order]]
    if rule.times is not None:
        train, validation, test = _in_order(whole, table, rows, seed, fold)
    elif table.parts is None:
        train, validation, test = _by_groups(whole, table, rule.groups, rows, seed, fold)
    else:
        train, validation, test = (rows[table.parts[rows] == place] for place in range(len(PARTS)))
        if protocol.validation_fraction and not len(validation):
            count = len(train if table.groups is None else np.unique(table.groups[train]))
            share = max(protocol.validation_fraction, 1.5 / count)
            drawing = replace(whole, test_fraction=share, validation_fraction=0)
            train, _, validation = _by_groups(drawing, table, table.groups, train, seed, fold)
    if protocol.scored_classes is not None:
        test = samples_of_classes(test, table, protocol.scored_classes, "scored_classes")
    return Split(train[: protocol.max_train_rows], validation, test)


def _in_order(protocol: Protocol, table: TableDataset, rows: Indices, seed: int, fold: int) -> Split:
    """A split in time or in blocks. The validation part is cut from the training part in the same way."""
    rule, validation = table.rule, rows[:0]
    if not protocol.folds:
        train, test = rule.hold_out(rows, protocol.test_fraction, seed)
    elif fold < len(folds := rule.folds(rows, table.y, False, protocol.folds, seed)):
        train, test = folds[fold]
    else:
        raise UsageError(f"The samples have too few distinct times for {protocol.folds} folds.")
    if protocol.validation_fraction and len(train):
        train, validation = rule.hold_out(train, protocol.validation_fraction, seed)
    if len(train) < 2 or not len(test):
        raise UsageError(f"{len(rows)} samples are too few to split by {rule.kind}. Try split_by: shuffled.")
    return Split(np.random.default_rng(seed).permutation(train), validation, test)


def _by_groups(
    protocol: Protocol, table: TableDataset, groups: Array | None, rows: Indices, seed: int, fold: int
) -> Split:
    """The protocol splits the groups as it would samples, each under its commonest class."""
    if groups is None:
        parts = protocol.split(Dataset(rows, table.y[rows], table.task), seed, fold)
        return Split(*(rows[part] for part in parts))
    members = pd.factorize(groups[rows])[0]
    pairs = pd.DataFrame({"group": members, "y": table.y[rows]}).value_counts().reset_index()
    commonest = pairs.drop_duplicates("group").sort_values("group")["y"].to_numpy()
    try:
        parts = protocol.split(Dataset(commonest, commonest, table.task), seed, fold)
    except UsageError as error:
        raise UsageError(str(error).replace("samples", "groups")) from error
    places = (pd.Index(part).get_indexer(members) for part in parts)
    return Split(*(rows[each >= 0][np.argsort(each[each >= 0], kind="stable")] for each in places))

"""From a file to the features, the target and the way to split the samples."""

from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from scipy import sparse

from featsift.base import Array
from featsift.datasets.tables import (
    Column,
    Reading,
    Sheet,
    TableError,
    join_labels,
    loose,
    read_dates,
    read_numbers,
    read_sheet,
)
from featsift.encoding import CATEGORY, DATE, NUMBER
from featsift.experiments.data.categories import settled_codes, word_codes
from featsift.experiments.data.copies import hash_rows, interpolated_samples
from featsift.experiments.data.dependence import Sketch
from featsift.experiments.data.identifiers import has_id_name, is_category_code, why_useless
from featsift.experiments.data.roles import Roles, listed_columns
from featsift.experiments.data.split_rules import SplitRule
from featsift.experiments.data.structure import Clues, find_structure
from featsift.experiments.data.targets import find_target, note_unlabelled, refuse_censored, target_of
from featsift.target import Task

_BLOCK_ROWS = 2048
PARTS = ("train", "validation", "test")
_PART_WORDS = {"training": "train", "val": "validation", "valid": "validation", "dev": "validation"}
_PART_WORDS |= {"testing": "test"}


@dataclass
class SelectionProblem:
    """``values`` has the features, sorted by name so that their order in the file changes nothing.

    NaN is a missing value, and ``kinds`` are those of ``Encoding``. Sparse ``values`` are a CSR array, and
    have no ``columns``. ``y`` holds codes of ``classes`` or the regression target, and NaN for an unlabelled
    sample. ``groups`` are only those that the user named. ``context`` and ``target`` are the other columns of
    the reduced table. ``included`` are the features that must be kept.
    """

    source: str
    names: list[str]
    columns: list[Column]
    values: Any
    kinds: Array
    target: Column
    task: Task
    y: Array
    classes: list[str]
    groups: Array | None
    rule: SplitRule
    context: list[Column]
    left_out: dict[str, str]
    notes: list[str]
    parts: Array | None
    included: list[int]

    @property
    def textual(self) -> Array:
        return self.kinds == CATEGORY

    @property
    def labelled(self) -> Array:
        return ~np.isnan(self.y)

    @property
    def is_sparse(self) -> bool:
        return sparse.issparse(self.values)

    def column(self, feature: int) -> Column:
        if self.is_sparse:
            return Column(self.names[feature], self.values[:, [feature]].toarray().ravel())
        return self.columns[feature]


def load_problem(source: str, reading: Reading, roles: Roles) -> SelectionProblem:
    """Read a file, or ``openml:ID``."""
    own = replace(reading, target=None) if roles.labels else reading
    return make_problem(read_sheet(source, own, roles.verbatim), reading, roles)


def make_problem(
    sheet: Sheet, reading: Reading, roles: Roles, include: Sequence[str] = (), hashes: Array | None = None
) -> SelectionProblem:
    """Give the sheet's columns their roles. The problem takes the columns over, so a sheet serves once.

    If the sheet has only some of the features, ``hashes`` stand for each sample's values in all of them.
    """
    if not (name := reading.target or sheet.target):
        names = ", ".join(repr(column.name) for column in sheet.columns[-12:])
        raise TableError(f"Name the column to predict with --target. The last in {sheet.source} are {names}.")
    ids = _named_ids(sheet, name, reading, roles)
    target = find_target(sheet, name)
    group, split, time = (
        sheet.find(given, f"--{option}") if (given := getattr(roles, option)) else None
        for option in ("group", "split", "time")
    )
    drop, keep, text = (
        listed_columns(sheet, getattr(roles, option), f"--{option}") for option in ("drop", "keep", "text")
    )
    included = listed_columns(sheet, include, "--include")
    keep |= included
    if target in (group, time, *drop, *included):
        raise TableError(
            f"{target.name!r} is the target, so it cannot also be dropped or included, or be the"
            " group or the time."
        )

    others = {target, group, split, *drop, *sheet.extras, *ids}
    candidates = [column for column in sheet.columns if column not in others]
    coded = [each for each in candidates if each not in keep and has_id_name(each, each is sheet.columns[0])]
    for column in coded:
        if is_category_code(column):
            column.cells, column.nominal = column.text, True
        elif column is not time:
            ids.append(column)
    identifiers, unnamed = set(ids), [column for column in ids if not column.name]
    candidates = [column for column in candidates if column not in identifiers]
    sheet.name_apart()
    target_as_written = replace(target)
    features, dates, left_out = _features(sheet, candidates, target, text, keep, reading, roles)
    ids += [column for column, reason in left_out.items() if reason == "an identifier"]
    left_out = dict.fromkeys([column for column in ids if column is not group], "an identifier") | left_out
    _require_features(sheet, features, left_out)

    values = _side_by_side(list(features.values()))
    task, y, classes = target_of(sheet, target, reading, roles, target in text, values)
    if task == "regression":
        refuse_censored(target, features)
    note_unlabelled(sheet, target_as_written, y, reading)
    groups = _groups(sheet, group, reading, y) if group else None
    hashes = hash_rows(values) if hashes is None else hashes
    sketch = Sketch(features, y, task == "classification", hashes)
    if roles.split_by == "auto" and not split and len(made := interpolated_samples(sketch)):
        y[made] = np.nan
        sketch = Sketch(features, y, task == "classification", hashes)
        sheet.notes.append(
            f"{len(made):,} rows lie on the line between two others of their class, as oversampling by SMOTE"
            " makes them. They count as unlabelled. --split-by shuffled keeps their labels."
        )
    unused = [*(each for each in left_out if left_out[each] not in ("constant", "empty")), *drop]
    unused += [each for each in (time,) if each and each not in features and each not in unused]
    numbers = _numbers_of_unused(sheet, unused, reading, dates)
    if time and time not in numbers and (time not in features or (time.is_text and time not in dates)):
        raise TableError(
            f"--time needs dates or numbers that vary, and {time.name!r} holds {time.word(0)!r}."
        )
    clues = Clues(sketch, unused, numbers, set(dates), keep | text, reading)
    rule, subject, clock = find_structure(clues, roles.split_by, group, groups, time)

    before = list(features)
    if subject in features and len(features) > 1:
        del features[subject]
        left_out[subject] = "an identifier"
        ids.append(subject)
    if clock and clock in left_out and clock not in drop:  # a counter of time has a trend, as a date has
        del left_out[clock]
        clock.cells = features[clock] = numbers[clock]
    columns = sorted(features, key=_by_name)
    if lost := [column.name for column in included if column not in features]:
        raise TableError(f"--include {lost[0]!r} is not a feature: it is dropped, constant, or the group.")
    context = [
        *[each for each in ids if (each not in unnamed or each is sheet.ids) and each not in features][:1],
        *filter(None, [group, subject]),
    ]
    return SelectionProblem(
        sheet.source,
        [column.name for column in columns],
        columns,
        values if columns == before else _side_by_side([features[column] for column in columns]),
        np.array([DATE if each in dates else CATEGORY if each.is_text else NUMBER for each in columns]),
        target,
        task,
        y,
        classes,
        groups,
        rule,
        list(dict.fromkeys(context)),
        {column.name: reason for column, reason in left_out.items()},
        sheet.notes,
        _parts(sheet, split, reading, y, groups) if split else None,
        [place for place, column in enumerate(columns) if column in included],
    )


def _by_name(column: Column) -> tuple[str, str]:
    return loose(column.name), column.name


def _named_ids(sheet: Sheet, target: str, reading: Reading, roles: Roles) -> list[Column]:
    """The column of sample ids, if the file or the user names one. A file of labels is joined by it."""
    if roles.labels:
        labels = read_sheet(roles.labels, Reading(target, encoding=reading.encoding), roles.verbatim)
        return [join_labels(sheet, labels, target, roles.id)]
    if roles.id:
        return [sheet.find(roles.id, "--id")]
    return [sheet.ids] if sheet.ids else []


def _features(
    sheet: Sheet,
    candidates: list[Column],
    target: Column,
    text: set[Column],
    keep: set[Column],
    reading: Reading,
    roles: Roles,
) -> tuple[dict[Column, Array], dict[Column, Array], dict[Column, str]]:
    """The values of the features, those of the dates, and why the other candidates are left out."""
    plain = [each for each in candidates if each not in text and (each.date_format or not each.nominal)]
    dates = read_dates(sheet, plain, reading)
    numbers = read_numbers(
        sheet,
        [each for each in (*candidates, target) if not (each.nominal or each in text or each in dates)],
        reading,
    )
    written = {column: column.cells for column in numbers}
    for column, cells in numbers.items():
        column.cells = cells

    features, left_out, parsed = {}, {}, numbers | dates
    for column in sorted(candidates, key=_by_name):
        cells = parsed[column] if column in parsed else word_codes(column, reading, None)[0]
        if reason := why_useless(column, cells, column in keep or column in dates):
            left_out[column] = reason
            column.cells = written.get(column, column.cells)  # 007 stays 007
        else:
            features[column] = (
                cells if column in parsed else settled_codes(sheet, column, reading, roles.case)[0]
            )
    return features, dates, left_out


def _require_features(sheet: Sheet, features: Collection[Column], left_out: dict[Column, str]) -> None:
    if not features:
        reasons = "; ".join(f"{column.name!r} is {reason}" for column, reason in list(left_out.items())[:5])
        raise TableError(f"{sheet.source} has no column to choose from besides the target. {reasons}")


def _numbers_of_unused(
    sheet: Sheet, unused: list[Column], reading: Reading, dates: dict[Column, Array]
) -> dict[Column, Array]:
    """Columns that are not features may still order the samples. Those with dates are added to ``dates``.

    A fault in one of them is no reason to refuse the table, or to write a note.
    """
    numbers: dict[Column, Array] = {}
    quiet = replace(sheet, notes=[], missing_words=set())
    for column in unused:
        with suppress(TableError):
            dates |= (found := read_dates(quiet, [column], reading))
            numbers |= found or read_numbers(quiet, [column], reading)
    return numbers


def _side_by_side(columns: list[Array]) -> Array:
    """As ``np.column_stack``, but by blocks of rows that stay in the processor's cache."""
    matrix = np.empty((len(columns[0]), len(columns)))
    for start in range(0, len(matrix), _BLOCK_ROWS):
        rows = slice(start, start + _BLOCK_ROWS)
        for place, column in enumerate(columns):
            matrix[rows, place] = column[rows]
    return matrix


def _groups(sheet: Sheet, column: Column, reading: Reading, y: Array) -> Array:
    """Unlabelled rows need no group, and share one."""
    codes, _ = word_codes(column, reading, "ignore")
    if (lacking := np.isnan(codes) & ~np.isnan(y)).any():
        raise TableError(f"{sheet.where(column, int(lacking.argmax()))}: the row has no group.")
    return np.nan_to_num(codes + 1).astype(int)


def _parts(sheet: Sheet, column: Column, reading: Reading, y: Array, groups: Array | None) -> Array:
    """Each row's place in ``PARTS``. An unlabelled row that names none is a training row."""
    codes, words = word_codes(column, reading, "ignore")
    parts = np.where(np.isnan(codes) & np.isnan(y), 0, -1)
    for code, word in enumerate(words):
        if (part := _PART_WORDS.get(word, word)) in PARTS:
            parts[codes == code] = PARTS.index(part)
    if (parts < 0).any():
        row = int(parts.argmin())
        raise TableError(
            f"{sheet.where(column, row)}: a part is train, validation or test, not {column.word(row)!r}."
        )
    if groups is not None:
        rows = np.flatnonzero(~np.isnan(y))
        _, firsts, members = np.unique(groups[rows], return_index=True, return_inverse=True)
        if len(strays := rows[parts[rows] != parts[rows][firsts][members]]):
            raise TableError(f"{sheet.where(column, int(strays[0]))}: its group is in another part too.")
    return parts

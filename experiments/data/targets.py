"""Reading the target of a user's table, and refusing the kinds of target that are not supported."""

import re
from collections.abc import Collection, Sequence

import numpy as np

from featsift.base import Array
from featsift.datasets.tables import Column, Reading, Sheet, TableError, loose
from featsift.experiments.data.categories import target_codes
from featsift.experiments.data.roles import Roles
from featsift.target import Task, infer_task, read_target

FEWEST_LABELS = 10
_EVENT = re.compile(r"(\w+ )?(event|censor\w*|dead|death|died)( \w+)?")
_DURATION = re.compile(r"(\w+ )?(fu)?time( to \w+)?|duration|(surv\w*|follow.?up|os|pfs)( \w+)?")


def several_targets(names: Sequence[str]) -> TableError:
    listed = " and ".join(map(repr, names))
    if len(names) == 2 and any(_EVENT.fullmatch(loose(name)) or loose(name) == "status" for name in names):
        return TableError(
            f"{listed} make a survival target, and survival analysis is not supported. Select for one"
            " outcome, such as an event before a fixed time."
        )
    return TableError(
        f"The target has the columns {listed}, and multi-output targets are not supported. Select for one"
        " column at a time."
    )


def find_target(sheet: Sheet, name: str) -> Column:
    parts = name.split(",")
    if not sheet.matching(name) and len(parts) > 1 and all(map(sheet.matching, parts)):
        raise several_targets(parts)
    return sheet.find(name, "--target")


def refuse_censored(target: Column, features: Collection[Column]) -> None:
    """A time to an event is no regression target if another column says that some times are censored."""
    if not _DURATION.fullmatch(name := loose(target.name)):
        return
    for column in features:
        other = loose(column.name)
        is_event = _EVENT.fullmatch(other) or (other == "status" and name != "duration")
        if is_event and len(set(column.factorize()[1]) - {""}) == 2:
            raise TableError(
                f"{several_targets([target.name, column.name])} If no time is censored, leave"
                f" {column.name!r} out with --drop."
            )


def target_of(
    sheet: Sheet, column: Column, reading: Reading, roles: Roles, named_as_text: bool, X: Array
) -> tuple[Task, Array, list[str]]:
    cells, classes = (
        target_codes(sheet, column, reading, roles.case, named_as_text)
        if column.is_text
        else (column.cells, [])
    )
    count, asked = int((~np.isnan(cells)).sum()), "classification" if classes else roles.task
    if classes and roles.task == "regression":
        raise TableError(f"--task regression needs numbers, and {column.name!r} holds {classes[0]!r}.")
    if count < FEWEST_LABELS:
        raise TableError(
            f"{column.name!r} has {count} labelled rows. A held-out score needs {FEWEST_LABELS}."
        )
    if np.nanmin(cells) == np.nanmax(cells):
        raise TableError(
            f"{column.name!r} has the same value in every labelled row, so no column can predict it."
        )
    if asked == "auto" and not (asked := infer_task(cells, X) or ""):
        values = np.unique(cells[~np.isnan(cells)])
        raise TableError(
            f"{column.name!r} has {len(values)} whole values from {values[0]:g} to {values[-1]:g},"
            " which could be classes or a regression target. Say --task classification or --task regression."
        )
    target, y = read_target(cells, asked), cells.copy()  # type: ignore[arg-type]
    y[target.labelled] = target.values
    if target.task == "regression":
        return target.task, y, []
    classes = classes or [f"{each:g}" for each in np.unique(cells[target.labelled])]
    sizes = np.bincount(target.values)
    if (sizes > 1).sum() < 2 or sizes[sizes == 1].sum() > count / 2:
        raise TableError(
            f"{column.name!r} has {len(sizes)} classes in {count} rows, too few of which have a second row"
            " to be tested on. If it is a regression target, use --task regression."
        )
    if len(lone := np.flatnonzero(sizes == 1)):
        row = int(np.argmax(y == lone[0]))
        message = (
            f"{sheet.where(column, row)}: the class {classes[lone[0]]!r} has no other row, so it cannot be"
            " both learnt and tested. Mend it if it is a slip, or name it with --missing to leave the row"
            " unlabelled."
        )
        if len(lone) > 1:
            message += f" {len(lone) - 1} more classes have one row."
        if not column.is_text:
            message += " If this is a regression target, use --task regression."
        raise TableError(message)
    return target.task, y, classes


def note_unlabelled(sheet: Sheet, target: Column, y: Array, reading: Reading) -> None:
    """Say which words were taken for no label, other than blanks and those that the user named."""
    if not (target.is_text and np.isnan(y).any()):
        return
    codes, words = target.factorize()
    for code, count in enumerate(np.bincount(codes[np.isnan(y)])):
        if count and words[code] and words[code] not in reading.missing:
            sheet.notes.append(
                f"{target.name!r} is {words[code]!r} in {count} of the rows, which are unlabelled."
            )

"""From a file to the features, the target and the groups."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from featsift.base import Array
from featsift.datasets.tables import (
    Column,
    Reading,
    Sheet,
    TableError,
    join_labels,
    loose,
    read_numbers,
    read_sheet,
)
from featsift.experiments.data.categories import settled_codes, target_codes, word_codes
from featsift.experiments.data.identifiers import has_id_name, repeated_ids, why_useless
from featsift.target import Task, read_target

FEWEST_LABELS = 10
_BLOCK_ROWS = 2048
PARTS = ("train", "validation", "test")
_PART_WORDS = {"training": "train", "val": "validation", "valid": "validation", "dev": "validation"}
_PART_WORDS |= {"testing": "test"}


@dataclass(frozen=True)
class Roles:
    """What the user has said about the columns. All but ``split`` are options of ``featsift select``."""

    task: str = "auto"
    labels: str | None = None
    id: str | None = None
    group: str | None = None
    drop: Sequence[str] = ()
    keep: Sequence[str] = ()
    text: Sequence[str] = ()
    case: str | None = None
    split: str | None = None

    @property
    def verbatim(self) -> list[str]:
        """The names of the columns whose cells are labels, even where they look like numbers."""
        listed = [name for each in self.text for name in (each, *each.split(","))]
        return [*listed, *filter(None, [self.id, self.group, self.split])]


@dataclass
class Problem:
    """``values`` has the features, sorted by name so that their order in the file changes nothing.

    NaN is a missing value, and ``textual`` features hold codes. ``y`` holds codes of ``classes`` or the
    regression target, and NaN for an unlabelled sample. ``context`` and ``target`` are the other columns of
    the reduced table.
    """

    source: str
    columns: list[Column]
    values: Array
    textual: Array
    target: Column
    task: Task
    y: Array
    classes: list[str]
    groups: Array | None
    context: list[Column]
    left_out: dict[str, str]
    notes: list[str] = field(default_factory=list)
    parts: Array | None = None

    @property
    def names(self) -> list[str]:
        return [column.name for column in self.columns]

    @property
    def labelled(self) -> Array:
        return ~np.isnan(self.y)


def load_problem(source: str, reading: Reading, roles: Roles) -> Problem:
    """Read a file, or ``openml:ID``."""
    own = replace(reading, target=None) if roles.labels else reading
    return make_problem(read_sheet(source, own, roles.verbatim), reading, roles)


def make_problem(sheet: Sheet, reading: Reading, roles: Roles) -> Problem:
    """Give the sheet's columns their roles. The problem takes the columns over, so a sheet serves once."""
    source = sheet.source
    if not (name := reading.target or sheet.target):
        names = ", ".join(repr(column.name) for column in sheet.columns[-12:])
        raise TableError(f"Name the column to predict with --target. The last in {source} are {names}.")
    ids = [sheet.ids] if sheet.ids else []
    if roles.labels:
        labels = read_sheet(roles.labels, Reading(name, encoding=reading.encoding), roles.verbatim)
        ids = [join_labels(sheet, labels, name, roles.id)]
    elif roles.id:
        ids = [sheet.find(roles.id, "--id")]
    target = sheet.find(name, "--target")
    group = sheet.find(roles.group, "--group") if roles.group else None
    split = sheet.find(roles.split, "--split") if roles.split else None
    drop, keep, text = (
        _listed(sheet, getattr(roles, option), f"--{option}") for option in ("drop", "keep", "text")
    )
    if target in (group, *drop):
        raise TableError(f"{target.name!r} is the target, so it cannot also be dropped or be the group.")

    others = {target, group, split, *drop, *sheet.extras}
    candidates = [column for column in sheet.columns if column not in others]
    ids += [each for each in candidates if each not in keep and has_id_name(each, each is sheet.columns[0])]
    identifiers = set(ids)
    candidates = [column for column in candidates if column not in identifiers]
    unnamed = [column for column in ids if not column.name]
    sheet.name_apart()
    numbers = read_numbers(
        sheet, [each for each in (*candidates, target) if not (each.nominal or each in text)], reading
    )

    target_as_written = replace(target)
    written = {column: column.cells for column in numbers}
    for column, cells in numbers.items():
        column.cells = cells

    left_out, values = {column.name: "an identifier" for column in ids if column is not group}, {}
    for column in sorted(candidates, key=lambda column: (loose(column.name), column.name)):
        cells = numbers[column] if column in numbers else word_codes(column, reading, None)[0]
        if reason := why_useless(column, cells, column in keep):
            left_out[column.name] = reason
            if reason == "an identifier":
                ids.append(column)
            column.cells = written.get(column, column.cells)  # 007 stays 007
        else:
            values[column] = (
                cells if column in numbers else settled_codes(sheet, column, reading, roles.case)[0]
            )
    if not values:
        reasons = "; ".join(f"{name!r} is {reason}" for name, reason in list(left_out.items())[:5])
        raise TableError(f"{source} has no column to choose from besides the target. {reasons}")

    task, y, classes = _target(sheet, target, reading, roles, target in text)
    _note_unlabelled(sheet, target_as_written, y, reading)
    context = [
        *[each for each in ids if each not in unnamed or each is sheet.ids][:1],
        *filter(None, [group]),
    ]
    groups = _groups(sheet, group, reading, y) if group else None
    return Problem(
        source,
        list(values),
        _side_by_side(list(values.values())),
        np.array([column.is_text for column in values]),
        target,
        task,
        y,
        classes,
        groups,
        list(dict.fromkeys(context)),
        left_out,
        sheet.notes if group else sheet.notes + repeated_ids(list(dict.fromkeys(ids)), reading),
        _parts(sheet, split, reading, y, groups) if split else None,
    )


def _side_by_side(columns: list[Array]) -> Array:
    """As ``np.column_stack``, but by blocks of rows that stay in the processor's cache."""
    matrix = np.empty((len(columns[0]), len(columns)))
    for start in range(0, len(matrix), _BLOCK_ROWS):
        rows = slice(start, start + _BLOCK_ROWS)
        for place, column in enumerate(columns):
            matrix[rows, place] = column[rows]
    return matrix


def _listed(sheet: Sheet, given: Sequence[str], option: str) -> set[Column]:
    """An option's value is a column's name, or several with commas between them."""
    names = [name for each in given for name in ([each] if sheet.matching(each) else each.split(","))]
    return {column for name in names for column in sheet.matching(name) or [sheet.find(name, option)]}


def _target(
    sheet: Sheet, column: Column, reading: Reading, roles: Roles, named_as_text: bool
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


def _note_unlabelled(sheet: Sheet, target: Column, y: Array, reading: Reading) -> None:
    """Say which words were taken for no label, other than blanks and those that the user named."""
    if not (target.is_text and np.isnan(y).any()):
        return
    codes, words = target.factorize()
    for code, count in enumerate(np.bincount(codes[np.isnan(y)])):
        if count and words[code] and words[code] not in reading.missing:
            sheet.notes.append(
                f"{target.name!r} is {words[code]!r} in {count} of the rows, which are unlabelled."
            )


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

"""Deciding how a table's samples must be split, from what the user has said and what the data shows."""

from typing import NamedTuple

import numpy as np

from featsift.base import Array
from featsift.datasets.tables import Column, Reading, TableError
from featsift.experiments.data.copies import exact_copies, joined, near_copies
from featsift.experiments.data.dependence import Sketch
from featsift.experiments.data.sequences import Ordering, find_blocks, find_time, in_time
from featsift.experiments.data.split_rules import SplitRule
from featsift.experiments.data.subjects import find_subjects, is_identifier


class Clues(NamedTuple):
    """``unused`` are the columns that are not features, and ``numbers`` the values of those that have any.

    The user has said that the ``vouched`` columns are features.
    """

    sketch: Sketch
    unused: list[Column]
    numbers: dict[Column, Array]
    dates: set[Column]
    vouched: set[Column]
    reading: Reading


class _Grouping(NamedTuple):
    """``members`` says who stays together, as the subject of a sentence."""

    codes: Array
    column: Column | None
    members: str
    is_identifier: bool = False


def find_structure(
    clues: Clues, asked: str, group: Column | None, groups: Array | None, time: Column | None
) -> tuple[SplitRule, Column | None, Column | None]:
    """The rule, the column that turns out to identify subjects, and the column of times."""
    sketch = clues.sketch
    if (group and asked == "shuffled") or (time and asked not in ("auto", "time")):
        raise TableError(f"--split-by {asked} contradicts --{'time' if time else 'group'}. Give only one.")
    if asked == "shuffled":
        return SplitRule("shuffled", None, "Rows are shuffled, as was asked.", sketch.order), None, None

    subjects = None
    if group and groups is not None:
        subjects = _Grouping(groups, group, f"Rows that share {group.name!r}")
    elif asked in ("auto", "groups"):
        subjects = _subjects(clues)
    codes = subjects.codes if subjects else None
    identifier = subjects.column if subjects and subjects.is_identifier else None
    kind, ordering = _ordering(clues, asked, time, codes)
    if kind != "time":  # in time, copies share their time, and so their side
        subjects = _with_copies(sketch, subjects)
    if asked == "groups" and not subjects:
        raise TableError("--split-by groups found no groups. Name their column with --group.")

    order = sketch.order
    if subjects:  # equal samples of different groups must not be left in the file's order
        order = order[np.lexsort([subjects.codes[order], _tie_codes(sketch)])]
    together = f"{subjects.members} stay on one side of every split." if subjects else ""
    if not ordering:
        if not subjects:
            reason = "Rows are shuffled, since none were found to depend on each other."
            return SplitRule("shuffled", None, reason, order), None, None
        name = subjects.column.name if subjects.column else None
        return SplitRule("groups", name, together, order, subjects.codes), identifier, None

    name, by_user = ordering.column.name if ordering.column else None, bool(time) or asked == kind
    why = "as was asked" if by_user else "since neighbouring rows depend on each other"
    if kind == "time":
        reason = f"Rows are split in time by {name!r}, {why}: the past is trained on, and the future tested."
    else:
        reason = f"Rows are split into contiguous blocks{f' along {name!r}' if name else ''}, {why}."
    codes = subjects.codes if subjects else None
    rule = SplitRule(kind, name, f"{reason} {together}".strip(), order, codes, *ordering[1:], by_user)
    return rule, identifier, ordering.column if kind == "time" else None


def _tie_codes(sketch: Sketch) -> Array:
    """Along ``sketch.order``, a rising code that only equal labelled samples share."""
    labelled = np.flatnonzero(np.isin(sketch.order, sketch.samples))
    differs = np.ones(sketch.n_samples, bool)
    differs[labelled[1:]] = (np.diff(sketch.hashes) != 0) | (np.diff(sketch.y) != 0)
    return differs.cumsum()


def _for_all_samples(sketch: Sketch, codes: Array) -> Array:
    """From codes for the labelled samples. Each of the others is a group of its own."""
    whole = codes.max() + 1 + np.arange(sketch.n_samples)
    whole[sketch.samples] = codes
    return whole


def _subjects(clues: Clues) -> _Grouping | None:
    sketch = clues.sketch
    unused = [each for each in clues.unused if each not in clues.dates]
    features = [each for each in sketch.features if each not in clues.dates and each not in clues.vouched]
    dates = [sketch.features[each] for each in clues.dates if each in sketch.features]
    clocks = [np.arange(sketch.n_samples), *dates, *clues.numbers.values()]
    if found := find_subjects(sketch, unused, features, clocks, clues.reading):
        shared = f"part of their {found.column.name!r}" if found.in_part else repr(found.column.name)
        members = f"Rows that share {shared} are taken for one subject's, and"
        return _Grouping(found.codes, found.column, members, is_identifier(found, sketch))
    if (codes := near_copies(sketch)) is not None:
        return _Grouping(_for_all_samples(sketch, codes), None, "Rows that are near-copies of each other")
    return None


def _with_copies(sketch: Sketch, subjects: _Grouping | None) -> _Grouping | None:
    if (copies := exact_copies(sketch)) is None:
        return subjects
    copies = _for_all_samples(sketch, copies)
    if subjects is None:
        return _Grouping(copies, None, "Exact copies of a row")
    codes = joined(subjects.codes, copies)
    # Samples that are equal by chance could chain most subjects into one group.
    is_chained = np.bincount(codes).max() > max(len(codes) / 3, int(np.bincount(subjects.codes).max()))
    return subjects if is_chained else subjects._replace(codes=codes)


def _ordering(
    clues: Clues, asked: str, time: Column | None, subjects: Array | None
) -> tuple[str, Ordering | None]:
    sketch = clues.sketch
    numbers = {
        each: cells for each, cells in sketch.features.items() if each in clues.dates or not each.is_text
    }
    numbers |= clues.numbers
    if asked == "time" and not time:
        if len(clues.dates) != 1:
            raise TableError("--split-by time needs the column of times. Name it with --time.")
        (time,) = clues.dates
    if time:
        return "time", in_time(sketch, time, numbers[time], subjects)
    if asked == "auto" and (found := find_time(sketch, numbers, clues.dates, subjects)):
        return "time", found
    if asked != "groups" and (found := find_blocks(sketch, clues.numbers, subjects, asked == "blocks")):
        return "blocks", found
    return "", None

"""Joining a file of labels to a table, by sample id."""

from dataclasses import replace
from itertools import product

import numpy as np
import pyarrow as pa

from featsift.datasets.tables._sheet import Column, Sheet, TableError, loose


def join_labels(sheet: Sheet, labels: Sheet, target: str, id_name: str | None) -> Column:
    """Add the columns of ``labels`` to the extras of ``sheet``, and return its column of ids."""
    wanted = labels.find(target, "--target")
    ours, theirs = _id_columns(sheet, labels, wanted, id_name)
    rows: dict[str, int] = {}
    names = wanted.words
    for row, each in enumerate(theirs.words.tolist()):
        if each and names[rows.setdefault(each, row)] != names[row]:
            raise TableError(f"{labels.where(theirs, row)}: {each!r} is listed again, with another label.")
    found = np.array([rows.get(each, -1) for each in ours.words.tolist()])
    if lost := ours.words[found < 0].tolist():
        sheet.notes.append(f"{len(lost)} of the samples, such as {lost[0]!r}, are not in {labels.source}.")
    if unused := sorted(rows.keys() - set(ours.words.tolist())):
        sheet.notes.append(
            f"{len(unused)} of the labels' ids, such as {unused[0]!r}, are not in {sheet.source}."
        )
    if sheet.matching(target):
        raise TableError(f"--target: both {sheet.source} and {labels.source} have {target!r}. Remove one.")
    for column in labels.columns:
        if column is not theirs and column.name and not sheet.matching(column.name):
            if column.is_text:
                cells = column.cells.take(pa.array(found, mask=found < 0)).fill_null("")
            else:
                cells = np.where(found < 0, np.nan, column.cells[found])
            sheet.extras.append(replace(column, cells=cells))
            sheet.columns.append(sheet.extras[-1])
    sheet.notes += labels.notes
    return ours


def _id_columns(sheet: Sheet, labels: Sheet, target: Column, name: str | None) -> tuple[Column, Column]:
    """The pair with most values in common. The table's column is its first, or is named in both files."""
    theirs = [column for column in labels.columns if column is not target]
    shared = {loose(column.name) for column in theirs}
    ours = [column for column in sheet.columns if column is sheet.columns[0] or loose(column.name) in shared]
    if name:
        if not sheet.matching(name):
            labels.find(name, "--id")
        ours, theirs = sheet.matching(name) or ours, labels.matching(name) or theirs
    values = {column: set(column.factorize()[1]) - {""} for column in (*ours, *theirs)}
    common = {pair: len(values[pair[0]] & values[pair[1]]) for pair in product(ours, theirs)}
    if max(common.values(), default=0) < 2:
        examples = [f"{each.source} starts with {each.columns[0].word(0)!r}" for each in (sheet, labels)]
        raise TableError(
            f"The two files have no sample ids in common: {', and '.join(examples)}. Name the column with"
            " --id, or use --transpose if the samples are columns."
        )
    best = [pair for pair, count in common.items() if count == max(common.values())]
    # Row numbers match each other whatever the order of the rows. They are taken unasked only if both files
    # saved the same index.
    indexes = sheet.columns[0], labels.columns[0]
    if (
        indexes in best
        and not any(each.name for each in indexes)
        and values[indexes[0]] == values[indexes[1]]
    ):
        if _is_row_number(*indexes):
            sheet.notes.append(f"{labels.source} is joined by the row numbers that both files start with.")
        return indexes
    best = [pair for pair in best if name or sheet.unit == "column" or not _is_row_number(*pair)]
    if len(best) != 1:
        raise TableError(
            f"It is not clear which column of {labels.source} holds the sample ids. Name it with --id."
        )
    return best[0]


def _is_row_number(*pair: Column) -> bool:
    named_alike = (
        pair[0].name and loose(pair[0].name) == loose(pair[1].name) and "unnamed" not in loose(pair[0].name)
    )
    return not named_alike and all(np.strings.isdigit(column.words).all() for column in pair)

"""Encoding the categories of a text column as numbers."""

import re
from collections import defaultdict
from collections.abc import Iterable

import numpy as np

from featsift.base import Array
from featsift.datasets.tables import Column, Reading, Sheet, TableError, is_blank, tidy

_YES_OR_NO = {"true", "false", "yes", "no", "y", "n", "t", "f"}
# The codes that each spelling could be one of: regions and countries, elements, or either in lower case.
_CODES_LIKE = {"NA": r"[A-Z][A-Z&/-]{1,5}", "Na": r"[A-Z][a-z]?", "na": r"[a-z]{2}|apac|emea|latam"}


def word_codes(
    column: Column, reading: Reading, case: str | None, na_is_category: bool | None = None
) -> tuple[Array, list[str]]:
    """Each sample's code, NaN if it is missing, and the sorted categories that the codes stand for.

    Unless ``na_is_category`` says, NA is one where the source declares it or the other words are like it.
    """
    codes, written = column.factorize()
    na = _na_spelling(written, reading)
    if na and na_is_category is None:
        na_is_category = column.nominal or _is_among_codes(na, _known(written, reading))
    kept = na if na_is_category else None
    words = [
        "" if word != kept and is_blank(word, reading) else " ".join(tidy(word).split()) for word in written
    ]
    if case == "ignore" or _is_yes_or_no(filter(None, words)):
        words = [word.casefold() for word in words]
    levels = sorted(set(filter(None, words)), key=lambda word: (word.casefold(), word))
    places = {word: place for place, word in enumerate(levels)}
    return np.array([places.get(word, np.nan) for word in words], np.float64)[codes], levels


def settled_codes(
    sheet: Sheet, column: Column, reading: Reading, case: str | None, na_is_category: bool | None = None
) -> tuple[Array, list[str]]:
    """As ``word_codes``, but ask about words that differ only in case: they may be slips, or genotypes."""
    codes, levels = word_codes(column, reading, case, na_is_category)
    spellings = defaultdict(list)
    for place, word in enumerate(levels):
        spellings[word.casefold()].append(place)
    for places in spellings.values():
        if len(places) > 1 and not (case or column.nominal):
            rare, *_, usual = sorted(places, key=lambda place: (codes == place).sum())
            raise TableError(
                f"{sheet.where(column, int(np.argmax(codes == rare)))}: {levels[rare]!r} differs from"
                f" {levels[usual]!r} only in case. Say --case ignore if they are one value, or --case keep"
                " if they are two."
            )
    return codes, levels


def target_codes(
    sheet: Sheet, column: Column, reading: Reading, case: str | None, named_as_text: bool
) -> tuple[Array, list[str]]:
    """As ``settled_codes``, with a note if NA is a class, and a question if it may be one."""
    places, written = column.factorize()
    if not (na := _na_spelling(written, reading)):
        return settled_codes(sheet, column, reading, case)
    others = _known(written, reading)
    could_be_class = any(re.search(r"[^\W\d]", word) for word in others) and not _is_yes_or_no(others)
    among_codes, marks_gaps = _is_among_codes(na, others), na in sheet.missing_words
    if column.nominal or (could_be_class and (named_as_text or (among_codes and not marks_gaps))):
        sheet.notes.append(f"{na!r} is a class of {column.name!r}. If it means no label, say --missing {na}.")
        return settled_codes(sheet, column, reading, case, na_is_category=True)
    if could_be_class and (among_codes or not (marks_gaps or "" in written)):
        raise TableError(
            f"{sheet.where(column, int(np.argmax(places == written.index(na))))}: {na!r} could be a class, or"
            f" mean no label. Say --missing {na} if it means no label, or name the column with --text if it"
            " is a class."
        )
    return settled_codes(sheet, column, reading, case, na_is_category=False)


def _na_spelling(words: list[str], reading: Reading) -> str | None:
    """How the column writes NA, unless the user has said that it is missing."""
    return next((na for na in _CODES_LIKE if na in words and na not in reading.missing), None)


def _known(words: list[str], reading: Reading) -> list[str]:
    return [word for word in words if not is_blank(word, reading)]


def _is_yes_or_no(words: Iterable[str]) -> bool:
    return all(word.casefold() in _YES_OR_NO for word in words)


def _is_among_codes(na: str, others: list[str]) -> bool:
    """Whether most of the other words are short codes, written as this NA is."""
    alike = [word for word in others if re.fullmatch(_CODES_LIKE[na], word)]
    return 2 * len(alike) > len(others) and max(map(len, alike)) > 1 and not _is_yes_or_no(others)

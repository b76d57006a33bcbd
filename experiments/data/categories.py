"""Encoding the categories of a text column as numbers."""

from collections import defaultdict

import numpy as np
import pandas as pd

from featsift.base import Array
from featsift.datasets.tables import Column, Reading, Sheet, TableError, is_blank, tidy

_YES_OR_NO = {"true", "false", "yes", "no", "y", "n", "t", "f"}


def word_codes(column: Column, reading: Reading, case: str | None) -> tuple[Array, list[str]]:
    """Each sample's code, NaN if it is missing, and the sorted categories that the codes stand for."""
    codes, words = pd.factorize(column.words.astype(object))
    words = [None if is_blank(word, reading) else " ".join(tidy(word).split()) for word in words]
    if case == "ignore" or {word.casefold() for word in words if word} <= _YES_OR_NO:
        words = [word and word.casefold() for word in words]
    levels = sorted(set(filter(None, words)), key=lambda word: (word.casefold(), word))
    places = {word: place for place, word in enumerate(levels)}
    return np.array([places.get(word, np.nan) for word in words], float)[codes], levels


def settled_codes(
    sheet: Sheet, column: Column, reading: Reading, case: str | None
) -> tuple[Array, list[str]]:
    """As ``word_codes``, but ask about words that differ only in case: they may be slips, or genotypes."""
    codes, levels = word_codes(column, reading, case)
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

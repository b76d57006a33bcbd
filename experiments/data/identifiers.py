"""Columns that are not features: identifiers, free text and constants."""

import math
import re

import numpy as np

from featsift.base import Array
from featsift.datasets.tables import Column, loose

_FEWEST_VALUES = 10
_SAMPLED_CELLS = 1000
_SEVERAL_SAMPLES, _MANY_SAMPLES = 8, 20
_ID_NAME = re.compile(r"(?i:(^|[\W_])(id|uuid)$|^id[\W_]|^unnamed: ?\d+$)|[a-z]I[Dd]$")
# These name an identifier only if no value repeats.
_KEY_NAME = re.compile(
    r"(?i)(^|[\W_])(no|nr|number|code|key|index|row|sample|patient|subject|record|mrn)\.?$"
)
_FRACTION = re.compile(r"-?\d*[.,]\d*[1-9]\d*")
_ROW_NAMES = ("", "index", "row", "no", "no.", "#")


def has_id_name(column: Column, first: bool) -> bool:
    """Whether the name is that of an identifier. A column with fractions never is one."""
    if not (_ID_NAME.search(column.name) or (first and loose(column.name) in _ROW_NAMES)):
        return False
    words = column.factorize()[1]
    return len(words) > 2 and not any(map(_FRACTION.fullmatch, words))


def why_useless(column: Column, cells: Array, kept: bool) -> str | None:
    if not column.is_text and _starts_like_a_measurement(cells):
        return None
    known = cells[~np.isnan(cells)]
    distinct = np.unique(known)
    if len(distinct) + (len(known) < len(cells)) < 2:
        return "constant" if len(known) else "empty"
    if kept or len(known) < _FEWEST_VALUES:
        return None
    if not column.is_text:
        # Whole numbers that lie this close would repeat by chance, unless they were handed out.
        crowded = np.ptp(distinct) < len(cells) * max(1, len(cells) / 30)
        once_each = len(distinct) == len(cells) and (distinct == distinct.round()).all()
        return "an identifier" if once_each and (crowded or _KEY_NAME.search(column.name)) else None
    if len(distinct) == len(known):
        return "an identifier"
    return "text that seldom repeats" if len(distinct) > max(_FEWEST_VALUES, len(known) / 2) else None


def _starts_like_a_measurement(cells: Array) -> bool:
    """Whether the first cells vary, with a fraction, a gap or a repeat among them. It saves sorting all."""
    for count in (_FEWEST_VALUES, _SAMPLED_CELLS):
        start = cells[:count].tolist()
        distinct = {value for value in start if not math.isnan(value)}
        if len(distinct) > 1 and (len(distinct) < len(start) or any(value % 1 for value in distinct)):
            return True
    return False


def is_category_code(column: Column) -> bool:
    """Whether a column that is named like an identifier has few values, with many samples each."""
    codes, words = column.factorize()
    return has_few_values(len(words), len(codes))


def has_few_values(n_values: int, n_samples: int) -> bool:
    return n_samples >= n_values * (_MANY_SAMPLES if n_values >= _FEWEST_VALUES else _SEVERAL_SAMPLES)

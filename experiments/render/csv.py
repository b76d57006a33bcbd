"""The one CSV writer."""

import re

import pandas as pd

# A spreadsheet runs text that starts with one of these characters, unless it is a signed number.
_FORMULA = re.compile(r"^(?![-+][\d.]*(?:[eE][-+]?\d+)?\Z)(?=[=+\-@\t\r])")


def as_csv(frame: pd.DataFrame, decimals: int | None = 4) -> str:
    """Text that would run as a formula gets a leading apostrophe, in the cells and in the header."""
    safe = (frame if decimals is None else frame.round(decimals)).replace(_FORMULA, "'", regex=True)
    header = [_FORMULA.sub("'", str(name)) for name in frame.columns]
    return safe.to_csv(index=False, header=header, lineterminator="\n")

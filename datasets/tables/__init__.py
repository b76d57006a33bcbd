"""Reading a user's own table, in whichever form it was saved."""

from featsift.datasets.tables._formats import read_sheet
from featsift.datasets.tables._labels import join_labels
from featsift.datasets.tables._numbers import is_blank, read_numbers
from featsift.datasets.tables._sheet import BYTES_PER_CELL, Column, Reading, Sheet, TableError, loose, tidy

__all__ = [
    "BYTES_PER_CELL",
    "Column",
    "Reading",
    "Sheet",
    "TableError",
    "is_blank",
    "join_labels",
    "loose",
    "read_numbers",
    "read_sheet",
    "tidy",
]

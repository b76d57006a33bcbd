"""Reading a user's own table, in whichever form it was saved."""

from featsift.datasets.tables._dates import read_dates
from featsift.datasets.tables._formats import read_sheet, read_table
from featsift.datasets.tables._frames import sheet_from_frame
from featsift.datasets.tables._labels import join_labels
from featsift.datasets.tables._memory import BYTES_PER_CELL, available_memory
from featsift.datasets.tables._notation import is_blank
from featsift.datasets.tables._numbers import read_numbers
from featsift.datasets.tables._sheet import Column, Reading, Sheet, TableError, loose, tidy
from featsift.datasets.tables._sparse import SparseSheet

__all__ = [
    "BYTES_PER_CELL",
    "Column",
    "Reading",
    "Sheet",
    "SparseSheet",
    "TableError",
    "available_memory",
    "is_blank",
    "join_labels",
    "loose",
    "read_dates",
    "read_numbers",
    "read_sheet",
    "read_table",
    "sheet_from_frame",
    "tidy",
]

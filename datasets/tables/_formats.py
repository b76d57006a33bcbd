"""From a file's name to its reader."""

import lzma
import warnings
import zipfile
import zlib
from collections.abc import Callable
from pathlib import Path

from featsift.datasets import fetch_openml
from featsift.datasets.compression import OPENERS
from featsift.datasets.tables import _grids, _typed
from featsift.datasets.tables._sheet import Reading, Sheet, TableError

_READERS: dict[str, Callable[[Path, Reading], Sheet]] = {
    **dict.fromkeys([".csv", ".tsv", ".tab", ".txt", ".dat", ".data", ""], _grids.delimited),
    **dict.fromkeys([".xlsx", ".xlsm"], _grids.workbook),
    **dict.fromkeys([".parquet", ".pq"], _typed.parquet),
    **dict.fromkeys([".svm", ".svmlight", ".libsvm"], _typed.svmlight),
    ".arff": _typed.arff,
    ".mat": _typed.mat,
    ".npz": _typed.npz,
}


def read_sheet(source: str, reading: Reading) -> Sheet:
    """``source`` is a path, or ``openml:ID``."""
    path = _from_openml(source.partition(":")[2]) if source.lower().startswith("openml:") else Path(source)
    if not path.is_file():
        raise TableError(f"{source} is {'a folder' if path.is_dir() else 'not a file'}.")
    suffix = (path.with_suffix("") if path.suffix.lower() in OPENERS else path).suffix.lower()
    if suffix not in _READERS:
        raise TableError(
            f"{source} does not end like a table. The endings are {', '.join(filter(None, _READERS))}."
        )
    reader = _READERS[suffix]
    if reading.transpose and reader in (_typed.arff, _typed.svmlight):
        raise TableError(f"--transpose does not apply to {source}, whose format has a sample in each row.")
    try:
        with warnings.catch_warnings(action="ignore"):  # about styles and other things that are not read
            sheet = reader(path, reading)
    except (TableError, MemoryError, PermissionError):
        raise
    except (EOFError, zlib.error, lzma.LZMAError, zipfile.BadZipFile) as error:
        raise TableError(f"{source} is damaged, cut short, or not what its name says: {error}") from error
    except Exception as error:  # each parser has failures of its own
        raise TableError(f"{source} cannot be read as {suffix or 'text'}: {error}") from error
    if not len(sheet.places):
        raise TableError(f"{source} has no rows of data.")
    return sheet


def _from_openml(number: str) -> Path:
    if not number.isdecimal():
        raise TableError(f"OpenML's datasets go by number, as in openml:61, and not by {number!r}.")
    return fetch_openml(int(number))

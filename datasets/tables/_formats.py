"""From a file's name to its reader."""

import lzma
import warnings
import zipfile
import zlib
from collections.abc import Callable, Collection
from pathlib import Path

from featsift.datasets.compression import OPENERS
from featsift.datasets.tables._delimited import read_delimited
from featsift.datasets.tables._matrices import read_matlab, read_npz, read_svmlight
from featsift.datasets.tables._memory import available_memory, size_text
from featsift.datasets.tables._sheet import Reading, Sheet, TableError
from featsift.datasets.tables._sparse import SparseSheet
from featsift.datasets.tables._typed import read_arff_table, read_parquet, read_spss, read_stata
from featsift.datasets.tables._workbooks import read_xls, read_xlsx

# These hold a grid of cells, with a table somewhere in it.
_GRIDS: dict[str, Callable[[Path, Reading, Collection[str]], Sheet]] = {
    **dict.fromkeys([".csv", ".tsv", ".tab", ".txt", ".dat", ".data", ""], read_delimited),
    **dict.fromkeys([".xlsx", ".xlsm"], read_xlsx),
    ".xls": read_xls,
}
_TYPED: dict[str, Callable[[Path, Reading], Sheet | SparseSheet]] = {
    **dict.fromkeys([".parquet", ".pq"], read_parquet),
    **dict.fromkeys([".svm", ".svmlight", ".libsvm"], read_svmlight),
    **dict.fromkeys([".sav", ".zsav"], read_spss),
    ".dta": read_stata,
    ".arff": read_arff_table,
    ".mat": read_matlab,
    ".npz": read_npz,
}
_NEVER_TRANSPOSED = (read_arff_table, read_svmlight, read_spss, read_stata)
_READ_AS_TEXT = (read_delimited, read_arff_table, read_svmlight)


def read_sheet(source: str, reading: Reading, verbatim: Collection[str] = ()) -> Sheet:
    """As ``read_table``, but a sparse table is made dense."""
    table = read_table(source, reading, verbatim)
    return table.dense() if isinstance(table, SparseSheet) else table


def read_table(source: str, reading: Reading, verbatim: Collection[str] = ()) -> Sheet | SparseSheet:
    """Read a path, or ``openml:ID``. An svmlight file or a sparse MATLAB matrix stays sparse.

    The target and the columns named in ``verbatim`` keep a file's own text, so that 1.10 differs from 1.1.
    Any other column of plain numbers is converted as it is read.
    """
    path = _from_openml(source.partition(":")[2]) if source.lower().startswith("openml:") else Path(source)
    suffix = _format_of(source, path, reading)
    try:
        with warnings.catch_warnings(action="ignore"):  # about styles and other things that are not read
            table = (
                _GRIDS[suffix](path, reading, verbatim) if suffix in _GRIDS else _TYPED[suffix](path, reading)
            )
    except TableError, PermissionError:
        raise
    except MemoryError as error:
        raise TableError(
            f"{source} does not fit in the memory that this process may have, of which"
            f" {size_text(available_memory())} is left. Take a sample of the rows."
        ) from error
    except UnicodeDecodeError as error:
        encoding = reading.encoding or error.encoding
        raise TableError(f"{source} is not {encoding} text. Name its encoding with --encoding.") from error
    except (EOFError, zlib.error, lzma.LZMAError, zipfile.BadZipFile) as error:
        raise TableError(f"{source} is damaged, cut short, or not what its name says: {error}") from error
    except Exception as error:  # each parser has failures of its own
        raise TableError(f"{source} cannot be read as {suffix or 'text'}: {error}") from error
    if not (table.matrix.shape[0] if isinstance(table, SparseSheet) else len(table.places)):
        raise TableError(f"{source} has no rows of data.")
    return table


def _format_of(source: str, path: Path, reading: Reading) -> str:
    """The ending that says the file's format, if the file can be read as it is."""
    if not path.is_file():
        raise TableError(f"{source} is {'a folder' if path.is_dir() else 'not a file'}.")
    compressed = path.suffix.lower() in OPENERS
    suffix = (path.with_suffix("") if compressed else path).suffix.lower()
    if not (reader := _GRIDS.get(suffix) or _TYPED.get(suffix)):
        endings = ", ".join(filter(None, [*_GRIDS, *_TYPED]))
        raise TableError(f"{source} does not end like a table. The endings are {endings}.")
    if compressed and reader not in _READ_AS_TEXT:
        raise TableError(f"{source} must be unpacked first. Only text files are read while compressed.")
    if reading.transpose and reader in _NEVER_TRANSPOSED:
        raise TableError(f"--transpose does not apply to {source}, whose format has a sample in each row.")
    return suffix


def _from_openml(number: str) -> Path:
    from featsift.datasets import fetch_openml

    if not number.isdecimal():
        raise TableError(f"OpenML's datasets go by number, as in openml:61, and not by {number!r}.")
    return fetch_openml(int(number))

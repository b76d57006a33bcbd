"""Opening a file that its name says is compressed."""

import bz2
import gzip
import lzma
import zipfile
from collections.abc import Callable
from pathlib import Path, PurePosixPath
from typing import IO, Any


def _open_zip(path: Path, mode: str) -> IO[bytes]:
    """The archive's only file. The hidden files that macOS adds do not count."""
    with zipfile.ZipFile(path) as archive:
        members = [each.filename for each in archive.infolist() if not each.is_dir()]
        names = [name for name in members if not PurePosixPath(name).name.startswith(".")]
        if len(names) != 1:
            raise ValueError(f"the archive holds {len(names)} files, and not one. Unpack the table.")
        return archive.open(names[0])


OPENERS: dict[str, Callable[[Path, str], Any]] = {
    ".gz": gzip.open,
    ".bz2": bz2.open,
    ".xz": lzma.open,
    ".zip": _open_zip,
}


def open_bytes(path: Path) -> IO[bytes]:
    """The content of a file, decompressed as it is read."""
    return OPENERS.get(path.suffix.lower(), Path.open)(path, "rb")

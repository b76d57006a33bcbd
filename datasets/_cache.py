"""Finding a dataset's files in the mirror or the cache, and filling the cache."""

import gzip
import hashlib
import os
import zlib
from collections.abc import Callable
from pathlib import Path

import platformdirs
from filelock import FileLock

from featsift.datasets._config import Copy, DatasetConfig, DatasetError, File
from featsift.datasets._download import download, download_openml
from featsift.datasets._readers import read

Found = tuple[Copy, list[Path]]


def cache_folder() -> Path:
    """``FEATSIFT_CACHE``, or else the platform's cache folder."""
    return Path(os.environ.get("FEATSIFT_CACHE") or platformdirs.user_cache_dir("featsift")).expanduser()


def locate(config: DatasetConfig) -> Found | None:
    """The first copy whose files are all on this machine. Nothing is downloaded or verified."""
    for copy in config.copies:
        paths = [_path(file) for file in copy.files]
        if all(path.exists() for path in paths):
            return copy, paths
    return None


def fetch(config: DatasetConfig) -> Found:
    """Return a verified copy and its files, downloading one only if there is none on this machine."""
    copy, paths = locate(config) or _download_any(config)
    for file, path in zip(copy.files, paths, strict=True):
        noted = _noted(path)
        expected = file.sha256 or (noted.read_text() if noted.exists() else None)
        if expected and (actual := _checksum(path, file)) != expected:
            raise DatasetError(
                f"{path} is damaged, or is another file: its SHA-256 checksum is {actual}, not {expected}."
                " Replace it, or remove it to have it downloaded."
            )
    return copy, paths


def _path(file: File) -> Path:
    mirror = os.environ.get("FEATSIFT_MIRROR")
    if mirror and (mirrored := Path(mirror).expanduser() / file.path).exists():
        return mirrored
    return cache_folder() / file.path


def _noted(path: Path) -> Path:
    """Where the checksum of a download is kept, when its config knows none."""
    return path.with_name(path.name + ".sha256")


def _checksum(path: Path, file: File) -> str:
    opener: Callable = gzip.open if file.path.endswith(".gz") else open
    try:
        with opener(path, "rb") as content:
            return hashlib.file_digest(content, "sha256").hexdigest()
    except (EOFError, gzip.BadGzipFile, zlib.error):
        return "that of a broken gzip file"


def _address(file: File) -> str | None:
    return f"the ARFF file of https://www.openml.org/d/{file.openml_id}" if file.openml_id else file.url


def _download_any(config: DatasetConfig) -> Found:
    cache_folder().mkdir(parents=True, exist_ok=True)
    lines = [f"Dataset {config.name} is not on this machine, and could not be downloaded."]
    with FileLock(cache_folder() / ".lock"):
        for copy in config.copies:
            missing = [file for file in copy.files if not _path(file).exists()]
            try:
                _download_copy(config, copy, missing)
                return copy, [_path(file) for file in copy.files]
            except DatasetError as error:
                lines.append(f"- {error}")
                lines.extend(
                    f"  Save {_address(file) or 'your copy'} as {cache_folder() / file.path}"
                    for file in missing
                )
    lines += ["Any one of these sources will do."] * (len(config.copies) > 1)
    lines.append("FEATSIFT_MIRROR may name another folder with the same layout.")
    raise DatasetError("\n".join(lines))


def _download_copy(config: DatasetConfig, copy: Copy, missing: list[File]) -> None:
    """Download beside the cache's files, and move them into place only when all have passed."""
    paths = {file.path: _path(file) for file in copy.files}
    partial = {file.path: paths[file.path].with_name("partial-" + paths[file.path].name) for file in missing}
    try:
        checksums = [_download_file(file, partial[file.path]) for file in missing]
        if not all(file.sha256 for file in missing):
            read(config, copy, list((paths | partial).values()))
        for file, checksum in zip(missing, checksums, strict=True):
            if not file.sha256:
                _noted(paths[file.path]).write_text(checksum)
            partial[file.path].replace(paths[file.path])
    finally:
        for path in partial.values():
            path.unlink(missing_ok=True)


def _download_file(file: File, destination: Path) -> str:
    destination.parent.mkdir(parents=True, exist_ok=True)
    try:
        if file.openml_id:
            download_openml(file.openml_id, destination, file.path)
        elif file.url:
            download(file.url, destination, file.path)
        else:
            raise DatasetError("it has no public address")
        checksum = _checksum(destination, file)
        if file.sha256 not in (None, checksum):
            raise DatasetError(f"its SHA-256 checksum is {checksum}, not {file.sha256}")
    except DatasetError as error:
        raise DatasetError(f"{file.path}: {error}.") from error
    return checksum

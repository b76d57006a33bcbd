"""Finding a dataset's files in the mirror or the cache, and filling the cache.

The modules that download are imported late, since a dataset that is on this machine needs no HTTP client.
"""

import errno
import gzip
import hashlib
import os
import zlib
from collections.abc import Callable
from pathlib import Path

import platformdirs
from filelock import FileLock

from featsift.datasets._config import Copy, DatasetConfig, DatasetError, File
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
                " Replace it, or remove it to have it downloaded.",
                f"{file.path} is damaged, or is another file.",
            )
    return copy, paths


def fetch_openml(openml_id: int) -> Path:
    """The ARFF file of any OpenML dataset, which is downloaded into the cache once."""
    from featsift.datasets._download import accept
    from featsift.datasets._openml import download_openml

    path = cache_folder() / "openml" / f"{openml_id}.arff"
    path.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(cache_folder() / ".lock"):
        if not path.exists():
            try:
                download_openml(openml_id, path, f"openml:{openml_id}")
            except DatasetError as error:
                raise DatasetError(f"openml:{openml_id} could not be downloaded: {error}.") from error
            accept(path)
    return path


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
    except EOFError, gzip.BadGzipFile, zlib.error:
        return "that of a broken gzip file"


def _address(file: File) -> str | None:
    return f"the ARFF file of https://www.openml.org/d/{file.openml_id}" if file.openml_id else file.url


def _download_any(config: DatasetConfig) -> Found:
    try:
        cache_folder().mkdir(parents=True, exist_ok=True)
        with FileLock(cache_folder() / ".lock"):
            return locate(config) or _download_first(config)  # another command may have held the lock
    except OSError as error:
        if error.errno not in (errno.EACCES, errno.EPERM, errno.EROFS):
            raise
        raise DatasetError(
            f"Dataset {config.name} is not on this machine, and the cache {cache_folder()} cannot be written"
            " to. FEATSIFT_CACHE may name another folder.",
            "the data could not be downloaded, as the cache cannot be written to.",
        ) from error


def _download_first(config: DatasetConfig) -> Found:
    """Try the copies in turn. If none can be had, say why, and how to bring one by hand."""
    from featsift.datasets._download import partial_path

    lines, causes = [f"Dataset {config.name} is not on this machine, and could not be downloaded."], []
    for copy in config.copies:
        try:
            _download_copy(config, copy)
            return copy, [_path(file) for file in copy.files]
        except DatasetError as error:
            lines.append(f"- {error}")
            if any(map(_address, copy.files)):
                causes.append(error.reason)
        for file in copy.files:
            if not (path := _path(file)).exists():
                if partial_path(path).exists():
                    lines.append(
                        f"  The next attempt goes on from {partial_path(path)}, unless you delete it."
                    )
                lines.append(f"  Save {_address(file) or 'your copy'} as {path}")
    if len(config.copies) > 1:
        lines.append("Any one of these sources will do.")
    lines.append("FEATSIFT_MIRROR may name another folder with the same layout.")
    cause = "; ".join(dict.fromkeys(each.removesuffix(".") for each in causes)) or "it has no public address"
    raise DatasetError("\n".join(lines), f"the data could not be downloaded: {cause}.")


def _download_copy(config: DatasetConfig, copy: Copy) -> None:
    """A file moves into place when it matches the config's checksum, or else when the copy has been read."""
    from featsift.datasets._download import accept, partial_path

    unchecked = []
    for file in copy.files:
        if not (path := _path(file)).exists():
            _download_file(file, path)
            if file.sha256:
                accept(path)
            else:
                unchecked.append(file)
    if unchecked:
        paths = [partial_path(_path(file)) if file in unchecked else _path(file) for file in copy.files]
        read(config, copy, paths)
    for file in unchecked:
        path = _path(file)
        _noted(path).write_text(_checksum(partial_path(path), file))
        accept(path)


def _download_file(file: File, path: Path) -> None:
    from featsift.datasets._download import download, partial_path
    from featsift.datasets._openml import download_openml

    def check(partial: Path) -> str | None:
        actual = _checksum(partial, file)
        return None if actual == file.sha256 else f"its SHA-256 checksum is {actual}, not {file.sha256}"

    try:
        if file.openml_id:
            download_openml(file.openml_id, path, file.path)
            if file.sha256 and (fault := check(partial_path(path))):
                raise DatasetError(fault)
        elif file.url:
            download(file.url, path, file.path, check if file.sha256 else None)
        else:
            raise DatasetError("it has no public address")
    except DatasetError as error:
        raise DatasetError(f"{file.path}: {error}.", str(error)) from error

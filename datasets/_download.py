"""Downloading one file, from where an earlier attempt or command left off."""

import json
import re
import sys
from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import chain
from pathlib import Path

import requests
import urllib3
from tqdm import tqdm

from featsift.datasets import _http
from featsift.datasets._config import DatasetError

#: Says what is wrong with a file's checksum, or gives None.
Check = Callable[[Path], str | None]

_WEB_PAGE = re.compile(rb"(\xef\xbb\xbf)?\s*(<\?xml[^>]*>\s*)?<(!doctype html|html|head|body)\b", re.I)


def partial_path(path: Path) -> Path:
    """Where the download of ``path`` is kept until it has passed its checks."""
    return path.with_name(f"partial-{path.name}")


def accept(path: Path) -> None:
    """Move a finished download into place."""
    partial_path(path).replace(path)
    _origin_path(partial_path(path)).unlink(missing_ok=True)


def download(url: str, path: Path, label: str, check: Check | None = None) -> None:
    """Complete the partial file of ``path``. A whole file that fails ``check`` is deleted."""
    transfer = _Transfer(url, partial_path(path), label, checked=check is not None)
    path.parent.mkdir(parents=True, exist_ok=True)
    if check and transfer.path.exists() and not check(transfer.path):
        return
    _http.persist(url, transfer.attempt)
    fault = check(transfer.path) if check else None
    if check and fault and transfer.resumed:  # its parts may be of two versions
        transfer.discard()
        _http.persist(url, replace(transfer, furthest=0).attempt)
        fault = check(transfer.path)
    if fault:
        transfer.discard()
        raise DatasetError(fault)


def _origin_path(partial: Path) -> Path:
    """Where a partial file's address and validator are kept. A validator is an ETag or a date of change."""
    return partial.with_name(f"{partial.name}.json")


@dataclass
class _Transfer:
    """The partial file holds decoded bytes, so the rest of it is asked for without a content encoding."""

    url: str
    path: Path
    label: str
    checked: bool
    resumed: bool = False
    furthest: int = 0

    @property
    def size(self) -> int:
        return self.path.stat().st_size if self.path.exists() else 0

    @property
    def gzipped(self) -> bool:
        """Some servers give a gzip file's own compression as a content encoding, which must not be undone."""
        return self.path.suffix in (".gz", ".tgz")

    def discard(self) -> None:
        self.path.unlink(missing_ok=True)
        _origin_path(self.path).unlink(missing_ok=True)

    def attempt(self) -> None:
        validator, headers = self._validator(), {}
        # The last byte is asked for again, so that the range is valid even if the file is complete.
        start = max(self.size - 1, 0) if validator or self.checked else 0
        if start or self.gzipped:
            headers["Accept-Encoding"] = "identity"
        if start:
            headers["Range"] = f"bytes={start}-"
            if validator:
                headers["If-Range"] = validator[1]
        with _http.get(self.url, headers) as response:
            if not (start and response.status_code in (206, 416)):
                _http.require_success(response)
                return self._receive(response, 0)
            if self._continues(response, start, validator):
                self.resumed = True
                return self._receive(response, start)
        self.discard()
        return self.attempt()

    def _validator(self) -> list[str] | None:
        """The name and value of the header that told the version of the partial file."""
        try:
            origin = json.loads(_origin_path(self.path).read_text())
        except FileNotFoundError, ValueError:
            return None
        return origin["validator"] if origin["url"] == self.url else None

    def _decodes(self, response: requests.Response) -> bool:
        return not self.gzipped and response.headers.get("Content-Encoding", "identity") != "identity"

    def _continues(self, response: requests.Response, start: int, validator: list[str] | None) -> bool:
        """Whether this is the rest of the same file. Not every server honours If-Range."""
        if validator and response.headers.get(validator[0], validator[1]) != validator[1]:
            return False
        aligned = response.headers.get("Content-Range", "").startswith(f"bytes {start}-")
        return response.status_code == 206 and aligned and not self._decodes(response)

    def _start_over(self, response: requests.Response) -> None:
        """A weak ETag cannot validate a range, and that of an encoded answer is not the plain file's."""
        names = ["ETag", "Last-Modified"]
        if self._decodes(response) or response.headers.get("ETag", "").startswith("W/"):
            names.remove("ETag")
        validator = next(([name, response.headers[name]] for name in names if name in response.headers), None)
        self.path.write_bytes(b"")
        _origin_path(self.path).write_text(json.dumps({"url": self.url, "validator": validator}))

    def _receive(self, response: requests.Response, start: int) -> None:
        host, length = _http.host_of(response.url), response.raw.length_remaining
        chunks = response.raw.stream(1 << 14, decode_content=self._decodes(response))
        cause = None
        try:
            first = next(chunks, b"")
            if not start:
                if _WEB_PAGE.match(first):  # such as a hotel's login page, which must not cost what we have
                    raise DatasetError(f"{host} sent a web page in place of the file")
                self._start_over(response)
            with self.path.open("r+b") as file, self._bar(start, length) as bar:
                file.seek(start)
                for chunk in chain([first], chunks):
                    file.write(chunk)
                    # A stated length counts the bytes as they travel, which urllib3 tells only in that case.
                    bar.update(start + response.raw.tell() - bar.n if length else len(chunk))
        except urllib3.exceptions.HTTPError as error:
            cause = _http.explain(error, host)
            if isinstance(error, urllib3.exceptions.DecodeError):  # the damage may lie in what was written
                self.discard()
        total = response.headers.get("Content-Range", "").rpartition("/")[2]
        if not cause and total.isdecimal() and self.size < int(total):
            cause = f"{host} sent only a part of the file"
        if cause:
            progressed, self.furthest = self.size > self.furthest, max(self.size, self.furthest)
            raise _http.Interrupted(cause, progressed)

    def _bar(self, start: int, length: int | None) -> tqdm:
        return tqdm(
            desc=self.label,
            initial=start,
            total=start + length if length else None,
            unit="B",
            unit_scale=True,
            mininterval=0.2 if sys.stderr.isatty() else 5,
        )

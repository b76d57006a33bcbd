"""Downloading an OpenML dataset's ARFF file.

OpenML's client only names the server. Its own requests have no time limit, and it keeps a description for
ever, although the address in it can change.
"""

import hashlib
from pathlib import Path
from xml.etree import ElementTree

import requests

from featsift.datasets import _http
from featsift.datasets._config import DatasetError
from featsift.datasets._download import download

#: OpenML's code for an overloaded database. Its HTTP status, 412, is also that of an unknown dataset.
_OVERLOADED = "107"


def download_openml(openml_id: int, path: Path, label: str) -> None:
    """Complete the partial file of ``path``, and check it against the checksum that OpenML publishes."""
    import openml  # late, because importing it creates folders in the user's home

    address = f"{openml.config.server.rstrip('/')}/data/{openml_id}"
    url, checksum = _http.persist(address, lambda: _describe(address))

    def check(partial: Path) -> str | None:
        with partial.open("rb") as file:
            actual = hashlib.file_digest(file, lambda: hashlib.md5(usedforsecurity=False)).hexdigest()
        return None if actual == checksum else "its MD5 checksum is not the one that OpenML publishes"

    download(url, path, label, check)


def _describe(address: str) -> tuple[str, str]:
    """The address and the MD5 checksum of a dataset's file."""
    with _http.get(address) as response:
        try:
            fields = _fields(response.content)
        except requests.RequestException as error:
            raise _http.Interrupted(_http.explain(error, _http.host_of(address))) from error
    if code := fields.get("code"):
        if code == _OVERLOADED:
            raise _http.Interrupted(f"OpenML is overloaded (its code {code})")
        raise DatasetError(f"OpenML answered: {fields.get('message', 'an error').rstrip('.')} (code {code})")
    _http.require_success(response)
    if "id" not in fields:  # OpenML has sent its database's error page with the status 200
        raise _http.Interrupted("OpenML sent something other than the dataset's description")
    if not (fields.get("url") and fields.get("md5_checksum")):
        raise DatasetError("OpenML's description gives no address or no checksum for the file")
    return fields["url"], fields["md5_checksum"]


def _fields(content: bytes) -> dict[str, str]:
    """The top-level fields of one of OpenML's answers. Any other document has none."""
    try:
        root = ElementTree.fromstring(content.strip())
    except ElementTree.ParseError:
        return {}
    if root.tag.rpartition("}")[2] not in ("data_set_description", "error"):
        return {}
    return {each.tag.rpartition("}")[2]: " ".join((each.text or "").split()) for each in root}

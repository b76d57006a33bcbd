"""Downloads from plain addresses and from OpenML."""

import hashlib
import threading
from concurrent.futures import Future
from pathlib import Path
from typing import Any

import requests
from tqdm import tqdm

from featsift.datasets._config import DatasetError

#: How long a server may stay silent.
TIMEOUT_SECONDS = 8.0


def download(url: str, destination: Path, label: str) -> None:
    """Stream ``url`` into ``destination``, showing progress."""
    try:
        with requests.get(url, stream=True, timeout=TIMEOUT_SECONDS) as response:
            response.raise_for_status()
            size = int(response.headers.get("Content-Length", 0)) or None
            with (
                destination.open("wb") as file,
                tqdm(desc=label, total=size, unit="B", unit_scale=True) as progress,
            ):
                for chunk in response.iter_content(1 << 16):
                    file.write(chunk)
                    progress.update(response.raw.tell() - progress.n)
    except requests.HTTPError as error:
        raise DatasetError(f"the server answered {error.response.status_code}") from error
    except requests.exceptions.ChunkedEncodingError as error:
        raise DatasetError("the transfer was cut off") from error
    except requests.RequestException as error:
        raise DatasetError(f"the server is out of reach, or was silent for {TIMEOUT_SECONDS:g} s") from error


def download_openml(openml_id: int, destination: Path, label: str) -> None:
    """Fetch an OpenML dataset's ARFF file, and check it against the checksum that OpenML publishes."""
    description = _describe(openml_id)
    download(description.url, destination, label)
    with destination.open("rb") as file:
        if hashlib.file_digest(file, "md5").hexdigest() != description.md5_checksum:
            raise DatasetError("its MD5 checksum is not the one that OpenML publishes")


def _describe(openml_id: int) -> Any:
    import openml  # late, because importing it creates folders in the user's home

    answer: Future[Any] = Future()

    def ask() -> None:
        try:
            answer.set_result(openml.datasets.get_dataset(openml_id, download_data=False))
        except Exception as error:
            answer.set_exception(error)

    # The client has no timeout, so it runs in a thread that can be abandoned.
    openml.config.set_retry_policy("human", 1)
    threading.Thread(target=ask, daemon=True).start()
    try:
        return answer.result(TIMEOUT_SECONDS)
    except (TimeoutError, requests.RequestException) as error:
        raise DatasetError(f"OpenML is out of reach, or was silent for {TIMEOUT_SECONDS:g} s") from error
    except openml.exceptions.PyOpenMLError as error:
        raise DatasetError(f"OpenML answered: {error}") from error

"""Where a user's runs live, their time stamps, and writing a file so that it is never seen half done."""

import os
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path


def home() -> Path:
    """``FEATSIFT_HOME``, or else ``./runs``."""
    return Path(os.environ.get("FEATSIFT_HOME") or "runs").expanduser().resolve()


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="microseconds")


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Give a temporary path to write, and move it onto ``path`` once it is whole."""
    path.parent.mkdir(parents=True, exist_ok=True)
    temporary = path.with_name(f".{uuid.uuid4().hex}.partial")
    try:
        yield temporary
        temporary.replace(path)
    finally:
        temporary.unlink(missing_ok=True)

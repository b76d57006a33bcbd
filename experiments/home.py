"""Where a user's runs live."""

import os
from pathlib import Path


def home() -> Path:
    """``FEATSIFT_HOME``, or else ``./runs``."""
    return Path(os.environ.get("FEATSIFT_HOME") or "runs").expanduser().resolve()

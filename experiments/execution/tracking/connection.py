"""Finding MLflow's store, opening it, and explaining its faults."""

import os
from functools import cached_property
from pathlib import Path
from typing import Any
from unittest.mock import patch

from filelock import FileLock

from featsift.experiments.execution.redaction import redact
from featsift.experiments.home import replacing

# A user's own values win. The last two keep a server that is down from holding up the work for minutes.
ENVIRONMENT = {
    "MLFLOW_DISABLE_TELEMETRY": "true",
    "MLFLOW_LOGGING_LEVEL": "WARNING",
    "MLFLOW_SUPPRESS_PRINTING_URL_TO_STDOUT": "true",
    "MLFLOW_HTTP_REQUEST_MAX_RETRIES": "1",
    "MLFLOW_HTTP_REQUEST_TIMEOUT": "20",
}


def tracking_uri(home: Path) -> str:
    """``MLFLOW_TRACKING_URI``, or else a SQLite file in the home."""
    return os.environ.get("MLFLOW_TRACKING_URI") or _sqlite(home / "mlflow.db")


def is_server(uri: str) -> bool:
    return uri.startswith(("http://", "https://"))


def _sqlite(path: Path) -> str:
    # SQLAlchemy gives these two characters a meaning in an address.
    return "sqlite:///" + path.as_posix().replace("%", "%25").replace("?", "%3F")


def explain(fault: Exception) -> str:
    """A fault of MLflow's, without any password in its address, and what to do about it."""
    cause = redact(str(fault).strip().partition("\n")[0])
    damaged = any(words in cause for words in ("malformed", "not a database"))
    remedy = "Delete the damaged database, and" if damaged else "Once that is mended,"
    return f"{cause}\nThe results are stored. {remedy} 'featsift sync' logs them."


class Connection:
    """MLflow is imported and opened only when ``client`` is first used, since that takes seconds."""

    def __init__(self, home: Path, uri: str | None = None) -> None:
        self.uri = uri or tracking_uri(home)
        #: The home's own database, if that is the store.
        self.database = home / "mlflow.db" if self.uri == _sqlite(home / "mlflow.db") else None
        # A server decides for itself where artifacts go.
        is_remote = is_server(self.uri) or self.uri.startswith("databricks")
        self.artifacts = None if is_remote else (home / "artifacts").as_uri()
        #: Held by the one command that writes to MLflow from this home.
        self.lock = FileLock(home / "mlflow.lock")

    @cached_property
    def client(self) -> Any:
        for name, value in ENVIRONMENT.items():
            os.environ.setdefault(name, value)
        is_folder = self.uri.startswith("file:") or not (
            "://" in self.uri or self.uri.startswith("databricks")
        )
        if is_folder and not os.environ.get("MLFLOW_ALLOW_FILE_STORE"):
            raise ValueError(
                f"{self.uri} is a folder. Name a server or a database, as in sqlite:///mlflow.db."
            )
        from mlflow import MlflowClient

        with self.lock:  # two processes that create the database at once crash
            if self.database and not (self.database.exists() and self.database.stat().st_size):
                # One whose making was cut short could never be opened, so it is made under another name.
                # Windows renames no open file, and a pool of connections would keep it open.
                with (
                    replacing(self.database) as temporary,
                    patch.dict(os.environ, MLFLOW_SQLALCHEMYSTORE_POOLCLASS="NullPool"),
                ):
                    MlflowClient(_sqlite(temporary)).search_experiments()
            return MlflowClient(self.uri)

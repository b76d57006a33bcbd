"""Notes of what the home's own MLflow database holds, so that a repeated command need not open it."""

import json
from contextlib import suppress
from pathlib import Path

from featsift.experiments.home import replacing


class Notes:
    """``states`` has hashes of what has been logged. They are dropped if anyone else changes the database."""

    def __init__(self, database: Path | None) -> None:
        self._database, self._stamp = database, _stamp(database)
        self.states: dict[str, str] = {}
        if database:
            with suppress(FileNotFoundError, ValueError):
                noted = json.loads(database.with_suffix(".json").read_bytes())
                self.states = noted["states"] if self._stamp and noted["stamp"] == self._stamp else {}
        self._saved = dict(self.states)

    def save(self, has_written: bool) -> None:
        """``has_written`` says that a change to the database is our own."""
        stamp = _stamp(self._database)
        if self._database and (has_written or (stamp == self._stamp and self.states != self._saved)):
            with suppress(OSError), replacing(self._database.with_suffix(".json")) as temporary:
                temporary.write_text(json.dumps({"stamp": stamp, "states": self.states}))


def _stamp(database: Path | None) -> list[int] | None:
    if not (database and database.exists()):
        return None
    status = database.stat()
    return [status.st_mtime_ns, status.st_size]

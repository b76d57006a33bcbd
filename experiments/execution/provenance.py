"""Where a run came from: the command that asked for it, and the git commit of the user's code."""

import shlex
import subprocess
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from pathlib import Path
from typing import Any

from featsift.experiments.execution.redaction import redact_argument
from featsift.experiments.folders import own_folders
from featsift.experiments.hashing import is_editable, module_source

_command: ContextVar[str | None] = ContextVar("command", default=None)


@contextmanager
def typed_as(words: Sequence[str]) -> Iterator[None]:
    """The runs that are asked for inside come from this command line."""
    token = _command.set(shlex.join(map(redact_argument, words)))
    try:
        yield
    finally:
        _command.reset(token)


class Provenance:
    """Asks git once for each method."""

    def __init__(self) -> None:
        self._git = cache(_git_state)

    def of(self, target: str) -> dict[str, Any]:
        """What a manifest says of the origin of a run, whose method has the class ``target``."""
        return {"command": _command.get(), "git": self._git(target.rpartition(".")[0])}


def _git_state(module: str) -> dict[str, Any] | None:
    """That of a user's method, or else of the user's configs, or else of the working folder."""
    source = module_source(module) if module != "__main__" and is_editable(module) else None
    for folder in [source.parent] if source else [*own_folders(), Path()]:
        status = _git(folder, "status", "--porcelain=v2", "--branch", "--untracked-files=no")
        headers = dict(line.split(" ", 2)[1:] for line in status if line.startswith("# "))
        if headers.get("branch.oid", "(initial)") != "(initial)":
            is_untracked = source is not None and not _git(folder, "ls-files", "--", source.name)
            return {"commit": headers["branch.oid"], "dirty": len(status) > len(headers) or is_untracked}
    return None


def _git(folder: Path, *arguments: str) -> list[str]:
    """The lines that git prints, which are none without git or outside a repository."""
    command = ["git", "--no-optional-locks", *arguments]
    try:
        ended = subprocess.run(command, cwd=folder, stdin=subprocess.DEVNULL, capture_output=True, timeout=10)
    except OSError, subprocess.TimeoutExpired:
        return []
    return ended.stdout.decode(errors="replace").splitlines()

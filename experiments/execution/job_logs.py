"""Keeping what a job prints, warns and logs, while the terminal still shows it."""

import logging
import os
import sys
import threading
import warnings
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any, BinaryIO, TextIO

from featsift.experiments.errors import UsageError, check_name
from featsift.experiments.store.logs import KEPT_BYTES, shorten

_FORMAT = logging.Formatter("[%(asctime)s][%(name)s][%(levelname)s] - %(message)s")
#: The size at which the log of a job that is still running is shortened.
_LARGEST_UNFINISHED = 100 * KEPT_BYTES
_ECHO_SECONDS = 0.1


def log_level() -> int:
    """``FEATSIFT_LOG_LEVEL``, or else INFO."""
    name, levels = (os.environ.get("FEATSIFT_LOG_LEVEL") or "INFO").upper(), logging.getLevelNamesMapping()
    try:
        check_name("level", name, levels)
    except UsageError as error:
        raise UsageError(f"FEATSIFT_LOG_LEVEL: {error}") from error
    return levels[name]


@contextmanager
def logging_to(path: Path, owns_streams: bool) -> Iterator[None]:
    """Write the log of the code inside as it goes, so that it survives a crash. An empty log is removed.

    Only a process that ``owns_streams`` has its stdout and stderr logged. Others leave them alone.
    """
    with warnings.catch_warnings():  # which makes Python forget the warnings that earlier jobs have shown
        pass
    path.parent.mkdir(parents=True, exist_ok=True)
    with ExitStack() as stack:
        stack.callback(_tidy, path)
        file = stack.enter_context(path.open("a", buffering=1, encoding="utf-8", errors="replace"))
        file.truncate(0)
        if owns_streams:
            stack.enter_context(_redirected_streams(file, path))
            streams = [sys.stderr]
        else:
            stack.enter_context(_copied_warnings(file))
            # A notebook or a script may have its own handler for the terminal.
            streams = [file] if logging.root.handlers else [file, sys.stderr]
        stack.enter_context(_log_records_to(streams))
        yield


def _tidy(path: Path) -> None:
    with suppress(OSError):  # another command may be at the same job
        if path.stat().st_size:
            shorten(path)
        else:
            path.unlink()


@contextmanager
def _log_records_to(streams: list[TextIO]) -> Iterator[None]:
    with ExitStack() as stack:
        # At DEBUG, numba describes every instruction that it compiles.
        levels = {logging.root: log_level(), logging.getLogger("numba"): max(log_level(), logging.INFO)}
        for logger, level in levels.items():
            stack.callback(logger.setLevel, logger.level)
            logger.setLevel(level)
        for stream in streams:
            handler = logging.StreamHandler(stream)
            handler.setFormatter(_FORMAT)
            logging.root.addHandler(handler)
            stack.callback(logging.root.removeHandler, handler)
        yield


@contextmanager
def _copied_warnings(file: TextIO) -> Iterator[None]:
    show = warnings.showwarning

    def show_and_copy(message: Any, category: Any, filename: str, lineno: int, *others: Any) -> None:
        if not file.closed:
            file.write(warnings.formatwarning(message, category, filename, lineno))
        show(message, category, filename, lineno, *others)

    warnings.showwarning = show_and_copy  # type: ignore[assignment]
    try:
        yield
    finally:
        warnings.showwarning = show


@contextmanager
def _redirected_streams(file: TextIO, path: Path) -> Iterator[None]:
    """Redirect the file descriptors, which compiled libraries and other programs write to as well.

    A pipe would not do: compiled code that fills it while holding Python's lock would wait for ever.
    """
    _flush_streams()
    originals, ended = {number: os.dup(number) for number in (1, 2)}, threading.Event()
    echo = threading.Thread(target=_echo, args=(path.open("rb", 0), originals[2], ended), daemon=True)
    echo.start()
    try:
        for number in originals:
            os.dup2(file.fileno(), number)
        yield
    finally:
        _flush_streams()
        ended.set()
        echo.join()
        for number, original in originals.items():
            os.dup2(original, number)
            os.close(original)


def _echo(log: BinaryIO, terminal: int, ended: threading.Event) -> None:
    """Pass on what is added to a log, and keep a job that never stops printing from filling the disk."""
    with log:
        is_last = False
        while not is_last:
            is_last = ended.wait(_ECHO_SECONDS)
            with suppress(OSError, ValueError), open(terminal, "wb", closefd=False) as out:
                out.write(log.read())
            if log.tell() > _LARGEST_UNFINISHED:
                with suppress(OSError):
                    shorten(Path(log.name))
                log.seek(0, os.SEEK_END)


def _flush_streams() -> None:
    for stream in (sys.stdout, sys.stderr):
        with suppress(OSError, ValueError):
            stream.flush()

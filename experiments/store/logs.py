"""The log and the curves of each job. They go by the key of its stage, and no result depends on them."""

import os
import shutil
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from featsift.experiments.home import replacing
from featsift.experiments.store.files import Arrays, Meta, Store

#: A log keeps this many bytes of its start, and as many of its end.
KEPT_BYTES = 50_000
_GAP = b"\n[... the middle of this log is left out ...]\n"


def log_path(store: Store, key: str) -> Path:
    """A job that had nothing to say has no file."""
    return store.folder / "log" / key[:2] / f"{key}.log"


def read_log(store: Store, key: str) -> str:
    with suppress(FileNotFoundError):
        return log_path(store, key).read_text("utf-8", "replace")
    return ""


def append_to_log(store: Store, key: str, text: str) -> None:
    (path := log_path(store, key)).parent.mkdir(parents=True, exist_ok=True)
    with path.open("a", encoding="utf-8", errors="replace") as file:
        file.write(text)
    shorten(path)


def shorten(path: Path) -> None:
    """Drop the middle of a long log. This works in place, since a job may still be appending to it."""
    if path.stat().st_size > 2 * KEPT_BYTES + len(_GAP):
        with path.open("a+b") as file:
            file.seek(-KEPT_BYTES, os.SEEK_END)
            end = file.read(KEPT_BYTES)
            file.truncate(KEPT_BYTES)
            file.write(_GAP + end)


def stages_of(manifest: Meta) -> Iterator[tuple[str, str]]:
    """The key of each job behind a run, with a title."""
    for stage in ("training", "selection"):
        if manifest[stage]:
            yield manifest[stage], stage
    for key, evaluator in manifest["evaluations"].items():
        yield key, f"evaluation {evaluator} k={manifest['sizes'][key]}"


def read_curves(store: Store, key: str) -> Arrays:
    """A job's curves by name. Each has a row for each point: the step and the value."""
    meta = store.meta("curves", key)
    found = meta and store.find("curves", key, *meta["names"])
    return found[1] if found else {}


def curves_of(store: Store, manifest: Meta) -> Arrays:
    """The curves of a run's selection and of its training, whose name gives way if both use it."""
    selecting = read_curves(store, manifest["selection"])
    training = read_curves(store, manifest["training"]) if manifest["training"] else {}
    return {
        f"training/{name}" if name in selecting else name: training[name] for name in training
    } | selecting


def copy_log_and_curves(theirs: Store, ours: Store, key: str) -> None:
    """Make ours those of their job."""
    for source, copy in (
        (log_path(theirs, key), log_path(ours, key)),
        (theirs.path("curves", key), ours.path("curves", key)),
    ):
        if source.exists():
            with replacing(copy) as temporary:
                shutil.copyfile(source, temporary)
        else:
            copy.unlink(missing_ok=True)

"""How much memory this process may still take, and refusing a table that needs more."""

import sys
from collections.abc import Iterator
from pathlib import Path

import psutil

from featsift.datasets.tables._sheet import TableError

#: The memory that reading a table and selecting from it take at their peak.
BYTES_PER_CELL = 80
#: What each byte of text takes, besides its cell.
BYTES_PER_CHARACTER = 3
_BYTES_PER_COLUMN = 1000
_OWN_CGROUPS, _CGROUPS = Path("/proc/self/cgroup"), Path("/sys/fs/cgroup")


def available_memory() -> int:
    """The bytes that this process may still allocate.

    This is the least of what the physical memory, its cgroups and its resource limits leave it.
    """
    used = psutil.Process().memory_info()
    room = [limit - used.rss for limit in (psutil.virtual_memory().total, *_cgroup_limits())]
    if sys.platform != "win32":
        import resource

        taken = {resource.RLIMIT_AS: used.vms, resource.RLIMIT_DATA: getattr(used, "data", used.rss)}
        for kind, amount in taken.items():
            if (limit := resource.getrlimit(kind)[0]) != resource.RLIM_INFINITY:
                room.append(limit - amount)
    return max(0, min(room))


def _cgroup_limits() -> Iterator[int]:
    """The limits of this process's cgroup and of those above it, in version 1 or 2."""
    for line in _read(_OWN_CGROUPS).splitlines():
        _, controllers, group = line.split(":", 2)
        if not controllers:
            root, name = _CGROUPS, "memory.max"
        elif "memory" in controllers.split(","):
            root, name = _CGROUPS / "memory", "memory.limit_in_bytes"
        else:
            continue
        own = Path(group.lstrip("/"))
        for folder in (own, *own.parents):
            if (limit := _read(root / folder / name).strip()).isdecimal():
                yield int(limit)


def _read(path: Path) -> str:
    try:
        return path.read_text()
    except OSError:  # there are no cgroups, or a container shows only its own
        return ""


def size_text(size: float) -> str:
    return f"{size / 1e9:,.1f} GB"


def too_large(what: str, needed: float, advice: str = "Take a sample of the rows.") -> TableError:
    """``what`` is the start of a sentence that names the file and its size."""
    return TableError(
        f"{what}, which would take about {size_text(needed)}. This machine has"
        f" {size_text(available_memory())} left for this process. {advice}"
    )


def require_bytes(what: str, needed: float) -> None:
    if needed > available_memory():
        raise too_large(what, needed)


def require_room(source: str, rows: int, columns: int, room: int | None = None) -> None:
    """Refuse a table of this shape if it cannot fit in ``room``, or else in the memory available now."""
    needed = (BYTES_PER_CELL * rows + _BYTES_PER_COLUMN) * columns
    if needed > (available_memory() if room is None else room):
        raise too_large(f"{source} has about {rows:,} rows and {columns:,} columns", needed)

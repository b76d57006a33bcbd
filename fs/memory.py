"""Refusing a fit that cannot fit."""

import psutil


def require_memory(n_bytes: float, what: str, way_out: str) -> None:
    """Raise at once if ``what`` needs more than the machine has, and not after minutes of swapping."""
    if n_bytes > (total := psutil.virtual_memory().total):
        figures = f"about {n_bytes / 1e9:,.1f} GB, and this machine has {total / 1e9:,.1f} GB"
        raise MemoryError(f"{what} needs {figures}. {way_out}")


#: The way out of a cost that grows with the square of the columns.
FEWER_COLUMNS = "Narrow the table with a cheaper selector first, or use GFS or GradEnFS."

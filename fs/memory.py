"""Refusing a fit that needs more memory than the machine has."""

import psutil


def require_memory(n_bytes: float, what: str, advice: str) -> None:
    """Raise at once if ``what`` needs more than the machine has, and not after minutes of swapping."""
    if n_bytes > (total := psutil.virtual_memory().total):
        figures = f"about {n_bytes / 1e9:,.1f} GB, and this machine has {total / 1e9:,.1f} GB"
        raise MemoryError(f"{what} needs {figures}. {advice}")


#: The advice for a method whose memory grows with the square of the number of features.
FEWER_FEATURES = "Narrow the table with a cheaper selector first, or use GFS or GradEnFS."

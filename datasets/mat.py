"""Reading MATLAB files of any version with pymatreader."""

from pathlib import Path
from typing import Any


def read_mat(path: Path) -> dict[str, Any]:
    """The file's variables by name. Axes of length one are dropped."""
    import pymatreader

    variables = pymatreader.read_mat(str(path))
    return {name: value for name, value in variables.items() if not name.startswith("__")}

"""Making the Python files in a user's folder of configs importable, and telling them from libraries."""

import sys
import sysconfig
from functools import cache
from importlib import invalidate_caches
from importlib.util import find_spec
from pathlib import Path

_folders: list[Path] = []


def use_folders(*folders: Path) -> None:
    """They come last on the path, so that a file named like a library cannot hide it."""
    for folder in folders:
        if folder not in _folders:
            _folders.append(folder)
        if str(folder) not in sys.path:
            sys.path.append(str(folder))
            invalidate_caches()


def own_folders() -> tuple[Path, ...]:
    return tuple(_folders)


def is_own(package: str) -> bool:
    """Whether importing a top-level name gives something from one of the folders."""
    if not _folders or package == "__main__" or not (spec := find_spec(package)):
        return False
    places = spec.submodule_search_locations or [spec.origin or ""]
    return any(Path(place).parent in _folders for place in places)


def hidden_file(package: str) -> Path | None:
    """A user's file that cannot be imported, since a library has its name."""
    files = (folder / f"{package}.py" for folder in _folders)
    return next((file for file in files if file.exists() and not is_own(package)), None)


def is_installed(path: Path) -> bool:
    """Whether a file is part of Python or of an installed library."""
    in_library_folder = not {"site-packages", "dist-packages"}.isdisjoint(path.parts)
    return in_library_folder or any(map(path.is_relative_to, _library_folders()))


@cache
def _library_folders() -> list[Path]:
    """``pip install --target`` gives a folder any name, so NumPy's counts too."""
    numpy = find_spec("numpy")
    return [Path(sysconfig.get_path("stdlib")), Path(str(numpy and numpy.origin)).parents[1]]

"""Noting every module that a user's code imports and every file that it reads, while it runs.

Python's audit events report them, however they are reached. Compiled libraries such as HDF5 open files
without Python, so a file that the code or a parameter names outright is noted too.
"""

import os
import re
import sys
import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import cache
from importlib.machinery import EXTENSION_SUFFIXES
from pathlib import Path
from types import CodeType, FrameType, ModuleType
from typing import Any

from featsift.experiments import hashing
from featsift.experiments.folders import is_installed
from featsift.experiments.hashing import is_ours, module_source
from featsift.experiments.store.versions import Dependencies, state_of

_WRITING = os.O_WRONLY | os.O_CREAT | os.O_TRUNC
# These read source files to import, quote or hash them. The "exec" event says which of those matter.
_SOURCE_READERS: tuple[str, ...] = (
    "importlib._bootstrap_external",
    "_frozen_importlib_external",
    "tokenize",
    "linecache",
)
_SOURCE_READERS += (hashing.__name__,)
_COMPILED_CACHES = (".pyc", ".nbi", ".nbc")
# How the names of debuggers' modules start. An editor's debugger is not among the installed libraries.
_DEBUGGERS = re.compile(r"(bdb|pdb|ipdb|pudb|debugpy|_?pydevd?(_\w+)?)(\.|$)")


class Watch:
    """All that one method or evaluator, whose class is in ``module``, has read in this process.

    A file that is read at import, or cached, is read by the first job alone and matters to the later ones. So
    a watch outlives its jobs, and has its own copies of the user's modules.
    """

    def __init__(self, module: str) -> None:
        self._module = module
        self._modules: dict[str, ModuleType] = {}
        self._read: Dependencies = {}
        self._paths: dict[str, Path] = {}
        self._written: set[Path] = set()
        #: The files that were only named, with the time of their last change.
        self._named: dict[Path, int] = {}
        self._search_path = list(sys.path)

    @contextmanager
    def running(self, arguments: Iterable[str] = ()) -> Iterator[None]:
        """Watch the code inside. Any of ``arguments`` may be the name of a file."""
        _listen()
        outside = _remove_users_modules()
        sys.modules.update(self._modules)
        self._note_named(arguments, Path())
        _active.append(self)
        try:
            yield
        finally:
            _active.remove(self)
            self._modules = _remove_users_modules()
            sys.modules.update(outside)

    @property
    def dependencies(self) -> Dependencies:
        """Without the files that the code itself writes, such as a log or a cache."""
        self._written |= {path for path, changed in self._named.items() if _change_time(path) != changed}
        found = {name: state for name, state in self._read.items() if self._paths[name] not in self._written}
        # A copy of the code in another folder would read other files.
        if any(Path(name.partition(":")[2]).is_absolute() for name in found):
            found[f"location:{self._module}"] = state_of(f"location:{self._module}")
        return found

    def notice(self, event: str, arguments: tuple[Any, ...], caller: FrameType) -> None:
        subject = arguments[0]
        if event == "exec":
            self._note_code(subject)
        elif event != "import" and _is_called_by_debugger(caller):
            return
        elif event == "open" and arguments[2] & _WRITING:
            self._note_written(subject)
        elif event == "os.rename":
            self._note_written(arguments[1])
        elif event == "open" and _asker(caller).f_globals.get("__name__") not in _SOURCE_READERS:
            self._note("file", subject)
        elif event == "import" and arguments[1]:  # a compiled module
            self._note("file", arguments[1])
        elif event in ("os.listdir", "os.scandir") and _is_called_by_user(caller):
            self._note("folder", subject or ".")
        elif event == "subprocess.Popen":
            self._note_named((word for each in arguments[1] for word in (each, *str(each).split())), Path())
        elif event in ("ctypes.dlopen", "sqlite3.connect"):
            self._note_named([subject], Path())

    def _note_code(self, code: CodeType) -> None:
        source = Path(code.co_filename)
        if not (_is_users(source.absolute()) and source.is_file()):
            return
        names = [name for name, module in list(sys.modules.items()) if _location(module) == code.co_filename]
        if any(is_ours(name) or _DEBUGGERS.match(name) for name in names):
            return
        # By its name where the planner can find it so, which also notices another module of that name.
        if names and self._is_importable(names[0], source):
            self._read.setdefault(f"module:{names[0]}", state_of(f"source:{source}"))
            self._paths[f"module:{names[0]}"] = source.absolute()
        else:
            self._note("source", source)
        for folder in (source.parent, Path()):
            self._note_named(_strings(code), folder)

    def _is_importable(self, module: str, source: Path) -> bool:
        roots = source.absolute().with_suffix("").parents
        root = roots[module.count(".") + (source.name == "__init__.py") :][:1]
        return any((Path(each).absolute(),) == root for each in self._search_path) and bool(
            module_source(module)
        )

    def _note(self, kind: str, given: Any) -> None:
        if not isinstance(given, str | bytes | os.PathLike):  # a file descriptor
            return
        path = Path(os.fsdecode(given))
        # Libraries try each place on the search path as a zip file.
        is_special = kind == "file" and not path.is_file() and (path.exists() or str(path) in sys.path)
        if (name := f"{kind}:{path}") not in self._read and _is_users(path.absolute()) and not is_special:
            self._read[name], self._paths[name] = state_of(name), path.absolute()

    def _note_written(self, given: Any) -> None:
        if not isinstance(given, int):
            self._written.add(Path(os.fsdecode(given)).absolute())

    def _note_named(self, names: Iterable[Any], folder: Path) -> None:
        for name in names:
            if isinstance(name, str | os.PathLike) and os.path.isfile(path := folder / name):  # noqa: PTH113
                if f"file:{path}" not in self._read and path.suffix != ".py":
                    self._named[path.absolute()] = _change_time(path)
                self._note("source" if path.suffix == ".py" else "file", path)


_active: list[Watch] = []
_EVENTS = {"exec", "open", "import", "os.rename", "os.listdir", "os.scandir"}
_EVENTS |= {"subprocess.Popen", "ctypes.dlopen", "sqlite3.connect"}


@cache
def _listen() -> None:
    """An audit hook cannot be removed, so there is one, which does nothing while no watch is active."""
    busy = set()

    def hook(event: str, arguments: tuple[Any, ...]) -> None:
        if _active and event in _EVENTS and (thread := threading.get_ident()) not in busy:
            busy.add(thread)  # hashing a file opens it
            try:
                _active[-1].notice(event, arguments, sys._getframe(1))
            finally:
                busy.discard(thread)

    sys.addaudithook(hook)


@cache
def _is_users(path: Path) -> bool:
    is_system = path.parts[1:2] in (("proc",), ("sys",))
    is_cache = "__pycache__" in path.parts or path.suffix in _COMPILED_CACHES
    return not (is_system or is_cache or is_installed(path))


def _asker(frame: FrameType) -> FrameType:
    """The nearest caller outside ``pathlib``, ``glob`` and ``os``."""
    while frame.f_back and frame.f_globals.get("__name__", "").partition(".")[0] in ("pathlib", "glob", "os"):
        frame = frame.f_back
    return frame


def _is_called_by_user(caller: FrameType) -> bool:
    if is_ours((frame := _asker(caller)).f_globals.get("__name__", "")):
        return False
    return not frame.f_code.co_filename.startswith("<frozen") and _is_users(Path(frame.f_code.co_filename))


def _is_called_by_debugger(frame: FrameType | None) -> bool:
    """Whether a debugger, or a line typed at its prompt, is a nearer caller than our code or the user's."""
    while frame:
        module, file = str(frame.f_globals.get("__name__")), frame.f_code.co_filename
        if _DEBUGGERS.match(module):
            return True
        if not file.startswith("<") and (is_ours(module) or _is_users(Path(file))):
            return False
        frame = frame.f_back
    return False


def _location(module: ModuleType) -> str | None:
    """A module's file, or the folder of a package that has none."""
    known = getattr(module, "__dict__", {})
    return known.get("__file__") or (
        next(iter(known["__path__"]), None) if known.get("__spec__") and "__path__" in known else None
    )


def _remove_users_modules() -> dict[str, ModuleType]:
    """Take them out of ``sys.modules``. A package with compiled parts stays, since it can load only once."""
    found = {
        name: location
        for name, module in list(sys.modules.items())
        if (location := _location(module)) and _is_users_module(name, location)
    }
    compiled = {name.partition(".")[0] for name in found if found[name].endswith(tuple(EXTENSION_SUFFIXES))}
    return {name: sys.modules.pop(name) for name in found if name.partition(".")[0] not in compiled}


@cache
def _is_users_module(name: str, location: str) -> bool:
    if name in ("__main__", "__mp_main__") or is_ours(name) or _DEBUGGERS.match(name):
        return False
    return Path(location).exists() and _is_users(Path(location))


def _strings(code: CodeType) -> Iterator[str]:
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _strings(constant)
        elif isinstance(constant, str):
            yield constant


def _change_time(path: Path) -> int:
    return path.stat().st_mtime_ns if path.exists() else 0

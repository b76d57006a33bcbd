"""Hashing and pickling Python objects whose code has no file, such as a class from a notebook's cell."""

import dis
import sys
from collections.abc import Iterator
from contextlib import ExitStack
from functools import cache, cached_property
from io import BytesIO
from pickle import PicklingError
from types import CodeType, FunctionType, ModuleType
from typing import Any

import cloudpickle
import joblib
import numpy as np
import pandas as pd

from featsift.experiments.errors import UsageError
from featsift.experiments.hashing import digest, is_editable, is_ours, modules_digest

# What Python, pickle and abc keep in a class, which is no part of its behaviour.
_BOOKKEEPING = {"__dict__", "__weakref__", "__doc__", "__module__", "__firstlineno__", "__slotnames__"}
_BOOKKEEPING |= {"__annotations__", "__annotate_func__", "__annotations_cache__"}
_BOOKKEEPING |= {"__static_attributes__", "__dataclass_fields__", "_abc_impl"}


class Pickled:
    """A ``value`` that can go to the workers. ``code`` has the parts of it that are hashed."""

    def __init__(self, value: Any, code: Any) -> None:
        # Unpickling in this process would replace the methods of the user's own class.
        self.value, reader = value, _Reader()
        try:
            self.fingerprint = reader.read(code)
            self._content = _dumps(value, reader.unimportable)
        except (TypeError, ValueError, RuntimeError, NameError, PicklingError) as error:
            subject = f"{type(value).__name__}, or a variable that its code uses,"
            raise UsageError(f"{subject} cannot be pickled: {error}") from error
        self._modules = sorted(reader.modules)

    def __getstate__(self) -> dict[str, Any]:
        return {name: each for name, each in vars(self).items() if name != "value"}

    @cached_property
    def value(self) -> Any:
        return cloudpickle.loads(self._content)

    @property
    def code(self) -> str:
        """A hash of the code in the pickle, and of that in the files which it imports."""
        return digest(self.fingerprint, modules_digest(*self._modules))


class _Pickler(cloudpickle.Pickler):
    def reducer_override(self, value: Any) -> Any:
        """A function under ``functools.cache`` would go by its name, which a worker does not have."""
        if hasattr(type(value), "cache_info") and value.__module__ == "__main__":
            return cache, (value.__wrapped__,)
        return super().reducer_override(value)


def _dumps(value: Any, by_value: set[ModuleType]) -> bytes:
    with ExitStack() as stack:
        for module in by_value:
            cloudpickle.register_pickle_by_value(module)
            stack.callback(cloudpickle.unregister_pickle_by_value, module)
        _Pickler(content := BytesIO()).dump(value)
    return content.getvalue()


class _Reader:
    """Hashes what pickling would copy: code without its line numbers, and the global variables that it uses.

    A pickle itself will not do, since its bytes change whenever a cell is run again.
    """

    def __init__(self) -> None:
        #: The modules that are imported by name, other than libraries, and those that a worker cannot import.
        self.modules: set[str] = set()
        self.unimportable: set[ModuleType] = set()
        self._seen: dict[int, tuple[Any, str]] = {}

    def read(self, value: Any) -> str:
        if value is None or type(value) in (bool, int, float, complex, str):
            return repr(value)
        if id(value) not in self._seen:
            self._seen[id(value)] = value, "cycle"  # the value is kept, so that its id is not used again
            self._seen[id(value)] = value, digest(type(value).__name__, self._parts(value))
        return self._seen[id(value)][1]

    def _parts(self, value: Any) -> Any:
        if isinstance(value, bytes | np.ndarray | pd.DataFrame | pd.Series):
            return joblib.hash(value)
        if type(value) in (set, frozenset):
            return sorted(map(self.read, value))
        if isinstance(value, ModuleType):
            return self._by_name(value.__name__, "")
        if isinstance(value, type | FunctionType) and self._is_importable(value):
            return self._by_name(value.__module__, value.__qualname__)
        return list(map(self.read, _contents(value)))

    def _by_name(self, module: str, name: str) -> str:
        if is_ours(module) or is_editable(module):
            self.modules.add(module)
        return name if is_ours(module) else f"{module}.{name}"

    def _is_importable(self, value: Any) -> bool:
        found: Any = (module := sys.modules.get(value.__module__))
        for name in value.__qualname__.split("."):
            found = getattr(found, name, None)
        if value.__module__ == "builtins":
            return True
        if module is None or found is not value or value.__module__ == "__main__":
            return False
        package = value.__module__.partition(".")[0]
        if not any(finder.find_spec(package, None) for finder in sys.meta_path):
            self.unimportable.add(module)
        return module not in self.unimportable


def _contents(value: Any) -> list[Any]:
    if type(value) in (list, tuple):
        return list(value)
    if type(value) is dict:
        return list(value.items())
    if isinstance(value, type):
        members = {name: each for name, each in sorted(vars(value).items()) if name not in _BOOKKEEPING}
        return [value.__name__, value.__bases__, members]
    if isinstance(value, FunctionType):
        used = {name: value.__globals__.get(name) for name in _global_names(value.__code__)}
        cells = [cell.cell_contents for cell in value.__closure__ or ()]
        constants = [None if each == value.__doc__ else each for each in value.__code__.co_consts]
        code = value.__code__.replace(co_consts=tuple(constants))
        return [code, value.__defaults__, value.__kwdefaults__, used, cells]
    if isinstance(value, CodeType):
        return [value.co_code, value.co_consts, value.co_names, value.co_varnames, value.co_exceptiontable]
    if isinstance(value, property):
        return [value.fget, value.fset]
    if isinstance(value, cached_property):
        return [value.func]
    if callable(value) and "__wrapped__" in dir(value):  # a static method, or a cached or compiled function
        return [value.__wrapped__]
    if isinstance(value, classmethod):
        return [value.__func__]
    reducer = cloudpickle.Pickler.dispatch_table.get(type(value))
    parts = reducer(value) if reducer else value.__reduce_ex__(4)
    if isinstance(parts, str):  # the name of a global, such as a NumPy function
        return [getattr(value, "__module__", None), parts]
    return [list(part) if isinstance(part, Iterator) else part for part in parts]


def _global_names(code: CodeType) -> Iterator[str]:
    yield from (
        each.argval for each in dis.get_instructions(code) if each.opname in ("LOAD_GLOBAL", "LOAD_NAME")
    )
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _global_names(constant)

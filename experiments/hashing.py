"""Hashes of values and of code, from which the store's keys are made."""

import ast
import hashlib
import json
import sys
from functools import cache
from importlib.util import find_spec, resolve_name
from pathlib import Path
from typing import Any

from featsift.experiments.errors import UsageError
from featsift.experiments.folders import is_own


def _plain(value: Any) -> Any:
    """A user's class may have a NumPy value, a function or an estimator for a parameter's default."""
    if hasattr(value, "__qualname__"):
        return f"{value.__module__}.{value.__qualname__}"
    if hasattr(value, "get_params"):
        return [type(value), value.get_params(deep=False)]
    if hasattr(value, "tolist"):
        return value.tolist()
    raise UsageError(f"A parameter's value cannot be stored: {value!r}. Use numbers, text or lists of them.")


as_json = json.JSONEncoder(default=_plain).encode
_sorted_json = json.JSONEncoder(default=_plain, sort_keys=True).encode


def digest(*parts: Any) -> str:
    """A hash of JSON values."""
    return hashlib.sha256(_sorted_json(parts).encode()).hexdigest()[:24]


def editable_digest(code: Any) -> str | None:
    """The ``code_digest`` of a class or function, or None for one from an installed library."""
    package = str(getattr(code, "__module__", None)).partition(".")[0]
    source = _source(package)
    installed = not source or not {"site-packages", "dist-packages"}.isdisjoint(source.parts)
    return code_digest(code) if package == "featsift" or is_own(package) or not installed else None


@cache
def code_digest(code: Any) -> str:
    """A hash of the module of a class or function, of its bases' modules, and of all that they import.

    Imports count if they are from its own package, from featsift or from the user's folder. Libraries such as
    scikit-learn are left out: their versions are recorded with each result.
    """
    packages = {"featsift", code.__module__.partition(".")[0]}
    pending = [base.__module__ for base in getattr(code, "__mro__", [code])]
    seen: dict[str, str] = {}
    while pending:
        module = pending.pop()
        package = module.partition(".")[0]
        if module not in seen and (package in packages or is_own(package)) and _source(module):
            seen[module] = module_digest(module)
            pending.extend(_imports(module))
    return digest(seen)


@cache
def module_digest(module: str) -> str:
    """A hash of one module's code, blind to comments, docstrings and layout."""
    return digest(ast.unparse(_tree(module)))


@cache
def _source(module: str) -> Path | None:
    parent = module.rpartition(".")[0]
    if parent and (outer := _source(parent)) and outer.name != "__init__.py":
        return None  # a name inside a module, which find_spec would import to look
    try:
        spec = find_spec(module)
    except ModuleNotFoundError:
        return None
    return Path(spec.origin) if spec and spec.origin and spec.origin.endswith(".py") else None


@cache
def _tree(module: str) -> ast.Module:
    source = _source(module)
    tree = ast.parse(source.read_bytes() if source else "")
    for node in ast.walk(tree):
        if isinstance(node, ast.Module | ast.ClassDef | ast.FunctionDef) and ast.get_docstring(node):
            del node.body[0]
    return tree


def _imports(module: str) -> list[str]:
    """Every name that a module imports and that may itself be a module, inside functions too."""
    spec = find_spec(module)
    names = []
    for node in ast.walk(_tree(module)):
        if isinstance(node, ast.Import):
            names += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            origin = resolve_name("." * node.level + (node.module or ""), spec.parent if spec else None)
            if origin == "featsift":  # whose front page names the whole package
                names += [
                    sys.modules["featsift"]._HOMES.get(alias.name, f"featsift.{alias.name}")
                    for alias in node.names
                ]
            else:
                names += [origin, *(f"{origin}.{alias.name}" for alias in node.names)]
    return names

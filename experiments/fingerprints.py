"""Hashes of values and of code, from which the store's keys are made."""

import ast
import hashlib
import json
from functools import cache
from importlib.util import find_spec, resolve_name
from pathlib import Path
from typing import Any


def digest(*parts: Any) -> str:
    """A hash of JSON values."""
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:24]


@cache
def code_digest(cls: type) -> str:
    """A hash of a class's module, its bases' modules, and all that they import from their own packages.

    Other packages, such as scikit-learn, are left out: their versions are recorded with each result.
    """
    packages = {"featsift", cls.__module__.partition(".")[0]}
    pending = [base.__module__ for base in cls.__mro__]
    seen: dict[str, str] = {}
    while pending:
        module = pending.pop()
        if module not in seen and module.partition(".")[0] in packages and _source(module):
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
            names += [origin, *(f"{origin}.{alias.name}" for alias in node.names)]
    return names

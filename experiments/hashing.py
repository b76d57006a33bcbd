"""Hashes of values and of code, from which the store's keys are made."""

import ast
import hashlib
import json
import sys
from collections.abc import Container, Iterator
from contextlib import suppress
from functools import cache
from importlib.util import cache_from_source, find_spec, resolve_name
from pathlib import Path
from pickle import PicklingError
from typing import Any, NamedTuple

from featsift.experiments.errors import UsageError
from featsift.experiments.folders import is_installed, is_own
from featsift.experiments.home import replacing


def _plain(value: Any) -> Any:
    """A user's class may have a NumPy value, a function or an estimator for a parameter."""
    if hasattr(value, "__qualname__"):
        return f"{value.__module__}.{value.__qualname__}"
    if hasattr(value, "get_params"):
        return [type(value), value.get_params(deep=False)]
    if hasattr(value, "tolist"):
        return value.tolist()
    import joblib  # late, since it takes a tenth of a second

    try:
        return f"{type(value).__name__} {joblib.hash(value)}"
    except (PicklingError, TypeError) as error:
        raise UsageError(f"A parameter's value cannot be stored: {value!r}.") from error


as_json = json.JSONEncoder(default=_plain).encode
_sorted_json = json.JSONEncoder(default=_plain, sort_keys=True).encode


def digest(*parts: Any) -> str:
    """A hash of JSON values."""
    return text_digest(_sorted_json(parts))


def text_digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:24]


def file_digest(path: Path) -> str:
    with path.open("rb") as content:
        return hashlib.file_digest(content, "sha256").hexdigest()


# Taken at import, so that it is of the code that is running.
_OWN_DIGEST = file_digest(Path(__file__))


def source_digest(path: Path) -> str:
    """A hash of a Python file that ignores comments, docstrings and layout."""
    return digest(ast.unparse(_parse(path.read_bytes())))


def is_ours(module: str) -> bool:
    return module.partition(".")[0] == "featsift"


def is_editable(module: str) -> bool:
    """Whether a module is a user's own, and not featsift's or an installed library's."""
    package = module.partition(".")[0]
    if is_ours(package):
        return False
    source = module_source(package)
    return is_own(package) or bool(source and not is_installed(source))


def editable_digest(code: Any) -> str | None:
    """The ``code_digest`` of a class or function, or None for one from an installed library."""
    module = str(getattr(code, "__module__", None))
    return code_digest(code) if is_ours(module) or is_editable(module) else None


def code_digest(code: Any) -> str:
    """A hash of the module of a class or function, of its bases' modules, and of all that they import."""
    package = code.__module__.partition(".")[0]
    modules = (base.__module__ for base in getattr(code, "__mro__", [code]))
    return modules_digest(*(module for module in modules if _is_followed(module, package)))


@cache
def modules_digest(*modules: str, without: Container[str] = ()) -> str:
    """A hash of some modules and of all that they import, directly or not, other than through ``without``.

    Libraries such as scikit-learn are left out: their versions are recorded with each result. So are the
    names of featsift's modules, which can therefore be moved.
    """
    pending, seen = list(modules), dict[str, _Module]()
    while pending:
        if (name := pending.pop()) not in seen and name not in without:
            seen[name] = _read(name)
            pending += seen[name].imports
    return digest(
        sorted(
            digest(each.body, [(name, origin in seen and seen[origin].body) for name, origin in each.uses])
            for each in seen.values()
            if each.body
        )
    )


def forget_sources() -> None:
    """Read the files again at the next use. A process hashes each once, as it imports each once."""
    for cached in (modules_digest, module_source, _read, _exports):
        cached.cache_clear()


@cache
def module_source(module: str) -> Path | None:
    parent = module.rpartition(".")[0]
    if parent and (outer := module_source(parent)) and outer.name != "__init__.py":
        return None  # a name inside a module, which find_spec would import to look
    try:
        spec = find_spec(module)
    except ImportError, ValueError:
        return None
    return Path(spec.origin) if spec and spec.origin and spec.origin.endswith(".py") else None


class _Module(NamedTuple):
    """``body`` hashes the code without its imports from featsift. ``uses`` says where those names lead."""

    body: str
    uses: list[tuple[str, str]]
    imports: list[str]


@cache
def _read(module: str) -> _Module:
    """Parsing the harness takes 0.2 s, so what each of our modules holds is noted beside its bytecode."""
    if not (source := module_source(module)):
        return _Module("", [], [])
    content = source.read_bytes()
    if not is_ours(module):
        return _analyse(module, source, content)[0]
    note = Path(cache_from_source(source)).with_suffix(".json")
    key = digest(module, source.name, hashlib.sha256(content).hexdigest(), _OWN_DIGEST, sys.version)
    with suppress(OSError, ValueError):
        noted_key, body, uses, imports, homes = json.loads(note.read_bytes())
        if noted_key == key and all(_home(origin, name) == home for origin, name, home in homes):
            return _Module(body, list(map(tuple, uses)), imports)
    found, homes = _analyse(module, source, content)
    with suppress(OSError), replacing(note) as temporary:
        temporary.write_text(json.dumps([key, *found, homes]))
    return found


def _analyse(module: str, source: Path, content: bytes) -> tuple[_Module, list[tuple[str, str, str | None]]]:
    """Also the answers of ``_home``, which are all that the result takes from other files."""
    is_package = source.name == "__init__.py"
    reader = _ImportReader(module if is_package else module.rpartition(".")[0])
    tree = _parse(content)
    for _, block in _blocks(tree):
        block[:] = filter(reader.keeps, block)
    uses = sorted(reader.names)
    for node in ast.walk(tree) if reader.modules else ():
        if isinstance(node, ast.Name) and node.id in reader.modules:
            uses.append(("", reader.modules[node.id]))
            node.id = "module"
    imports = [name for name in reader.imports if _is_followed(name, module.partition(".")[0])]
    # Our packages' own files only export names.
    body = "" if is_package and is_ours(module) else digest(ast.unparse(tree))
    return _Module(body, uses, imports), reader.homes


class _ImportReader:
    """Notes what the statements of a module in ``package`` import."""

    def __init__(self, package: str) -> None:
        self._package = package
        self.imports: list[str] = []
        #: What is imported from featsift: modules by their local names, and other names with their modules.
        self.modules: dict[str, str] = {}
        self.names: list[tuple[str, str]] = []
        self.homes: list[tuple[str, str, str | None]] = []

    def keeps(self, statement: ast.AST) -> bool:
        """Whether a statement is part of the hashed code. An import from featsift is not."""
        if isinstance(statement, ast.Import):
            self.imports += [alias.name for alias in statement.names]
        if not isinstance(statement, ast.ImportFrom) or (statement.level and not self._package):
            return True
        origin = resolve_name("." * statement.level + (statement.module or ""), self._package)
        if not is_ours(origin):
            self.imports += [origin, *(f"{origin}.{alias.name}" for alias in statement.names)]
            return True
        for alias in statement.names:
            self.homes.append((origin, alias.name, home := _home(origin, alias.name)))
            if home is None:
                home = self.modules[alias.asname or alias.name] = f"{origin}.{alias.name}"
            else:
                self.names.append((f"{alias.name} {alias.asname}", home))
            self.imports.append(home)
        return False


def _home(origin: str, name: str) -> str | None:
    """The module that defines what is imported from one of ours, or None if that is itself a module."""
    if name not in _exports(origin) and module_source(f"{origin}.{name}"):
        return None
    return _exports(origin).get(name, origin)


@cache
def _exports(package: str) -> dict[str, str]:
    """The module behind each name that one of our packages exports."""
    if not ((source := module_source(package)) and source.name == "__init__.py"):
        return {}
    statements = (node for node in ast.walk(_parse(source.read_bytes())) if isinstance(node, ast.ImportFrom))
    return {alias.name: node.module or "" for node in statements for alias in node.names}


def _is_followed(module: str, importing_package: str) -> bool:
    if is_ours(module) or is_ours(importing_package):
        return is_ours(module)
    return module.partition(".")[0] == importing_package or is_editable(module)


def _parse(content: bytes) -> ast.Module:
    """The syntax tree, without docstrings."""
    tree = ast.parse(content)
    for owner, block in _blocks(tree):
        if isinstance(owner, ast.Module | ast.ClassDef | ast.FunctionDef) and ast.get_docstring(owner, False):
            del block[0]
    return tree


def _blocks(node: ast.AST) -> Iterator[tuple[ast.AST, list[Any]]]:
    """Each list of statements, with what holds it. This visits a twentieth of the nodes of ``ast.walk``."""
    for name in ("body", "orelse", "finalbody", "handlers", "cases"):
        if block := getattr(node, name, None):
            yield node, block
            for statement in block:
                yield from _blocks(statement)

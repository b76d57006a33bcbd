"""A built-in selector's tasks and defaults, from its source. Importing them all takes seconds."""

import ast
from functools import cache
from typing import Any, NamedTuple

from featsift.experiments.hashing import is_ours, module_source


class Declaration(NamedTuple):
    tasks: tuple[str, ...]
    #: The parameters that can be set.
    defaults: dict[str, Any]


def declaration(config: dict[str, Any]) -> Declaration | None:
    """Of a method's config. None if its class is not our selector, or has a default that is no literal."""
    outline = _outline(*config["_target_"].rpartition(".")[::2])
    try:
        tasks = ast.literal_eval(outline.tasks)
        defaults = {name: ast.literal_eval(default) for name, default in outline.defaults.items()}
        for statement in outline.tagging:
            tasks = _tasks_set_by(statement, defaults | config) or tasks
    except AttributeError, ValueError:
        return None
    return Declaration(tasks, {name: defaults[name] for name in sorted(defaults.keys() - {"k", "task"})})


def _tasks_set_by(statement: ast.stmt, params: dict[str, Any]) -> tuple[str, ...] | None:
    """Tasks may depend on a parameter, as in ``if self.criterion == "fcq": tags.tasks = ...``."""
    match statement:
        case ast.If(
            ast.Compare(ast.Attribute(ast.Name("self"), name), [ast.Eq()], [ast.Constant(value)]),
            [ast.Assign([ast.Attribute(_, "tasks")], tasks)],
        ) if params.get(name) == value:
            return ast.literal_eval(tasks)
    return None


@cache
def _outline(module: str, name: str) -> Any:
    """A class with the same ancestry, so that it inherits as the real one does. Its members are syntax."""
    for node in _statements(module):
        if isinstance(node, ast.ImportFrom):
            for alias in node.names:
                if (alias.asname or alias.name) == name:
                    return _outline(node.module or "", alias.name)
        elif isinstance(node, ast.ClassDef) and node.name == name:
            bases = (_outline(module, ast.unparse(base)) for base in node.bases)
            return type(name, tuple(filter(None, bases)), _members(module, node))
    return None


def _members(module: str, definition: ast.ClassDef) -> dict[str, Any]:
    members: dict[str, Any] = {}
    for node in definition.body:
        match node:
            case ast.Assign([ast.Name("_tasks")]) | ast.AnnAssign(ast.Name("_tasks")):
                members["tasks"] = node.value
            case ast.FunctionDef("__sklearn_tags__"):
                members["tagging"] = node.body
            case ast.FunctionDef("__init__", given):
                # Defaults belong to the last of the positional parameters.
                positional = zip(reversed(given.args), reversed(given.defaults), strict=False)
                pairs = [*positional, *zip(given.kwonlyargs, given.kw_defaults, strict=True)]
                members["defaults"] = {parameter.arg: default for parameter, default in pairs}
            case ast.Assign(
                [ast.Name("__init__")],
                ast.Call(ast.Name("partialmethod"), [ast.Attribute(ast.Name(base))], keywords),
            ):
                changed = {each.arg: each.value for each in keywords}
                members["defaults"] = _outline(module, base).defaults | changed
    return members


@cache
def _statements(module: str) -> list[ast.stmt]:
    """Those at the top of one of our modules, and under the ``if`` where a package lists its names."""
    if not (is_ours(module) and (source := module_source(module))):
        return []
    body = ast.parse(source.read_bytes()).body
    return [each for node in body for each in (node.body if isinstance(node, ast.If) else [node])]

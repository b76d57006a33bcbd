"""The Hydra config groups: which options exist, and composing them."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from copy import deepcopy
from functools import cache, reduce
from importlib.resources import files
from pathlib import Path
from typing import Any, cast

import yaml
from hydra import compose, initialize_config_module
from hydra.errors import HydraException
from omegaconf import MISSING, DictConfig, OmegaConf
from omegaconf.errors import OmegaConfBaseException

from featsift.datasets import DatasetConfig
from featsift.experiments.errors import UsageError, check_name
from featsift.experiments.folders import use_folders

GROUPS = ("method", "dataset", "evaluator", "protocol", "budget", "exhibit")


@contextmanager
def config_errors() -> Iterator[None]:
    """Turn what Hydra and OmegaConf refuse into a usage error."""
    try:
        yield
    except (HydraException, OmegaConfBaseException, yaml.YAMLError) as error:
        cause = error.__cause__ if isinstance(error.__cause__, OmegaConfBaseException) else ""
        raise UsageError(f"{error}\n{cause}".strip()) from error


def checked[T](values: dict[str, Any], schema: type[T]) -> T:
    """A dataclass from a config's values, whose names and types must fit it."""
    with config_errors():
        return cast(T, OmegaConf.to_object(OmegaConf.merge(OmegaConf.structured(schema), values)))


class _Loader(yaml.CSafeLoader):
    """Several times as fast as OmegaConf's. Like that one, it takes 1e-3 for a number."""


_Loader.add_implicit_resolver(
    "tag:yaml.org,2002:float", re.compile(r"[-+]?\d+(\.\d*)?[eE][-+]?\d+$"), list("-+0123456789")
)


class Catalog:
    """Our configs, and those of a user's folder with the same layout."""

    def __init__(self, user_folder: Path | None = None) -> None:
        self.user_folder, self._own = user_folder, Path(str(files("featsift.configs")))
        self.options = {group: _options(self._own / group) for group in (*GROUPS, "experiment")}
        self._nodes: dict[str, Any] = {}
        self._composed: dict[tuple[str, str], Any] = {}
        self._checked: dict[tuple[str, type], Any] = {}
        if user_folder is None:
            return
        if not user_folder.is_dir():
            raise UsageError(f"--config-dir {user_folder} is not a folder.")
        use_folders(*(user_folder.resolve() / each for each in ("", "method", "evaluator", "metric")))
        for group, options in self.options.items():
            for path in (user_folder / group).rglob("*.yml"):
                raise UsageError(f"Hydra reads only files that end in .yaml. Rename {path}.")
            for name in _options(user_folder / group):
                if name in options:  # Hydra would use ours without a word
                    raise UsageError(f"{user_folder / group / name}.yaml has a built-in's name. Rename it.")
                options.append(name)
        if names := _options(user_folder / "metric"):
            from featsift.experiments.specs.own_metrics import add_config  # late, since it needs scikit-learn

            for name in names:
                with config_errors():
                    add_config(
                        name,
                        cast(
                            Any, OmegaConf.to_object(OmegaConf.load(user_folder / "metric" / f"{name}.yaml"))
                        ),
                    )

    def path(self, group: str, option: str) -> Path:
        folder = self._own if self.is_built_in(group, option) else self.user_folder or self._own
        return folder / group / f"{option}.yaml"

    def is_built_in(self, group: str, option: str) -> bool:
        return (self._own / group / f"{option}.yaml").exists()

    def search_path(self) -> list[str]:
        """The override that shows Hydra the user's folder."""
        folder = self.user_folder and str(self.user_folder.resolve()).replace("'", r"\'")
        return [f"hydra.searchpath=['file://{folder}']"] if folder else []

    def compose(self, config_name: str | None, overrides: Sequence[str] = ()) -> DictConfig:
        with config_errors(), initialize_config_module("featsift.configs", version_base=None):
            return compose(config_name, [*overrides, *self.search_path()])

    def load[T](self, group: str, name: str, schema: type[T]) -> T:
        """One option of a group, as a checked dataclass or as a ``dict``."""
        if (key := f"{group}/{name}") not in self._nodes:
            node = self._node(group, name)
            with config_errors():
                self._nodes[key] = self.named(group, name, _resolved(node))
        if schema is dict:
            return deepcopy(self._nodes[key])
        if (key, schema) not in self._checked:
            values = self._nodes[key]
            self._checked[key, schema] = (
                self.dataset(name, values) if group == "dataset" else checked(values, schema)
            )
        return self._checked[key, schema]

    def unresolved(self, group: str, name: str) -> dict[str, Any]:
        """One option as its files give it, with any interpolations left open."""
        node = self._node(group, name)
        return deepcopy(node) if isinstance(node, dict) else cast(Any, OmegaConf.to_container(node)) or {}

    def _node(self, group: str, name: str) -> Any:
        """A ``dict`` for one of our own options, and Hydra's composition for a user's, which takes 60 ms."""
        if (group, name) not in self._composed:
            check_name(group, name, self.options[group])
            folder, _, option = f"{group}/{name}".rpartition("/")
            choice = f"+{folder}@{group}='{option}'" if "/" in name else f"+{group}='{name}'"
            with config_errors():
                self._composed[group, name] = (
                    self._read(group, name)
                    if self.is_built_in(group, name)
                    else OmegaConf.select(self.compose(None, [choice]), group)
                )
        return self._composed[group, name]

    def _read(self, group: str, name: str) -> dict[str, Any]:
        """One of our own files. Its ``defaults`` can only be options of its group, and then ``_self_``."""
        values = yaml.load(self.path(group, name).read_bytes(), _Loader)
        *parents, _ = values.pop("defaults", ["_self_"])
        return reduce(_merged, [*(self._node(group, parent) for parent in parents), values])

    def named(self, group: str, option: str, values: dict[str, Any] | None) -> dict[str, Any]:
        """A config has its file's name if it gives none, or one that another config has.

        That happens when a file is copied or inherited from, and two configs must never share a name.
        """
        values = values or {}
        if group == "exhibit":
            return values
        name = values.get("name", MISSING)
        return (
            {"name": option}
            | values
            | {"name": option if name == MISSING or self.is_taken(group, name, option) else name}
        )

    def is_taken(self, group: str, name: str, option: str) -> bool:
        """Whether a config other than ``option`` goes by ``name``."""
        others = (other for other in self.options[group] if other != option)
        return name != option and any(name in (other, self._declared_name(group, other)) for other in others)

    def _declared_name(self, group: str, option: str) -> Any:
        # A faulty file is reported when it is used.
        with suppress(OSError, ValueError, yaml.YAMLError, OmegaConfBaseException):
            values = OmegaConf.load((self.user_folder or self._own) / group / f"{option}.yaml")
            # The second is where a file with "@package _global_" has it.
            return OmegaConf.select(values, "name") or OmegaConf.select(values, f"{group}.name")
        return None

    def dataset(self, option: str, values: dict[str, Any]) -> DatasetConfig:
        """A config that lists no copies names a user's own file, which is read now."""
        if "copies" in values:
            return checked(values, DatasetConfig)
        from featsift.experiments.data.tables import table_config  # late, since it needs scikit-learn

        return table_config(values, ((self.user_folder or self._own) / "dataset" / option).resolve().parent)


@cache
def built_in(group: str, name: str) -> dict[str, Any] | None:
    """The config that featsift ships under a name, if any."""
    catalog = Catalog()
    return catalog.load(group, name, dict) if name in catalog.options[group] else None


def _merged(first: Any, second: Any) -> Any:
    """As in OmegaConf, mappings are merged, and all else is replaced."""
    if not (isinstance(first, dict) and isinstance(second, dict)):
        return second
    return first | {key: _merged(first.get(key), value) for key, value in second.items()}


def _resolved(node: Any) -> Any:
    if isinstance(node, dict):
        return OmegaConf.to_object(OmegaConf.create(node)) if "${" in repr(node) else node
    return OmegaConf.to_object(node)


def _options(folder: Path) -> list[str]:
    return sorted(path.relative_to(folder).with_suffix("").as_posix() for path in folder.rglob("*.yaml"))

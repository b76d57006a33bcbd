"""The Hydra config groups: which options exist, and composing them."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from copy import deepcopy
from importlib.resources import files
from pathlib import Path
from typing import Any, TypeVar, cast

from hydra import compose, initialize_config_module
from hydra.errors import HydraException
from omegaconf import DictConfig, OmegaConf
from omegaconf.errors import OmegaConfBaseException
from yaml import YAMLError

from featsift.experiments.errors import UsageError, check_name

GROUPS = ("method", "dataset", "evaluator", "protocol", "budget", "exhibit")

T = TypeVar("T")


@contextmanager
def config_errors() -> Iterator[None]:
    """Turn what Hydra and OmegaConf refuse into a usage error."""
    try:
        yield
    except (HydraException, OmegaConfBaseException, YAMLError) as error:
        cause = error.__cause__ if isinstance(error.__cause__, OmegaConfBaseException) else ""
        raise UsageError(f"{error}\n{cause}".strip()) from error


def checked(values: dict[str, Any], schema: type[T]) -> T:
    """A dataclass from a config's values, whose names and types must fit it."""
    with config_errors():
        return cast(T, OmegaConf.to_object(OmegaConf.merge(OmegaConf.structured(schema), values)))


class Catalog:
    """Our configs, and those of a user's folder with the same layout."""

    def __init__(self, user_folder: Path | None = None) -> None:
        self.user_folder, self._own = user_folder, Path(str(files("featsift.configs")))
        self.options = {group: _options(self._own / group) for group in GROUPS}
        self._nodes: dict[str, Any] = {}
        self._checked: dict[tuple[str, type], Any] = {}
        if user_folder is None:
            return
        if not user_folder.is_dir():
            raise UsageError(f"--config-dir {user_folder} is not a folder.")
        for group, options in self.options.items():
            for name in _options(user_folder / group):
                if name in options:  # Hydra would use ours without a word
                    raise UsageError(f"{user_folder / group / name}.yaml has a built-in's name. Rename it.")
                options.append(name)

    def compose(self, config_name: str | None, overrides: Sequence[str] = ()) -> DictConfig:
        if self.user_folder:
            folder = str(self.user_folder.resolve()).replace("'", r"\'")
            overrides = [*overrides, f"hydra.searchpath=['file://{folder}']"]
        with config_errors(), initialize_config_module("featsift.configs", version_base=None):
            return compose(config_name, list(overrides))

    def load(self, group: str, name: str, schema: type[T]) -> T:
        """One option of a group, as a checked dataclass or as a ``dict``."""
        check_name(group, name, self.options[group])
        if (key := f"{group}/{name}") not in self._nodes:
            folder, _, option = key.rpartition("/")
            path = self._own / f"{key}.yaml"
            with config_errors():
                # Composing takes 60 ms, which one of our own files that builds on no other can do without.
                node = OmegaConf.load(path) if path.exists() else None
                if node is None or "defaults" in node:
                    node = OmegaConf.select(self.compose(None, [f"+{folder}@{group}='{option}'"]), group)
                self._nodes[key] = OmegaConf.to_object(node)
        if schema is dict:
            return deepcopy(self._nodes[key])
        if (key, schema) not in self._checked:
            self._checked[key, schema] = checked(self._nodes[key], schema)
        return self._checked[key, schema]


def _options(folder: Path) -> list[str]:
    return sorted(path.relative_to(folder).with_suffix("").as_posix() for path in folder.rglob("*.yaml"))

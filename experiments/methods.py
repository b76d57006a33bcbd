"""A method config, and the selector that it builds."""

from dataclasses import dataclass, replace
from functools import cached_property
from pkgutil import resolve_name
from typing import Any, Self

from featsift._base import Selector, SelectorTags
from featsift._networks import torch_device
from featsift.experiments.errors import UsageError, check_name


def import_class(path: str) -> Any:
    try:
        return resolve_name(path)
    except (ImportError, AttributeError, ValueError) as error:
        raise UsageError(f"Cannot import {path}: {error}") from error


@dataclass(frozen=True)
class Method:
    """A selector class under a name. ``params`` holds only what configs and overrides have set."""

    name: str
    label: str
    target: str
    params: dict[str, Any]

    @classmethod
    def from_config(cls, config: dict[str, Any]) -> Self:
        params = dict(config)
        if not {"name", "_target_"} <= params.keys():
            raise UsageError(f"A method's config needs a name and a _target_, and has {', '.join(params)}.")
        name = str(params.pop("name"))
        return cls(name, params.pop("label", name), params.pop("_target_"), params)

    @property
    def cls(self) -> type[Selector]:
        found = import_class(self.target)
        if not (isinstance(found, type) and issubclass(found, Selector)):
            raise UsageError(f"Method {self.name}: {self.target} is not a subclass of featsift.Selector.")
        return found

    @cached_property
    def defaults(self) -> dict[str, Any]:
        return self.cls().get_params()

    @cached_property
    def tags(self) -> SelectorTags:
        return self.cls(**self.params).__sklearn_tags__()

    def with_params(self, params: dict[str, Any]) -> Self:
        return replace(self, params=self.params | params)

    def on(self, device: str) -> Self:
        """The method on a torch device, if it has a use for one. The device must exist in any case."""
        if device == "cpu":
            return self
        try:
            torch_device(device)
        except ValueError as error:
            raise UsageError(str(error)) from error
        params = {"device": device, "engine": "torch"} if "device" in self.defaults else {}
        return self.with_params({name: value for name, value in params.items() if name in self.defaults})

    def check(self) -> None:
        """Refuse unknown parameters and bad values."""
        for name in self.params:
            if name in ("k", "task"):
                raise UsageError(f"method.{name} cannot be set: k= gives K, and the dataset gives the task.")
            check_name(f"{self.name} parameter", name, self.defaults.keys() - {"k", "task"})
        try:
            self.cls(**self.params).check_params()
        except ValueError as error:
            raise UsageError(f"Method {self.name}: {error}") from error

    def build(self, k: int, task: str, seed: int) -> Selector:
        seeded = {"random_state": seed} if "random_state" in self.defaults else {}
        return self.cls(k=k, task=task, **(seeded | self.params))

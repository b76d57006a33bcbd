"""A method config, and the selector that it builds."""

from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from pkgutil import resolve_name
from typing import Any, Self

from hydra.errors import InstantiationException

from featsift.base import Selector, SelectorTags
from featsift.experiments.errors import UsageError, check_name
from featsift.experiments.folders import hidden_file
from featsift.experiments.hashing import code_digest, digest, editable_digest, is_ours
from featsift.experiments.specs import adapter


def import_class(path: str) -> Any:
    try:
        return resolve_name(path)
    except (ImportError, AttributeError, ValueError, SyntaxError) as error:
        hidden = hidden_file(path.partition(".")[0])
        cause = f"a library has the name of {hidden}. Rename the file." if hidden else error
        raise UsageError(f"Cannot import {path}: {cause}") from error


def class_settings(config: dict[str, Any]) -> dict[str, Any]:
    """The ``_target_`` and the parameters in a method's config."""
    return {key: value for key, value in config.items() if key not in ("name", "label", "_search_")}


@dataclass(frozen=True)
class Method:
    """A selector class under a name. ``params`` holds only what configs and overrides have set.

    ``search`` has the values that tuning may give each parameter. ``configured`` is what the name stands for:
    the ``_target_`` and the parameters of its YAML file. ``from_budget`` has those that a budget gave it.
    """

    name: str
    label: str
    target: str
    params: dict[str, Any]
    search: dict[str, Any] = field(default_factory=dict)
    configured: dict[str, Any] = field(default_factory=dict)
    from_budget: dict[str, Any] = field(default_factory=dict)

    @classmethod
    def from_config(cls, config: dict[str, Any], in_file: dict[str, Any] | None = None) -> Self:
        """``in_file`` is the config before any overrides."""
        if not {"name", "_target_"} <= config.keys():
            raise UsageError(f"A method's config needs a _target_, and has {', '.join(config)}.")
        name, params = str(config["name"]), class_settings(config)
        configured = class_settings(config if in_file is None else in_file)
        target, search = params.pop("_target_"), config.get("_search_") or {}
        return cls(name, str(config.get("label", name)), target, params, search, configured)

    def __getstate__(self) -> dict[str, Any]:
        """Without the cached defaults, which a worker could not unpickle before it has the user's folder."""
        return {name: getattr(self, name) for name in self.__dataclass_fields__}

    @cached_property
    def cls(self) -> Any:
        """The selector class named, or the adapter if that is not one of our selectors."""
        found = import_class(self.target)
        if not (isinstance(found, type) and hasattr(found, "fit") and hasattr(found, "get_params")):
            raise UsageError(f"Method {self.name}: {self.target} is not a scikit-learn estimator class.")
        return found if issubclass(found, Selector) else adapter.Adapted

    @property
    def is_built_in(self) -> bool:
        return is_ours(self.target) and self.cls is not adapter.Adapted

    @cached_property
    def defaults(self) -> dict[str, Any]:
        """The parameters that can be set."""
        if self.cls is not adapter.Adapted:
            return _defaults(self.cls)
        kind = import_class(self.target)
        size = adapter.size_parameter(kind)
        return {
            key: value for key, value in adapter.defaults_of(kind).items() if key != size
        } | adapter.OPTIONS

    @cached_property
    def tags(self) -> SelectorTags:
        return self.build(1, "auto", 0).__sklearn_tags__()

    @cached_property
    def code(self) -> str:
        """A hash of the code that the method runs."""
        if self.cls is not adapter.Adapted:
            return code_digest(self.cls)
        return digest(code_digest(self.cls), sorted(self._editable.values()))

    @cached_property
    def origin(self) -> list[str]:
        """Where that code is. Another ``code`` from the same place is an edit."""
        return [self.target, *self._editable]

    @cached_property
    def _editable(self) -> dict[str, str]:
        named = (
            adapter.named_code(import_class(self.target), self.params) if self.cls is adapter.Adapted else []
        )
        return dict(sorted((each.__module__, code) for each in named if (code := editable_digest(each))))

    def with_params(self, params: dict[str, Any]) -> Self:
        return replace(self, params=self.params | params)

    def on(self, device: str) -> Self:
        """The method on a torch device, if it has a use for one."""
        if device == "cpu":
            return self
        import torch  # late, since it takes seconds

        try:
            torch.device(device)  # whether the machine has it is for the launcher to check
        except RuntimeError as error:
            raise UsageError(
                f"device={device!r} is not available on this machine, or any other. Try cuda."
            ) from error
        params = {"device": device, "engine": "torch"} if "device" in self.defaults else {}
        return self.with_params({name: value for name, value in params.items() if name in self.defaults})

    def check(self) -> None:
        """Refuse unknown parameters and bad values."""
        for name in self.params:
            if name in ("k", "task", adapter.size_parameter(import_class(self.target))):
                raise UsageError(f"method.{name} cannot be set: k= gives K, and the dataset gives the task.")
            check_name(f"{self.name} parameter", name, self.defaults.keys())
        try:
            # The device may be on another machine. torch's "meta" device is on every one.
            on_device = self.is_built_in and self.params.get("device", "cpu") != "cpu"
            (self.with_params({"device": "meta"}) if on_device else self).build(1, "auto", 0).check_params()
        except (ValueError, TypeError, ImportError, AttributeError, InstantiationException) as error:
            raise UsageError(f"Method {self.name}: {error}") from error

    def build(self, k: int, task: str, seed: int) -> Selector:
        if self.cls is adapter.Adapted:
            return adapter.Adapted(k, target=self.target, params=self.params, random_state=seed, task=task)
        seeded = {"random_state": seed} if "random_state" in self.defaults else {}
        return self.cls(k=k, task=task, **(seeded | self.params))


@cache
def _defaults(kind: Any) -> dict[str, Any]:
    found = kind().get_params(deep=False)
    if not {"k", "task"} <= found.keys():
        raise UsageError(f"{kind.__name__}.__init__ must take k and task, and pass them to Selector's.")
    return {name: value for name, value in found.items() if name not in ("k", "task")}

"""A run's settings, by their names on the command line, and which of them are not the defaults."""

import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cache
from typing import Any, Self

from featsift.experiments.data.protocols import Protocol
from featsift.experiments.hashing import as_json
from featsift.experiments.specs.catalog import built_in

#: Stands for a parameter that was tuned, and so differs from split to split.
SEARCHED: Any = object()


def flatten(values: Mapping[str, Any], prefix: str = "") -> dict[str, Any]:
    """Nested mappings as one, with dotted names."""
    flat: dict[str, Any] = {}
    for name, value in values.items():
        nested = isinstance(value, dict) and value
        flat |= flatten(value, f"{prefix}{name}.") if nested else {f"{prefix}{name}": value}
    return flat


@dataclass(frozen=True)
class Settings:
    """``values`` has every setting of the method and the protocol.

    ``changed`` names those that differ from what the method's or the protocol's name stands for, other than
    the ones ``from_budget``.
    """

    values: dict[str, Any]
    changed: list[str]
    from_budget: list[str]

    @classmethod
    def of(cls, manifest: Mapping[str, Any]) -> Self:
        tuned = manifest["tuned"] or {"trials": None, "metric": SEARCHED, "space": SEARCHED, "searched": []}
        usual = _method_settings(manifest, manifest["configured"])
        usual |= flatten(vars(usual_protocol(manifest["protocol"]["name"])), "protocol.")
        values = _method_settings(manifest, manifest["params"])
        values |= flatten(vars(Protocol(**manifest["protocol"])), "protocol.")
        values |= {f"method.{name}": SEARCHED for name in tuned["searched"]}
        differing = [name for name in values if _differs(values[name], usual.get(name))]
        budgeted = [name for name in flatten(manifest["from_budget"], "method.") if name in differing]
        values |= {"tune": tuned["trials"], "tune.metric": tuned["metric"], "tune.space": tuned["space"]}
        values["budget"] = manifest["budget"]
        return cls(values, [name for name in differing if name not in budgeted], budgeted)

    def words(self, names: Iterable[str]) -> str:
        """Such as ``bins=3 protocol.folds=10``. A None is written only where it is a change."""
        shown = (
            (name.removeprefix("method.").replace("protocol.name", "protocol"), value)
            for name in names
            if (value := self.values.get(name)) is not SEARCHED
            and (value is not None or name in self.changed + self.from_budget)
        )
        return " ".join(f"{name}={value}" for name, value in shown)


@cache
def usual_protocol(name: str) -> Protocol:
    """A built-in protocol as it is configured. Any other counts as the defaults under its name."""
    return Protocol(**(built_in("protocol", name) or {"name": name}))


def _method_settings(manifest: Mapping[str, Any], params: dict[str, Any]) -> dict[str, Any]:
    """Through JSON, so that a tuple equals its list whether or not the manifest has been stored."""
    settings = {"_target_": manifest["origin"][0]} | manifest["defaults"] | params
    return flatten(json.loads(as_json(settings)), "method.")


def _differs(value: Any, usual: Any) -> bool:
    """An interpolation, such as ``${seed}``, is part of what a config's name stands for."""
    return value is not SEARCHED and value != usual and "${" not in str(usual)

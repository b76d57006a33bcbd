"""The keys of a job's config."""

from dataclasses import dataclass, field, fields
from typing import Any

from omegaconf import MISSING

from featsift.datasets import DatasetConfig
from featsift.experiments.data.protocols import Protocol
from featsift.experiments.data.tables import SETTINGS
from featsift.experiments.errors import UsageError, check_name
from featsift.experiments.specs.budgets import Budget


@dataclass
class RunConfig:
    """The schema of ``configs/run.yaml``. Its first three sections are checked by what they name."""

    method: dict[str, Any] = field(default_factory=dict)
    dataset: dict[str, Any] = field(default_factory=dict)
    evaluator: dict[str, Any] = field(default_factory=dict)
    protocol: Protocol = MISSING
    budget: Budget = MISSING
    k: Any = MISSING
    seed: Any = MISSING
    study: str = MISSING
    device: str = MISSING
    metric: Any = None
    tune: int | None = None
    timeout: float | None = None


KEYS = [each.name for each in fields(RunConfig)]
#: The keys that a config group fills.
GROUP_KEYS = KEYS[:5]
#: The groups in which a setting may be given though no YAML file lists it.
OPEN_GROUPS = KEYS[:3]
GROUP_SETTINGS = {
    "dataset": [*(each.name for each in fields(DatasetConfig)), *SETTINGS],
    "protocol": [each.name for each in fields(Protocol)],
    "budget": [each.name for each in fields(Budget)],
}


def check_key(key: str) -> None:
    """Refuse a dotted key that no config can have. A class's parameters are checked by the class."""
    section, _, setting = key.partition(".")
    check_name("setting", section, [*KEYS, "experiment", "hydra"])
    if setting and section not in GROUP_KEYS:
        raise UsageError(f"{section} is one value, and has no {setting}.")
    if setting and section in GROUP_SETTINGS:
        check_name(f"{section} setting", setting.split(".")[0], GROUP_SETTINGS[section])


def leaves(values: Any, key: str = "") -> dict[str, Any]:
    """The values in nested mappings, by their dotted keys."""
    if not isinstance(values, dict):
        return {key: values}
    nested = (leaves(value, f"{key}.{name}" if key else str(name)) for name, value in values.items())
    return {name: value for each in nested for name, value in each.items()}

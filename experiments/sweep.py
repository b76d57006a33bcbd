"""From Hydra overrides to runs."""

from collections.abc import Sequence
from dataclasses import dataclass, field, fields
from itertools import product
from typing import Any, cast

from hydra.core.config_store import ConfigStore
from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.core.override_parser.types import Override
from omegaconf import MISSING, DictConfig, OmegaConf

from featsift.datasets import DatasetConfig
from featsift.experiments.budgets import Budget
from featsift.experiments.catalog import Catalog, config_errors
from featsift.experiments.errors import UsageError, check_name
from featsift.experiments.evaluators import Evaluator
from featsift.experiments.methods import Method
from featsift.experiments.protocols import Protocol
from featsift.experiments.runs import Run, Trial, merge


@dataclass
class RunConfig:
    """The schema of ``configs/run.yaml``. A method's or evaluator's own class checks its parameters."""

    method: dict[str, Any] = field(default_factory=dict)
    dataset: DatasetConfig = MISSING
    evaluator: dict[str, Any] = field(default_factory=dict)
    protocol: Protocol = MISSING
    budget: Budget = MISSING
    k: Any = MISSING
    seed: Any = MISSING
    study: str = MISSING
    device: str = MISSING


ConfigStore.instance().store("run_schema", RunConfig)

_SECTIONS: dict[str, Any] = {"dataset": DatasetConfig, "protocol": Protocol, "budget": Budget}


def compose_sweep(catalog: Catalog, arguments: Sequence[str], multirun: bool) -> list[DictConfig]:
    """One config for each combination of the overrides."""
    choices = [_choices(catalog, override, multirun) for override in _parse(arguments)]
    return [catalog.compose("run", combination) for combination in product(*choices)]


def sweep_runs(catalog: Catalog, arguments: Sequence[str], multirun: bool) -> list[Run]:
    """Every run that the overrides ask for, checked."""
    explicit = {override.key_or_group for override in _parse(arguments)}
    return merge(
        run for config in compose_sweep(catalog, arguments, multirun) for run in _runs(config, explicit)
    )


def _parse(arguments: Sequence[str]) -> list[Override]:
    with config_errors():
        return OverridesParser.create().parse_overrides(list(arguments))


def _choices(catalog: Catalog, override: Override, multirun: bool) -> list[str]:
    """Check one override's names, and give a plain override for each value that it sweeps."""
    key = override.key_or_group
    section, _, setting = key.partition(".")
    if key.startswith("hydra"):
        raise UsageError(f"{key} has no effect: featsift launches the jobs itself. --jobs N sets how many.")
    check_name("setting", section, (each.name for each in fields(RunConfig)))
    if setting and section in _SECTIONS:
        check_name(f"{section} setting", setting.split(".")[0], (f.name for f in fields(_SECTIONS[section])))
    if override.is_delete():
        raise UsageError(f"{override.input_line}: a setting can be changed, but not removed.")

    if not override.is_sweep_override():
        values = [override.get_value_element_as_str()]
    elif not multirun:
        raise UsageError(f"{override.input_line} is a sweep, which needs -m: featsift run -m ...")
    elif override.is_interval_sweep():
        raise UsageError(f"{override.input_line}: list the values to sweep, or use range().")
    elif override.value_type and override.value_type.name == "GLOB_CHOICE_SWEEP":
        values = cast(Any, override.value()).filter(catalog.options.get(key, []))
    else:
        values = list(override.sweep_string_iterator())
    if not values:
        raise UsageError(f"{override.input_line} has no value to sweep.")

    if key in catalog.options:
        for value in values:
            check_name(key, value.strip("'\""), catalog.options[key])
    # Any parameter of the class may be set, whether or not the YAML file lists it.
    prefix = "++" if setting and section not in _SECTIONS else ""
    return [f"{prefix}{key}={value}" for value in values]


def _runs(composed: DictConfig, explicit: set[str]) -> list[Run]:
    with config_errors():
        config = cast(RunConfig, OmegaConf.to_object(composed))
    asked = Method.from_config(config.method)
    overridden = {key: value for key, value in asked.params.items() if f"method.{key}" in explicit}
    method = config.budget.fit_method(asked, config.dataset.name).on(config.device).with_params(overridden)
    protocol = config.protocol
    if "protocol.max_train_rows" not in explicit:
        protocol = config.budget.fit_protocol(protocol)
    if not config.study.strip():
        raise UsageError("study needs a name.")
    evaluator = Evaluator.from_config(config.evaluator)
    overridden = {key: value for key, value in evaluator.params.items() if f"evaluator.{key}" in explicit}
    evaluator = config.budget.fit_evaluator(evaluator, config.dataset.name).with_params(overridden)
    trials = tuple(Trial(evaluator, k) for k in _whole_numbers("k", config.k, least=1))
    return [
        Run(method, config.dataset, protocol, seed, fold, trials, config.budget.name, config.study)
        for seed in _whole_numbers("seed", config.seed, least=0)
        for fold in range(max(1, protocol.folds or 1))
    ]


def _whole_numbers(name: str, given: Any, least: int) -> list[int]:
    values = given if isinstance(given, list) else [given]
    if not values or not all(type(value) is int and least <= value < 2**32 for value in values):
        raise UsageError(f"{name} must be a whole number from {least} up, or a list of them, not {given!r}.")
    return values

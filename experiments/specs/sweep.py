"""From Hydra overrides to runs."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from copy import deepcopy
from dataclasses import dataclass, field, fields, replace
from importlib.resources import files
from itertools import product
from pathlib import Path
from typing import Any, cast

import yaml
from hydra.core.config_store import ConfigStore
from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.core.override_parser.types import Override
from omegaconf import MISSING, DictConfig, OmegaConf

from featsift.datasets import DatasetConfig
from featsift.experiments.data.protocols import Protocol
from featsift.experiments.data.tables import SETTINGS, beside
from featsift.experiments.errors import UsageError, check_name
from featsift.experiments.specs.budgets import Budget
from featsift.experiments.specs.catalog import Catalog, checked, config_errors
from featsift.experiments.specs.evaluators import Evaluator
from featsift.experiments.specs.methods import Method
from featsift.experiments.specs.runs import Evaluation, Run, merge

Config = dict[str, Any]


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


ConfigStore.instance().store("run_schema", RunConfig)

_KEYS = [each.name for each in fields(RunConfig)]
_OPEN, _GROUPS = _KEYS[:3], _KEYS[:5]
#: These hold for a whole command.
_UNSWEPT = ("metric", "tune", "timeout")
_SETTINGS = {
    "dataset": [*(each.name for each in fields(DatasetConfig)), *SETTINGS],
    "protocol": [each.name for each in fields(Protocol)],
    "budget": [each.name for each in fields(Budget)],
}


class Sweep:
    """Every combination of the overrides.

    Hydra takes a tenth of a second to compose a config. So each section is composed apart, once for each of
    its own combinations, and a large sweep costs their sum and not their product.
    """

    def __init__(self, catalog: Catalog, arguments: Sequence[str], multirun: bool) -> None:
        self._catalog, self._made = catalog, dict[Any, Any]()
        self._nodes: dict[tuple[str, str], Any] = {}
        overrides, choices = parse(arguments), defaultdict(list)
        self.explicit = {override.key_or_group for override in overrides}
        for override in overrides:
            choices[override.key_or_group.partition(".")[0]].append(_choices(catalog, override, multirun))
        self._usual = catalog.compose("run")
        self._base = deepcopy(self._usual)
        order = [*choices, *(key for key in _KEYS if key not in choices)]
        self._sections = {key: [self._section(key, each) for each in product(*choices[key])] for key in order}
        self.metric, self.tune, self.timeout = (self._only(key) for key in _UNSWEPT)
        for name, value in (("tune", self.tune), ("timeout", self.timeout)):
            if value is not None and not value > 0:
                raise UsageError(f"{name} must be above 0, not {value}.")

    def _section(self, key: str, overrides: Sequence[str]) -> Any:
        """A plain value, or a group's option and values. Interpolations are left open."""
        with config_errors():
            if key not in _GROUPS:
                for override in parse(overrides):
                    self._base[key] = override.value()  # which checks its type
                return cast(Config, OmegaConf.to_container(OmegaConf.masked_copy(self._base, key)))[key]
            composed = self._catalog.compose("run", overrides) if overrides else self._usual
            if _others(composed, key) != _others(self._usual, key):
                raise UsageError(
                    f"{' '.join(overrides)} changes more than the {key}. Move that to the command line."
                )
            chosen = [str(each.value()) for each in parse(overrides) if each.key_or_group == key]
            return (chosen or [_default_option(key)])[-1], OmegaConf.to_container(composed[key])

    def _only(self, key: str) -> Any:
        if len(self._sections[key]) > 1:
            raise UsageError(f"{key} holds for the whole command, and cannot be swept.")
        return self._sections[key][0]

    def configs(self) -> Iterator[tuple[Config, dict[str, str]]]:
        """Each config, and the option that it has of each group."""
        for values in product(*self._sections.values()):
            parts = dict(zip(self._sections, values, strict=True))
            config = {key: parts[key][1] if key in _GROUPS else parts[key] for key in _KEYS}
            yield self._resolved(config), {key: parts[key][0] for key in _GROUPS}

    def _resolved(self, config: Config) -> Config:
        """Making a whole config's nodes takes 4 ms, so a section's are made once and lent to each config."""
        texts = {key: repr(value) for key, value in config.items()}
        if not (referring := [key for key in _KEYS if "${" in texts[key]]):
            return config
        with config_errors():
            for key in (nested := [key for key in _KEYS if isinstance(config[key], dict | list)]):
                if (key, texts[key]) not in self._nodes:
                    self._nodes[key, texts[key]] = OmegaConf.create(config[key])
            lent = {key: self._nodes[key, texts[key]] for key in nested}
            root = OmegaConf.create(config | lent, flags={"no_deepcopy_set_nodes": True})
            return config | {key: _plain(root[key]) for key in referring}

    def runs(self) -> list[Run]:
        """Every run that the overrides ask for, checked."""
        return merge(run for each in self.configs() for run in self.runs_of(*each, self.explicit))

    def runs_of(self, config: Config, options: dict[str, str], explicit: set[str]) -> list[Run]:
        if (key := repr([config[name] for name in (*_GROUPS, "device")] + [options])) not in self._made:
            self._made[key] = self._parts(config, options, explicit)
        method, dataset, evaluator, protocol, budget = self._made[key]
        if not config["study"].strip():
            raise UsageError("study needs a name.")
        evaluations = tuple(Evaluation(evaluator, k) for k in _whole_numbers("k", config["k"], least=1))
        return [
            Run(method, dataset, protocol, seed, fold, evaluations, budget, config["study"])
            for seed in _whole_numbers("seed", config["seed"], least=0)
            for fold in range(max(1, protocol.folds or 1))
        ]

    def _parts(self, config: Config, options: dict[str, str], explicit: set[str]) -> tuple[Any, ...]:
        """An override beats the budget, and is not tuned."""

        def made(group: str) -> Any:
            if (key := (group, options[group], repr(config[group]))) not in self._made:
                self._made[key] = self._make(group, options[group], config[group], explicit)
            return self._made[key]

        def given(group: str, params: Config) -> Config:
            keys = {".".join(key.split(".")[:2]) for key in explicit}
            return {name: value for name, value in params.items() if f"{group}.{name}" in keys}

        asked, dataset, whole, protocol, budget = map(made, _GROUPS)
        method = budget.fit_method(asked, dataset).on(config["device"])
        method = method.with_params(given("method", asked.params))
        method = replace(method, search=_without(method.search, "method", explicit))
        evaluator = budget.fit_evaluator(whole, dataset).with_params(given("evaluator", whole.params))
        if "protocol.max_train_rows" not in explicit:
            protocol = budget.fit_protocol(protocol)
        # With another target, say, it is another dataset. Budgets go by the plain name, so this is last.
        if words := self._changes("dataset", options["dataset"], config["dataset"], explicit):
            dataset = replace(dataset, name=dataset.name + words, label=dataset.label + words)
        structural = {key: value for key, value in config["evaluator"].items() if key not in whole.params}
        if words := self._changes("evaluator", options["evaluator"], structural, explicit):
            evaluator = replace(evaluator, name=evaluator.name + words, label=evaluator.label + words)
        return method, dataset, evaluator, protocol, budget.name

    def _changes(self, group: str, option: str, values: Config, explicit: set[str]) -> str:
        """Those of ``values`` that overrides have changed, as words to follow a name."""
        names = sorted(key.partition(".")[2] for key in explicit if key.startswith(f"{group}."))
        if not (names := [name for name in names if name.split(".")[0] in values.keys() - {"name", "label"}]):
            return ""
        usual, given = (OmegaConf.create(each) for each in (self._catalog.unresolved(group, option), values))
        pairs = (
            (
                name,
                *(OmegaConf.select(each, name, throw_on_resolution_failure=False) for each in (usual, given)),
            )
            for name in names
        )
        return "".join(f" {name}={value}" for name, before, value in pairs if value != before)

    def _make(self, group: str, option: str, values: Config, explicit: set[str]) -> Any:
        if f"{group}.name" in explicit and self._catalog.is_taken(group, values["name"], option):
            raise UsageError(
                f"{group}.name={values['name']} is the name of another {group}. Choose a new one."
            )
        values = self._catalog.named(group, option, values)
        if group in ("protocol", "budget"):
            return checked(values, Protocol if group == "protocol" else Budget)
        if group == "method":
            overridden = any(key.startswith("method.") for key in explicit) or "${" in repr(
                self._sections[group]
            )
            return Method.from_config(values, self._catalog.unresolved(group, option) if overridden else None)
        if group == "evaluator":
            return Evaluator.from_config(values)
        typed = [name for name in ("file", "labels") if f"dataset.{name}" in explicit]
        here = {name: beside(Path.cwd(), str(values[name])) for name in typed}  # and not beside the YAML file
        return self._catalog.dataset(option, values | here)


def _default_option(group: str) -> str:
    with (files("featsift.configs") / "run.yaml").open("rb") as content:
        return next(each[group] for each in yaml.safe_load(content)["defaults"] if group in each)


def _plain(value: Any) -> Any:
    return OmegaConf.to_container(value, resolve=True) if OmegaConf.is_config(value) else value


def _others(config: DictConfig, key: str) -> Config:
    return cast(Config, OmegaConf.to_container(config)) | {key: None}


def _without(space: Any, path: str, explicit: set[str]) -> Any:
    if not isinstance(space, dict):
        return space
    kept = {name: value for name, value in space.items() if f"{path}.{name}" not in explicit}
    return {name: _without(value, f"{path}.{name}", explicit) for name, value in kept.items()}


def sweep_runs(catalog: Catalog, arguments: Sequence[str], multirun: bool) -> list[Run]:
    return Sweep(catalog, arguments, multirun).runs()


def parse(arguments: Sequence[str]) -> list[Override]:
    with config_errors():
        return OverridesParser.create().parse_overrides(list(arguments))


def checked_key(override: Override) -> str:
    """An override's key, as Hydra needs it: a class's parameter may be set though no YAML file lists it."""
    section, _, setting = (key := override.key_or_group).partition(".")
    if key.startswith("hydra"):
        raise UsageError(f"{key} has no effect without hydra/sweeper. Otherwise only hydra/launcher is read.")
    check_name("setting", section, _KEYS)
    if setting and section not in _GROUPS:
        raise UsageError(f"{section} is one value, and has no {setting}.")
    if setting and section in _SETTINGS:
        check_name(f"{section} setting", setting.split(".")[0], _SETTINGS[section])
    if override.is_delete():
        raise UsageError(f"{override.input_line}: a setting can be changed, but not removed.")
    return f"++{key}" if setting and section in _OPEN else key


def _choices(catalog: Catalog, override: Override, multirun: bool) -> list[str]:
    """Check one override's names, and give a plain override for each value that it sweeps."""
    key = checked_key(override)
    if not override.is_sweep_override():
        values = [override.get_value_element_as_str()]
    elif not multirun:
        raise UsageError(f"{override.input_line} is a sweep, which needs -m: featsift run -m ...")
    elif override.is_interval_sweep():
        raise UsageError(f"{override.input_line}: list the values, use range(), or add hydra/sweeper=optuna.")
    elif override.value_type and override.value_type.name == "GLOB_CHOICE_SWEEP":
        values = cast(Any, override.value()).filter(catalog.options.get(key, []))
    else:
        values = list(override.sweep_string_iterator())
    if not values:
        raise UsageError(f"{override.input_line} has no value to sweep.")

    if key in catalog.options:
        for value in values:
            check_name(key, value.strip("'\""), catalog.options[key])
    return [f"{key}={value}" for value in values]


def _whole_numbers(name: str, given: Any, least: int) -> list[int]:
    values = given if isinstance(given, list) else [given]
    if not values or not all(type(value) is int and least <= value < 2**32 for value in values):
        raise UsageError(f"{name} must be a whole number from {least} up, or a list of them, not {given!r}.")
    return values

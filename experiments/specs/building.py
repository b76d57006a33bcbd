"""From a job's config to its runs."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from omegaconf import OmegaConf

from featsift.experiments.data.protocols import Protocol
from featsift.experiments.data.tables import beside
from featsift.experiments.errors import UsageError
from featsift.experiments.specs.budgets import Budget
from featsift.experiments.specs.catalog import Catalog, checked
from featsift.experiments.specs.evaluators import Evaluator
from featsift.experiments.specs.grids import Section
from featsift.experiments.specs.methods import Method
from featsift.experiments.specs.runs import Evaluation, Run, whole_numbers
from featsift.experiments.specs.schema import GROUP_KEYS

Config = dict[str, Any]


class RunBuilder:
    """Jobs that have the same method, dataset and so on get the same objects."""

    def __init__(self, catalog: Catalog) -> None:
        self._catalog, self._made = catalog, dict[Any, Any]()

    def runs(self, config: Config, sections: dict[str, Section]) -> list[Run]:
        """``config`` has the values of ``sections``, resolved."""
        keys = {group: _identity(config[group], sections[group]) for group in GROUP_KEYS}
        if (key := (*keys.values(), config["device"])) not in self._made:
            for group in GROUP_KEYS:
                if keys[group] not in self._made:
                    self._made[keys[group]] = self._make(group, config[group], sections[group])
            self._made[key] = self._fitted([self._made[each] for each in keys.values()], config, sections)
        method, dataset, evaluator, protocol, budget = self._made[key]
        if not config["study"].strip():
            raise UsageError("study needs a name.")
        evaluations = tuple(Evaluation(evaluator, k) for k in whole_numbers("k", config["k"], least=1))
        return [
            Run(method, dataset, protocol, seed, fold, evaluations, budget, config["study"])
            for seed in whole_numbers("seed", config["seed"], least=0)
            for fold in range(max(1, protocol.folds or 1))
        ]

    def _fitted(self, parts: list[Any], config: Config, sections: dict[str, Section]) -> tuple[Any, ...]:
        """The parts under the budget. A value that is given beats the budget, and is not tuned."""

        def given(group: str, params: Config) -> Config:
            names = {key.split(".")[1] for key in sections[group].given}
            return {name: value for name, value in params.items() if name in names}

        asked, dataset, whole, protocol, budget = parts
        method = budget.fit_method(asked, dataset).on(config["device"])
        method = method.with_params(given("method", asked.params))
        method = replace(method, search=_without(method.search, "method", sections["method"].given))
        evaluator = budget.fit_evaluator(whole, dataset).with_params(given("evaluator", whole.params))
        if "protocol.max_train_rows" not in sections["protocol"].given:
            protocol = budget.fit_protocol(protocol)
        # With another target, say, it is another dataset. Budgets go by the plain name, so this is last.
        if words := self._changes("dataset", sections["dataset"], config["dataset"]):
            dataset = replace(dataset, name=dataset.name + words, label=dataset.label + words)
        structural = {key: value for key, value in config["evaluator"].items() if key not in whole.params}
        if words := self._changes("evaluator", sections["evaluator"], structural):
            evaluator = replace(evaluator, name=evaluator.name + words, label=evaluator.label + words)
        return method, dataset, evaluator, protocol, budget.name

    def _changes(self, group: str, section: Section, values: Config) -> str:
        """Those of ``values`` that were given and are not the file's, as words to follow a name."""
        names = sorted(key.partition(".")[2] for key in section.given)
        if not (names := [name for name in names if name.split(".")[0] in values.keys() - {"name", "label"}]):
            return ""
        usual, given = (
            OmegaConf.create(self._catalog.unresolved(group, section.option)),
            OmegaConf.create(values),
        )
        words = ""
        for name in names:
            value = OmegaConf.select(given, name, throw_on_resolution_failure=False)
            if value != OmegaConf.select(usual, name, throw_on_resolution_failure=False):
                words += f" {name}={value}"
        return words

    def _make(self, group: str, values: Config, section: Section) -> Any:
        option = section.option
        if f"{group}.name" in section.given and self._catalog.is_taken(group, values["name"], option):
            raise UsageError(
                f"{group}.name={values['name']} is the name of another {group}. Choose a new one."
            )
        values = self._catalog.named(group, option, values)
        if group in ("protocol", "budget"):
            return checked(values, Protocol if group == "protocol" else Budget)
        if group == "method":
            in_file = self._catalog.unresolved(group, option) if section.given else section.value
            return Method.from_config(values, in_file)
        if group == "evaluator":
            return Evaluator.from_config(values)
        typed = [name for name in ("file", "labels") if f"dataset.{name}" in section.given]
        here = {name: beside(Path.cwd(), str(values[name])) for name in typed}  # and not beside the YAML file
        return self._catalog.dataset(option, values | here)


def _identity(values: Config, section: Section) -> tuple[Section, str]:
    """A section without interpolations has the same values in every job."""
    return section, "" if values is section.value else repr(values)


def _without(space: Any, path: str, given: frozenset[str]) -> Any:
    if not isinstance(space, dict):
        return space
    kept = {name: value for name, value in space.items() if f"{path}.{name}" not in given}
    return {name: _without(value, f"{path}.{name}", given) for name, value in kept.items()}

"""Budgets: the papers' settings, and the reductions that make them affordable."""

from collections.abc import Container
from dataclasses import dataclass, field, replace
from typing import Any

from featsift.datasets import DatasetConfig
from featsift.experiments.data.protocols import Protocol
from featsift.experiments.specs.evaluators import Evaluator
from featsift.experiments.specs.methods import Method


@dataclass
class Rule:
    """Parameters for some methods or evaluators, on some datasets, on those of one task, or on all."""

    params: dict[str, Any]
    methods: list[str] = field(default_factory=list)
    evaluators: list[str] = field(default_factory=list)
    datasets: list[str] | None = None
    task: str | None = None

    def applies(self, subject: Method | Evaluator, dataset: DatasetConfig) -> bool:
        names = self.methods if isinstance(subject, Method) else self.evaluators
        listed = self.datasets is None or dataset.name in self.datasets
        return subject.name in names and listed and self.task in (None, dataset.task)


@dataclass
class GridReduction:
    """Fewer seeds or points for some exhibits, on some datasets or on all.

    Points go by their labels. ``set`` overrides the exhibit's own settings, at ``points`` or at all.
    """

    exhibits: list[str]
    datasets: list[str] | None = None
    seeds: int | None = None
    skip_points: list[str] = field(default_factory=list)
    skip_k: list[int] = field(default_factory=list)
    set: dict[str, Any] = field(default_factory=dict)
    points: list[str] | None = None


@dataclass
class Budget:
    """``settings`` bring methods to the papers' values; everything else here is a reduction."""

    name: str
    settings: list[Rule] = field(default_factory=list)
    cuts: list[Rule] = field(default_factory=list)
    grids: list[GridReduction] = field(default_factory=list)
    max_seeds: int | None = None
    dataset_seeds: dict[str, int] = field(default_factory=dict)
    max_train_rows: int | None = None

    def fit_method(self, method: Method, dataset: DatasetConfig) -> Method:
        params = _params(self.settings + self.cuts, method, dataset)
        return replace(method.with_params(params), from_budget=params)

    def fit_evaluator(self, evaluator: Evaluator, dataset: DatasetConfig) -> Evaluator:
        return evaluator.with_params(_params(self.settings + self.cuts, evaluator, dataset))

    def fit_protocol(self, protocol: Protocol) -> Protocol:
        return replace(protocol, max_train_rows=protocol.max_train_rows or self.max_train_rows)

    def grid_reductions(self, exhibit: str, dataset: str) -> list[GridReduction]:
        return [
            rule
            for rule in self.grids
            if exhibit in rule.exhibits and dataset in (rule.datasets or [dataset])
        ]

    def fit_seeds(self, seeds: int, exhibit: str, dataset: str) -> int:
        """A count for the exhibit beats one for the dataset."""
        limits = [rule.seeds for rule in self.grid_reductions(exhibit, dataset) if rule.seeds]
        return min(seeds, self.max_seeds or seeds, *(limits or [self.dataset_seeds.get(dataset, seeds)]))

    def paper_settings(self, subject: Method | Evaluator, dataset: DatasetConfig) -> dict[str, Any]:
        """The parameters that this budget brings to the paper's values, and does not then reduce."""
        reduced = _params(self.cuts, subject, dataset)
        return {
            name: value
            for name, value in _params(self.settings, subject, dataset).items()
            if name not in reduced
        }

    def describe_reductions(
        self, subject: Method | Evaluator, dataset: DatasetConfig, given: Container[str] = ()
    ) -> list[str]:
        """Each parameter that is not at the paper's value, other than those that are ``given`` outright."""
        defaults = subject.defaults if isinstance(subject, Method) else subject.settings
        paper = defaults | subject.params | _params(self.settings, subject, dataset)
        return [
            f"{name} {value} instead of {paper.get(name, 'the default')}"
            for name, value in _params(self.cuts, subject, dataset).items()
            if name not in given and (name not in paper or value != paper[name])
        ]


def _params(rules: list[Rule], subject: Method | Evaluator, dataset: DatasetConfig) -> dict[str, Any]:
    params: dict[str, Any] = {}
    for rule in rules:
        if rule.applies(subject, dataset):
            params |= rule.params
    return params

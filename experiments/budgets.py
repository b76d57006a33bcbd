"""Budgets: the papers' settings, and the cuts that make them affordable."""

from dataclasses import dataclass, field, replace
from typing import Any

from featsift.experiments.methods import Method
from featsift.experiments.protocols import Protocol


@dataclass
class Rule:
    """Parameters for some methods, on some datasets or on all."""

    methods: list[str]
    params: dict[str, Any]
    datasets: list[str] | None = None


@dataclass
class Budget:
    """``settings`` bring methods to the papers' values; everything else here is a cut."""

    name: str
    settings: list[Rule] = field(default_factory=list)
    cuts: list[Rule] = field(default_factory=list)
    max_seeds: int | None = None
    max_train_rows: int | None = None

    def fit_method(self, method: Method, dataset: str) -> Method:
        return method.with_params(_params(self.settings + self.cuts, method, dataset))

    def fit_protocol(self, protocol: Protocol) -> Protocol:
        return replace(protocol, max_train_rows=protocol.max_train_rows or self.max_train_rows)

    def describe_cuts(self, method: Method, dataset: str) -> list[str]:
        """Each parameter that is not at the paper's value."""
        paper = method.defaults | method.params | _params(self.settings, method, dataset)
        return [
            f"{name} {value} instead of {paper[name]}"
            for name, value in _params(self.cuts, method, dataset).items()
            if value != paper[name]
        ]


def _params(rules: list[Rule], method: Method, dataset: str) -> dict[str, Any]:
    params: dict[str, Any] = {}
    for rule in rules:
        if method.name in rule.methods and (rule.datasets is None or dataset in rule.datasets):
            params |= rule.params
    return params

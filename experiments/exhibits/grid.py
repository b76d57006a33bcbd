"""An exhibit's config, and the grid of cells that it asks for."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from featsift.datasets import DatasetConfig
from featsift.experiments.budgets import Budget
from featsift.experiments.catalog import Catalog
from featsift.experiments.evaluators import Evaluator
from featsift.experiments.methods import Method
from featsift.experiments.protocols import Protocol
from featsift.experiments.runs import Run, Trial


@dataclass
class ExhibitConfig:
    """A table of methods by datasets.

    ``substitutes`` gives a method another dataset for a column. ``published`` names the paper's table to
    compare with, if it is not the exhibit's namesake, and ``published_as`` a method's name in it.
    ``ids`` gives the paper's id of each method or dataset config that goes by another name here.
    """

    title: str
    protocol: str
    evaluator: str
    seeds: int
    k: int
    datasets: list[str]
    methods: list[str]
    dataset_k: dict[str, int] = field(default_factory=dict)
    substitutes: dict[str, dict[str, str]] = field(default_factory=dict)
    published: str | None = None
    published_as: dict[str, str] = field(default_factory=dict)
    ids: dict[str, str] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Cell:
    """One method under one column's dataset: a run for each seed, and how the budget cut them."""

    method: Method
    dataset: DatasetConfig
    runs: list[Run]
    cuts: list[str]

    @property
    def place(self) -> tuple[str, str]:
        return self.method.name, self.dataset.name


class Grid:
    """An exhibit at a budget. ``methods``, ``datasets`` and ``seeds`` replace the exhibit's own."""

    def __init__(
        self,
        catalog: Catalog,
        name: str,
        budget: str = "standard",
        methods: Sequence[str] | None = None,
        datasets: Sequence[str] | None = None,
        seeds: int | None = None,
        device: str = "cpu",
    ) -> None:
        self.name = name
        self.config = config = catalog.load("exhibit", name, ExhibitConfig)
        self.paper, _, self.table = name.rpartition("/")
        self.budget = catalog.load("budget", budget, Budget)
        self.protocol = self.budget.fit_protocol(catalog.load("protocol", config.protocol, Protocol))
        self.evaluator = Evaluator.from_config(catalog.load("evaluator", config.evaluator, dict))
        configs = {published: ours for ours, published in config.ids.items()}
        self.methods = [
            Method.from_config(catalog.load("method", each, dict)).on(device)
            for each in dict.fromkeys(configs.get(name, name) for name in methods or config.methods)
        ]
        self.datasets = [
            catalog.load("dataset", each, DatasetConfig)
            for each in dict.fromkeys(configs.get(name, name) for name in datasets or config.datasets)
        ]
        self.seeds = {
            each.name: seeds or self.budget.fit_seeds(config.seeds, each.name) for each in self.datasets
        }
        self.cells = [
            self._cell(catalog, method, column) for column in self.datasets for method in self.methods
        ]

    def k(self, dataset: DatasetConfig) -> int:
        return self.config.dataset_k.get(dataset.name, self.config.k)

    def published_id(self, name: str) -> str:
        return self.config.ids.get(name, name)

    def _cell(self, catalog: Catalog, method: Method, column: DatasetConfig) -> Cell:
        substitute = self.config.substitutes.get(method.name, {}).get(column.name)
        dataset = catalog.load("dataset", substitute, DatasetConfig) if substitute else column
        fitted = self.budget.fit_method(method, dataset.name)
        trials = (Trial(self.budget.fit_evaluator(self.evaluator, dataset.name), self.k(column)),)
        runs = [
            Run(
                fitted, dataset, self.protocol, seed, fold, trials, self.budget.name, self.paper or self.table
            )
            for seed in range(self.seeds[column.name])
            for fold in range(self.protocol.folds or 1)
        ]
        return Cell(method, column, runs, self.budget.describe_cuts(method, dataset.name))

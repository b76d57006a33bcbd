"""The grid of cells that an exhibit asks for, and the runs behind each."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass, replace
from itertools import product
from pathlib import Path
from typing import Any

from featsift.datasets import DatasetConfig
from featsift.experiments.data.protocols import Protocol
from featsift.experiments.errors import UsageError, check_name
from featsift.experiments.exhibits.config import ExhibitSweep, Point, is_file, load_exhibit
from featsift.experiments.exhibits.measures import Measure, find_measure
from featsift.experiments.specs.budgets import Budget
from featsift.experiments.specs.catalog import Catalog, checked
from featsift.experiments.specs.diagnostics import DIAGNOSTICS, Diagnostic
from featsift.experiments.specs.evaluators import Evaluator
from featsift.experiments.specs.methods import Method
from featsift.experiments.specs.metrics import metrics_by_task
from featsift.experiments.specs.runs import Evaluation, Run, merge

_SECTIONS = ("method", "protocol", "evaluator")
#: The budgets that are not for trying things out. An exhibit of methods at their defaults needs neither.
_FULL = ("paper", "standard")


@dataclass(frozen=True, eq=False)
class Cell:
    """One figure of an exhibit, with a run for each seed.

    ``method`` and ``dataset`` say where it stands; its runs may have a substitute for either. ``settings``
    has those that are not defaults. ``reductions`` are the budget's to the method's training, and
    ``other_reductions`` has a sentence for each of its others.
    """

    method: Method
    dataset: DatasetConfig
    sweep: ExhibitSweep
    point: Point
    k: int
    measure: Measure
    runs: list[Run]
    settings: list[str]
    reductions: list[str]
    other_reductions: list[str]


class Grid:
    """An exhibit at a budget. ``methods``, ``datasets`` and ``seeds`` replace the exhibit's own.

    Names that all start with + or - are added to the exhibit's, or taken from them. ``added`` methods join
    the others, and need no config.
    """

    def __init__(
        self,
        catalog: Catalog,
        name: str,
        budget: str = "standard",
        methods: Sequence[str] | None = None,
        datasets: Sequence[str] | None = None,
        seeds: int | None = None,
        device: str = "cpu",
        added: Sequence[Method] = (),
    ) -> None:
        self.config = config = load_exhibit(catalog, name)
        self.name, self._catalog, self._device = Path(name).stem if is_file(name) else name, catalog, device
        self.paper, _, self.table = self.name.rpartition("/")
        self.budget = catalog.load(
            "budget", "none" if config.at_defaults and budget in _FULL else budget, Budget
        )
        self.measures = [
            replace(find_measure(each), metrics=metrics_by_task(config.metric)) for each in config.measures
        ]
        configs = {published: ours for ours, published in config.ids.items()}
        self.methods = [self._method(each) for each in _chosen("method", config.methods, methods, configs)]
        self.methods += [each for each in added if each not in self.methods]
        self.datasets = [
            catalog.load("dataset", each, DatasetConfig)
            for each in _chosen("dataset", config.datasets, datasets, configs)
        ]
        self.methods, self.datasets = _labelled_apart(self.methods), _labelled_apart(self.datasets)
        self.seeds = {
            each.name: seeds or self.budget.fit_seeds(config.seeds, self.name, each.name)
            for each in self.datasets
        }
        #: The axis and value of each point that the budget leaves out, with the datasets where it does.
        self.left_out: dict[tuple[str, str], list[str]] = {}
        self.cells = [cell for dataset in self.datasets for cell in self._cells(dataset)]
        if not self.cells:
            raise UsageError(f"Exhibit {self.name} has no setting for these methods.")

    def runs(self, cells: Sequence[Cell] | None = None) -> list[Run]:
        """What must be computed for some cells, or for all."""
        cells = self.cells if cells is None else cells
        return merge(run for cell in cells if cell.measure.needs_run for run in cell.runs)

    def k(self, dataset: DatasetConfig) -> int:
        return self.config.dataset_k.get(dataset.name, self.config.k)

    def published_id(self, name: str) -> str:
        return self.config.ids.get(name, name)

    def _method(self, name: str) -> Method:
        return Method.from_config(self._catalog.load("method", name, dict)).on(self._device)

    def _cells(self, dataset: DatasetConfig) -> Iterator[Cell]:
        config, rules = self.config, self.budget.grid_reductions(self.name, dataset.name)
        shares = sorted({max(1, round(share * self.k(dataset))) for share in config.k_shares})
        sizes = []
        for k in config.dataset_ks.get(dataset.name) or config.ks or shares or [self.k(dataset)]:
            if any(k in rule.skip_k for rule in rules):
                self.left_out.setdefault(("K", str(k)), []).append(dataset.label)
            else:
                sizes.append(k)
        points = []
        for sweep in config.sweeps or [ExhibitSweep()]:
            for point in sweep.expand():
                if any(point.label in rule.skip_points for rule in rules):
                    self.left_out.setdefault((sweep.label, point.label), []).append(dataset.label)
                else:
                    points.append((sweep, point))
        for method, (sweep, point) in product(self.methods, points):
            if point.methods is None or method.name in point.methods:
                first, *described = self._first_run(method, dataset, sweep, point)
                for k in sizes:
                    runs = [
                        replace(
                            first, seed=seed, fold=fold, evaluations=(first.evaluations[0]._replace(k=k),)
                        )
                        for seed in range(self.seeds[dataset.name])
                        for fold in range(first.protocol.folds or 1)
                    ]
                    for measure in self.measures:
                        yield Cell(method, dataset, sweep, point, k, measure, runs, *described)

    def _first_run(
        self, row: Method, column: DatasetConfig, sweep: ExhibitSweep, point: Point
    ) -> tuple[Run, list[str], list[str], list[str]]:
        """A cell's run for the first seed, its settings and its reductions. The exhibit beats the budget."""
        config, budget, catalog = self.config, self.budget, self._catalog
        own = {f"method.{name}": value for name, value in config.method_params.get(row.name, {}).items()}
        asked, reduced = config.set | own | point.set, dict[str, Any]()
        for rule in budget.grid_reductions(self.name, column.name):
            reduced |= rule.set if point.label in (rule.points or [point.label]) else {}
        given = _by_section(asked | reduced)

        name = (asked | reduced).get("dataset") or config.substitutes.get(row.name, {}).get(column.name)
        dataset = catalog.load("dataset", name, DatasetConfig) if name else column
        stand_in = config.stand_ins.get(row.name, {}).get(column.name)
        plain = self._method(stand_in) if stand_in else row
        method = budget.fit_method(plain, dataset)
        usual = method.defaults | method.params
        changed = {
            name: value
            for name, value in given["method"].items()
            if sweep.own_runs or name not in usual or not _same(value, usual[name])
        }
        protocol = budget.fit_protocol(catalog.load("protocol", config.protocol, Protocol))
        if given["protocol"]:
            protocol = checked(asdict(protocol) | given["protocol"], Protocol).plain(dataset.rows)
        name = asked.get("evaluator", config.evaluator)
        whole = (
            Diagnostic.named(name)
            if name in DIAGNOSTICS
            else Evaluator.from_config(catalog.load("evaluator", name, dict))
        )
        evaluator = budget.fit_evaluator(whole, dataset).with_params(given["evaluator"])

        reductions = budget.describe_reductions(plain, dataset, given["method"])
        reductions += [
            f"{key.removeprefix('method.')} {value}" + (f" instead of {asked[key]}" if key in asked else "")
            for key, value in reduced.items()
            if key.startswith("method.")
        ]
        others = []
        if protocol.max_train_rows and "protocol.max_train_rows" not in asked:
            others.append(f"Reduced budget: at most {protocol.max_train_rows} training samples.")
        if listed := budget.describe_reductions(whole, dataset, given["evaluator"]):
            others.append(f"Reduced budget for {whole.label}: {'; '.join(listed)}.")
        paper = {f"method.{name}": value for name, value in budget.paper_settings(plain, dataset).items()}
        defaults = {f"method.{name}": value for name, value in (plain.defaults | plain.params).items()}
        settings = [
            f"{key.removeprefix('method.')}={value}"
            for key, value in (paper | asked).items()
            if key not in (sweep.key, *reduced) and not (key in defaults and _same(value, defaults[key]))
        ]
        evaluations, study = (Evaluation(evaluator, 1),), self.paper or self.table
        return (
            Run(method.with_params(changed), dataset, protocol, 0, 0, evaluations, budget.name, study),
            settings,
            reductions,
            others,
        )


def _chosen(group: str, usual: list[str], asked: Sequence[str] | None, configs: dict[str, str]) -> list[str]:
    """``configs`` has our names for those of a paper."""

    def ours(names: Iterable[str]) -> list[str]:
        return list(dict.fromkeys(configs.get(name, name) for name in names))

    changes = {sign: [name[1:] for name in asked or () if name.startswith(sign)] for sign in "+-"}
    if not any(changes.values()):
        return ours(asked or usual)
    if len(changes["+"] + changes["-"]) < len(asked or ()):
        raise UsageError(f"Give every {group} a + or a -, to change the exhibit's, or none, to replace them.")
    for name in (removed := ours(changes["-"])):
        check_name(f"{group} of the exhibit:", name, ours(usual))
    return [name for name in ours([*usual, *changes["+"]]) if name not in removed]


def _labelled_apart[T: (Method, DatasetConfig)](items: list[T]) -> list[T]:
    """Methods or datasets that share a label get their ids beside it."""
    labels = [each.label for each in items]
    return [
        replace(each, label=f"{each.label} ({each.name})") if labels.count(each.label) > 1 else each
        for each in items
    ]


def _by_section(overrides: dict[str, Any]) -> dict[str, dict[str, Any]]:
    sections: dict[str, dict[str, Any]] = {section: {} for section in _SECTIONS}
    for key, value in overrides.items():
        section, _, name = key.partition(".")
        if name and section in sections:
            sections[section][name] = value
        elif key not in ("dataset", "evaluator"):
            raise UsageError(
                f"An exhibit cannot set {key!r}. It can set dataset, evaluator, or a parameter of the"
                " method, the protocol or the evaluator, as in method.epochs."
            )
    return sections


def _same(value: Any, usual: Any) -> bool:
    return bool(value == (list(usual) if isinstance(usual, tuple) else usual))

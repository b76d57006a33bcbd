"""The names under which a study's results are shown. Runs that differ in any setting never share one."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence

import pandas as pd

from featsift.experiments.store.results import Results, Selection
from featsift.experiments.store.settings import SEARCHED


class Names:
    """Says which settings a study's names must show: those that are not defaults, and those that vary."""

    def __init__(self, results: Results) -> None:
        self._results = results
        by_method = _grouped(results.selections, lambda run: run.method)
        self._of_methods = {method: _method_settings(runs) for method, runs in by_method.items()}
        by_protocol = _grouped(results.selections, lambda run: run.protocol.name)
        named = [] if by_protocol.keys() <= {"holdout"} else ["protocol.name"]
        self._of_protocols = {name: named + _changed(runs, "protocol.") for name, runs in by_protocol.items()}

    def swept(self) -> set[str]:
        """The settings of the methods and protocols that have several values."""
        shown = (
            name for names in (*self._of_methods.values(), *self._of_protocols.values()) for name in names
        )
        runs = self._results.selections
        return {name for name in shown if len({repr(run.settings.values.get(name)) for run in runs}) > 1}

    def frame(self, x: str | None = None) -> pd.DataFrame:
        """The results' frame, with each row's names. The setting ``x`` has a column, and is in none of them.

        ``id`` and ``dataset_id`` are as on the command line, and ``Method`` and ``Dataset`` have the labels.
        ``condition`` has the protocol's settings, unless they go with the datasets.
        """
        runs = self._results.selections

        def words(run: Selection, names: list[str]) -> str:
            return run.settings.words(name for name in names if name != x)

        conditions = {run: words(run, self._of_protocols[run.protocol.name]) for run in runs}
        by_dataset = _grouped(runs, lambda run: run.dataset)
        one_each = all(len({conditions[run] for run in members}) == 1 for members in by_dataset.values())
        with_datasets = one_each and len(set(conditions.values())) > 1
        copies = {name: {run.data for run in members} for name, members in by_dataset.items()}
        methods, datasets, rows = _labels(runs, "method"), _labels(runs, "dataset"), []
        for run in runs:
            setting = words(run, self._of_methods[run.method])
            details = [
                run.data[:6] if len(copies[run.dataset]) > 1 else "",
                conditions[run] if with_datasets else "",
            ]
            detail = "".join(f" ({each})" for each in details if each)
            value = run.settings.values.get(x or "")
            rows.append(
                {
                    "id": f"{run.method} {setting}".strip(),
                    "Method": f"{methods[run.method]} {setting}".strip(),
                    "dataset_id": run.dataset + detail,
                    "Dataset": datasets[run.dataset] + detail,
                    "condition": "" if with_datasets else conditions[run],
                    "x": None if value is None or value is SEARCHED else str(value),
                }
            )
        return self._results.frame.join(pd.DataFrame(rows).astype({"x": object}), on="run")


def budget_notes(runs: Sequence[Selection]) -> list[str]:
    """A sentence for each set of parameters that a budget gave a method, with the datasets where it did."""
    methods, datasets = _labels(runs, "method"), _labels(runs, "dataset")
    given = defaultdict[str, dict[str, None]](dict)
    for run in runs:
        if words := run.settings.words(run.settings.from_budget):
            given[f"At the budget {run.budget}, {methods[run.method]} has {words}"][datasets[run.dataset]] = (
                None
            )
    return [f"{sentence} on {', '.join(places)}." for sentence, places in given.items()]


def _method_settings(runs: list[Selection]) -> list[str]:
    """A budget may fit a parameter to each dataset. That makes no new row, and ``budget_notes`` says it."""
    values = defaultdict(set)
    names = {name for run in runs for name in run.settings.values if name.startswith(("method.", "tune"))}
    for run in runs:
        for name in names:
            if (value := run.settings.values.get(name)) is not SEARCHED:
                values[name, run.dataset, run.budget].add(repr(value))
                if name not in run.settings.from_budget:
                    values[name, "", ""].add(repr(value))
    shown = {name for (name, *_), found in values.items() if len(found) > 1} | {*_changed(runs, "method.")}
    budgeted = len({run.budget for run in runs}) > 1 and any(run.settings.from_budget for run in runs)
    return [*sorted(shown), "budget"] if budgeted else sorted(shown)


def _changed(runs: list[Selection], prefix: str) -> list[str]:
    return sorted({name for run in runs for name in run.settings.changed if name.startswith(prefix)})


def _labels(runs: Sequence[Selection], group: str) -> dict[str, str]:
    """The latest label of each method or dataset. Those that would share one go by their ids."""
    latest = {getattr(run, group): run.labels[group] for run in runs}
    taken = [*latest.values(), *(name for name, label in latest.items() if name != label)]
    return {name: label if taken.count(label) == 1 else name for name, label in latest.items()}


def _grouped(
    runs: Iterable[Selection], key: Callable[[Selection], Hashable]
) -> dict[Hashable, list[Selection]]:
    groups = defaultdict(list)
    for run in runs:
        groups[key(run)].append(run)
    return groups

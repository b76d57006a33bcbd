"""Choosing the cells that are taken from the committed record."""

from collections.abc import Sequence

from featsift.experiments.data.tables import is_here
from featsift.experiments.execution.planner import make_plan
from featsift.experiments.exhibits.grid import Cell
from featsift.experiments.specs.runs import Run
from featsift.experiments.store.entries import Entry, is_complete, read_entry
from featsift.experiments.store.files import Store
from featsift.experiments.store.record import Record


def stored_entries(cells: Sequence[Cell], store: Store) -> dict[int, Entry | None]:
    """What the store holds of each of the cells' runs, by the run's ``id``."""
    # The store is keyed by the data's content, so it can be asked only about data that is here.
    configs = {run.dataset.name: run.dataset for cell in cells for run in cell.runs}
    here = {name for name, config in configs.items() if store.folder.exists() and is_here(config)}
    runs = {id(run): run for cell in cells for run in cell.runs if run.dataset.name in here}
    plan = make_plan(list(runs.values()), store, download=False)
    return {id(run): read_entry(run, keys, store) for run, keys in plan.runs}


def borrowable(cells: Sequence[Cell], record: Record, stored: dict[int, Entry | None]) -> set[Cell]:
    """The cells that the record has whole and the store has not. A cell never mixes the two."""

    def has(entry: Entry | None, run: Run) -> bool:
        return bool(run.feasible) and is_complete(entry, run)

    return {
        cell
        for cell in cells
        if all(has(record.find(run), run) for run in cell.runs)
        and not all(has(stored.get(id(run)), run) for run in cell.runs)
    }

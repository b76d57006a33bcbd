"""Choosing the cells that ``--from-record`` takes from the committed record."""

from featsift import datasets
from featsift.experiments.entries import is_complete, read_entry
from featsift.experiments.exhibits.grid import Grid
from featsift.experiments.planner import make_plan
from featsift.experiments.record import Record
from featsift.experiments.store import Store


def borrowable(grid: Grid, record: Record, store: Store) -> set[tuple[str, str]]:
    """The cells that the record has whole and the store has not. A cell never mixes the two."""
    recorded = [
        cell
        for cell in grid.cells
        if cell.runs[0].feasible and all(is_complete(record.find(run), run) for run in cell.runs)
    ]
    # The store is keyed by the data's content, so it can be asked only about data that is here.
    local = [run for cell in recorded for run in cell.runs if datasets.locate(run.dataset)]
    stored = {
        id(run)
        for run, keys in make_plan(local, store).runs
        if is_complete(read_entry(run, keys, store), run)
    }
    return {cell.place for cell in recorded if not all(id(run) in stored for run in cell.runs)}

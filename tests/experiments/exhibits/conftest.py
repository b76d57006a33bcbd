import pytest

from featsift.experiments.exhibits.results import Exhibit
from featsift.experiments.store.entries import describe
from featsift.experiments.store.results import Results


@pytest.fixture
def filled():
    def fill(grid, find):
        """The exhibit, where ``find`` makes up each run's entry."""
        entries = []
        for run in (run for cell in grid.cells for run in cell.runs):
            if entry := find(run):
                entry["evaluations"][0]["metric"] = run.protocol.metric_of(run.dataset.task)
                entries.append(describe(run) | entry)
        return Exhibit(grid, Results(entries))

    return fill

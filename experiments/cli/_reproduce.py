"""``featsift reproduce``."""

from argparse import Namespace

from featsift.experiments.catalog import Catalog
from featsift.experiments.cli._work import conclude, dry_run
from featsift.experiments.entries import identity, run_identity
from featsift.experiments.exhibits.borrowing import borrowable
from featsift.experiments.exhibits.formats import as_text, write_table
from featsift.experiments.exhibits.grid import Grid
from featsift.experiments.exhibits.table import Table
from featsift.experiments.home import home
from featsift.experiments.progress import say
from featsift.experiments.record import Record, shipped_results
from featsift.experiments.runner import perform
from featsift.experiments.runs import merge
from featsift.experiments.store import Store


def main(args: Namespace) -> int:
    catalog = Catalog(args.config_dir)
    grid = Grid(catalog, args.exhibit, args.budget, args.methods, args.datasets, args.seeds, args.device)
    entries, borrowed = {}, set()
    if args.from_record:
        record = Record(shipped_results())
        borrowed = borrowable(grid, record, Store(home()))
        taken = [run for cell in grid.cells if cell.place in borrowed for run in cell.runs]
        entries = {run_identity(run): record.find(run) for run in taken}
        say(f"Cells taken from the committed record: {len(borrowed)} of {len(grid.cells)}.")
    runs = merge(run for cell in grid.cells if cell.place not in borrowed for run in cell.runs)
    if args.dry_run:
        return dry_run(runs)

    outcome = perform(runs, home(), args.jobs)
    entries |= {identity(entry): entry for _, entry in outcome.results}
    table = Table(grid, lambda run: entries.get(run_identity(run)), borrowed)
    paths = write_table(table, home() / "output")
    print(as_text(table))
    say("\n".join(["", *(f"Wrote {path}" for path in paths)]))
    return conclude(outcome)

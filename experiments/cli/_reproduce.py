"""``featsift reproduce``."""

from argparse import Namespace

from featsift.experiments.cli._show import show
from featsift.experiments.cli._work import conclude, dry_run, launcher_of
from featsift.experiments.errors import UsageError
from featsift.experiments.execution.progress import say
from featsift.experiments.execution.runner import perform
from featsift.experiments.exhibits.agreement import agreement
from featsift.experiments.exhibits.borrowing import borrowable, stored_entries
from featsift.experiments.exhibits.grid import Grid
from featsift.experiments.exhibits.results import Exhibit
from featsift.experiments.home import home
from featsift.experiments.specs.catalog import Catalog
from featsift.experiments.store.entries import identity, run_identity
from featsift.experiments.store.files import Store
from featsift.experiments.store.record import Record, shipped_results


def main(args: Namespace) -> int:
    catalog = Catalog(args.config_dir)
    grid = Grid(catalog, args.exhibit, args.budget, args.methods, args.datasets, args.seeds, args.device)
    record, borrowed = Record(shipped_results()), set()
    if args.from_record:
        borrowed = borrowable(grid.cells, record, stored_entries(grid.cells, Store(home())))
        say(f"Cells taken from the committed record: {len(borrowed)} of {len(grid.cells)}.")
    runs = grid.runs([cell for cell in grid.cells if cell not in borrowed])
    if args.dry_run:
        return dry_run(runs)

    outcome = perform(runs, home(), launcher_of(args), track=not args.no_tracking)
    entries = {identity(entry): entry for _, entry in outcome.results}
    try:
        exhibit = Exhibit(
            grid, lambda run: entries.get(run_identity(run)), record, borrowed, outcome.unavailable
        )
        show(exhibit)
    except UsageError:
        if not outcome.failures:  # or else they are why nothing can be drawn
            raise
        return conclude(outcome, not args.no_tracking)
    status = conclude(outcome, not args.no_tracking)
    say(agreement(exhibit, record, borrowed))
    return status

"""``featsift plot``."""

from argparse import Namespace

from featsift.experiments.cli._show import show
from featsift.experiments.errors import UsageError
from featsift.experiments.exhibits.borrowing import borrowable, stored_results
from featsift.experiments.exhibits.grid import Grid
from featsift.experiments.exhibits.results import Exhibit
from featsift.experiments.home import home
from featsift.experiments.render.style import Style
from featsift.experiments.specs.catalog import Catalog
from featsift.experiments.store.files import Store
from featsift.experiments.store.record import Record, shipped_results
from featsift.experiments.store.results import Results


def main(args: Namespace) -> int:
    grid = Grid(
        Catalog(args.config_dir),
        args.exhibit,
        args.budget,
        args.methods,
        args.datasets,
        args.seeds,
        args.device,
    )
    stored = Results([]) if args.source == "record" else stored_results(grid, Store(home()))
    record = Results([]) if args.source == "store" else Record(shipped_results()).results()
    exhibit = Exhibit(grid, stored, record, borrowable(grid, record, stored))
    if not any(result.values for result in exhibit.results):
        raise UsageError(
            f"No cell of {grid.name} has all its runs at budget {args.budget}."
            " Compute them with 'featsift reproduce' and the same options."
        )
    show(exhibit, Style.from_options(vars(args)))
    return 0

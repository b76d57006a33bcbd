"""Complete the record in results/ and redraw its tables; with --draw-only, only redraw them."""

import argparse
import subprocess
import sys
from pathlib import Path

from featsift.experiments.catalog import Catalog
from featsift.experiments.entries import is_complete
from featsift.experiments.exhibits.formats import write_table
from featsift.experiments.exhibits.grid import Grid
from featsift.experiments.exhibits.table import Table
from featsift.experiments.home import home
from featsift.experiments.record import Record
from featsift.experiments.runner import perform
from featsift.experiments.runs import merge

ROOT = Path(__file__).parents[1]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--draw-only", action="store_true")
    parser.add_argument("--jobs", type=int)
    parser.add_argument("--methods", nargs="+", help="compute only these methods' runs for now")
    parser.add_argument("--datasets", nargs="+", help="compute only these datasets' runs for now")
    args = parser.parse_args()

    catalog, record, failures = Catalog(), Record(ROOT / "results"), []
    grids = [Grid(catalog, name) for name in catalog.options["exhibit"]]
    if not args.draw_only:
        runs = merge(run for grid in grids for cell in grid.cells for run in cell.runs)
        due = [run for run in runs if not is_complete(record.find(run), run)]
        due = [run for run in due if not args.methods or run.method.name in args.methods]
        due = [run for run in due if not args.datasets or run.dataset.name in args.datasets]
        commit = subprocess.check_output(
            ["git", "describe", "--always", "--dirty"], cwd=ROOT, text=True
        ).strip()
        failures = perform(due, home(), args.jobs, lambda entry: record.add(entry, commit)).failures
        if not failures:
            record.keep_only(runs)
    for grid in grids:
        print(*write_table(Table(grid, record.find), ROOT / "results"), sep="\n")
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())

"""Complete the record in results/, then draw all that it holds; with --draw-only, only draw."""

import argparse
import subprocess
import sys
from pathlib import Path

from featsift.experiments.execution.progress import say
from featsift.experiments.exhibits.grid import Grid
from featsift.experiments.exhibits.output import write
from featsift.experiments.exhibits.pages.front import pages, pictures
from featsift.experiments.exhibits.recording import complete
from featsift.experiments.exhibits.results import Exhibit, count_due
from featsift.experiments.exhibits.verification import default_runs, forget_other_libraries
from featsift.experiments.home import home, replacing
from featsift.experiments.specs.catalog import Catalog
from featsift.experiments.specs.runs import Run
from featsift.experiments.store.record import Record

ROOT = Path(__file__).parents[1]
RESULTS = ROOT / "results"


def compute(work: dict[str, list[Run]], record: Record, jobs: int | None) -> list[str]:
    commit = subprocess.check_output(["git", "describe", "--always", "--dirty"], cwd=ROOT, text=True).strip()
    failures = []
    for name, runs in work.items():
        say(name)
        failures += complete(record, runs, home(), jobs, commit)
    return failures


def draw(grids: dict[str, Grid], record: Record) -> None:
    results = record.results()
    exhibits = {name: Exhibit(grid, results) for name, grid in grids.items()}
    for name, exhibit in exhibits.items():
        if due := count_due(exhibit):
            say(f"The record lacks {due} cells of {name}, so its files stay as they are.")
        else:
            write(exhibit, RESULTS)
    texts = {name: text.encode() for name, text in pages(exhibits, RESULTS).items()}
    for name, content in (texts | pictures(exhibits)).items():
        with replacing(RESULTS / name) as temporary:
            temporary.write_bytes(content)
    say(f"Wrote {RESULTS / 'README.md'}")


def main() -> int:
    catalog, parser = Catalog(), argparse.ArgumentParser(description=__doc__)
    names = catalog.options["exhibit"]
    parser.add_argument("--draw-only", action="store_true")
    parser.add_argument("--jobs", type=int)
    parser.add_argument(
        "--exhibits", nargs="+", choices=names, metavar="ID", help="compute only these, in order"
    )
    args = parser.parse_args()

    grids, record, failures = {name: Grid(catalog, name) for name in names}, Record(RESULTS), []
    if not args.draw_only:
        forget_other_libraries(defaults := default_runs(catalog), record)
        work = {"Every method at its defaults": defaults}
        work |= {name: grids[name].runs() for name in args.exhibits or names}
        failures = compute(work, record, args.jobs)
        if not (failures or args.exhibits):
            record.keep_only(run for runs in work.values() for run in runs)
    draw(grids, record)
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())

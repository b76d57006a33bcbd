"""Compute recorded runs again with today's code, and fail if a ranking or a score differs."""

import argparse
import sys
from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory

from featsift.experiments.exhibits.differences import Finding
from featsift.experiments.exhibits.grid import Grid
from featsift.experiments.exhibits.recording import digests_here
from featsift.experiments.exhibits.verification import default_runs, sample, verify
from featsift.experiments.specs.catalog import Catalog
from featsift.experiments.specs.runs import Run, merge
from featsift.experiments.store.entries import is_complete
from featsift.experiments.store.record import Record, shipped_results


def parse(catalog: Catalog) -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    size = parser.add_mutually_exclusive_group()
    size.add_argument(
        "--runs", type=int, default=1, metavar="N", help="of each method from the exhibits (default: 1)"
    )
    size.add_argument("--all", action="store_true", help="every recorded run; this takes many hours")
    for group in ("method", "dataset", "exhibit"):
        names = catalog.options[group]
        parser.add_argument(
            f"--{group}s", nargs="+", choices=names, default=names, metavar="ID", help="only these"
        )
    parser.add_argument("--jobs", type=int)
    return parser.parse_args()


def choose(catalog: Catalog, args: argparse.Namespace, record: Record, home: Path) -> list[Run]:
    """Each method's run at its defaults, and some or all of the exhibits' runs."""

    def asked(runs: list[Run]) -> list[Run]:
        wanted = (
            run for run in runs if run.method.name in args.methods and run.dataset.name in args.datasets
        )
        return [run for run in wanted if run.feasible]

    runs = asked([run for name in args.exhibits for run in Grid(catalog, name).runs()])
    recorded = merge(run for run in runs if is_complete(record.find(run), run))
    if not args.all:
        digests = digests_here(recorded, home)
        here = [run for run in recorded if digests.get(run.dataset.name) == (record.find(run) or {})["data"]]
        recorded = sample(here, record, args.runs)
    return asked(default_runs(catalog)) + recorded


def report(findings: list[Finding]) -> None:
    for each in findings:
        if each.status == "different":
            settings = "".join(f" {name}={value}" for name, value in each.run.method.params.items())
            print(f"DIFFERENT {each.run.label}{settings}: {each.reason}.")
    passed_over = Counter(
        (each.run.method.name, each.reason) for each in findings if each.status == "not compared"
    )
    for (method, reason), count in sorted(passed_over.items()):
        print(f"Not compared, {count} of {method}: {reason}.")
    counts = Counter(each.status for each in findings)
    print("Runs:", ", ".join(f"{counts[each]} {each}" for each in ("equal", "different", "not compared")))
    if counts["different"]:
        print("If the change is meant, raise the method's revision and run `make results`.")


def main() -> int:
    catalog, record = Catalog(), Record(shipped_results())
    args = parse(catalog)
    with TemporaryDirectory() as folder:  # an empty store, so that nothing is reused
        if not (runs := choose(catalog, args, record, Path(folder))):
            sys.exit("No recorded run matches, on the data that is on this machine.")
        findings = verify(runs, record, Path(folder), args.jobs)
    report(findings)
    return 1 if any(each.status == "different" for each in findings) else 0


if __name__ == "__main__":
    sys.exit(main())

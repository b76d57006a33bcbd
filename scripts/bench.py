"""Measure speed and memory. The exit code is 1 if a target is missed.

Tables are random, in the real datasets' shapes: the cost of a step does not depend on the values.
"""

import argparse
import sys
from concurrent.futures import ProcessPoolExecutor
from importlib import import_module
from multiprocessing import get_context

SUITES = ["gradenfs", "gfs"]


def run(suite: str) -> bool:
    return import_module(f"benchmarks.{suite}").meets_targets()


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=SUITES)
    only = parser.parse_args().only
    # A process for each, so that one suite's memory is not counted in the next.
    with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as pool:
        return int(not all(list(pool.map(run, [only] if only else SUITES))))


if __name__ == "__main__":
    sys.exit(main())

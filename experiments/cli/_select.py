"""``featsift select``."""

import json
import sys
from argparse import Namespace
from contextlib import redirect_stdout

from featsift.experiments.select.analysis import TABLE_OPTIONS, analyse
from featsift.experiments.specs.catalog import Catalog


def main(args: Namespace) -> int:
    if args.out:
        # Late, since only a report needs matplotlib.
        from featsift.experiments.select.files import NAMES, check_folder

        check_folder(args.out, [args.file, args.labels or args.file])
    options = {name: getattr(args, name) for name in (*TABLE_OPTIONS, "include")}
    choices = args.method, args.evaluator, args.metric, args.k, args.folds, args.seed, args.jobs
    with redirect_stdout(sys.stderr):  # whatever a method prints, the answer stands alone
        result = analyse(args.file, options, Catalog(args.config_dir), *choices, all_sizes=bool(args.out))
    print(json.dumps(result.to_dict(), indent=2) if args.format == "json" else result, flush=True)
    if args.out:
        with redirect_stdout(sys.stderr):
            result.report(args.out)
            print(*(f"Wrote {args.out / name}" for name in NAMES), sep="\n")
    return 0

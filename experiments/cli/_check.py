"""``featsift check``."""

import traceback
from argparse import Namespace
from textwrap import indent

from featsift.experiments.specs.catalog import Catalog
from featsift.experiments.specs.contract import CHECKS, Broken
from featsift.experiments.specs.sweep import sweep_runs


def main(args: Namespace) -> int:
    arguments = [f"method={args.method.removeprefix('method=')}", *args.overrides]
    method, failures = sweep_runs(Catalog(args.config_dir), arguments, multirun=False)[0].method, 0
    for check in CHECKS:
        try:
            check(method)
            complaint = ""
        except Broken as error:
            complaint = str(error)
        except Exception:  # the method's own
            complaint = traceback.format_exc(limit=-2).strip()
        print(f"{'FAILED' if complaint else 'ok':8}{check.__name__.replace('_', ' ')}", flush=True)
        if complaint:
            print(indent(complaint, " " * 10))
            failures += 1
    print(f"{method.name} passes {len(CHECKS) - failures} of {len(CHECKS)} checks.")
    return int(failures > 0)

"""``featsift select``."""

import json
import sys
from argparse import Namespace
from contextlib import redirect_stdout
from dataclasses import fields
from typing import Any

from featsift.datasets.tables import Reading, TableError
from featsift.experiments.data.problem import Roles, load_problem
from featsift.experiments.errors import UsageError
from featsift.experiments.select.assessment import assess
from featsift.experiments.select.findings import as_text, gather
from featsift.experiments.specs.catalog import Catalog
from featsift.experiments.specs.methods import Method


def main(args: Namespace) -> int:
    def filled(kind: type) -> Any:
        return kind(**{field.name: getattr(args, field.name, None) for field in fields(kind)})

    method = Method.from_config(Catalog(args.config_dir).load("method", args.method, dict))
    method.check()
    if args.out:
        # Late, since only a report needs matplotlib.
        from featsift.experiments.select.files import check_folder, write_files

        check_folder(args.out, [args.file, args.labels or args.file])
    try:
        with redirect_stdout(sys.stderr):  # whatever a method prints, the answer stands alone
            problem = load_problem(args.file, filled(Reading), filled(Roles))
            if problem.task not in method.tags.tasks:
                raise UsageError(
                    f"{method.name} does not do {problem.task}. Choose another --method or --task."
                )
            assessment = assess(problem, method, args.k, args.folds, args.seed, args.jobs, bool(args.out))
            findings = gather(problem, assessment, method, args.k, args.seed)
    except TableError as error:
        raise UsageError(str(error)) from error
    except (MemoryError, FloatingPointError, ValueError) as error:
        raise UsageError(
            f"{method.name} could not select from {args.file}: {str(error) or 'out of memory'}"
        ) from error
    print(json.dumps(findings, indent=2) if args.format == "json" else as_text(findings))
    sys.stdout.flush()
    if args.out:
        for path in write_files(args.out, problem, assessment, findings):
            print(f"Wrote {path}", file=sys.stderr)
    return 0

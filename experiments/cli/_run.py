"""``featsift run``."""

from argparse import Namespace

from omegaconf import OmegaConf

from featsift.experiments.catalog import Catalog
from featsift.experiments.cli._work import conclude, dry_run
from featsift.experiments.errors import UsageError
from featsift.experiments.home import home
from featsift.experiments.runner import perform
from featsift.experiments.scores import format_scores, score_frame
from featsift.experiments.sweep import compose_sweep, sweep_runs


def main(args: Namespace) -> int:
    catalog = Catalog(args.config_dir)
    if args.cfg:
        print(
            "---\n".join(map(OmegaConf.to_yaml, compose_sweep(catalog, args.overrides, args.multirun))),
            end="",
        )
        return 0
    runs = sweep_runs(catalog, args.overrides, args.multirun)
    if not any(run.feasible for run in runs):
        raise UsageError(f"Nothing can run: {runs[0].skipped}.")
    if args.dry_run:
        return dry_run(runs)
    outcome = perform(runs, home(), args.jobs)
    if not (scores := score_frame(outcome.results)).empty:
        print(format_scores(scores))
    return conclude(outcome)

"""``featsift run``."""

from argparse import Namespace

from omegaconf import OmegaConf

from featsift.experiments.cli._work import conclude, dry_run, launcher_of
from featsift.experiments.errors import UsageError
from featsift.experiments.execution.hydra_sweepers import optimise
from featsift.experiments.execution.progress import say
from featsift.experiments.execution.runner import Outcome, perform
from featsift.experiments.execution.tuning import Search
from featsift.experiments.home import home
from featsift.experiments.report.terminal import format_scores
from featsift.experiments.specs.catalog import Catalog
from featsift.experiments.specs.runs import Run
from featsift.experiments.specs.sweep import Sweep, parse
from featsift.experiments.store.files import Store
from featsift.experiments.store.rescoring import Rescorer


def main(args: Namespace) -> int:
    catalog, arguments, sweeper = Catalog(args.config_dir), [], None
    for override in parse(args.overrides):
        key, line = override.key_or_group, str(override.input_line)
        if key == "hydra/launcher":
            args.launcher = line.partition("=")[2]
        elif key.startswith("hydra.launcher."):
            args.launcher_option.append(line.partition("hydra.launcher.")[2])
        elif (key, line.partition("=")[2]) != ("hydra/sweeper", "basic"):
            sweeper = line.partition("=")[2] if key == "hydra/sweeper" else sweeper
            arguments.append(line)

    def do(sweep: Sweep, runs: list[Run], listed: bool = True) -> Outcome:
        launcher, track = launcher_of(args, sweep.timeout), not args.no_tracking
        return perform(
            runs, home(), launcher, listed=listed, track=track, metrics=sweep.metric, rerun=args.rerun
        )

    if sweeper:
        if args.cfg or args.dry_run:
            raise UsageError("A sweeper chooses its configs as it goes, so they cannot be listed before.")
        return conclude(optimise(catalog, arguments, sweeper, do), not args.no_tracking)
    sweep = Sweep(catalog, arguments, args.multirun)
    if args.cfg:
        print("---\n".join(OmegaConf.to_yaml(config) for config, _ in sweep.configs()), end="")
        return 0
    runs = sweep.runs()
    if not any(run.feasible for run in runs):
        raise UsageError(f"Nothing can run: {runs[0].skipped}.")
    if search := Search(runs, sweep.tune, Rescorer(Store(home()), sweep.metric)) if sweep.tune else None:
        runs = search.runs() + [run for run in runs if not run.feasible]
        for note in search.notes():
            say(note)
    if args.dry_run:
        return dry_run(runs, args.rerun)
    outcome = do(sweep, runs, listed=not search)
    if search:  # only the winners join the study, so that no other trial's test score is ever shown
        winners = [
            run for run in search.winners(outcome.results) if run.dataset.name not in outcome.unavailable
        ]
        trials, outcome = outcome, do(sweep, winners)
        outcome.failures = list(dict.fromkeys(trials.failures + outcome.failures))
    if (results := outcome.results).scores:
        print(format_scores(results))
    return conclude(outcome, not args.no_tracking)

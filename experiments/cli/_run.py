"""``featsift run``."""

import json
from argparse import Namespace

from featsift.experiments.cli._explain import explain
from featsift.experiments.cli._work import conclude, dry_run, launcher_of
from featsift.experiments.errors import UsageError
from featsift.experiments.execution.command_folder import command_folder
from featsift.experiments.execution.hydra_sweepers import check_search, optimise
from featsift.experiments.execution.launchers import Launcher
from featsift.experiments.execution.progress import TRANSCRIPT, say
from featsift.experiments.execution.runner import Outcome, perform
from featsift.experiments.execution.tuning import Search, describe_winners
from featsift.experiments.home import home
from featsift.experiments.report.terminal import format_scores
from featsift.experiments.specs.catalog import Catalog
from featsift.experiments.specs.runs import Run
from featsift.experiments.specs.sweep import Sweep
from featsift.experiments.store.files import Store
from featsift.experiments.store.rescoring import Rescorer


def main(args: Namespace) -> int:
    if (args.resolve or args.package) and not args.cfg:
        raise UsageError("--resolve and --package go with --cfg, as in: --cfg job --resolve")
    sweep = Sweep(Catalog(args.config_dir), args.overrides, args.multirun, args.config_name)
    if args.cfg or args.info or args.hydra_help:
        return explain(sweep, args)
    runs, rescorer = sweep.runs(), Rescorer(Store(home()), sweep.metric)
    if not any(run.feasible for run in runs):
        raise UsageError(f"Nothing can run: {runs[0].skipped}.")
    rescorer.check({run.dataset.task for run in runs})
    if sweep.sweeper:
        check_search(sweep, runs)
        if args.dry_run:
            raise UsageError("A sweeper chooses its configs as it goes, so they cannot be listed before.")
    if search := Search(runs, sweep.tune, rescorer) if sweep.tune else None:
        runs = search.runs() + [run for run in runs if not run.feasible]
        for note in search.notes():
            say(note)
    launcher, track = _launcher(args, sweep), not args.no_tracking
    if args.dry_run:
        return dry_run(runs, args.rerun)
    launcher.check_devices(runs)

    def do(runs: list[Run], listed: bool = True) -> Outcome:
        return perform(
            runs, home(), launcher, listed=listed, track=track, metrics=sweep.metric, rerun=args.rerun
        )

    with command_folder(sweep) as folder:
        if sweep.sweeper:
            return conclude(optimise(sweep, folder, do), track)
        outcome = do(runs, listed=not search)
        if search:  # only the winners join the study, so that no other trial's test score is ever shown
            winners = [
                run for run in search.winners(outcome.results) if run.dataset.name not in outcome.unavailable
            ]
            trials, outcome = outcome, do(winners)
            outcome.failures = list(dict.fromkeys(trials.failures + outcome.failures))
        if (results := outcome.results).scores:
            text = "\n\n".join(filter(None, [format_scores(results), describe_winners(results)]))
            print(text)
            TRANSCRIPT.info(f"\n{text}")
        return conclude(outcome, track)


def _launcher(args: Namespace, sweep: Sweep) -> Launcher:
    """The flags beat the config, whose options are for its own launcher."""
    name, options = sweep.launcher()
    if name and args.launcher and Launcher(name).name != Launcher(args.launcher).name:
        options = {}
    if args.jobs:
        options.pop("n_jobs", None)
    args.launcher = args.launcher or name
    configured = [f"{key}={json.dumps(value)}" for key, value in options.items()]
    args.launcher_option = configured + args.launcher_option
    return launcher_of(args, args.timeout or sweep.timeout)

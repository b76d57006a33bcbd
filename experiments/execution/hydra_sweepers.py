"""Letting one of Hydra's sweepers choose the configs. A job returns its validation score."""

from collections.abc import Callable
from copy import deepcopy
from pathlib import Path
from statistics import fmean
from typing import Any, cast
from unittest.mock import patch

from hydra.core.hydra_config import HydraConfig
from hydra.core.plugins import Plugins
from omegaconf import DictConfig, OmegaConf, open_dict

from featsift.experiments.errors import UsageError
from featsift.experiments.execution.progress import say
from featsift.experiments.execution.runner import Outcome
from featsift.experiments.home import home
from featsift.experiments.specs.catalog import config_errors
from featsift.experiments.specs.metrics import METRICS
from featsift.experiments.specs.overrides import lines, parse, target
from featsift.experiments.specs.runs import Run, merge
from featsift.experiments.specs.sweep import Sweep
from featsift.experiments.store.files import Store
from featsift.experiments.store.rescoring import Rescorer
from featsift.library_internals import HYDRA_BASIC_LAUNCHER, hydra_context


class FailedTrial(OSError):
    """A sweeper's job has no score."""


def _defaults(sweeper: str, higher: bool) -> dict[str, Any]:
    """Sweepers minimise by default. With a seed, a repeated search finds its trials in the store."""
    known: dict[str, dict[str, Any]] = {
        "optuna": {"direction": "maximize" if higher else "minimize", "sampler.seed": 0},
        "nevergrad": {"optim.maximize": higher, "optim.seed": 0},
        "ax": {"ax_config.experiment.minimize": not higher},
    }
    return {f"hydra.sweeper.{name}": value for name, value in known.get(sweeper, {}).items()}


def check_search(sweep: Sweep, runs: list[Run]) -> None:
    """Refuse a search whose best validation score would mean nothing."""
    for each in sweep.grids[0].asked:
        if each.is_sweep_override() and each.key_or_group.partition(".")[0] in ("dataset", "seed", "metric"):
            raise UsageError(f"A sweeper would look for the easiest {each.key_or_group}. Give one value.")
    if sweep.tune:
        raise UsageError("Use either tune or hydra/sweeper.")
    if not all(run.protocol.validation_fraction for run in runs):
        raise UsageError("A sweeper needs validation samples. Set protocol.validation_fraction=0.1.")


def optimise(sweep: Sweep, folder: Path, perform: Callable[[list[Run]], Outcome]) -> Outcome:
    """Run the sweeper, which keeps its own files in ``folder``, and return all that its jobs did."""
    first, everything = sweep.runs()[0], Outcome()
    metric = Rescorer(Store(home()), sweep.metric).metric(first.protocol.metric_of(first.dataset.task))
    loader, chosen = sweep.composer.loader, list[str]()
    load_as_given = loader.load_sweep_config

    def load_trial(master: DictConfig, overrides: list[str]) -> DictConfig:
        """The sweeper writes a key as the user did, so that its results name it in the same way."""
        chosen[:] = overrides
        config = load_as_given(master, list(map(sweep.composer.spell, parse(overrides))))
        _leave_to_us(config, folder)
        return config

    def job(_: DictConfig) -> float:
        runs = merge(sweep.runs_of(sweep.trial(parse(chosen), HydraConfig.get().job.num)))
        outcome = perform(runs)
        everything.entries += outcome.entries
        everything.failures += outcome.failures
        scores = [score.validation for score in outcome.results.scores]
        if None in scores or not 0 < len(scores) == sum(len(run.feasible) for run in runs):
            raise FailedTrial(f"A job lacks a validation {metric}: {' '.join(chosen)}")
        say(f"Validation {metric}: {fmean(cast(list[float], scores)):.6g}")
        return fmean(cast(list[float], scores))

    with config_errors(), patch.object(loader, "load_sweep_config", load_trial):
        master = _master(sweep, folder, higher=METRICS[metric].direction > 0)
        sweeper = Plugins.instance().instantiate_sweeper(
            hydra_context=hydra_context(loader, master), task_function=job, config=master
        )
        sweeper.sweep(lines(each for each in sweep.grids[0].asked if not each.is_hydra_override()))
    return everything


def _master(sweep: Sweep, folder: Path, higher: bool) -> DictConfig:
    grid = sweep.grids[0]
    master = deepcopy(grid.master)
    given = {*map(target, sweep.typed), *(key for file in grid.files for key in file.values)}
    for key, value in _defaults(str(sweep.sweeper), higher).items():
        if key not in given:
            OmegaConf.update(master, key, value)
    if master.hydra.sweeper.get("params"):  # they are among the arguments, where the command line beats them
        master.hydra.sweeper.params = None
    # The sweeper hands over one trial at a time, and our own launcher spreads that trial's work.
    with open_dict(master.hydra):
        master.hydra.launcher = {"_target_": HYDRA_BASIC_LAUNCHER}
    _leave_to_us(master, folder)
    OmegaConf.copy_cache(sweep.resolver.config, master)
    return master


def _leave_to_us(config: DictConfig, folder: Path) -> None:
    """The command has its folder and its log already."""
    config.hydra.sweep.dir = str(folder)
    config.hydra.job_logging = config.hydra.hydra_logging = {"root": None}
    config.hydra.verbose = False

"""Letting one of Hydra's sweepers choose the configs. A job returns its validation score."""

import os
import sys
from collections.abc import Callable, Sequence
from statistics import fmean
from typing import Any, cast
from unittest.mock import patch

import hydra
from hydra.core.hydra_config import HydraConfig
from omegaconf import DictConfig, OmegaConf

from featsift.experiments.errors import UsageError
from featsift.experiments.execution.progress import say
from featsift.experiments.execution.runner import Outcome
from featsift.experiments.home import home
from featsift.experiments.specs.catalog import Catalog, config_errors
from featsift.experiments.specs.metrics import METRICS
from featsift.experiments.specs.runs import Run, merge
from featsift.experiments.specs.sweep import Sweep, checked_key, parse
from featsift.experiments.store.files import Store
from featsift.experiments.store.rescoring import Rescorer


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


def optimise(
    catalog: Catalog, arguments: Sequence[str], sweeper: str, perform: Callable[[Sweep, list[Run]], Outcome]
) -> Outcome:
    """Run Hydra's application, and return all that its jobs did."""
    overrides = parse(arguments)
    ours = [each for each in overrides if not each.key_or_group.startswith("hydra")]
    fixed = Sweep(catalog, [str(each.input_line) for each in ours if not each.is_sweep_override()], False)
    for each in ours:
        if each.is_sweep_override() and each.key_or_group.partition(".")[0] in ("dataset", "seed", "metric"):
            raise UsageError(f"A sweeper would look for the easiest {each.key_or_group}. Give one value.")
    if fixed.tune:
        raise UsageError("Use either tune or hydra/sweeper.")
    first = fixed.runs()[0]
    metric = Rescorer(Store(home()), fixed.metric).metric(first.protocol.metric_of(first.dataset.task))
    everything = Outcome()

    def job(composed: DictConfig) -> float:
        state, config = HydraConfig.get(), cast(Any, OmegaConf.to_container(composed, resolve=True))
        explicit = {each.key_or_group for each in parse(state.overrides.task)}
        runs = merge(fixed.runs_of(config, dict(state.runtime.choices), explicit))
        if not runs[0].protocol.validation_fraction:
            raise UsageError("A sweeper needs validation samples. Set protocol.validation_fraction=0.1.")
        outcome = perform(fixed, runs)
        everything.entries += outcome.entries
        everything.failures += outcome.failures
        scores = [score.validation for score in outcome.results.scores]
        if None in scores or not 0 < len(scores) == sum(len(run.feasible) for run in runs):
            raise FailedTrial(f"A job lacks a validation {metric}: {' '.join(state.overrides.task)}")
        say(f"Validation {metric}: {fmean(cast(list[float], scores)):.6g}")
        return fmean(cast(list[float], scores))

    folder = str(home() / "sweeps").replace("'", r"\'")
    settings = _defaults(sweeper, METRICS[metric].direction > 0)
    settings |= {"hydra.sweep.dir": f"'{folder}/${{now:%Y-%m-%d_%H-%M-%S}}'", "hydra/job_logging": "none"}
    command = ["featsift", "--multirun", *catalog.search_path()]
    command += [f"{checked_key(each)}={str(each.input_line).partition('=')[2]}" for each in ours]
    command += [str(each.input_line) for each in overrides if each.key_or_group.startswith("hydra")]
    given = {each.key_or_group for each in overrides}
    command += [f"{key}={value}" for key, value in settings.items() if key not in given]
    with config_errors(), patch.object(sys, "argv", command), patch.dict(os.environ, HYDRA_FULL_ERROR="1"):
        hydra.main("pkg://featsift.configs", "run", version_base=None)(job)()
    return everything

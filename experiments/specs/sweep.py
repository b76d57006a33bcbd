"""From Hydra overrides to runs."""

from collections.abc import Sequence
from functools import cached_property, partial
from typing import Any

from hydra.core.override_parser.types import Override
from omegaconf import OmegaConf

from featsift.experiments.errors import UsageError
from featsift.experiments.specs.building import RunBuilder
from featsift.experiments.specs.catalog import Catalog
from featsift.experiments.specs.composer import Composer
from featsift.experiments.specs.grids import Grid, JobConfig, make_grids, sweeper_of
from featsift.experiments.specs.overrides import parse, target
from featsift.experiments.specs.parameters import distribute, is_typed
from featsift.experiments.specs.resolving import Resolver, plain
from featsift.experiments.specs.runs import Run, merge

_WITH_PARAMETERS = ("method", "evaluator")
#: Hydra's settings that presume a process for each job, or a catalog that featsift has not read.
_UNSUPPORTED = {
    "hydra.job.chdir": "Jobs share their workers, which stay in the working directory.",
    "hydra.job.env_set": "Set the variables in the shell.",
    "hydra.callbacks": "Jobs share their work, and so have no start or end of their own.",
    "hydra.searchpath": "Use --config-dir.",
}


class Sweep:
    """Every job that a command asks for. ``sweeper`` names the plugin that is to choose them, if any."""

    def __init__(
        self, catalog: Catalog, arguments: Sequence[str], multirun: bool, config_name: str = "run"
    ) -> None:
        self.composer, self.typed = Composer(catalog, config_name), parse(arguments)
        self.resolver, self._builder = Resolver(), RunBuilder(catalog)
        self.grids = make_grids(self.composer, self.typed, multirun)
        self.multirun = self.grids[0].multirun
        for grid in self.grids:
            for key, reason in _UNSUPPORTED.items():
                if OmegaConf.select(grid.base, key):
                    raise UsageError(f"{key} has no effect in featsift. {reason}")
        sweepers = {sweeper_of(grid.master) for grid in self.grids if grid.multirun}
        self.sweeper = next(filter(None, sweepers), None)
        if self.sweeper and len(self.grids) > 1:
            raise UsageError("A sweeper takes one experiment at a time, and no sweep over global configs.")
        for group in _WITH_PARAMETERS:
            self._distribute(group)
        self.metric, self.tune, self.timeout = map(self._only, ("metric", "tune", "timeout"))
        for name, value in (("tune", self.tune), ("timeout", self.timeout)):
            if value is not None and not value > 0:
                raise UsageError(f"{name} must be above 0, not {value}.")

    def _distribute(self, group: str) -> None:
        """If the command line picks among an experiment's methods, the others' parameters are no mistake."""
        keys, elsewhere = set(map(target, self.typed)), None
        if group in keys and not all(is_typed(group, grid, keys) for grid in self.grids):
            rest = [each for each in self.typed if each.key_or_group.partition(".")[0] != group]
            elsewhere = partial(make_grids, self.composer, rest, self.multirun)
        distribute(self.composer.catalog, group, self.grids, elsewhere)

    def _only(self, key: str) -> Any:
        if len({repr(each.value) for grid in self.grids for each in grid.sections[key].values()}) > 1:
            raise UsageError(f"{key} holds for the whole command, and cannot be swept.")
        return self.resolver.values(self.jobs[0])[key]

    @cached_property
    def jobs(self) -> list[JobConfig]:
        jobs: list[JobConfig] = []
        for grid in self.grids:
            jobs += grid.jobs(first=len(jobs))
        return jobs

    def runs(self) -> list[Run]:
        """Every run that the overrides ask for, checked."""
        return merge(run for job in self.jobs for run in self.runs_of(job))

    def runs_of(self, job: JobConfig) -> list[Run]:
        return self._builder.runs(self.resolver.values(job), job.sections)

    def trial(self, overrides: list[Override], number: int) -> JobConfig:
        """The job that a sweeper has chosen."""
        fixed = [each for each in self.typed if each.is_hydra_override()]
        grids = make_grids(self.composer, [*fixed, *overrides], multirun=True)
        for group in _WITH_PARAMETERS:
            if any(each.left_out for each in self.grids[0].sections[group].values()):
                distribute(self.composer.catalog, group, grids, lambda: self.grids)
        return next(grids[0].jobs(number))

    def launcher(self) -> tuple[str | None, dict[str, Any]]:
        """The launcher that the config chooses, if any, and its options."""
        found = []
        for grid in self.grids:
            with self.resolver.whole(next(grid.jobs(0))) as config:
                options = plain(config.hydra.launcher)
            options.pop("_target_", None)
            name = options.pop("_launcher_", "basic" if self._chooses_launcher(grid) else None)
            found.append((name, options))
        if any(each != found[0] for each in found):
            raise UsageError("hydra.launcher holds for the whole command, and cannot differ between jobs.")
        return found[0]

    def _chooses_launcher(self, grid: Grid) -> bool:
        """Hydra's ``basic`` is also what a config has if it names no launcher."""
        in_files = any("hydra/launcher" in repr(file.defaults) for file in grid.files)
        return in_files or "hydra/launcher" in map(target, self.typed)


def sweep_runs(catalog: Catalog, arguments: Sequence[str], multirun: bool) -> list[Run]:
    return Sweep(catalog, arguments, multirun).runs()

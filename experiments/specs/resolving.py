"""Resolving a job's interpolations, those into Hydra's own config too."""

import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from hydra.core.hydra_config import HydraConfig
from hydra.types import RunMode
from omegaconf import DictConfig, OmegaConf
from omegaconf.errors import OmegaConfBaseException

from featsift.experiments.specs.catalog import config_errors
from featsift.experiments.specs.grids import Grid, JobConfig, Section
from featsift.experiments.specs.schema import OPEN_GROUPS, RunConfig

_CALLS_RESOLVER = re.compile(r"\$\{[^{}]*:")
_VARIES = object()


class Resolver:
    """Making a config's nodes takes milliseconds, so one config serves every job, and only changes are set.

    That also gives ``${now:}`` one value for the whole command.
    """

    def __init__(self) -> None:
        self.config: DictConfig = OmegaConf.structured(RunConfig)
        OmegaConf.set_struct(self.config, False)
        self._held: dict[str, Section | Grid] = {}
        self._constant: dict[Section, Any] = {}

    def values(self, job: JobConfig) -> dict[str, Any]:
        """The job's config as plain values. Jobs share them."""
        for key, section in job.sections.items():
            if section not in self._constant:
                self._constant[section] = _resolved_alone(key, section)
        values = {key: self._constant[section] for key, section in job.sections.items()}
        if not (varying := [key for key, value in values.items() if value is _VARIES]):
            return values
        needs_hydra = any("hydra" in repr(job.sections[key].value) for key in varying)
        with self.whole(job) if needs_hydra else self._holding(job) as config:
            return values | {key: plain(config[key]) for key in varying}

    @contextmanager
    def _holding(self, job: JobConfig) -> Iterator[DictConfig]:
        with config_errors():
            for key, section in job.sections.items():
                if self._held.get(key) is not section:
                    self.config[key], self._held[key] = section.node, section
            yield self.config

    @contextmanager
    def whole(self, job: JobConfig) -> Iterator[DictConfig]:
        """The job's config with its ``hydra`` node, which ``${hydra:}`` reads meanwhile."""
        with self._holding(job) as config, hydra_config(config):
            if self._held.get("hydra") is not job.grid:
                config.hydra, self._held["hydra"] = job.grid.base.hydra, job.grid
                config.hydra.mode = RunMode.MULTIRUN if job.grid.multirun else RunMode.RUN
            hydra = config.hydra
            hydra.overrides.task = job.overrides
            hydra.job.override_dirname = _override_dirname(job, hydra.job.config.override_dirname)
            for key, section in job.sections.items():
                if section.option:
                    hydra.runtime.choices[key] = section.option
            if job.grid.multirun:
                hydra.job.num = hydra.job.id = job.number
            folder = Path(hydra.sweep.dir, hydra.sweep.subdir) if job.grid.multirun else Path(hydra.run.dir)
            hydra.runtime.output_dir = str(folder.absolute())
            yield config


@contextmanager
def hydra_config(config: DictConfig | None) -> Iterator[None]:
    """Make a config the one that ``HydraConfig.get`` gives, and then restore the earlier one."""
    holder: Any = HydraConfig.instance()
    earlier, holder.cfg = holder.cfg, config
    try:
        yield
    finally:
        holder.cfg = earlier


def plain(value: Any) -> Any:
    return OmegaConf.to_container(value, resolve=True) if OmegaConf.is_config(value) else value


def _resolved_alone(key: str, section: Section) -> Any:
    """A section's values, if they are the same in every job."""
    if "${" not in (text := repr(section.value)):
        return section.value
    if key in OPEN_GROUPS and not _CALLS_RESOLVER.search(text):
        with suppress(OmegaConfBaseException):
            return plain(OmegaConf.create({key: section.value}))[key]
    return _VARIES


def _override_dirname(job: JobConfig, style: DictConfig) -> str:
    excluded = list(style.exclude_keys)
    kept = (line for line in job.overrides if re.split("[=@]", line.lstrip("+~"))[0] not in excluded)
    return style.item_sep.join(sorted(kept)).replace("=", style.kv_sep)

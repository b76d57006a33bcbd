"""The folder that Hydra gives a command: its log, and each job's ``.hydra`` files."""

import logging
import os
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from textwrap import indent
from typing import Any, cast
from unittest.mock import patch

from omegaconf import DictConfig, OmegaConf

from featsift.experiments.errors import UsageError
from featsift.experiments.execution.progress import TRANSCRIPT
from featsift.experiments.specs.resolving import plain
from featsift.experiments.specs.sweep import Sweep

#: A larger sweep has a line for each job in its log, and no folders unless it sets ``hydra.sweep.subdir``.
MOST_JOB_FOLDERS = 100
_FORMAT = "[%(asctime)s][%(name)s][%(levelname)s] - %(message)s"
_LOG = logging.getLogger("featsift.jobs")


@contextmanager
def command_folder(sweep: Sweep) -> Iterator[Path]:
    """Write the folder, and keep its log until the command ends."""
    with sweep.resolver.whole(sweep.jobs[0]) as config:
        hydra = config.hydra
        folder = Path(hydra.sweep.dir if sweep.multirun else hydra.run.dir).absolute()
        log_name = OmegaConf.select(hydra, "job_logging.handlers.file.filename")
        levels = dict.fromkeys(_verbose_loggers(plain(hydra.verbose)), logging.DEBUG)
    for_workers = {"FEATSIFT_LOG_LEVEL": "DEBUG"} if levels else {}
    if sweep.sweeper:  # which tells its trials and its result through these
        levels = {"hydra": logging.INFO, "hydra_plugins": logging.INFO} | levels
    folder.mkdir(parents=True, exist_ok=True)
    if sweep.multirun:
        OmegaConf.save(sweep.grids[0].master, folder / "multirun.yaml")
    if not sweep.sweeper and (len(sweep.jobs) <= MOST_JOB_FOLDERS or _names_subdir(sweep)):
        _write_jobs(sweep)
    log_file = folder / Path(log_name).name if log_name else None
    with _logging(log_file, levels), patch.dict(os.environ, for_workers):
        # A verbose line is in the log file too.
        log = _LOG.debug if _LOG.isEnabledFor(logging.DEBUG) else TRANSCRIPT.info
        for job in [] if sweep.sweeper else sweep.jobs:
            log(f"#{job.number} : {' '.join(job.overrides)}")
        yield folder


def _names_subdir(sweep: Sweep) -> bool:
    in_files = (key for grid in sweep.grids for file in grid.files for key in file.values)
    return "hydra.sweep.subdir" in {*in_files, *(each.key_or_group for each in sweep.typed)}


def _write_jobs(sweep: Sweep) -> None:
    texts: dict[str, str] = {}

    def as_yaml(values: dict[str, Any]) -> str:
        """Jobs differ in few keys, and YAML is slow to write, so each value is written once."""
        parts = [{key: value} for key, value in values.items()]
        for part in parts:
            if repr(part) not in texts:
                texts[repr(part)] = OmegaConf.to_yaml(part)
        return "".join(texts[repr(part)] for part in parts)

    for job in sweep.jobs:
        with sweep.resolver.whole(job) as config:
            hydra: DictConfig = config.hydra
            if hydra.output_subdir is None:
                continue
            folder = Path(hydra.runtime.output_dir, hydra.output_subdir)
            settings = cast(dict[str, Any], OmegaConf.to_container(hydra, enum_to_str=True))
        folder.mkdir(parents=True, exist_ok=True)
        contents = {
            "config.yaml": as_yaml({key: section.value for key, section in job.sections.items()}),
            "hydra.yaml": "hydra:\n" + indent(as_yaml(settings), "  "),
            "overrides.yaml": OmegaConf.to_yaml(job.overrides),
        }
        for name, text in contents.items():
            (folder / name).write_text(text, encoding="utf-8")


def _verbose_loggers(verbose: Any) -> list[str]:
    """The loggers that ``hydra.verbose`` names. The root logger's name is empty."""
    if isinstance(verbose, bool):
        return [""] if verbose else []
    names = verbose if isinstance(verbose, list) else [verbose]
    if not all(isinstance(name, str) for name in names):
        raise UsageError(f"hydra.verbose must be true, false or the names of loggers, not {verbose!r}.")
    return names


class _LogFile(logging.FileHandler):
    """A full disk is reported once, by the store, and not for each line of the log."""

    def handleError(self, record: logging.LogRecord) -> None:
        if not isinstance(sys.exception(), OSError):
            super().handleError(record)

    def close(self) -> None:
        with suppress(OSError):
            super().close()


@contextmanager
def _logging(path: Path | None, levels: dict[str, int]) -> Iterator[None]:
    """Log records go to the terminal and the file. What the command prints goes to the file as well."""
    root = logging.getLogger()
    handlers: list[tuple[logging.Logger, logging.Handler]] = [(root, logging.StreamHandler())]
    with ExitStack() as stack:
        if path:
            file = _LogFile(path, encoding="utf-8", errors="backslashreplace")
            stack.callback(file.close)
            handlers += [(root, file), (TRANSCRIPT, file)]
        for logger, handler in handlers:
            handler.setFormatter(logging.Formatter(_FORMAT))
            logger.addHandler(handler)
            stack.callback(logger.removeHandler, handler)
        for name, level in levels.items():
            logger = logging.getLogger(name)
            stack.callback(logger.setLevel, logger.level)
            logger.setLevel(level)
        try:
            yield
        except BaseException as error:
            TRANSCRIPT.error(f"Stopped by {error!r}")
            raise

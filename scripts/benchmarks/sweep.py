"""A whole ``featsift run`` on two cores against one, from the start of Python to the last MLflow run."""

import os
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil

from .measure import Result, seconds_of

SWEEP = ["run", "-m", "method=gradenfs_epoch,lassonet,stg", "dataset=digits", "seed=range(12)"]


def sweep(home: str, cores: list[int]) -> float:
    """The command's own process is held to the same cores as its workers."""
    environment = {name: value for name, value in os.environ.items() if not name.startswith("MLFLOW")}
    command = [str(Path(sys.executable).with_name("featsift")), *SWEEP, "--jobs", str(len(cores))]
    psutil.Process().cpu_affinity(cores)
    return seconds_of(
        lambda: subprocess.run(
            command, env=environment | {"FEATSIFT_HOME": home}, capture_output=True, check=True
        )
    )


def measure() -> Iterator[Result]:
    cores = psutil.Process().cpu_affinity()[:2] if hasattr(psutil.Process, "cpu_affinity") else []
    if len(cores) < 2:
        print("Skipped: this needs two cores, and a system that can hold a process to one.")
        return
    with TemporaryDirectory() as first, TemporaryDirectory() as second:
        one, two, again = sweep(first, cores[:1]), sweep(second, cores), sweep(second, cores)
    print(f"featsift {' '.join(SWEEP)}: {one:.0f} s on one core, {two:.0f} s on two")
    yield Result("A sweep on two cores", one / two, 1.8)
    yield Result("That sweep again", again, 10, "s")

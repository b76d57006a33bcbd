"""What the harness itself costs: whole commands on a large store, and its share of a job."""

import os
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import get_args

import numpy as np

from featsift.experiments.execution import jobs
from featsift.experiments.execution.planner import make_plan
from featsift.experiments.specs.catalog import Catalog
from featsift.experiments.specs.sweep import sweep_runs
from featsift.experiments.store.files import Stage, Store
from featsift.experiments.store.manifests import make_manifest, write_manifests

from .measure import Result, seconds_of

METHODS = "method=fisher,cmim,icap,jmi,mim,rfs,lasso,lgb,random,gradenfs_epoch"
DATASETS = "dataset=digits,breast_cancer,synthetic,synthetic_gfs,noisy_10,noisy_20,noisy_30,noisy_40,noisy_50"
LARGE = [METHODS, DATASETS, "seed=range(56)", "k=[1,2,3,4,5,6,8,10,12,15]"]
SMALL = ["method=fisher", "dataset=breast_cancer", "k=2", "--jobs=1"]


def command(home: Path, *arguments: str) -> float:
    environment = {name: value for name, value in os.environ.items() if not name.startswith("MLFLOW")}
    line = [str(Path(sys.executable).with_name("featsift")), *arguments]
    environment["FEATSIFT_HOME"] = str(home)
    return seconds_of(lambda: subprocess.run(line, env=environment, capture_output=True, check=True))


def fill(store: Store) -> int:
    """Every job of the large sweep gets a real job's file, with a random order or score in it."""
    plan, rng = make_plan(sweep_runs(Catalog(), LARGE, multirun=True), store), np.random.default_rng(0)
    write_manifests([make_manifest(*each) for each in plan.runs], store)
    real = list(make_plan(sweep_runs(Catalog(), ["method=fisher", "k=5"], False), store).jobs.values())
    for job in real:
        jobs.execute(job, store)
    metas = {job.stage: store.meta(job.stage, job.key) or {} for job in real}
    arrays = {job.stage: store.arrays(job.stage, job.key) for job in real}
    for job in plan.jobs.values():
        if job.stage == "selection":
            width, rows = (
                job.run.dataset.shape[1],
                rng.permutation(arrays["selection"]["test_rows"] + job.run.seed),
            )
            drawn = {"order": rng.permutation(width), "scores": rng.random(width), "test_rows": rows}
            store.write("selection", job.key, metas["selection"], arrays["selection"] | drawn)
        elif job.stage == "evaluation":
            meta = metas["evaluation"] | {"k": job.k, "source": job.source, "test": rng.uniform(50, 90)}
            store.write("evaluation", job.key, meta, arrays["evaluation"])
    assert not make_plan([run for run, _ in plan.runs], store).jobs
    return sum(job.stage == "evaluation" for job in plan.jobs.values())


def overhead(folder: Path) -> float:
    """The time that 200 more jobs add to a command with MLflow, less their own."""
    spans = []
    for seeds in (10, 110):
        store = Store(folder / str(seeds))
        whole = command(store.folder.parent, "run", "-m", *SMALL, f"seed=range({seeds})")
        metas = [store.meta(kind, key) for kind in get_args(Stage) for key in store.keys(kind)]
        spans.append(whole - sum(meta["seconds"] for meta in metas if meta))
    print(f"A command of 20 tiny jobs takes {spans[0]:.1f} s besides them")
    return (spans[1] - spans[0]) / 200


def measure() -> Iterator[Result]:
    with TemporaryDirectory() as folder:
        yield Result("The harness's share of a job", overhead(Path(folder)), 0.3, "s")
        count = fill(Store(home := Path(folder) / "large"))
        yield Result(
            f"Planning {count:,} evaluations", command(home, "run", "-m", "--dry-run", *LARGE), 10, "s"
        )
        yield Result("Their report", command(home, "report"), 30, "s")
        yield Result("Their report by AUROC", command(home, "report", "--metric=auroc"), 30, "s")
        again = command(home, "run", "-m", "--no-tracking", *LARGE)
        print(f"Their command again, which reads and prints every score, without MLflow: {again:.1f} s")

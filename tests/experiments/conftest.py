import os
import sys
from concurrent.futures import ThreadPoolExecutor
from importlib import invalidate_caches
from pathlib import Path

import pytest

from featsift.experiments import folders, hashing
from featsift.experiments.cli import main
from featsift.experiments.execution import jobs, launchers, workers
from featsift.experiments.specs.catalog import Catalog
from featsift.experiments.specs.metrics import BUILT_IN_METRICS, METRICS
from featsift.experiments.specs.sweep import sweep_runs
from featsift.experiments.store.files import Store

TIMES = ("seconds", "training_seconds", "finished")
USER_METHOD = """
import os
import resource
import signal
import time
from pathlib import Path

import numpy as np
import psutil

from featsift import Ranking, Selector


class Mine(Selector):
    def __init__(self, k=1, *, act="rank", task="auto"):
        super().__init__(k, task=task)
        self.act = act

    def _rank(self, X, y):
        if self.act == "raise":
            raise RuntimeError("planted fault")
        if self.act == "die":
            os._exit(9)
        if self.act == "segfault":
            signal.raise_signal(signal.SIGSEGV)
        if self.act == "killed":
            signal.raise_signal(signal.SIGKILL)
        if self.act == "swell":
            limit = psutil.Process().memory_info().vms + 2**29
            resource.setrlimit(resource.RLIMIT_AS, (limit, resource.getrlimit(resource.RLIMIT_AS)[1]))
            np.ones(2**28)
        if self.act == "overflow":
            resource.setrlimit(resource.RLIMIT_FSIZE, (300, 300))
        if self.act == "wait":
            Path(__file__).with_name("started").write_text(str(os.getpid()))
            while not Path(__file__).with_name("go").exists():
                time.sleep(0.05)
        return Ranking.by_score(X.var(axis=0))
"""


@pytest.fixture
def home():
    return Path(os.environ["FEATSIFT_HOME"])


@pytest.fixture
def sweep():
    return lambda *overrides: sweep_runs(Catalog(), overrides, multirun=True)


@pytest.fixture
def user_folder(tmp_path, monkeypatch):
    """A user's configs, with the method ``mine``, which can be told to fail."""
    monkeypatch.setattr(sys, "path", list(sys.path))
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    folder = tmp_path / "my configs"
    (folder / "method").mkdir(parents=True)
    (folder / "mine.py").write_text(USER_METHOD)
    (folder / "method/mine.yaml").write_text("name: mine\n_target_: mine.Mine\n")
    yield folder
    forget_code(folder)
    folders._folders.clear()
    for name in METRICS.keys() - BUILT_IN_METRICS:
        del METRICS[name]


def forget_code(folder):
    """What starting the command afresh does."""
    for name, module in list(sys.modules.items()):
        if str(folder.parent) in str(getattr(module, "__dict__", {}).get("__file__")):
            del sys.modules[name]
    jobs._watches.clear()
    hashing.forget_sources()
    invalidate_caches()


@pytest.fixture
def restart(user_folder):
    def forget(forget_folders=False):
        forget_code(user_folder)
        if forget_folders:
            folders._folders.clear()

    return forget


@pytest.fixture
def edit(user_folder):
    def change(name, old, new):
        text = (user_folder / name).read_text()
        assert old in text
        (user_folder / name).write_text(text.replace(old, new))
        forget_code(user_folder)

    return change


@pytest.fixture
def run(user_folder, monkeypatch):
    """``featsift run -m`` with the user's folder, without MLflow, and with threads for workers."""
    monkeypatch.setattr(workers, "_start_worker", lambda stack: stack.enter_context(ThreadPoolExecutor(1)))
    monkeypatch.setattr(launchers, "cpu_count", lambda: 1)  # a process does one job at a time
    start = ["run", "-m", "--jobs=1", "--no-tracking", f"--config-dir={user_folder}"]
    return lambda *arguments: main([*start, *arguments])


@pytest.fixture
def stages():
    """A store's stages, without what differs from one computation to the next."""

    def read(home):
        store = Store(home)
        return {
            (kind, key): (
                {name: value for name, value in store.meta(kind, key).items() if name not in TIMES},
                {name: array.tolist() for name, array in store.arrays(kind, key).items()},
            )
            for kind in ("training", "selection", "evaluation")
            for key in store.keys(kind)
        }

    return read

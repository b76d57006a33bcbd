import os
import sys
from pathlib import Path

import pytest

from featsift.experiments.catalog import Catalog
from featsift.experiments.sweep import sweep_runs

USER_METHOD = """
import os
import time
from pathlib import Path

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
    folder = tmp_path / "my configs"
    (folder / "method").mkdir(parents=True)
    (folder / "mine.py").write_text(USER_METHOD)
    (folder / "method/mine.yaml").write_text("name: mine\n_target_: mine.Mine\n")
    monkeypatch.syspath_prepend(folder)
    monkeypatch.setenv("PYTHONPATH", str(folder))
    yield folder
    sys.modules.pop("mine", None)

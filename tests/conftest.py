import os
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

ROOT = Path(__file__).parents[1]


@pytest.fixture(scope="session")
def shared():
    """Look up a reference file kept beside the checkout, or skip the test."""

    def find(name):
        path = ROOT.parent / "shared" / name
        if not path.exists():
            pytest.skip(f"the reference file ../shared/{name} is absent")
        return path

    return find


@pytest.fixture(autouse=True)
def isolated(monkeypatch, tmp_path):
    """Keep every test away from the user's store, cache, mirror and tracking server."""
    for name in [name for name in os.environ if name.startswith(("FEATSIFT_", "MLFLOW_"))]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("FEATSIFT_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("FEATSIFT_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("MLFLOW_DISABLE_TELEMETRY", "true")


@pytest.fixture
def xor():
    """600 x 20 standard normal, where only columns 3 and 11 together tell the class."""
    X = np.random.default_rng(0).standard_normal((600, 20))
    return X, (X[:, 3] * X[:, 11] > 0).astype(int)


@pytest.fixture
def frame():
    """Balance and city tell the outcome."""
    rng, rows = np.random.default_rng(0), 80
    table = pd.DataFrame(
        {
            "age": pd.array(rng.integers(20, 80, rows), "Int64"),
            "balance": rng.normal(0, 3, rows).round(2),
            "city": rng.choice(["Paris", "Málaga", "New York"], rows),
            "größe": rng.normal(1.7, 0.1, rows).round(3),
            "income": rng.normal(30000, 9000, rows).round(2),
        }
    )
    table.loc[[3, 9], "age"] = None
    return table.assign(
        outcome=np.where(table["balance"] + 4 * (table["city"] == "Málaga") > 1, "sick", "well")
    )

"""What an earlier release stored still opens. Never regenerate these files."""

from pathlib import Path

import pandas as pd
import pytest

from featsift import load_results
from featsift.experiments.cli import main
from featsift.experiments.store.files import Store


def test_store_format_1_opens_whole():
    store = Store(Path(__file__).with_name("format1"))
    (path,) = (store.folder / "run").rglob("*.npz")
    run = store.meta("run", path.stem)
    assert (run["method"], run["dataset"], run["study"]) == ("gradenfs_epoch", "breast_cancer", "featsift")

    training = store.arrays("training", store.meta("selection", run["selection"])["source"])
    selection = store.arrays("selection", run["selection"])
    assert selection["scores"].tolist() == training["importance"][5].tolist()
    (evaluation,) = run["evaluations"]
    hits = store.arrays("evaluation", evaluation)["test"] == selection["test_truth"]
    assert store.meta("evaluation", evaluation)["test"] == pytest.approx(100 * hits.mean())


def test_a_store_of_release_0_3_0_opens_whole(home, tmp_path, capsys):
    """It has a user's method and table, failures, a tuned method, a training, and 0.3.0's outputs."""
    fixture = Path(__file__).with_name("release_0_3_0")
    assert main(["sync", str(fixture)]) == 0
    assert "logged 10 runs" in capsys.readouterr().out
    assert load_results().to_csv(index=False) == (fixture / "load_results.csv").read_text()

    assert main(["report", "--study=lab", f"--out={tmp_path}"]) == 0
    then, now = (pd.read_csv(path) for path in (fixture / "report.csv", tmp_path / "scores.csv"))
    then["method"] = then["method"].replace("GradEnFS (epoch)", "GradEnFS (epoch) epochs=1 hidden=[8]")
    pd.testing.assert_frame_equal(now[then.columns], then, atol=1e-3)
    assert "Failed: ValueError: power must be positive" in (tmp_path / "missing.csv").read_text()

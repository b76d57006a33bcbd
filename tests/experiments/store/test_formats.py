"""What an earlier release stored still opens. Never regenerate these files."""

from pathlib import Path

import pytest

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

import numpy as np
import pytest

from featsift.baselines import Fisher
from featsift.experiments.exhibits.recording import complete
from featsift.experiments.store.entries import describe
from featsift.experiments.store.files import Store
from featsift.experiments.store.record import Record


def scores(record):
    (entry,) = record.entries.values()
    return {each["k"]: each["test"] for each in entry["evaluations"]}


def test_a_recorded_order_is_scored_at_another_k_without_selecting_again(sweep, tmp_path):
    record, whole = Record(tmp_path / "parts"), Record(tmp_path / "whole")
    assert complete(record, sweep("method=fisher", "k=5"), tmp_path / "one", 1, "first") == []
    assert complete(record, sweep("method=fisher", "k=[5,20]"), tmp_path / "two", 1, "second") == []
    assert complete(whole, sweep("method=fisher", "k=[5,20]"), tmp_path / "one", 1, "first") == []
    assert scores(Record(tmp_path / "parts")) == scores(whole)

    store = Store(tmp_path / "two")
    classes = [store.meta("selection", key)["class"] for key in store.keys("selection")]
    assert len(classes) == 1 and not classes[0].endswith(Fisher.__name__)
    assert [entry["commit"] for entry in record.entries.values()] == ["first"]


@pytest.mark.parametrize("change", [{"order": [1, 0]}, {"data": "other"}])
def test_scores_of_different_selections_never_share_an_entry(change, sweep, tmp_path):
    def entry(k):
        evaluations = [{"evaluator": "svm", "k": k, "test": np.pi}]
        return describe(sweep("method=fisher")[0]) | {
            "data": "one",
            "order": [0, 1],
            "evaluations": evaluations,
        }

    record = Record(tmp_path)
    record.add(entry(1), "first")
    record.add(entry(2) | change, "second")
    assert list(scores(record)) == [2]

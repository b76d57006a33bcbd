import threading
from contextlib import nullcontext

import numpy as np
import pytest
from threadpoolctl import threadpool_limits

from featsift import GFS, GradEnFS
from featsift.threads import cut, grant, own_threads, spread


@pytest.mark.parametrize(
    "selector",
    [
        GradEnFS(hidden=[30, 30], epsilon=4, epochs=2, random_state=0),
        GradEnFS(hidden=[30, 30], epsilon=4, epochs=2, update="batch", random_state=0),
        GFS(pretrain_steps=5, steps=20, random_state=0),
    ],
    ids=["epoch", "batch", "gfs"],
)
def test_the_number_of_threads_changes_no_bit(selector, xor, monkeypatch):
    for name, least in {
        "sparse.connections._CONNECTIONS_PER_THREAD": 20,
        "graph.tape._EDGES_PER_THREAD": 100,
        "attention.fast_engine._FEATURES_PER_THREAD": 5,
        "neural.optimizers._VALUES_PER_THREAD": 500,
    }.items():
        monkeypatch.setattr(f"featsift.{name}", least)
    scores = []
    for threads in (1, 3):
        with grant(threads):
            scores.append(selector.fit(*xor).scores_)
    np.testing.assert_array_equal(*scores)


@pytest.mark.parametrize("granted", [False, True])
def test_a_limit_on_threads_holds_unless_the_launcher_grants_more(granted):
    with threadpool_limits(1), grant(2) if granted else nullcontext(), own_threads():
        used = set(spread(lambda _: threading.get_ident(), range(8)))
    assert (used != {threading.get_ident()}) == granted


@pytest.mark.parametrize(("count", "cost", "parts"), [(0, 0, 1), (10, 19, 1), (10, 45, 4), (3, 1e9, 2)])
def test_spans_cover_everything_once(count, cost, parts):
    spans = cut(count, cost, least=10)
    assert len(spans) == parts
    assert [at for span in spans for at in range(count)[span]] == list(range(count))

from concurrent.futures import ThreadPoolExecutor

import pytest

from featsift.experiments import launcher
from featsift.experiments.planner import make_plan
from featsift.experiments.store import Store


@pytest.mark.parametrize(("seeds", "workers", "threads"), [(1, 4, 4), (2, 5, 2), (6, 2, 1)])
def test_trainings_share_the_spare_cores(sweep, home, monkeypatch, seeds, workers, threads):
    granted = {}
    monkeypatch.setattr(launcher, "_start_worker", lambda stack: stack.enter_context(ThreadPoolExecutor(1)))
    monkeypatch.setattr(launcher, "execute", lambda job, _, threads: granted.update({job.key: threads}))
    jobs = make_plan(sweep(f"seed=range({seeds})"), Store(home)).jobs
    assert not any(error for *_, error in launcher.launch(jobs, Store(home), workers, lambda: None))
    assert granted.keys() == jobs.keys()
    assert granted[next(iter(jobs))] == threads
    assert {granted[key] for key, job in jobs.items() if job.evaluator} == {1}

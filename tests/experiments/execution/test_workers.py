from concurrent.futures import ThreadPoolExecutor

import pytest

from featsift.experiments.execution import workers
from featsift.experiments.execution.planner import make_plan
from featsift.experiments.store.files import Store


@pytest.mark.parametrize(("seeds", "cores", "threads"), [(1, 4, 4), (2, 5, 2), (6, 2, 1)])
def test_trainings_share_the_spare_cores(sweep, home, monkeypatch, seeds, cores, threads):
    granted = {}
    monkeypatch.setattr(workers, "_start_worker", lambda stack: stack.enter_context(ThreadPoolExecutor(1)))
    monkeypatch.setattr(workers, "execute", lambda job, _, threads: granted.update({job.key: threads}))
    jobs = make_plan(sweep(f"seed=range({seeds})"), Store(home)).jobs
    assert not any(error for *_, error in workers.launch(jobs, Store(home), cores, lambda: None))
    assert granted.keys() == jobs.keys()
    assert granted[next(iter(jobs))] == threads
    assert {granted[key] for key, job in jobs.items() if job.evaluator} == {1}

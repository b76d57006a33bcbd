"""What ``run`` and ``reproduce`` both print."""

import os
import shlex

from featsift.experiments.home import home
from featsift.experiments.planner import make_plan
from featsift.experiments.progress import say
from featsift.experiments.runner import Outcome, summarize
from featsift.experiments.runs import Run
from featsift.experiments.store import Store


def dry_run(runs: list[Run]) -> int:
    plan = make_plan(runs, Store(home()), download=False)
    for job in plan.jobs.values():
        print(job.label)
    print(summarize(plan))
    return 0


def conclude(outcome: Outcome) -> int:
    """List the failures again, or say where the runs are, and return the exit code."""
    if outcome.failures:
        say("\n".join([f"\n{len(outcome.failures)} failed:", *(f"- {line}" for line in outcome.failures)]))
        return 1
    if outcome.results:
        setting = f"FEATSIFT_HOME={shlex.quote(str(home()))} " if os.environ.get("FEATSIFT_HOME") else ""
        say(f"\nBrowse the runs with: {setting}featsift ui")
    return 0

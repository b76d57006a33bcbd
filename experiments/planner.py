"""The planner turns runs into the stages that the store lacks, shared ones once."""

from dataclasses import dataclass, field

from featsift import datasets
from featsift.experiments.digests import data_digest
from featsift.experiments.jobs import Job
from featsift.experiments.keys import Keys
from featsift.experiments.runs import Run
from featsift.experiments.store import Store


@dataclass
class Plan:
    """``jobs`` come after those they need. ``absent`` names the datasets that a dry run did not download."""

    runs: list[tuple[Run, Keys]] = field(default_factory=list)
    jobs: dict[str, Job] = field(default_factory=dict)
    skipped: list[str] = field(default_factory=list)
    absent: list[str] = field(default_factory=list)


def make_plan(runs: list[Run], store: Store, download: bool = True) -> Plan:
    """Every dataset is checked here, so that a missing or damaged one stops the work before it starts."""
    plan = Plan(skipped=list(dict.fromkeys(run.skipped for run in runs if run.skipped)))
    digests: dict[str, str] = {}
    longest: dict[str, int] = {}
    # Seed by seed, so that the work done so far is a fair sample of the work left.
    for run in sorted((run for run in runs if run.feasible), key=lambda run: run.seed):
        source = repr(run.dataset)
        if source not in digests:
            if download or datasets.locate(run.dataset):
                digests[source] = data_digest(run.dataset, store, remember=download)
            else:
                digests[source] = source
                plan.absent.append(run.dataset.name)
        keys = Keys.of(run, digests[source])
        plan.runs.append((run, keys))
        longest[keys.selection] = max(longest.get(keys.selection, 0), *(trial.k for trial in run.feasible))

    for run, keys in plan.runs:
        data, k = digests[repr(run.dataset)], longest[keys.selection]
        stored = store.meta("selection", keys.selection)
        if stored is None or stored["ordered"] < k:  # a greedy method's picks may need extending
            if keys.training and store.meta("training", keys.training) is None:
                plan.jobs.setdefault(keys.training, Job("training", keys.training, None, run, data, k))
            plan.jobs.setdefault(
                keys.selection, Job("selection", keys.selection, keys.training, run, data, k)
            )
        for key, trial in keys.evaluations.items():
            if store.meta("evaluation", key) is None:
                job = Job("evaluation", key, keys.selection, run, data, trial.k, trial.evaluator)
                plan.jobs.setdefault(key, job)
    return plan

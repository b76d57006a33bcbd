"""The planner turns runs into the stages that the store lacks, shared ones once."""

from dataclasses import dataclass, field

from featsift.datasets import DatasetConfig, DatasetError
from featsift.experiments.data.tables import TableConfig, describe_table, is_here
from featsift.experiments.execution.jobs import Job, ordered
from featsift.experiments.execution.progress import say
from featsift.experiments.specs.runs import Run
from featsift.experiments.store.digests import data_digest
from featsift.experiments.store.files import Store
from featsift.experiments.store.keys import Keys


@dataclass
class Plan:
    """``jobs`` come after those they need. ``digests`` has each dataset's, by the ``id`` of its config.

    ``unavailable`` has the reason for each dataset that could not be loaded, by name. Its runs are left out.
    """

    runs: list[tuple[Run, Keys]] = field(default_factory=list)
    jobs: dict[str, Job] = field(default_factory=dict)
    digests: dict[int, str] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    unavailable: dict[str, str] = field(default_factory=dict)

    @property
    def failures(self) -> list[str]:
        return [f"dataset {name}: {reason}" for name, reason in self.unavailable.items()]


def make_plan(runs: list[Run], store: Store, download: bool = True) -> Plan:
    """Every dataset is checked here, so that a missing or damaged one is named before the work starts."""
    plan = Plan(notes=[f"Skipped: {reason}." for reason in dict.fromkeys(r.skipped for r in runs) if reason])
    digests: dict[str, str | None] = {}
    longest: dict[str, int] = {}
    # Seed by seed, so that the work done so far is a fair sample of the work left.
    for run in sorted((run for run in runs if run.feasible), key=lambda run: run.seed):
        if id(config := run.dataset) not in plan.digests:
            if (source := repr(config)) not in digests:
                digests[source] = _check_dataset(config, plan, store, download)
            if (data := digests[source]) is None:
                continue
            plan.digests[id(config)] = data
        keys = Keys.of(run, plan.digests[id(config)])
        plan.runs.append((run, keys))
        longest[keys.selection] = max(longest.get(keys.selection, 0), *(trial.k for trial in run.feasible))

    for run, keys in plan.runs:
        data, k = plan.digests[id(run.dataset)], longest[keys.selection]
        if not store.has("selection", keys.selection) or ordered(store, keys.selection) < k:
            if keys.training and not store.has("training", keys.training):
                plan.jobs.setdefault(keys.training, Job("training", keys.training, None, run, data, k))
            plan.jobs.setdefault(
                keys.selection, Job("selection", keys.selection, keys.training, run, data, k)
            )
        for key, trial in keys.evaluations.items():
            if not store.has("evaluation", key):
                job = Job("evaluation", key, keys.selection, run, data, trial.k, trial.evaluator)
                plan.jobs.setdefault(key, job)
    plan.notes += store.damage_notes()
    return plan


def _check_dataset(config: DatasetConfig, plan: Plan, store: Store, download: bool) -> str | None:
    """A dataset's digest, or None if it cannot be loaded. What there is to say of it goes into the plan."""
    if not (download or is_here(config)):
        plan.notes.append(f"Dataset {config.name} would be downloaded.")
        return repr(config)
    try:
        found = data_digest(config, store, remember=download)
    except DatasetError as error:
        say(str(error))
        plan.unavailable[config.name] = error.reason
        return None
    if isinstance(config, TableConfig):
        plan.notes.append(f"Dataset {config.name}: {' '.join(describe_table(config))}")
    return found

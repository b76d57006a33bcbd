"""Checking that the committed record is what today's code computes."""

from collections import defaultdict
from importlib.resources import as_file, files
from pathlib import Path

from featsift.experiments.execution.environment import environment
from featsift.experiments.execution.launchers import Launcher
from featsift.experiments.execution.runner import perform
from featsift.experiments.exhibits.differences import Finding, compare
from featsift.experiments.exhibits.grid import Grid
from featsift.experiments.exhibits.recording import digests_here
from featsift.experiments.specs.catalog import Catalog
from featsift.experiments.specs.runs import Run
from featsift.experiments.store.entries import find_evaluation, identity, is_complete, run_identity
from featsift.experiments.store.record import Record

#: A sample takes a dearer run only if its method has too few cheaper ones.
CHEAP_SECONDS = 10


def default_runs(catalog: Catalog) -> list[Run]:
    """The runs of ``configs/verify.yaml``: every method at its defaults, on built-in data."""
    with as_file(files("featsift.configs") / "verify.yaml") as path:
        return Grid(catalog, str(path), "none", methods=catalog.options["method"]).runs()


def forget_other_libraries(runs: list[Run], record: Record) -> None:
    """Make due those of the runs that were recorded with other library versions than are installed.

    A change of version excuses a difference, so a check against such entries could never fail.
    """
    for run in runs:
        then = ((record.find(run) or {}).get("environment") or {}).get("versions", {})
        if any(
            then.get(name) != now for name, now in environment()["versions"].items() if name != "featsift"
        ):
            record.entries.pop(run_identity(run), None)


def sample(runs: list[Run], record: Record, count: int) -> list[Run]:
    """``count`` recorded runs of each method. The draw is arbitrary, and the same every time."""
    by_method = defaultdict(list)
    for run in runs:
        if entry := record.find(run):
            scoring = sum((find_evaluation(entry, each) or {}).get("seconds", 0) for each in run.feasible)
            place = max(entry["seconds"] + scoring, CHEAP_SECONDS), identity(entry)
            by_method[run.method.name].append((place, run))
    return [
        run for ranked in by_method.values() for _, run in sorted(ranked, key=lambda each: each[0])[:count]
    ]


def verify(runs: list[Run], record: Record, home: Path, workers: int | None) -> list[Finding]:
    """Compute the runs in ``home``, and set each beside its entry. A run that the record lacks differs."""
    digests, findings, work = digests_here(runs, home), [], []
    for run in runs:
        entry = record.find(run)
        if not (entry and is_complete(entry, run)):
            findings.append(Finding(run, "different", "the record lacks it; `make results` records it"))
        elif digests.get(run.dataset.name) != entry["data"]:
            findings.append(
                Finding(run, "not compared", "the record's copy of the data is not on this machine")
            )
        else:
            work.append(run)
    outcome = perform(work, home, Launcher(jobs=workers), listed=False)
    computed = {id(run): entry for run, entry in outcome.entries}
    for run in work:
        if is_complete(computed.get(id(run)), run):
            findings.append(compare(run, computed[id(run)], record.entries[run_identity(run)]))
        else:
            findings.append(Finding(run, "different", "it failed"))
    return findings

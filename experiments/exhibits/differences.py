"""Setting a run's results beside its recorded ones, and saying what could explain a difference."""

from dataclasses import dataclass
from math import isclose
from typing import Any, Literal

from featsift.experiments.execution.environment import CORE_LIBRARIES, NO_FMA, environment
from featsift.experiments.specs.runs import Run
from featsift.experiments.store.entries import Entry, find_evaluation, has_timed_out

# A score counts right answers, and these evaluators' answers do not turn on the last bits of a sum.
_PORTABLE_EVALUATORS = ("svm", "svm_mirrored")


@dataclass(frozen=True)
class Finding:
    run: Run
    status: Literal["equal", "different", "not compared"]
    reason: str = ""


def compare(run: Run, computed: Entry, recorded: Entry) -> Finding:
    """Results that differ are not compared if a change of processor or of library could be the cause."""
    if computed["data"] != recorded["data"]:
        return Finding(run, "not compared", "the record was made on another copy of the data")
    if has_timed_out(computed) or has_timed_out(recorded):
        return Finding(run, "not compared", "it passed the time limit, which depends on the machine")
    portable, made_on = run.method.tags.portable, recorded.get("environment")
    for rank, (ours, theirs) in enumerate(zip(computed["order"], recorded["order"], strict=False), start=1):
        if ours != theirs:
            return _differs(
                run, f"rank {rank} is feature {ours}, and {theirs} in the record", portable, made_on
            )
    for asked in run.feasible:
        ours, theirs = (find_evaluation(entry, asked) or {} for entry in (computed, recorded))
        for part in ("test", "validation", "details"):
            if not same(ours.get(part), theirs.get(part)):
                figures = (
                    "differ"
                    if part == "details"
                    else f"score is {ours[part]}, and {theirs[part]} in the record"
                )
                what = f"at K={asked.k}, {asked.evaluator.variant}'s {part} {figures}"
                exact = asked.evaluator.name in _PORTABLE_EVALUATORS and run.dataset.task == "classification"
                return _differs(run, what, exact, theirs.get("environment", made_on))
    return Finding(run, "equal")


def _differs(run: Run, what: str, portable: bool, made_on: dict[str, Any] | None) -> Finding:
    if change := _change_of_environment(made_on, portable):
        return Finding(run, "not compared", change)
    return Finding(run, "different", what)


def _change_of_environment(made_on: dict[str, Any] | None, portable: bool) -> str | None:
    """What a result depends on, and is not here as it was when the result was recorded."""
    if not made_on:
        return None if portable else "it depends on a processor and libraries that the record does not note"
    here, then = environment(), made_on["processor"] or "an unknown processor"
    fused = not any(name.endswith(NO_FMA) for name in (then, here["processor"]))
    if then != here["processor"] and not (portable and fused):
        return f"it depends on the processor, and was recorded on {then}, not {here['processor']}"
    if made_on["blas"] != here["blas"] and not portable:
        return f"it was recorded with BLAS's {made_on['blas']} kernels, not {here['blas']}"
    for name, version in made_on["versions"].items():
        matters = name in CORE_LIBRARIES if portable else name != "featsift"
        if matters and version != here["versions"].get(name):
            return f"it was recorded with {name} {version}, not {here['versions'].get(name)}"
    return None


def same(ours: Any, theirs: Any) -> bool:
    """Whether two JSON values are equal, but for rounding in a sum of many terms."""
    if isinstance(ours, dict) and isinstance(theirs, dict):
        return ours.keys() == theirs.keys() and all(same(ours[key], theirs[key]) for key in ours)
    if isinstance(ours, list) and isinstance(theirs, list):
        return len(ours) == len(theirs) and all(map(same, ours, theirs, strict=True))
    if isinstance(ours, float) and isinstance(theirs, float):
        return isclose(ours, theirs, rel_tol=1e-9)
    return bool(ours == theirs)

"""How far an exhibit that was computed here agrees with the committed one."""

from collections import defaultdict
from collections.abc import Container

from featsift.experiments.exhibits.differences import compare, same
from featsift.experiments.exhibits.grid import Cell
from featsift.experiments.exhibits.results import Exhibit, Result
from featsift.experiments.store.results import Results


def agreement(exhibit: Exhibit, record: Results, borrowed: Container[Cell] = ()) -> str:
    """How many of the computed cells equal the record's, and a line for each reason why others do not."""
    committed = {_place(each): each for each in Exhibit(exhibit.grid, record).results}
    computed = [each for each in exhibit.results if each.values and each.cell not in borrowed]
    others = defaultdict(list)
    for result in computed:
        if reason := _why_unequal(result, committed.get(_place(result))):
            others[reason].append(result)
    equal = len(computed) - sum(map(len, others.values()))
    lines = [f"Computed cells that equal the committed ones: {equal} of {len(computed)}."]
    for reason, results in others.items():
        where = f"{_few(results, 'method')} on {_few(results, 'dataset')}"
        lines.append(f"- {len(results)} ({where}): {reason}.")
    return "\n".join(lines)


def _place(result: Result) -> tuple[int, str, str]:
    return id(result.cell.runs), result.name("measure"), result.name("setting")


def _why_unequal(ours: Result, committed: Result | None) -> str | None:
    if not (committed and committed.values):
        if ours.run.budget not in ("standard", "none"):
            return f"the record is at budget standard, and has no runs like these at {ours.run.budget}"
        return "the record has no runs with these settings and seeds"
    measure = ours.cell.measure
    if same(ours.values, committed.values) and measure.name != "none":
        return None
    if measure.id == "seconds":
        return "a time differs from one run to the next"
    entries = ([score.selection.entry for score in each.scores] for each in (ours, committed))
    findings = list(map(compare, ours.cell.runs, *entries, strict=True))
    if any(each.status == "different" for each in findings):
        return "neither the data nor the machine explains it, so the code has changed since it was recorded"
    return next((each.reason for each in findings if each.status != "equal"), None)


def _few(results: list[Result], dimension: str) -> str:
    labels = list(dict.fromkeys(each.label(dimension) for each in results))
    return ", ".join(labels) if len(labels) <= 3 else f"{len(labels)} {dimension}s"

"""Sorting an exhibit's results into a figure's panels."""

from collections.abc import Sequence
from typing import Any

from featsift.experiments.errors import UsageError
from featsift.experiments.exhibits.results import Exhibit, Result

Key = tuple[str, ...]


def grouped(results: Sequence[Result], dimensions: Sequence[str]) -> dict[Key, list[Result]]:
    groups: dict[Key, list[Result]] = {}
    for result in results:
        groups.setdefault(tuple(map(result.label, dimensions)), []).append(result)
    return groups


def title(key: Key, dimensions: Sequence[str], exhibit: Exhibit) -> str:
    """A panel's labels in the dimensions that vary, or else in the first."""
    labels = {name: label for name, label in zip(dimensions, key, strict=True) if label and name != "sweep"}
    varying = [label for name, label in labels.items() if len(grouped(exhibit.results, [name])) > 1]
    return ", ".join(varying or list(labels.values())[:1])


def filled(exhibit: Exhibit) -> list[Result]:
    results = [result for result in exhibit.results if result.values]
    if not results:
        raise UsageError(f"Exhibit {exhibit.grid.name} has nothing to draw. {exhibit.results[0].notes[0]}")
    return results


def settings_in_order(exhibit: Exhibit) -> list[Result]:
    """The filled results, with the settings as the exhibit lists them, whichever methods have them."""
    labels = [point.label for sweep in exhibit.config.sweeps for point in sweep.expand()] or [""]
    return sorted(filled(exhibit), key=lambda result: labels.index(result.label("setting")))


def details(result: Result, name: str) -> Any:
    if name not in result.details:
        raise UsageError(f"The evaluator {result.run.evaluations[0].evaluator.name} gives no {name} to draw.")
    return result.details[name]

"""The notes under an exhibit, each after the cells that it is about."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import NamedTuple

from featsift.experiments.exhibits.results import Exhibit, Result
from featsift.experiments.render.names import listed

SETTINGS = "Settings that are not defaults."


class Remark(NamedTuple):
    """The ``subject`` is such as "QS and STG on Madelon", or empty for the whole exhibit."""

    subject: str
    text: str

    def __str__(self) -> str:
        return f"{self.subject}. {self.text}" if self.subject else self.text


def general_notes(exhibit: Exhibit) -> list[str]:
    """The settings that are not defaults, and then the exhibit's own notes."""
    notes = list(map(str, own_notes(exhibit)))
    return [" ".join([SETTINGS, *found]), *notes] if (found := settings(exhibit)) else notes


def figure_notes(exhibit: Exhibit) -> list[str]:
    return [*map(str, cell_notes(exhibit)), *general_notes(exhibit)]


def cell_notes(exhibit: Exhibit) -> list[Remark]:
    """Each note of a cell once."""
    return _remarks(exhibit, lambda result: result.notes)


def settings(exhibit: Exhibit) -> list[str]:
    """A clause for each set of cells that has settings which are not defaults."""
    by_subject = defaultdict(list)
    for subject, setting in _remarks(exhibit, lambda result: result.cell.settings):
        by_subject[subject].append(setting)
    return [f"{subject or 'All'}: {', '.join(words)}." for subject, words in sorted(by_subject.items())]


def own_notes(exhibit: Exhibit) -> list[Remark]:
    """The notes in the exhibit's file that concern its cells, after those of their subjects that it has."""
    remarks = []
    for note in exhibit.config.notes:
        concerned = [
            result
            for result in exhibit.results
            if (not note.methods or result.name("method") in note.methods)
            and (not note.datasets or result.name("dataset") in note.datasets)
        ]
        methods = _once(each.label("method") for each in concerned) if note.methods else ()
        datasets = _once(each.label("dataset") for each in concerned) if note.datasets else ()
        if methods and len(datasets) == len(exhibit.grid.datasets) > 1:
            datasets = ()
        if concerned:
            remarks.append(Remark(_subject(methods, datasets), note.text))
    return remarks


def enclosed(label: str) -> str:
    """A label that can stand in a list with commas."""
    return f"({label})" if "," in label else label


def _remarks(exhibit: Exhibit, texts_of: Callable[[Result], list[str]]) -> list[Remark]:
    """Each text once. Its subject covers the cells that have it, and no other."""
    cells = defaultdict[tuple[str, str], list[Result]](list)
    for result in exhibit.results:
        cells[result.label("method"), result.label("dataset")].append(result)
    remarks = []
    for text in _once(text for result in exhibit.results for text in texts_of(result)):
        datasets_of, methods_of = defaultdict(list), defaultdict(list)
        for (method, dataset), results in cells.items():
            if any(having := [text in texts_of(result) for result in results]):
                datasets_of[method, _points(results, having)].append(dataset)
        for (method, points), datasets in datasets_of.items():
            named = tuple(datasets) if len(datasets) < len(exhibit.grid.datasets) else ()
            methods_of[named, points].append(method)
        phrases = [
            _subject(methods if len(methods) < len(exhibit.grid.methods) else (), named, points)
            for (named, points), methods in methods_of.items()
        ]
        remarks.append(Remark("; ".join(phrases), text))
    return remarks


def _points(results: list[Result], having: list[bool]) -> tuple[str, ...]:
    """Those of a method's points on a dataset that have a text. None are named if they all have it."""
    if all(having):
        return ()
    places = [(each.label("sweep"), enclosed(each.label("setting"))) for each in results]
    lacking = {place for place, has in zip(places, having, strict=True) if not has}
    points = dict.fromkeys(
        (*place, result.label("k") if place in lacking else "")
        for result, place, has in zip(results, places, having, strict=True)
        if has
    )
    named, last_sweep = [], ""
    for sweep, setting, k in points:
        named.append(" ".join(filter(None, [sweep if sweep != last_sweep else "", setting, k])))
        last_sweep = sweep
    return tuple(named)


def _subject(methods: Iterable[str], datasets: Iterable[str], points: Iterable[str] = ()) -> str:
    cells = " on ".join(filter(None, [listed(methods), listed(datasets)]))
    return " at ".join(filter(None, [cells, listed(points)]))


def _once(labels: Iterable[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(labels))

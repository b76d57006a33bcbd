"""Laying an exhibit's results out in rows and columns."""

from collections import defaultdict
from collections.abc import Sequence

from featsift.experiments.errors import UsageError
from featsift.experiments.exhibits.captions import caption, has_usual_k
from featsift.experiments.exhibits.notes import general_notes
from featsift.experiments.exhibits.results import Exhibit, Result
from featsift.experiments.render.tables import Box, Layout, mark_best, mean_and_spread
from featsift.experiments.specs.metrics import METRICS

_SHORT_METRICS = {"accuracy": "%", "micro-F1": "F1"}

Key = tuple[str, ...]


class ExhibitTable(Layout):
    """A footnote goes on the largest part that it applies to: the table, a column, a row or a cell.

    ``overall`` has those that apply to the table.
    """

    def __init__(self, exhibit: Exhibit) -> None:
        self._exhibit, results = exhibit, exhibit.results
        down, across = self._shown(exhibit.config.rows), self._shown(exhibit.config.columns)
        placed = {(self._key(each, down), self._key(each, across)): each for each in results}
        if len(placed) < len(results):
            raise UsageError(
                f"Exhibit {exhibit.grid.name} has several results for one cell. Give its methods, datasets"
                " and points labels that differ, and name all that varies in its rows or columns."
            )
        by_row, by_column = defaultdict[Key, list[Result]](list), defaultdict[Key, list[Result]](list)
        for (row, column), result in placed.items():
            by_row[row].append(result)
            by_column[column].append(result)
        filled: list[tuple[Box, Result]] = []

        self.overall = overall = _common(results)
        tops = {key: _common(column, overall) for key, column in by_column.items()}
        self.stubs = len(down)
        self.header = [Box(self._title(dimension)) for dimension in down]
        self.header += [Box(", ".join(key), notes=notes) for key, notes in tops.items()]
        self.rows = []
        for row, members in by_row.items():
            sides = _common(members, overall + [note for notes in tops.values() for note in notes])
            boxes = list(map(Box, row))
            boxes[0 if down[-1] == "domain" else -1].notes = sides
            for column, top in tops.items():
                boxes.append(box := Box())
                if found := placed.get((row, column)):
                    box.text, box.published = _ours(found), _theirs(found)
                    filled.append((box, found))
                    box.notes = [note for note in found.notes if note not in overall + top + sides]
            self.rows.append(boxes)

        if exhibit.config.ranked:
            _rank(filled, several_methods=len(exhibit.grid.methods) > 1)
        self.caption, self.notes = caption(exhibit), overall + general_notes(exhibit)
        self.ranked = any(box.rank for box, _ in filled)

    def _shown(self, dimensions: list[str]) -> list[str]:
        """The first dimension, and the others that tell cells apart."""
        config, results = self._exhibit.config, self._exhibit.results
        counts = {"k": len(config.ks or config.k_shares), "measure": len(config.measures)}
        return [
            name
            for name in dimensions
            if name == dimensions[0] or counts.get(name, len({each.label(name) for each in results})) > 1
        ]

    def _title(self, dimension: str) -> str:
        labels = {sweep.label for sweep in self._exhibit.config.sweeps}
        return labels.pop() if dimension == "setting" and len(labels) == 1 else dimension.capitalize()

    def _key(self, result: Result, dimensions: list[str]) -> Key:
        return tuple(
            self._heading(result) if name == "dataset" else result.label(name) for name in dimensions
        )

    def _heading(self, result: Result) -> str:
        """A dataset's label, with its metric and its K where the caption cannot give one for all."""
        exhibit, run = self._exhibit, result.run
        details = []
        if len({each.task for each in exhibit.grid.datasets}) > 1 and not result.cell.measure.label:
            metric = METRICS[result.cell.measure.metric(run)].name
            details.append(_SHORT_METRICS.get(metric, metric))
        if not (has_usual_k(exhibit) or exhibit.config.ks or exhibit.config.k_shares):
            details.append(result.label("k"))
        return result.label("dataset") + (f" ({', '.join(details)})" if details else "")


def _common(results: Sequence[Result], known: Sequence[str] = ()) -> list[str]:
    """The notes that several cells all have. Empty cells do not count where most are filled."""
    filled = [result for result in results if result.values]
    first, *rest = filled if len(filled) > len(results) / 2 else results
    if not rest:
        return []
    return [note for note in first.notes if note not in known and all(note in each.notes for each in rest)]


def _rank(filled: list[tuple[Box, Result]], several_methods: bool) -> None:
    """Methods compete at one setting, and a lone method's settings compete."""
    groups = defaultdict(list)
    for box, result in filled:
        cell, direction = result.cell, result.cell.measure.direction(result.run)
        if result.mean is not None and direction and cell.method.tags.yields != "all":
            group = cell.dataset.name, cell.k, cell.measure.name, cell.point.label if several_methods else ""
            decimals = cell.measure.decimals_for(result.run, result.mean)
            groups[group].append((box, direction * round(result.mean, decimals)))
    for competing in groups.values():
        mark_best(competing)


def _ours(result: Result) -> str:
    if result.mean is None:
        return "n/a"
    return mean_and_spread(result.mean, result.std, result.cell.measure.decimals_for(result.run, result.mean))


def _theirs(result: Result) -> str:
    value = result.published_mean
    return "" if value is None else f"({value:.{2 if value == round(value, 2) else 3}f})"

"""The leaderboard's page, and the files that it shows."""

from collections import defaultdict
from collections.abc import Callable, Mapping
from functools import cached_property, partial
from typing import TYPE_CHECKING
from urllib.parse import quote

import pandas as pd

from featsift.experiments.exhibits import notes
from featsift.experiments.exhibits.captions import seed_words
from featsift.experiments.exhibits.leaderboard import tables
from featsift.experiments.exhibits.leaderboard.standings import ALPHA, Board, boards
from featsift.experiments.exhibits.results import BORROWED, SKIPPED, Exhibit
from featsift.experiments.render.csv import as_csv
from featsift.experiments.render.names import listed
from featsift.experiments.render.style import Style
from featsift.experiments.render.tables import (
    Layout,
    as_latex,
    as_markdown,
    as_text,
    bullets,
    markdown,
    paragraphs,
)

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_READING = [
    "A method's score on a dataset is its mean over the seeds, K and the evaluators. The methods are ranked"
    " by it on each dataset. The interval of a mean rank is Student's, over the datasets.",
    "CPU seconds are those of one selection at the larger K, as a geometric mean over the datasets. They"
    " leave out imports and compilation, and recorded ones are from the record's machine.",
    "Stability is Nogueira, Sechidis and Brown's, over the seeds: 1 if every split gives the same features,"
    " and 0 by chance.",
    "Decoys is the share of the selected features that are noise or shuffled copies, on the datasets that"
    " have such features.",
]
_AGAINST_TIME = (
    "Mean rank against CPU time. The line joins the Pareto front: the methods that no quicker one matches."
)


class Leaderboard:
    """The standings of an exhibit's methods. It displays as the tables of ranks and paired tests.

    Attributes
    ----------
    ranks : DataFrame
        A row for each task and method, best first.
    tests : DataFrame
        Each method that is not one of the exhibit's own, against each other method.
    """

    def __init__(self, exhibit: Exhibit) -> None:
        self._exhibit, self._boards = exhibit, boards(exhibit)
        self._added = [each.name for each in exhibit.grid.methods if each.name not in exhibit.config.methods]
        self._placed = [
            (board, name) for board in self._boards for name in self._added if name in board.ranked
        ]

    @cached_property
    def ranks(self) -> pd.DataFrame:
        return pd.concat({board.task: board.summary for board in self._boards}, names=["task"]).reset_index()

    @cached_property
    def tests(self) -> pd.DataFrame:
        found = {(board.task, name): board.paired_tests(name) for board, name in self._placed}
        return pd.concat(found, names=["task", "method"]).reset_index() if found else pd.DataFrame()

    @cached_property
    def _headline(self) -> list[Layout]:
        return [*map(tables.standings, self._boards), *(tables.paired_tests(*each) for each in self._placed)]

    def __repr__(self) -> str:
        return "\n\n".join(as_text(table).strip() for table in self._headline)

    def _repr_markdown_(self) -> str:
        return paragraphs(*map(as_markdown, self._headline))

    def texts(self) -> dict[str, str]:
        """The content of the files that are text, by what follows the exhibit's name in theirs."""
        count = len(self._boards)
        kinds = tables.best_by_kind(self._boards, self._exhibit.config.groups)
        scores = list(map(tables.by_dataset, self._boards))
        blocks = [f"# {markdown(self._exhibit.config.title)}", markdown(self.design())]
        for board, table in zip(self._boards, self._headline, strict=False):
            blocks += [f"## {board.task.capitalize()}", as_markdown(table)]
            if _has_diagram(board):
                blocks += [self._image(f"-{board.task}"), _diagram_caption(board)]
        if self._placed:
            blocks += ["## Paired tests", *map(as_markdown, self._headline[count:])]
        blocks += ["## Score against time", self._image(""), _AGAINST_TIME]
        if kinds:
            blocks += ["## By kind of data", as_markdown(kinds)]
        blocks += ["## By dataset", *map(as_markdown, scores)]
        blocks += ["## Notes", bullets([*_READING, *self._notes()])]
        files = {
            ".md": paragraphs(*blocks),
            ".tex": "\n".join(map(as_latex, filter(None, [*self._headline, kinds, *scores]))),
            ".csv": as_csv(self._exhibit.frame()),
            "-ranks.csv": as_csv(self.ranks),
        }
        return files | ({"-tests.csv": as_csv(self.tests)} if self._placed else {})

    def figures(self, style: Style) -> Mapping[str, tuple[Callable[[], Figure], str]]:
        """How to draw each, and its caption, by what follows the exhibit's name in its files' names."""
        # Late, since the tables need no matplotlib.
        from featsift.experiments.render.front import draw_fronts
        from featsift.experiments.render.rank_diagram import draw_ranks

        chosen = self._added if style.highlight is None else style.highlight
        bold = {board.labels[name] for board in self._boards for name in chosen if name in board.labels}
        points = {
            board.task.capitalize(): board.summary.loc[board.ranked]
            .sort_values("mean_rank", kind="stable")
            .rename(index=board.labels)
            for board in self._boards
        }
        found = {"": (partial(draw_fronts, points, style, bold), _AGAINST_TIME)}
        for board in filter(_has_diagram, self._boards):
            ranks = points[board.task.capitalize()]["mean_rank"].to_dict()
            draw = partial(draw_ranks, ranks, board.critical_difference, style, bold)
            found[f"-{board.task}"] = draw, _diagram_caption(board)
        return found

    def design(self) -> str:
        exhibit, protocol = self._exhibit, self._exhibit.results[0].run.protocol
        sizes, by_sizes = defaultdict[str, dict[int, None]](dict), defaultdict(list)
        for result in exhibit.results:
            sizes[result.label("dataset")][result.cell.k] = None
        for label, each in sizes.items():
            by_sizes[listed(map(str, each))].append(label)
        usual, *others = sorted(by_sizes, key=lambda each: -len(by_sizes[each]))
        exceptions = "; ".join(f"{each} on {listed(by_sizes[each])}" for each in others)
        evaluators = dict.fromkeys(each.run.evaluations[0].evaluator.label for each in exhibit.results)
        budget = exhibit.grid.budget.name
        sentences = [
            f"Every method runs at {'its defaults' if budget == 'none' else f'the budget {budget}'}, without"
            f" tuning, on the same splits: protocol {protocol.name}, {seed_words(exhibit)}"
            + (
                f", at most {protocol.max_train_rows:,} training samples." if protocol.max_train_rows else "."
            ),
            f"K is {usual}{f' ({exceptions})' if others else ''}.",
            f"Evaluators: {listed(evaluators)}.",
        ]
        if protocol.time_limit:
            sentences.append(
                f"A selection may take {protocol.time_limit:g} CPU seconds. A method that passes that limit"
                " in any run ranks last on that dataset."
            )
        return " ".join(sentences)

    def _notes(self) -> list[str]:
        """A note on the data, or on where the runs are from, need not list its cells."""
        results = [result for result in self._exhibit.results if result.scores]
        of_data = {result.label("dataset"): result.scores[0].selection.data_note for result in results}
        lines = [*map(str, notes.own_notes(self._exhibit))]
        lines += [f"{label}. {note}" for label, note in of_data.items() if note]
        lines += [
            str(remark)
            for remark in notes.cell_notes(self._exhibit)
            if remark.text not in (BORROWED, *of_data.values()) and not remark.text.startswith(SKIPPED)
        ]
        if any(BORROWED in result.notes for result in results):
            own = dict.fromkeys(each.label("method") for each in results if BORROWED not in each.notes)
            rest = f", except some or all of those of {listed(own)}" if own else ""
            lines.append(f"The runs are from the committed record{rest}.")
        return lines

    def _image(self, ending: str) -> str:
        return f"![Figure]({quote(self._exhibit.grid.table)}{ending}.png)"


def _has_diagram(board: Board) -> bool:
    return len(board.datasets) > 1 and len(board.ranked) > 2


def _diagram_caption(board: Board) -> str:
    p = board.friedman_p
    return (
        f"A bar joins methods that differ by less than Nemenyi's critical difference,"
        f" {board.critical_difference:.1f} ranks at the level {ALPHA}."
        f" Friedman's test: p {'below 0.001' if p < 0.001 else f'= {p:.3f}'}."
    )

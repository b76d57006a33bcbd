"""A claim's comparison on one dataset, paired by seed."""

from collections import defaultdict
from collections.abc import Container
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from featsift.experiments.exhibits.claims.inference import Floats, is_ahead, p_one_beats_all
from featsift.experiments.exhibits.results import Result

NOT_RECORDED = "not recorded"


@dataclass
class Contender:
    """A method, or a setting of one, with all its results on a dataset."""

    label: str
    results: list[Result]

    @cached_property
    def scores(self) -> Floats:
        """A row for each metric and a column for each seed, averaged over all else. More is better."""
        by_metric = defaultdict(list)
        for each in self.results:
            sign = each.cell.measure.direction(each.run)
            by_metric[each.cell.measure.name].append(sign * np.array(each.values, dtype=float))
        return np.array([np.mean(by_metric[name], axis=0) for name in sorted(by_metric)])

    def reduced(self, cleared: Container[str]) -> list[str]:
        """The labels of its methods that trained less than in the paper, unless they are ``cleared``."""
        trained = (each for each in self.results if each.cell.measure.needs_run and each.cell.reductions)
        return [each.run.method.label for each in trained if each.run.method.name not in cleared]


@dataclass
class Comparison:
    """``cleared`` names the methods whose reduced budget has been shown to cost them nothing."""

    subjects: list[Contender]
    baselines: list[Contender]
    tolerance: float = 0.0
    other_data: bool = False
    cleared: Container[str] = ()

    @property
    def first(self) -> Result:
        return self.subjects[0].results[0]

    @property
    def complete(self) -> bool:
        return all(result.values for each in self.subjects + self.baselines for result in each.results)

    @property
    def best(self) -> tuple[Contender, Contender]:
        """The subject and the baseline with the best means. Each metric counts by its relative size."""
        sizes = np.mean([abs(each.scores).mean(axis=1) for each in self.subjects + self.baselines], axis=0)
        subject, baseline = (
            max(side, key=lambda each: (each.scores.mean(axis=1) / sizes.clip(1e-300)).sum())
            for side in (self.subjects, self.baselines)
        )
        return subject, baseline

    @property
    def differences(self) -> Floats:
        """The best subject less the best baseline on each seed, in percent of that baseline's mean."""
        subject, baseline = (each.scores for each in self.best)
        sizes = abs(baseline.mean(axis=1, keepdims=True))
        return (100 * (subject - baseline) / np.where(sizes > 0, sizes, 1)).mean(axis=0)

    @cached_property
    def _margins(self) -> Floats:
        """By how much each subject clears each baseline's bar, for each metric and seed."""
        subjects, baselines = (
            np.array([each.scores for each in side]) for side in (self.subjects, self.baselines)
        )
        return subjects[:, None] - (baselines - self.tolerance * abs(baselines))

    @property
    def won(self) -> bool:
        """By the means, as a paper would count it."""
        return bool(is_ahead(self._margins).all(axis=(1, 2)).any())

    @cached_property
    def p_values(self) -> tuple[float, float]:
        """For a win and for a loss, taking the results at face value."""
        return p_one_beats_all(self._margins), p_one_beats_all(-self._margins.swapaxes(0, 1))

    @cached_property
    def obstacles(self) -> tuple[str | None, str | None]:
        """Why a win would not count, and why a loss would not."""
        if not self.complete:
            return NOT_RECORDED, NOT_RECORDED
        if self.other_data:
            return (f"other data ({self.first.label('dataset')})",) * 2
        if len(self.first.values) == 1 and not self.first.cell.measure.exact:
            return "one seed", "one seed"
        return self._reduced(self.baselines), self._reduced(self.subjects)

    @property
    def doubt(self) -> str | None:
        """Why the result by the means does not count."""
        to_win, to_lose = self.obstacles
        return to_win if not self.complete or self.won else to_lose

    def _reduced(self, side: list[Contender]) -> str | None:
        labels = dict.fromkeys(label for each in side for label in each.reduced(self.cleared))
        return f"reduced budget ({', '.join(labels)})" if labels else None

"""One comparison within a claim, on one dataset, paired by seed."""

import zlib
from collections.abc import Container
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from featsift.experiments.exhibits.results import Result

Floats = NDArray[np.float64]

LEVEL = 0.9
DRAWS = 20_000


def interval(draws: NDArray[np.generic]) -> Floats:
    return np.quantile(draws.astype(float), [(1 - LEVEL) / 2, (1 + LEVEL) / 2], method="closest_observation")


def _merits(results: list[Result]) -> Floats:
    """A line for each result and a column for each seed. More is better."""
    return np.array(
        [each.cell.measure.direction(each.run) * np.array(each.values) for each in results], float
    )


def plausible_means(values: Floats, dataset: str) -> Floats:
    """Draws of each line's true mean, from Student's t. A dataset's draws are the same in every contest.

    Lines and contests therefore vary together as their seeds do.
    """
    count, means = values.shape[1], values.mean(axis=1, keepdims=True)
    if count == 1:
        return means.repeat(DRAWS, axis=1)
    rng = np.random.default_rng(zlib.crc32(dataset.encode()))
    weights = rng.standard_normal((count, DRAWS)) / np.sqrt(count * rng.chisquare(count - 1, DRAWS))
    return means + (values - means) @ weights


@dataclass
class Contest:
    """``cleared`` names the methods whose cut has been shown not to matter."""

    name: str
    subjects: list[Result]
    rivals: list[Result]
    tolerance: float = 0.0
    cleared: Container[str] = ()

    @property
    def dataset(self) -> str:
        return self.subjects[0].name("dataset")

    @property
    def complete(self) -> bool:
        return all(result.values for result in self.subjects + self.rivals)

    @property
    def best(self) -> tuple[Result, Result]:
        """The subject and the rival with the best means."""
        subject, rival = (side[_merits(side).mean(axis=1).argmax()] for side in (self.subjects, self.rivals))
        return subject, rival

    @property
    def gaps(self) -> Floats:
        """The best subject's lead on each seed, in percent of the best rival's mean."""
        subject, rival = _merits(list(self.best))
        return 100 * (subject - rival) / (abs(rival.mean()) or 1)

    @property
    def won(self) -> bool:
        """By the means, as a paper would count it."""
        return bool(self._wins(*(_merits(side).mean(axis=1) for side in (self.subjects, self.rivals))))

    @cached_property
    def draws(self) -> NDArray[np.bool_]:
        """Whether the subjects win, for each draw of the means."""
        return self._wins(
            *(plausible_means(_merits(side), self.dataset) for side in (self.subjects, self.rivals))
        )

    @property
    def obstacle(self) -> str | None:
        """Why neither a win nor a loss would count."""
        members = self.subjects + self.rivals
        if not self.complete:
            return "not recorded"
        if any(each.data_note or each.run.protocol.max_train_rows for each in members):
            return "other data"
        return "one seed" if len(members[0].values) == 1 and not members[0].cell.measure.exact else None

    @property
    def doubt(self) -> str | None:
        """Why the result by the means does not count."""
        return self.obstacle or (
            "loser was cut" if self._cut(self.rivals if self.won else self.subjects) else None
        )

    @property
    def bounds(self) -> NDArray[np.bool_]:
        """For each draw, whether the contest is surely won, and whether it may be."""
        if self.obstacle:
            return np.array([[False], [True]]).repeat(DRAWS, axis=1)
        return np.array([self.draws & (not self._cut(self.rivals)), self.draws | self._cut(self.subjects)])

    def _cut(self, side: list[Result]) -> bool:
        trained = (each for each in side if each.cell.measure.needs_run)
        return any(each.cell.cuts and each.run.method.name not in self.cleared for each in trained)

    def _wins(self, subjects: Floats, rivals: Floats) -> NDArray[np.bool_]:
        bar = rivals.max(axis=0)
        return subjects.max(axis=0) > bar - self.tolerance * np.abs(bar) + 1e-9  # a tie is no win

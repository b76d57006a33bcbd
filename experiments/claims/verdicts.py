"""From a claim's contests to its verdict."""

from collections import defaultdict
from collections.abc import Container
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from featsift.experiments.claims.config import Claim, Filter
from featsift.experiments.claims.contests import Contest, interval, plausible_means
from featsift.experiments.exhibits.results import Exhibit, Result

HOLDS, FAILS, OPEN = "holds", "does not hold", "cannot tell"


class Effect(NamedTuple):
    mean: float
    low: float
    high: float


def effect(contests: list[Contest]) -> Effect:
    """The subjects' mean lead in percent, with its interval."""
    draws = np.mean([plausible_means(each.gaps[None], each.dataset)[0] for each in contests], axis=0)
    return Effect(float(np.mean([each.gaps.mean() for each in contests])), *interval(draws))


def _matches(result: Result, wanted: Filter) -> bool:
    return all(result.name(dimension) in names for dimension, names in wanted.items())


@dataclass
class Verdict:
    claim: Claim
    contests: list[Contest]

    @classmethod
    def of(cls, claim: Claim, exhibit: Exhibit, cleared: Container[str] = ()) -> Self:
        """A method that does not fit a task takes no part, nor does one that ran on a substitute dataset."""
        groups = defaultdict(list)
        for result in exhibit.results:
            own = result.run.dataset.name == result.cell.dataset.name
            if own and not result.run.skipped and _matches(result, claim.where):
                groups[", ".join(map(result.label, claim.per))].append(result)
        contests = []
        for name, members in groups.items():
            sides = [
                [each for each in members if _matches(each, side)] for side in (claim.subjects, claim.rivals)
            ]
            if all(sides):
                contests.append(Contest(name, sides[0], sides[1], claim.tolerance, cleared))
        if not contests:
            raise ValueError(f"No result of {claim.exhibit} is both subject and rival of: {claim.text}")
        return cls(claim, contests)

    @property
    def needed(self) -> int:
        return self.claim.needed(len(self.contests))

    @property
    def wins(self) -> tuple[int, int]:
        """The interval of the count of contests won. One that does not count may go either way."""
        surely, maybe = np.sum([contest.bounds for contest in self.contests], axis=0)
        return int(interval(surely)[0]), int(interval(maybe)[1])

    @property
    def verdict(self) -> str:
        least, most = self.wins
        return HOLDS if least >= self.needed else FAILS if most < self.needed else OPEN

    @property
    def complete(self) -> bool:
        return all(contest.complete for contest in self.contests)

    @property
    def effect(self) -> Effect:
        return effect(self.contests)

    @property
    def clears(self) -> bool:
        """For a check: the cut training is not behind on average, nor clearly behind on any dataset."""
        return (
            self.complete
            and self.effect.mean >= 0
            and all(effect([each]).high >= 0 for each in self.contests)
        )

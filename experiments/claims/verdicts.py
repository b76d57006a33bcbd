"""From a claim's contests to its verdict."""

from collections import Counter, defaultdict
from collections.abc import Container
from dataclasses import dataclass
from typing import Self

import numpy as np

from featsift.experiments.claims.config import Claim, Filter
from featsift.experiments.claims.contests import Contest, Estimate
from featsift.experiments.exhibits.results import Exhibit, Result

HOLDS, FAILS, OPEN = "holds", "does not hold", "cannot tell"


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
    def outcomes(self) -> Counter[str]:
        return Counter(contest.outcome for contest in self.contests)

    @property
    def needed(self) -> int:
        return self.claim.needed(len(self.contests))

    @property
    def verdict(self) -> str:
        if self.outcomes["won"] >= self.needed:
            return HOLDS
        return FAILS if len(self.contests) - self.outcomes["lost"] < self.needed else OPEN

    @property
    def complete(self) -> bool:
        return all(contest.complete for contest in self.contests)

    @property
    def effect(self) -> Estimate:
        """The subjects' mean lead in percent. A dataset's contests share their seeds, and count as one."""
        by_dataset = defaultdict(list)
        for contest in self.contests:
            by_dataset[contest.subjects[0].name("dataset")].append(contest)
        return Estimate.average(
            [
                Estimate.of(np.mean([contest.gaps for contest in contests], axis=0), contests[0].subjects[0])
                for contests in by_dataset.values()
            ]
        )

    @property
    def clears(self) -> bool:
        """For a check: the cut method loses no contest to its full training, and is not behind on average."""
        return (
            self.complete and self.effect.mean >= 0 and all(each.measured != "lost" for each in self.contests)
        )

"""From a claim's comparisons to its verdict."""

from collections import Counter, defaultdict
from collections.abc import Container, Iterable, Mapping
from dataclasses import dataclass
from statistics import median
from typing import Self

from featsift.experiments.exhibits.claims.comparisons import Comparison, Contender
from featsift.experiments.exhibits.claims.config import Check, Claim, Filter, Paper
from featsift.experiments.exhibits.claims.inference import Effect, count_shown, mean_effect
from featsift.experiments.exhibits.results import Exhibit, Result

HOLDS, FAILS, CLOSE, OPEN = "holds", "does not hold", "too close to call", "cannot tell"
#: How far, in percent, a reduced budget may trail the full one on the median dataset.
HARMLESS = 2.0


@dataclass
class Verdict:
    """``left_out`` has the labels of the claim's baselines that we inferred."""

    claim: Claim
    comparisons: list[Comparison]
    left_out: list[str]

    @classmethod
    def of(cls, claim: Claim, results: Iterable[Result], paper: Paper, cleared: Container[str] = ()) -> Self:
        """Compare on each dataset.

        These take no part: a method that does not fit the task, one that ran on a substitute dataset, a
        baseline that we inferred, and a baseline whose cell is blank in the paper.
        """
        by_dataset = defaultdict(list)
        for result in results:
            own = result.run.dataset.name == result.cell.dataset.name
            if own and not result.run.skipped and _matches(result, claim.where):
                by_dataset[result.name("dataset")].append(result)
        comparisons, left_out = [], list[str]()
        for dataset, members in by_dataset.items():
            subjects, baselines = _contenders(members, claim.subjects), _contenders(members, claim.baselines)
            left_out += [each.label for each in baselines if each.label in paper.inferred]
            baselines = [each for each in baselines if each.label not in paper.inferred]
            if any(map(_is_published, subjects)):
                baselines = list(filter(_is_published, baselines))
            if subjects and baselines:
                other_data = dataset in paper.other_data
                comparisons.append(Comparison(subjects, baselines, claim.tolerance, other_data, cleared))
        if not comparisons:
            raise ValueError(f"{claim.exhibit} has no dataset with both sides of the claim: {claim.text}")
        return cls(claim, comparisons, list(dict.fromkeys(left_out)))

    @property
    def needed(self) -> int:
        return self.claim.needed(len(self.comparisons))

    @property
    def complete(self) -> bool:
        return all(each.complete for each in self.comparisons)

    def wins(self, face_value: bool = False) -> tuple[int, int]:
        """The interval of the number of datasets won.

        A result that has an obstacle is no evidence, unless it is taken at ``face_value``.
        """
        won, lost = (
            count_shown(
                [
                    1.0 if each.obstacles[side] and not face_value else each.p_values[side]
                    for each in self.comparisons
                ]
            )
            for side in (0, 1)
        )
        return won, len(self.comparisons) - lost

    def decision(self, face_value: bool = False) -> str | None:
        """``HOLDS`` or ``FAILS``, if the whole interval of wins lies on one side of the rule."""
        least, most = self.wins(face_value)
        return HOLDS if least >= self.needed else FAILS if most < self.needed else None

    @property
    def verdict(self) -> str:
        """An undecided claim is ``OPEN`` if the obstacles matter to it, and otherwise ``CLOSE``."""
        if decision := self.decision():
            return decision
        if not self.complete or self.decision(face_value=True):
            return OPEN
        won = sum(each.won and not each.doubt for each in self.comparisons)
        doubtful = sum(bool(each.doubt) for each in self.comparisons)
        return OPEN if won < self.needed <= won + doubtful else CLOSE

    @property
    def obstacles(self) -> Counter[str]:
        """Each reason why a result does not count, with the number of datasets that it bears on."""
        return Counter(each.doubt for each in self.comparisons if each.doubt)

    @property
    def effect(self) -> Effect:
        """The subjects' mean difference from the baselines in percent, over the paper's own datasets."""
        own = [each for each in self.comparisons if not each.other_data]
        return mean_effect([each.differences for each in own or self.comparisons])


@dataclass
class Checked:
    """What a check found."""

    check: Check
    verdict: Verdict

    @property
    def lacking(self) -> list[str]:
        """The datasets that it has yet to be run on."""
        done = {each.first.name("dataset"): each.complete for each in self.verdict.comparisons}
        return [name for name in dict.fromkeys([*self.check.covers, *done]) if not done.get(name)]

    @property
    def median(self) -> float:
        return median(each.differences.mean() for each in self.verdict.comparisons)

    @property
    def losses(self) -> int:
        """On how many datasets at least the full budget is better."""
        return len(self.verdict.comparisons) - self.verdict.wins(face_value=True)[1]

    @property
    def clears(self) -> bool:
        return not self.lacking and not self.losses and self.median >= -HARMLESS


def judge(paper: Paper, exhibits: Mapping[str, Exhibit]) -> tuple[list[Verdict], list[Checked]]:
    checks = [
        Checked(check, Verdict.of(check.claim, exhibits[check.claim.exhibit].results, paper))
        for check in paper.checks
    ]
    cleared = [method for each in checks if each.clears for method in each.check.methods]
    verdicts = [Verdict.of(claim, exhibits[claim.exhibit].results, paper, cleared) for claim in paper.claims]
    return verdicts, checks


def _matches(result: Result, wanted: Filter) -> bool:
    return all(result.name(dimension) in names for dimension, names in wanted.items())


def _contenders(results: list[Result], side: Filter) -> list[Contender]:
    groups = defaultdict(list)
    for result in results:
        if _matches(result, side):
            groups[" ".join(map(result.label, side))].append(result)
    return [Contender(*group) for group in groups.items()]


def _is_published(contender: Contender) -> bool:
    return all(result.published_mean is not None for result in contender.results)

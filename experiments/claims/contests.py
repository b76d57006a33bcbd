"""One comparison within a claim, on one dataset, paired by seed."""

from collections.abc import Container, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray
from scipy import stats

from featsift.experiments.exhibits.results import Result
from featsift.experiments.runs import Run

LEVEL = 0.9


class Estimate(NamedTuple):
    """A mean, its variance, and the degrees of freedom of that."""

    mean: float
    variance: float
    freedom: float

    @classmethod
    def of(cls, differences: NDArray[np.float64], result: Result) -> Self:
        """With Nadeau and Bengio's (2003) allowance for splits that overlap."""
        count, mean = len(differences), float(differences.mean())
        if count == 1:
            return cls(mean, 0 if result.cell.measure.exact else np.inf, 1)
        return cls(mean, float(differences.var(ddof=1)) * (1 / count + _overlap(result.run)), count - 1)

    @classmethod
    def average(cls, parts: Sequence[Self]) -> Self:
        """Of independent estimates, with Welch and Satterthwaite's degrees of freedom."""
        means, variances, freedoms = np.array(parts).T
        total = variances.sum()
        freedom = total**2 / (variances**2 / freedoms).sum() if 0 < total < np.inf else 1
        return cls(means.mean(), total / len(parts) ** 2, freedom)

    @property
    def margin(self) -> float:
        """Half of the interval."""
        return float(stats.t.ppf((1 + LEVEL) / 2, self.freedom) * np.sqrt(self.variance))


def _overlap(run: Run) -> float:
    """Scored rows over training rows, or 0 where every seed has the same split."""
    protocol = run.protocol
    if protocol.is_fixed(run.dataset.provided_train):
        return 0
    test = 1 / protocol.folds if protocol.folds else protocol.test_fraction
    return test / ((1 - test) * (1 - protocol.validation_fraction))


def _merits(result: Result) -> NDArray[np.float64]:
    return result.cell.measure.direction(result.run) * np.array(result.values, dtype=float)


@dataclass
class Contest:
    """``cleared`` names the methods whose cut has been shown not to matter."""

    name: str
    subjects: list[Result]
    rivals: list[Result]
    tolerance: float = 0.0
    cleared: Container[str] = ()

    @property
    def complete(self) -> bool:
        return all(result.values for result in self.subjects + self.rivals)

    @property
    def best(self) -> tuple[Result, Result]:
        """The subject and the rival with the best means."""
        subject, rival = (
            max(side, key=lambda each: _merits(each).mean()) for side in (self.subjects, self.rivals)
        )
        return subject, rival

    @property
    def gaps(self) -> NDArray[np.float64]:
        """The best subject's lead on each seed, in percent of the best rival's mean."""
        subject, rival = self.best
        return 100 * (_merits(subject) - _merits(rival)) / (abs(rival.mean or 0) or 1)

    @property
    def ahead(self) -> bool:
        return self._lead(*self.best).mean > 0

    @property
    def measured(self) -> str:
        """Won, lost or close, by the numbers alone."""
        leads = [[self._lead(subject, rival) for rival in self.rivals] for subject in self.subjects]
        if any(all(lead.mean > lead.margin for lead in row) for row in leads):
            return "won"
        if any(all(lead.mean <= -lead.margin for lead in column) for column in zip(*leads, strict=True)):
            return "lost"
        return "close"

    @property
    def outcome(self) -> str:
        """Won or lost, or else why it is open."""
        members = self.subjects + self.rivals
        if not self.complete:
            return "not recorded"
        if any(result.data_note or result.run.protocol.max_train_rows for result in members):
            return "other data"
        losers = {"won": self.rivals, "lost": self.subjects, "close": []}[self.measured]
        if any(each.cell.cuts and each.run.method.name not in self.cleared for each in losers):
            return "loser was cut"
        return self.measured

    def _lead(self, subject: Result, rival: Result) -> Estimate:
        theirs = _merits(rival)
        return Estimate.of(_merits(subject) - theirs + self.tolerance * np.abs(theirs), subject)

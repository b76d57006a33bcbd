"""Our cells beside the published ones, each counted once."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import pandas as pd

from featsift.experiments.exhibits.claims.config import Paper
from featsift.experiments.exhibits.results import Exhibit, Result
from featsift.experiments.store.entries import run_identity

OTHER_DATA, INFERRED, REDUCED = "other data", "inferred method", "reduced budget"
#: The largest gap that counts as near: in points for a percentage, and in percent for an error.
NEAR_POINTS, NEAR_PERCENT = 2, 5


@dataclass(frozen=True, eq=False)
class Pair:
    """``own`` says that the method is the paper's, and ``mark`` how our experiment departs from theirs."""

    exhibit: Exhibit
    result: Result
    ours: float
    published: float
    own: bool
    mark: str

    @property
    def is_error(self) -> bool:
        return self.result.cell.measure.direction(self.result.run) < 0

    @property
    def is_reduced(self) -> bool:
        return _is_reduced(self.result)

    @property
    def gap(self) -> float:
        """Ours less the published figure. For an error, it is in percent of that figure."""
        return (self.ours - self.published) * (100 / self.published if self.is_error else 1)

    @property
    def standing(self) -> str:
        """Whether ours is near, better or worse."""
        if round(abs(self.gap), 6) <= (NEAR_PERCENT if self.is_error else NEAR_POINTS):
            return "near"
        return "better" if (self.gap < 0) == self.is_error else "worse"

    @property
    def label(self) -> str:
        result, config = self.result, self.exhibit.config
        details = [f"{result.label('sweep')} {result.label('setting')}".strip()]
        if config.ks or config.k_shares:
            details.append(result.label("k"))
        detail = ", ".join(filter(None, details))
        return f"{result.run.method.label} on {result.label('dataset')}" + (f" ({detail})" if detail else "")

    @property
    def figures(self) -> str:
        places = self.result.cell.measure.decimals_for(self.result.run, self.published)
        return f"{self.ours:.{places}f} vs {self.published:.{places}f}"


def pairs(paper: Paper, exhibits: Iterable[Exhibit]) -> list[Pair]:
    """The evaluators' scores that have a published figure, from exhibits in the paper's order.

    Runs that stand in several tables count in the first. A figure that the paper repeats, or that an exhibit
    of ours quotes from another, does not count again.
    """
    found: dict[tuple[str, str, int, str], Pair] = {}
    for exhibit in (each for each in exhibits if not each.config.published):
        for result in exhibit.results:
            ours, published, run = result.mean, result.published_mean, result.run
            repeated = "repeats" in (result.published_note or "")
            if ours is None or published is None or repeated or result.cell.measure.label:
                continue
            evaluation = run.feasible[0]
            key = run_identity(run), evaluation.evaluator.variant, evaluation.k, result.name("measure")
            own = run.method.name in paper.methods
            found.setdefault(key, Pair(exhibit, result, ours, published, own, _mark(result, paper)))
    return list(found.values())


def outliers(among: Sequence[Pair], count: int) -> list[Pair]:
    """The ``count`` largest gaps above the published figures, then below. A dataset has one on each side."""
    found = []
    for side in (1, -1):
        largest: dict[str, Pair] = {}
        for pair in sorted(among, key=lambda pair: -abs(pair.gap)):
            if pair.standing != "near" and side * pair.gap > 0:
                largest.setdefault(pair.result.name("dataset"), pair)
        found += list(largest.values())[:count]
    return found


def frame(found: Iterable[Pair]) -> pd.DataFrame:
    return pd.DataFrame(
        pair.exhibit.keys(pair.result)
        | {"mean": pair.ours, "std": pair.result.std, "runs": len(pair.result.values)}
        | {"published_mean": pair.published, "published_std": pair.result.published_std}
        | {"gap": pair.gap, "gap_unit": "percent" if pair.is_error else "points"}
        | {"ours_is": pair.standing, "mark": pair.mark}
        for pair in found
    )


def _mark(result: Result, paper: Paper) -> str:
    if result.name("dataset") in paper.other_data:
        return OTHER_DATA
    if {result.label("method"), result.label("setting")} & {*paper.inferred}:
        return INFERRED
    return REDUCED if _is_reduced(result) else ""


def _is_reduced(result: Result) -> bool:
    return bool(result.cell.reductions or result.cell.other_reductions)

"""The page of verdicts and exhibits, ``results/README.md``."""

import re
from collections import Counter
from collections.abc import Mapping

import pandas as pd

from featsift.experiments.claims.config import Paper, load_paper
from featsift.experiments.claims.contests import LEVEL, Estimate
from featsift.experiments.claims.verdicts import FAILS, HOLDS, OPEN, Verdict
from featsift.experiments.exhibits.formats import as_csv, markdown
from featsift.experiments.exhibits.output import FIGURE_FORMATS, TABLE_FORMATS, page
from featsift.experiments.exhibits.results import Exhibit, Result

PAPERS = ("gradenfs", "gfs")

_INTRODUCTION = f"""\
# Results

`make figures` writes this page, and every file beside it, from the runs in [`record`](record).

## How a verdict is reached

Each claim's rule is in [`configs/claims`](../configs/claims), and follows the paper's wording. Where the
paper says "close" and gives no figure, the rule allows 2%.

- A claim is a set of **contests**, such as one a dataset. A contest is **won** if one of the paper's
  favourites beats every rival, and **lost** if one rival beats them all. To beat is to have the {LEVEL:.0%}
  interval of the difference, paired by seed, above 0. The interval is Nadeau and Bengio's, which allows for
  overlapping splits. It is not widened for the number of contests, and does not cover the choice of a fixed
  split or of a shared pretraining's seed.
- Any other contest is open. It is **close** within that interval. It has **other data** if our copy or our
  sample of rows differs from the paper's. **Loser was cut** means that the side that is behind trained less
  than in the paper.
- The claim **holds** if enough contests are won, and **does not hold** if too many are lost. Otherwise we
  **cannot tell**.
- The **effect** is the best favourite's lead over the best rival, in percent of the rival's figure, averaged
  over the datasets, with its {LEVEL:.0%} interval. It counts the open contests too.

Each paper's `claims.csv` has every contest.
"""


def is_recorded(exhibit: Exhibit) -> bool:
    return not any(result.missing for result in exhibit.results)


def pages(exhibits: Mapping[str, Exhibit]) -> dict[str, str]:
    """The page and each paper's contests, by their paths in ``results``."""
    files, claims, shown = {}, [], []
    for name in PAPERS:
        paper = load_paper(name)
        checks = [(check, Verdict.of(check.claim, exhibits[check.claim.exhibit])) for check in paper.checks]
        cleared = [method for check, verdict in checks if verdict.clears for method in check.methods]
        verdicts = [Verdict.of(claim, exhibits[claim.exhibit], cleared) for claim in paper.claims]
        claims += [_claims(paper, verdicts), *(_check(verdict) for _, verdict in checks)]
        files[f"{name}/claims.csv"] = as_csv(_contests(verdicts))
        own = sorted((each for each in exhibits.values() if each.grid.paper == name), key=_place)
        shown += [f"## {paper.title}: tables and figures", *map(_section, own)]
    return files | {
        "README.md": "\n\n".join(block.strip() for block in [_INTRODUCTION, *claims, *shown]) + "\n"
    }


def _claims(paper: Paper, verdicts: list[Verdict]) -> str:
    counts = Counter(each.verdict for each in verdicts)
    lines = [
        f"## {paper.title}: claims\n",
        f"{paper.citation}\n",
        f"Holds: {counts[HOLDS]}. Does not hold: {counts[FAILS]}. Cannot tell: {counts[OPEN]}.\n",
        "| Claim | Rule | Contests | Effect | Verdict |",
        "| --- | --- | --- | ---: | --- |",
    ]
    for each in verdicts:
        claim = each.claim
        text = f"{markdown(claim.text)} ({claim.source})"
        effect = _percent(each.effect) if each.complete else ""
        lines.append(f"| {text} | {_rule(each)} | {_found(each)} | {effect} | **{each.verdict}** |")
    return "\n".join(lines)


def _check(verdict: Verdict) -> str:
    claim = verdict.claim
    rule = (
        f"{claim.text} A loss counts only if, in {_link(claim.exhibit)}, the cut training loses no contest"
        " and is not behind on average."
    )
    if not verdict.complete:
        return f"{rule} That is not recorded, so losses do not count."
    lost = sum(contest.measured == "lost" for contest in verdict.contests)
    found = f"It loses {lost} of {len(verdict.contests)}, and its lead is {_percent(verdict.effect)}"
    return f"{rule} {found}, so losses {'count' if verdict.clears else 'do not count'}."


def _rule(verdict: Verdict) -> str:
    tolerance, total = verdict.claim.tolerance, len(verdict.contests)
    bar = (
        f"Within {tolerance:.0%}" if tolerance > 0 else f"Ahead by {-tolerance:.1%}" if tolerance else "Ahead"
    )
    return f"{bar} in {verdict.needed} of {total}, in {_link(verdict.claim.exhibit)}"


def _found(verdict: Verdict) -> str:
    outcomes = verdict.outcomes
    names = ("won", "lost", "close", "loser was cut", "other data", "not recorded")
    counted = ", ".join(f"{name} {outcomes[name]}" for name in names if outcomes[name]).capitalize()
    if not verdict.complete:
        return counted
    return f"{counted}. By the means alone, it is met in {sum(each.ahead for each in verdict.contests)}."


def _percent(estimate: Estimate) -> str:
    return f"{estimate.mean:+.1f}%" + (f" ± {estimate.margin:.1f}" if estimate.margin else "")


def _contests(verdicts: list[Verdict]) -> pd.DataFrame:
    def who(result: Result) -> str:
        return f"{result.name('method')} {result.label('setting')}".strip()

    rows = []
    for verdict in verdicts:
        for contest in verdict.contests:
            row = {"claim": verdict.claim.text, "verdict": verdict.verdict, "contest": contest.name}
            rows.append(row := row | {"outcome": contest.outcome})
            if contest.complete:
                subject, rival = contest.best
                lead = Estimate.of(contest.gaps, subject)
                row |= {"favourite": who(subject), "favourite_mean": subject.mean}
                row |= {"rival": who(rival), "rival_mean": rival.mean}
                row |= {
                    "lead_pct": lead.mean,
                    "margin_pct": lead.margin,
                    "by_numbers_alone": contest.measured,
                }
    return pd.DataFrame(rows)


def _place(exhibit: Exhibit) -> tuple[int, str, int]:
    """Tables, then figures, as the paper numbers them, and then the rest."""
    if numbered := re.fullmatch(r"(table|fig)(A?)(\d+)", exhibit.grid.table):
        return int(numbered[1] == "fig"), numbered[2], int(numbered[3])
    return 2, exhibit.grid.table, 0


def _link(name: str) -> str:
    return f"[{name}](#{name.replace('/', '').lower()})"


def _section(exhibit: Exhibit) -> str:
    grid = exhibit.grid
    command = f"`make reproduce-{grid.paper}-{grid.table}`"
    if not is_recorded(exhibit):
        absent = f"{markdown(exhibit.config.title)}. The record does not hold it; {command} computes it."
        return f"### {grid.name}\n\n{absent}"
    formats = TABLE_FORMATS if exhibit.config.kind == "table" else FIGURE_FORMATS
    links = ", ".join(f"[{each}]({grid.name}.{each})" for each in formats if each != "md")
    return f"### {grid.name}\n\n{command}; {links}\n\n{page(exhibit, f'{grid.paper}/')}"

"""The page of verdicts and exhibits, ``results/README.md``."""

import re
from collections import Counter
from collections.abc import Mapping

import pandas as pd

from featsift.experiments.claims.config import Paper, load_paper
from featsift.experiments.claims.contests import LEVEL
from featsift.experiments.claims.verdicts import FAILS, HOLDS, OPEN, Effect, Verdict, effect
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

- A claim is a set of contests, such as one a dataset. The **rule** says how many the paper's favourite must
  win, by having a better mean than every rival.
- **Won** counts them by our means. Its range is the {LEVEL:.0%} interval of that count, from drawing the
  means anew as their seeds allow (Student's t, paired by seed). It is about these datasets and no others,
  and does not cover the choice of a fixed split or of a shared pretraining's seed.
- Some contests may go either way, and widen the range. **Other data**: our copy, or our sample of rows,
  differs from the paper's. **Loser was cut**: the side that is behind has a method that trained less than
  in the paper.
- The claim **holds** if the whole range meets the rule, and **does not hold** if none of it does. Otherwise
  we **cannot tell**.
- The **effect** is the best favourite's mean lead over the best rival, in percent of the rival's figure,
  with its {LEVEL:.0%} interval. It counts every contest.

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
        "| Claim | Rule | Won | Effect | Verdict |",
        "| --- | --- | --- | ---: | --- |",
    ]
    for each in verdicts:
        claim = each.claim
        text = f"{markdown(claim.text)} ({claim.source})"
        lead = _percent(each.effect) if each.complete else ""
        lines.append(f"| {text} | {_rule(each)} | {_found(each)} | {lead} | **{each.verdict}** |")
    return "\n".join(lines)


def _check(verdict: Verdict) -> str:
    claim = verdict.claim
    rule = (
        f"{claim.text} A loss counts only if, in {_link(claim.exhibit)}, the cut training is not behind"
        " on average, nor clearly behind on any dataset."
    )
    if not verdict.complete:
        return f"{rule} That is not recorded, so losses do not count."
    lost = sum(effect([contest]).high < 0 for contest in verdict.contests)
    found = f"Its lead is {_percent(verdict.effect)}, and it is clearly behind on {lost}"
    return f"{rule} {found}, so losses {'count' if verdict.clears else 'do not count'}."


def _rule(verdict: Verdict) -> str:
    tolerance, total = verdict.claim.tolerance, len(verdict.contests)
    bar = (
        f"Within {tolerance:.0%}" if tolerance > 0 else f"Ahead by {-tolerance:.1%}" if tolerance else "Ahead"
    )
    return f"{bar} in {verdict.needed} of {total}, in {_link(verdict.claim.exhibit)}"


def _found(verdict: Verdict) -> str:
    if not verdict.complete:
        return "Not recorded"
    (least, most), doubts = verdict.wins, Counter(contest.doubt for contest in verdict.contests)
    won = sum(contest.won for contest in verdict.contests)
    return "<br>".join(
        [f"{won} ({least} to {most})", *(f"{doubt}: {n}" for doubt, n in doubts.items() if doubt)]
    )


def _percent(found: Effect) -> str:
    exact = found.high - found.low < 1e-9
    return f"{found.mean:+.1f}%" + ("" if exact else f" ({found.low:+.1f} to {found.high:+.1f})")


def _contests(verdicts: list[Verdict]) -> pd.DataFrame:
    def who(result: Result) -> str:
        return f"{result.name('method')} {result.label('setting')}".strip()

    rows: list[dict[str, object]] = []
    for verdict in verdicts:
        for contest in verdict.contests:
            row: dict[str, object] = {"claim": verdict.claim.text, "verdict": verdict.verdict}
            row |= {"contest": contest.name, "doubt": contest.doubt}
            rows.append(row)
            if contest.complete:
                subject, rival = contest.best
                row |= {"favourite": who(subject), "favourite_mean": subject.mean}
                row |= {"rival": who(rival), "rival_mean": rival.mean}
                row |= dict(zip(["lead_pct", "lead_low", "lead_high"], effect([contest]), strict=True))
                row |= {"won": contest.won, "share_of_draws": round(contest.draws.mean(), 2)}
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

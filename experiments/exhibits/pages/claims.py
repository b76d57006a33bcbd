"""A paper's claims with their verdicts, as a section of the front page and as numbers."""

from collections.abc import Mapping

import pandas as pd

from featsift.experiments.exhibits.claims.config import Paper
from featsift.experiments.exhibits.claims.inference import Effect, mean_effect
from featsift.experiments.exhibits.claims.verdicts import Checked, Verdict
from featsift.experiments.exhibits.pages.links import link
from featsift.experiments.exhibits.results import Exhibit
from featsift.experiments.render.tables import bullets, markdown, markdown_rows, paragraphs


def section(
    paper: Paper, verdicts: list[Verdict], checks: list[Checked], exhibits: Mapping[str, Exhibit]
) -> str:
    rows = [["Claim", "Verdict", "Effect", "Won", "Rule", "Obstacles (datasets)"], ["---"] * 6]
    rows += [
        [
            f"{markdown(each.claim.text)} ({each.claim.source})",
            f"**{each.verdict}**",
            _percent(each.effect) if each.complete else "",
            _won(each) if each.complete else "",
            _rule(each, exhibits[each.claim.exhibit]),
            "<br>".join(f"{obstacle}: {count}" for obstacle, count in each.obstacles.items()),
        ]
        for each in verdicts
    ]
    remarks = [bullets([*paper.other_data.values()])]
    remarks += [f"- {_check(each, exhibits[each.check.claim.exhibit])}" for each in checks]
    return paragraphs(f"## {paper.title}: claims", markdown_rows(rows), "\n".join(remarks))


def _check(checked: Checked, exhibit: Exhibit) -> str:
    start = f"{markdown(checked.check.claim.text)} {link(exhibit, 'Our check')} against the full budget"
    if checked.lacking:
        names = ", ".join(f"`{name}`" for name in checked.lacking)
        return f"{start} has yet to be run on {names}, so its losses do not count."
    total = len(checked.verdict.comparisons)
    if total == 1:
        found = f"and {'shows' if checked.losses else 'does not show'} it to be behind"
    else:
        found = f"on the median dataset, and shows it to be behind on {checked.losses} of {total}"
    counted = "count" if checked.clears else "do not count"
    return f"{start} finds {checked.median:+.1f}% {found}, so its losses {counted}."


def _rule(verdict: Verdict, exhibit: Exhibit) -> str:
    tolerance, total = verdict.claim.tolerance, len(verdict.comparisons)
    bar = (
        f"Within {tolerance:.0%}" if tolerance > 0 else f"Ahead by {-tolerance:.1%}" if tolerance else "Ahead"
    )
    without = f", without our inferred {' and '.join(verdict.left_out)}" if verdict.left_out else ""
    return f"{bar} on {verdict.needed} of {total} in {link(exhibit)}{without}"


def _won(verdict: Verdict) -> str:
    least, most = verdict.wins()
    return f"{sum(each.won for each in verdict.comparisons)} ({least} to {most})"


def _percent(found: Effect) -> str:
    interval = "" if found.low == found.high else f" ({found.low:+.1f} to {found.high:+.1f})"
    return f"{found.mean:+.1f}%{interval}"


def comparisons(verdicts: list[Verdict]) -> pd.DataFrame:
    rows: list[dict[str, object]] = []
    for verdict in verdicts:
        claim: dict[str, object] = {"claim": verdict.claim.text, "verdict": verdict.verdict}
        for each in verdict.comparisons:
            row = claim | {"dataset": each.first.label("dataset"), "obstacle": each.doubt}
            if each.complete:
                subject, baseline = each.best
                row |= {"subject": subject.label, "baseline": baseline.label, "won": each.won}
                names = ["difference_pct", "difference_low", "difference_high", "p_win", "p_loss"]
                figures = [*mean_effect([each.differences]), *each.p_values]
                row |= {name: round(figure, 4) for name, figure in zip(names, figures, strict=True)}
            rows.append(row)
    return pd.DataFrame(rows)

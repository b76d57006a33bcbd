"""One screen of findings for a paper, and its figure of our cells against the published ones."""

from collections import Counter
from statistics import median

from featsift.experiments.exhibits.claims.config import Paper
from featsift.experiments.exhibits.claims.verdicts import CLOSE, FAILS, HOLDS, OPEN, Verdict
from featsift.experiments.exhibits.pages.links import link, number
from featsift.experiments.exhibits.published import (
    INFERRED,
    NEAR_PERCENT,
    NEAR_POINTS,
    OTHER_DATA,
    REDUCED,
    Pair,
    outliers,
)
from featsift.experiments.render.names import listed
from featsift.experiments.render.pictures import picture
from featsift.experiments.render.scatter import Dot, Scatter, draw_scatters
from featsift.experiments.render.style import COLOURS, PLAIN
from featsift.experiments.render.tables import markdown, markdown_rows, paragraphs

STEM = "against-published"
_BASELINES = "Baselines"
_NAMED_A_SIDE = 3
_MARKERS = {REDUCED: "^", INFERRED: "s", OTHER_DATA: "x"}


def findings(name: str, paper: Paper, verdicts: list[Verdict], pairs: list[Pair]) -> str:
    counts = Counter(each.verdict for each in verdicts)
    tally = " ".join(f"{each.capitalize()}: {counts[each]}." for each in (HOLDS, FAILS, CLOSE, OPEN))
    blocks = [
        f"## {paper.title}: findings",
        markdown(paper.citation),
        f"- **We tested [{len(verdicts)} claims](#{paper.title.lower()}-claims).** {tally}"
        + "".join(f"\n- {_lead(first)}" for first in verdicts[:1])
        + (f"\n- {_nearness(pairs)}" if pairs else ""),
    ]
    if pairs:
        files = ", ".join(f"[{kind}]({name}/{STEM}.{kind})" for kind in ("pdf", "csv"))
        blocks += [
            _table(paper, [pair for pair in pairs if pair.mark != OTHER_DATA]),
            f"![Our cells against the published ones]({name}/{STEM}.png)",
            f"The shaded strip is what counts as near ({files})."
            f" [Our account](../docs/{name}.md) discusses the gaps.",
        ]
    return paragraphs(*blocks)


def pictures(paper: Paper, pairs: list[Pair]) -> dict[str, bytes]:
    """The figure's files, by format."""
    scatters = []
    for is_error, members in _by_unit(pairs).items():
        metrics = listed(dict.fromkeys(each.result.label("measure") for each in members))
        named = outliers(members, _NAMED_A_SIDE)
        dots = [_dot(paper, each, named=True) for each in named]
        dots += [_dot(paper, each, named=False) for each in members if each not in named]
        margin = NEAR_PERCENT / 100 if is_error else NEAR_POINTS
        scatters.append(Scatter(metrics, "Published", "Ours", dots, margin, log=is_error))
    with PLAIN.applied():
        figure = draw_scatters(scatters, {paper.title: COLOURS[1], _BASELINES: COLOURS[0]}, _MARKERS, PLAIN)
        return {kind: picture(figure, kind) for kind in ("pdf", "png")}


def _dot(paper: Paper, pair: Pair, named: bool) -> Dot:
    name = f"{pair.label}, {number(pair.exhibit) or 'in the text'}: {pair.figures}" if named else ""
    return Dot(pair.published, pair.ours, paper.title if pair.own else _BASELINES, pair.mark, name)


def _by_unit(pairs: list[Pair]) -> dict[bool, list[Pair]]:
    """The percentages, and then the errors."""
    groups = {is_error: [pair for pair in pairs if pair.is_error == is_error] for is_error in (False, True)}
    return {is_error: members for is_error, members in groups.items() if members}


def _lead(verdict: Verdict) -> str:
    sentence = f'**The main claim** is "{markdown(verdict.claim.text)}" Our verdict is **{verdict.verdict}**'
    if not verdict.complete:
        return f"{sentence}, since some of its runs are due."
    won = sum(each.won for each in verdict.comparisons)
    sentence += f": by our mean scores it is ahead on {won} of {len(verdict.comparisons)} datasets."
    if verdict.obstacles:
        sentence += (
            f" The results on {verdict.obstacles.total()} have an obstacle, and count for neither side."
        )
    return sentence


def _nearness(pairs: list[Pair]) -> str:
    counted = [pair for pair in pairs if pair.mark != OTHER_DATA]
    near = sum(pair.standing == "near" for pair in counted)
    reduced = sum(pair.is_reduced for pair in counted)
    bounds = {False: f"{NEAR_POINTS} points", True: f"{NEAR_PERCENT}% for an error"}
    sentence = f"**{near} of our {len(counted)} cells are near the published ones:**"
    sentence += f" within {', or '.join(bounds[is_error] for is_error in _by_unit(pairs))}."
    if reduced:
        sentence += f" Of the {len(counted)}, {reduced} had a reduced budget."
    if len(counted) < len(pairs):
        sentence += f" Another {len(pairs) - len(counted)} are on other data, and appear only in the figure."
    return sentence


def _table(paper: Paper, pairs: list[Pair]) -> str:
    rows = [
        ["Cells", "Near", "Ours better", "Ours worse", "Median gap", "Largest gap: ours vs published"],
        ["---", *["---:"] * 4, "---"],
    ]
    for is_error, members in _by_unit(pairs).items():
        for own, who in ((True, paper.title), (False, _BASELINES)):
            if not (group := [pair for pair in members if pair.own == own]):
                continue
            counts, largest = Counter(pair.standing for pair in group), max(group, key=lambda p: abs(p.gap))
            where = ", ".join(filter(None, [link(largest.exhibit), largest.mark]))
            rows.append(
                [
                    f"{who}: {len(group)} {'errors' if is_error else 'percentages'}",
                    *(str(counts[each]) for each in ("near", "better", "worse")),
                    f"{median(pair.gap for pair in group):+z.1f}{'%' if is_error else ' points'}",
                    f"{markdown(largest.label)}: {largest.figures} ({where})",
                ]
            )
    return markdown_rows(rows)

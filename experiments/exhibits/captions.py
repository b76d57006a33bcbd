"""An exhibit's caption: what it shows, over how many seeds, and how its budget is reduced."""

from collections import defaultdict
from collections.abc import Mapping
from statistics import mode

from featsift.experiments.exhibits.notes import enclosed
from featsift.experiments.exhibits.results import Exhibit
from featsift.experiments.render.emphasis import Emphasis
from featsift.experiments.render.names import listed
from featsift.experiments.render.style import PLAIN, Style

SHARED_PRETRAINING = (
    "Test samples serve as unlabelled samples, and each method pretrains once a dataset, on them too."
)
_PUBLISHED = "Published figures are in parentheses."


def has_usual_k(exhibit: Exhibit) -> bool:
    """Whether one K, with some exceptions, holds throughout."""
    config = exhibit.config
    return not (config.ks or config.k_shares) and bool(set(config.datasets) - config.dataset_k.keys())


def caption(exhibit: Exhibit, style: Style = PLAIN) -> str:
    config, score, seeds = exhibit.config, score_words(exhibit), seed_words(exhibit)
    sentences = [f"{config.title}: {score}." if score else f"{config.title}."]
    if seeds and not has_spread(exhibit):
        sentences.append("One seed." if max(exhibit.grid.seeds.values()) == 1 else f"Mean over {seeds}.")
    elif seeds:
        spread = " ± sample standard deviation" if config.kind == "table" else ""
        sentences.append(f"Mean{spread} over {seeds}.")
    if config.kind == "curves":
        sentences += emphasis(exhibit, style).sentences(has_spread(exhibit))
    if config.kind == "table" and any(each.published_mean for each in exhibit.results):
        sentences.append(_PUBLISHED)
    if shares_pretraining(exhibit):
        sentences.append(SHARED_PRETRAINING)
    if seeds:
        sentences += [f"Budget: {exhibit.grid.budget.name}.", *fewer_seeds(exhibit), *skipped_points(exhibit)]
    return " ".join(sentences)


def score_words(exhibit: Exhibit) -> str:
    """Such as "test accuracy in percent of SVM at K = 50". Empty if no evaluator's score is shown."""
    grid, config = exhibit.grid, exhibit.config
    if not (scored := [result for result in exhibit.results if not result.cell.measure.label]):
        return ""
    metrics = " or ".join(sorted({result.cell.measure.phrase(result.run) for result in scored}))
    evaluators = " or ".join(dict.fromkeys(result.run.evaluations[0].evaluator.label for result in scored))
    sizes = {each.label: grid.k(each) for each in grid.datasets}
    usual = mode(sizes.values()) if len(set(sizes.values())) == 1 else config.k
    at = f" at K = {usual}{_exceptions(sizes, usual)}" if has_usual_k(exhibit) else ""
    return f"{scored[0].cell.measure.name} {metrics} of {evaluators}{at}"


def seed_words(exhibit: Exhibit) -> str:
    """Such as "5 seeds (MNIST 3)". Empty if nothing had to be run."""
    if not any(measure.needs_run for measure in exhibit.grid.measures):
        return ""
    usual = mode((seeds := _seeds(exhibit)).values())
    return f"{usual} {'seed' if usual == 1 else 'seeds'}{_exceptions(seeds, usual)}"


def has_spread(exhibit: Exhibit) -> bool:
    return max(exhibit.grid.seeds.values()) > 1 and not all(each.exact for each in exhibit.grid.measures)


def shares_pretraining(exhibit: Exhibit) -> bool:
    return bool(score_words(exhibit)) and exhibit.results[0].run.protocol.shared_pretraining_seed is not None


def fewer_seeds(exhibit: Exhibit) -> list[str]:
    full = exhibit.config.seeds
    if not (fewer := {label: count for label, count in _seeds(exhibit).items() if count < full}):
        return []
    counts = " or ".join(map(str, sorted(set(fewer.values()))))
    return [f"Reduced budget: {counts} of {full} seeds{_where(exhibit, [*fewer])}."]


def skipped_points(exhibit: Exhibit) -> list[str]:
    skipped = defaultdict(list)
    for (axis, value), datasets in exhibit.grid.left_out.items():
        skipped[axis, _where(exhibit, datasets)].append(enclosed(value))
    return [
        f"Reduced budget: {axis} skips {listed(values)}{where}." for (axis, where), values in skipped.items()
    ]


def emphasis(exhibit: Exhibit, style: Style) -> Emphasis:
    """Of an exhibit of curves."""
    series, published_id = exhibit.config.series, exhibit.grid.published_id
    drawn = [result for result in exhibit.results if result.values]
    curves = {each.label(series): (each.name(series), published_id(each.name(series))) for each in drawn}
    bars = len({(each.cell.k, each.label("setting")) for each in drawn}) == 1
    return Emphasis.of(style, curves, exhibit.config.highlight, bars)


def _where(exhibit: Exhibit, datasets: list[str]) -> str:
    return "" if len(datasets) == len(exhibit.grid.datasets) else f" on {listed(datasets)}"


def _seeds(exhibit: Exhibit) -> dict[str, int]:
    return {each.label: exhibit.grid.seeds[each.name] for each in exhibit.grid.datasets}


def _exceptions(values: Mapping[str, int], usual: int) -> str:
    others = [f"{label} {value}" for label, value in values.items() if value != usual]
    return f" ({', '.join(others)})" if others else ""

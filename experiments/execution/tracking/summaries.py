"""A study's summaries: for each method, setting and dataset, the mean and the spread over its splits."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from statistics import fmean, stdev
from typing import NamedTuple

from featsift.experiments.execution.redaction import redact
from featsift.experiments.execution.tracking.experiment import DESCRIPTION, Content, Points, as_markdown
from featsift.experiments.execution.tracking.selections import (
    FEATURES,
    LISTED_FEATURES,
    SECONDS,
    curve_points,
    feature_names,
    params_of,
    score_name,
)
from featsift.experiments.hashing import digest
from featsift.experiments.specs.metrics import METRICS
from featsift.experiments.store.files import Meta, Store
from featsift.experiments.store.manifests import join, run_key
from featsift.experiments.store.naming import Names
from featsift.experiments.store.rescoring import PARTS, Rescorer
from featsift.experiments.store.results import Results, Score, Selection

#: Tags. ``ORDER`` sorts the table, and ``MEMBER`` has the key of one of the runs that are summed up.
RANK, SPLITS, ORDER, MEMBER = "rank", "splits", "featsift.order", "featsift.member"
#: The tag of a score, such as "K 10 svm accuracy". A tag's name cannot hold an equals sign.
SCORE_TAG = re.compile(r"K (\d+) (.*)")


class _Cell(NamedTuple):
    evaluator: str
    metric: str
    k: int


@dataclass(eq=False)
class Summary:
    """``scores`` has the finished ones. ``asked`` has every seed and fold that the study has asked for."""

    key: str
    method: str
    dataset: str
    scores: defaultdict[_Cell, list[Score]] = field(default_factory=lambda: defaultdict(list))
    asked: set[tuple[int, int]] = field(default_factory=set)
    #: The tags that depend on the other methods. They can change without a new run.
    standing: dict[str, str] = field(default_factory=dict)

    @property
    def selections(self) -> list[Selection]:
        return list(dict.fromkeys(score.selection for scores in self.scores.values() for score in scores))

    @property
    def state(self) -> str:
        """A hash of all that its run's metrics, parameters and description are made from."""
        scores = (
            (each.selection.entry["selection"], *cell, each.validation, each.test)
            for cell, found in self.scores.items()
            for each in found
        )
        return digest(sorted(map(repr, scores)), len(self.asked))

    def values(self, cell: _Cell, part: str = "test") -> list[float]:
        """A method that keeps every feature has the same scores at any K."""
        if self.scores and next(iter(self.scores.values()))[0].selection.keeps_all:
            cell = cell._replace(k=next(iter(self.scores)).k)
        return [value for each in self.scores.get(cell, []) if (value := getattr(each, part)) is not None]

    @property
    def finished(self) -> int:
        return len({(each.seed, each.fold) for each in self.selections})

    def text(self, cell: _Cell, part: str = "test") -> str:
        """Such as "93.25 ± 1.10". A cell that lacks some of the splits says how many it has."""
        if not (values := self.values(cell, part)):
            return ""
        decimals = METRICS[cell.metric].decimals
        style = ".4g" if decimals is None else f".{decimals + 1}f"
        spread = f" ± {stdev(values):{style}}" if len(values) > 1 else ""
        count = f" (n={len(values)})" if len(values) < self.finished else ""
        return f"{fmean(values):{style}}{spread}{count}"


def summarize_study(manifests: list[Meta], store: Store, rescorer: Rescorer) -> list[Summary]:
    """``manifests`` must be those of the latest versions. They are grouped as a report's rows are."""
    results = Results.stored(sorted(join(manifests), key=lambda each: each["asked"]), store, rescorer)
    if not results.scores:
        return []
    names = ["id", "dataset_id", "condition", "code"]
    # Several budgets or searches may have asked for the same run.
    rows = Names(results).frame().drop_duplicates([*names, "evaluator", "seed", "fold", "k"], keep="last")
    groups: dict[tuple[str, ...], Summary] = {}
    for place, method, dataset, condition, code in rows[names].itertuples():
        if (group := (method, dataset, condition, code)) not in groups:
            groups[group] = Summary(digest(*group), method, f"{dataset} {condition}".strip())
        score = results.scores[place]
        groups[group].asked.add((score.selection.seed, score.selection.fold))
        if not score.problem:
            groups[group].scores[_Cell(score.evaluator, score.metric, score.k)].append(score)
    summaries, by_dataset = [each for each in groups.values() if each.scores], defaultdict(list)
    for summary in summaries:
        by_dataset[summary.dataset].append(summary)
    for place, dataset in enumerate(sorted(by_dataset)):
        _rank(by_dataset[dataset], place)
    return summaries


def _rank(competing: list[Summary], dataset_place: int) -> None:
    """Rank the methods on one dataset, at the largest K that most of them have. Keeping all is not ranked."""
    selecting = [each for each in competing if not each.selections[0].keeps_all] or competing
    counts = Counter(cell for each in selecting for cell in sorted(each.scores))
    judged = max(counts, key=lambda cell: (counts[cell], cell.k))
    direction = METRICS[judged.metric].direction
    means = {each: direction * fmean(values) for each in selecting if (values := each.values(judged))}
    for summary in competing:
        rank = 1 + sum(summary not in means or mean > means[summary] for mean in means.values())
        evaluator = f", {judged.evaluator}" if len({cell.evaluator for cell in counts}) > 1 else ""
        summary.standing = {
            RANK: f"{rank} at K={judged.k}{evaluator}" if summary in means else "",
            ORDER: f"{dataset_place:05} {rank:05}",
        } | {_score_tag(cell): text for cell in counts if (text := summary.text(cell))}


def _score_tag(cell: _Cell) -> str:
    return re.sub(r"[^\w .-]+", "_", redact(f"K {cell.k} {cell.evaluator} {cell.metric}"))


def summary_content(summary: Summary, store: Store) -> Content:
    selections, asked = summary.selections, len(summary.asked)
    each_params = [params_of(each.entry) for each in selections]
    shared = {
        name: value
        for name, value in each_params[0].items()
        if name not in ("seed", "fold", "method.random_state")
        and all(params.get(name) == value for params in each_params)
    }
    tags = {
        SPLITS: str(asked) if summary.finished == asked else f"{summary.finished} of {asked}",
        MEMBER: run_key(selections[0].entry),
    }
    description = []
    if not selections[0].keeps_all:
        largest = max(summary.scores, key=lambda cell: (cell.k, len(summary.scores[cell])))
        chosen = _most_chosen(summary.scores[largest], store)[: min(largest.k, LISTED_FEATURES)]
        tags[FEATURES] = ", ".join(name for name, _ in chosen)
        counted = ", ".join(f"{as_markdown(name)} ({count})" for name, count in chosen)
        description.append(
            f"**Most often selected at K={largest.k}, of {len(summary.scores[largest])} splits:** {counted}\n"
        )
    for cell in sorted(summary.scores):
        scores = ", ".join(f"{part} {text}" for part in PARTS[::-1] if (text := summary.text(cell, part)))
        description.append(
            as_markdown(f"- K={cell.k}, {cell.metric} of {cell.evaluator}: {scores or 'no value'}")
        )
    points = _mean_curves(selections, store) | dict(_score_points(summary))
    points[f"{SECONDS}_mean", 0] = fmean(each.seconds or 0 for each in selections)
    tags |= {DESCRIPTION: "\n".join(description)} | summary.standing
    return Content(summary.key, f"{summary.method} on {summary.dataset}", shared, tags, points)


def _score_points(summary: Summary) -> Iterator[tuple[tuple[str, int], float]]:
    for cell in summary.scores:
        for part in PARTS:
            name, values = score_name(cell.evaluator, part, cell.metric), summary.values(cell, part)
            if values:
                yield (f"{name}_mean", cell.k), fmean(values)
            if len(values) > 1:
                yield (f"{name}_std", cell.k), stdev(values)


def _most_chosen(scores: list[Score], store: Store) -> list[tuple[str, int]]:
    """Each feature's name and how often it was selected. Of two that tie, the better placed comes first."""
    places = defaultdict(list)
    for score in scores:
        for place, feature in enumerate(score.features):
            places[feature].append(place)
    order = sorted(places, key=lambda feature: (-len(places[feature]), sum(places[feature]), feature))
    names = feature_names(store, scores[0].selection.entry, order)
    return [(name, len(places[feature])) for name, feature in zip(names, order, strict=True)]


def _mean_curves(selections: list[Selection], store: Store) -> Points:
    """At the steps that every split has. Tuning gives each split its own settings, so those have no mean."""
    if any(each.params != selections[0].params for each in selections):
        return {}
    # A method that is fitted for each K has a curve for each. Those of the largest are taken.
    largest = max(each.entry.get("k", 0) for each in selections)
    curves = [curve_points(store, each.entry) for each in selections if each.entry.get("k", 0) == largest]
    return {
        (f"{name}_mean", step): sum(each[name, step] for each in curves) / len(curves)
        for name, step in curves[0]
        if all((name, step) in each for each in curves)
    }

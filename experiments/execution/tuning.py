"""Random search over a method's parameters (Bergstra and Bengio, JMLR 2012), on validation samples.

Every split has a search of its own, since one split's validation samples are another's test samples.
"""

from collections import Counter
from collections.abc import Iterator
from copy import deepcopy
from dataclasses import replace
from functools import cache
from math import exp, floor, log
from statistics import median_low
from typing import Any, NamedTuple

import numpy as np

from featsift.experiments.errors import UsageError
from featsift.experiments.hashing import digest
from featsift.experiments.specs.methods import Method
from featsift.experiments.specs.metrics import METRICS
from featsift.experiments.specs.overrides import parse
from featsift.experiments.specs.runs import Run, merge
from featsift.experiments.store.naming import Names as ShownNames
from featsift.experiments.store.rescoring import Rescorer
from featsift.experiments.store.results import Results, Score
from featsift.experiments.store.settings import flatten

Names = tuple[str, ...]


class Interval(NamedTuple):
    low: float
    high: float
    logarithmic: bool


Values = list[Any] | Interval
_DRAWS_A_TRIAL = 200


class Search:
    """``trials`` settings for each run, of which the first is the method's own. A small space has fewer."""

    def __init__(self, runs: list[Run], trials: int, scorer: Rescorer) -> None:
        self.trials, self._runs = trials, [run for run in runs if run.feasible]
        self._scorer = scorer
        self._settings: dict[tuple[int, int], list[Method]] = {}
        for run in self._runs:
            if not run.protocol.validation_fraction:
                raise UsageError(
                    f"tune needs validation samples, and the protocol {run.protocol.name} holds none out."
                    " Set protocol.validation_fraction=0.1."
                )
            if (key := (id(run.method), run.seed)) not in self._settings:
                self._settings[key] = settings(run.method, trials, run.seed)

    def _candidates(self, run: Run) -> list[Run]:
        return [replace(run, method=each) for each in self._settings[id(run.method), run.seed]]

    def runs(self) -> list[Run]:
        return merge(candidate for run in self._runs for candidate in self._candidates(run))

    def notes(self) -> list[str]:
        counts = {found[0].name: len(found) for found in self._settings.values() if len(found) < self.trials}
        return [
            f"{name} has only {count} settings to try." if count > 1 else f"{name} has no _search_ to tune."
            for name, count in counts.items()
        ]

    def winners(self, results: Results) -> list[Run]:
        """For each evaluator and K, the best by its validation score. The earlier wins a tie."""
        won = []
        for run in self._runs:
            searched = [".".join(names) for names, _ in _ranges(run.method.search)]
            for asked in run.feasible:
                candidates = self._candidates(replace(run, evaluations=(asked,)))
                scores = list(map(results.find, candidates))
                best = max(range(len(scores)), key=lambda place: _standing(scores[place]))
                tuned = {"trials": self.trials, "tried": len(candidates), "searched": searched}
                tuned |= {"failed": scores.count(None), "space": digest(run.method.search)}
                tuned |= {"metric": self._scorer.metric(run.protocol.metric_of(run.dataset.task))}
                won.append(replace(candidates[best], tuned=tuned))
        return merge(won)


def describe_winners(results: Results) -> str:
    """The searched parameters of each method's winners. Every split and K has a winner of its own."""
    if not any(run.tuned and run.tuned["searched"] for run in results.selections):
        return ""
    frame = ShownNames(results).frame()
    names = ["id", "condition", "dataset_id", "evaluator"]
    lines = ["Winning parameters, of one search for each split and K:"]
    for (method, condition, dataset, evaluator), block in frame.drop_duplicates(
        [*names, "seed", "fold", "k"]
    ).groupby(names):
        won = [results.selections[place] for place in block["run"]]
        params = [flatten(run.entry["defaults"] | run.params) for run in won]
        if searched := (won[0].tuned or {}).get("searched"):
            lines.append(f"{f'{method} {condition}'.strip()} on {dataset}, with {evaluator}")
            for name in searched:
                lines.append(f"  {name}: {_summary([each.get(name, 'the default') for each in params])}")
    return "\n".join(lines)


def _summary(values: list[Any]) -> str:
    counts = Counter(map(str, values)).most_common()
    if len(values) == 1:
        return str(values[0])
    if len(counts) > 3 and all(type(value) in (int, float) for value in values):
        return f"from {min(values)} to {max(values)} ({len(values)} searches, median {median_low(values)})"
    return ", ".join(f"{value} ({count} of {len(values)} searches)" for value, count in counts)


def _standing(score: Score | None) -> tuple[int, float]:
    """Higher is better. A failed trial is worse than one whose metric has no value."""
    if score is None or score.validation is None:
        return int(score is not None), 0
    return 2, METRICS[score.metric].direction * score.validation


def settings(method: Method, count: int, seed: int) -> list[Method]:
    rng, ranges = np.random.default_rng(seed), list(_ranges(method.search))
    found = {digest(method.defaults | method.params): method}
    for _ in range(_DRAWS_A_TRIAL * count if ranges else 0):
        if len(found) == count:
            break
        params = deepcopy(method.params)
        for (*outer, name), values in ranges:
            place = params
            for each in outer:
                place = place.setdefault(each, {})
            place[name] = _draw(values, rng)
        found.setdefault(digest(method.defaults | params), replace(method, params=params))
    return list(found.values())


def _ranges(space: Any, names: Names = ()) -> Iterator[tuple[Names, Values]]:
    if isinstance(space, dict):
        for name, value in space.items():
            yield from _ranges(value, (*names, *name.split(".")))
    elif space is not None:
        values = _parsed(space) if isinstance(space, str) else space
        if not (names and values and isinstance(values, list | Interval)):
            raise UsageError(
                f"{'.'.join(['_search_', *names])} must be a list of values, or one of Hydra's sweeps such as"
                f" tag(log, interval(0.01, 10)), and not {space!r}."
            )
        yield names, values


@cache
def _parsed(text: str) -> Values | None:
    (override,) = parse([f"value={text}"])
    if override.is_interval_sweep():
        sweep: Any = override.value()
        found = Interval(sweep.start, sweep.end, "log" in sweep.tags)
        return found if found.low < found.high and (found.low > 0 or not found.logarithmic) else None
    return list(override.sweep_iterator()) if override.is_discrete_sweep() else None


def _draw(values: Values, rng: np.random.Generator) -> Any:
    """An interval in int() gives whole numbers. Others are rounded to three digits, so that they print."""
    if isinstance(values, list):
        return values[rng.integers(len(values))]
    whole = isinstance(values.low, int)
    low, high = values.low, values.high + whole
    value = exp(rng.uniform(log(low), log(high))) if values.logarithmic else rng.uniform(low, high)
    return min(max(floor(value) if whole else float(f"{value:.3g}"), values.low), values.high)

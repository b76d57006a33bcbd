"""The words that go with an exhibit: what it shows, its settings, and how its budget is reduced."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from statistics import mode

from featsift.experiments.exhibits.results import Exhibit, Result

SHARED_PRETRAINING = (
    "Test samples serve as unlabelled samples, and each method pretrains once a dataset, on them too."
)
_PUBLISHED = "Published figures are in parentheses."


def has_usual_k(exhibit: Exhibit) -> bool:
    """Whether one K, with some exceptions, holds throughout."""
    config = exhibit.config
    return not (config.ks or config.k_shares) and bool(set(config.datasets) - config.dataset_k.keys())


def caption(exhibit: Exhibit) -> str:
    grid, config, results = exhibit.grid, exhibit.config, exhibit.results
    scored = [result for result in results if not result.cell.measure.label]
    published = (
        [_PUBLISHED] if config.kind == "table" and any(each.published_mean for each in results) else []
    )
    title = f"{config.title}."
    if scored:
        metrics = " or ".join(sorted({result.cell.measure.phrase(result.run) for result in scored}))
        evaluators = " or ".join(
            dict.fromkeys(result.run.evaluations[0].evaluator.label for result in scored)
        )
        sizes = {each.label: grid.k(each) for each in grid.datasets}
        at = f" at K = {config.k}{_exceptions(sizes, config.k)}" if has_usual_k(exhibit) else ""
        title = f"{config.title}: {scored[0].cell.measure.name} {metrics} of {evaluators}{at}."
    if not any(measure.needs_run for measure in grid.measures):
        return " ".join([title, *published])

    seeds = {each.label: grid.seeds[each.name] for each in grid.datasets}
    usual = mode(seeds.values())
    over = f"over {usual} seeds{_exceptions(seeds, usual)}"
    if max(seeds.values()) == 1:
        sentences = [title, "One seed.", *published]
    elif all(measure.exact for measure in grid.measures):
        sentences = [title, f"Mean {over}.", *published]
    else:
        sentences = [title, f"Mean ± sample standard deviation {over}.", *published]
    if scored and results[0].run.protocol.shared_pretraining_seed is not None:
        sentences.append(SHARED_PRETRAINING)
    sentences.append(f"Budget: {grid.budget.name}.")
    reductions = []
    if fewer := sorted({count for count in seeds.values() if count < config.seeds}):
        reductions.append(f"{' or '.join(map(str, fewer))} of {config.seeds} seeds")
    skipped = defaultdict(list)
    for (axis, value), where in grid.left_out.items():
        place = "" if len(where) == len(seeds) else f" on {_listed(where)}"
        skipped[axis, place].append(_enclosed(value))
    reductions += [f"{axis} skips {_listed(values)}{place}" for (axis, place), values in skipped.items()]
    return " ".join([*sentences, *(f"Reduced budget: {each}." for each in reductions)])


def general_notes(exhibit: Exhibit) -> list[str]:
    """The settings that are not defaults, with the cells that have them, and then the exhibit's own notes."""
    by_subject = defaultdict(list)
    for setting, subject in _subjects(exhibit, lambda result: result.cell.settings).items():
        by_subject[subject].append(setting)
    if not by_subject:
        return exhibit.config.notes
    parts = (f"{subject or 'All'}: {', '.join(words)}." for subject, words in sorted(by_subject.items()))
    return [f"Settings that are not defaults. {' '.join(parts)}", *exhibit.config.notes]


def figure_notes(exhibit: Exhibit) -> list[str]:
    """Each note of a cell once, after the cells that it is about, and then the general ones."""
    subjects = _subjects(exhibit, lambda result: result.notes)
    lines = [f"{subject}. {note}" if subject else note for note, subject in subjects.items()]
    return lines + general_notes(exhibit)


def _subjects(exhibit: Exhibit, remarks_of: Callable[[Result], list[str]]) -> dict[str, str]:
    """For each remark, the methods, datasets and points that have it, such as "QS and STG on Madelon"."""
    having = defaultdict[str, defaultdict[str, list[Result]]](lambda: defaultdict(list))
    points = defaultdict(set)
    for result in exhibit.results:
        points[result.label("method"), result.label("dataset")].add(_point(result))
        for remark in remarks_of(result):
            having[remark][result.label("method")].append(result)
    subjects = {}
    for remark, by_method in having.items():
        alike = defaultdict(list)
        for method, results in by_method.items():
            datasets, at = _labels(each.label("dataset") for each in results), _labels(map(_point, results))
            everywhere = all(points[method, dataset] <= {*at} for dataset in datasets)
            alike[
                datasets if len(datasets) < len(exhibit.grid.datasets) else (), () if everywhere else at
            ].append(method)
        phrases = []
        for (datasets, at), methods in alike.items():
            who = methods if len(methods) < len(exhibit.grid.methods) else []
            phrase = " on ".join(_listed(each) for each in (who, datasets) if each)
            phrases.append(" at ".join(filter(None, [phrase, _listed(at)])))
        subjects[remark] = "; ".join(phrases)
    return subjects


def _point(result: Result) -> str:
    return f"{result.label('sweep')} {_enclosed(result.label('setting'))}".strip()


def _enclosed(label: str) -> str:
    """A label that can stand in a list with commas."""
    return f"({label})" if "," in label else label


def _labels(labels: Iterable[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(labels))


def _exceptions(values: Mapping[str, int], usual: int) -> str:
    others = [f"{label} {value}" for label, value in values.items() if value != usual]
    return f" ({', '.join(others)})" if others else ""


def _listed(names: Iterable[str]) -> str:
    *most, last = [*names] or [""]
    return f"{', '.join(most)} and {last}" if most else last

"""The words that go with an exhibit: what it shows, its budget and its cuts."""

from collections.abc import Mapping
from statistics import mode

from featsift.experiments.exhibits.results import Exhibit

SHARED_PRETRAINING = (
    "Test rows serve as unlabelled rows, and each method pretrains once a dataset, on them too."
)


def has_usual_k(exhibit: Exhibit) -> bool:
    """Whether one K, with some exceptions, holds throughout."""
    config = exhibit.config
    return not (config.ks or config.k_shares) and bool(set(config.datasets) - config.dataset_k.keys())


def caption(exhibit: Exhibit) -> str:
    grid, config, results = exhibit.grid, exhibit.config, exhibit.results
    scored = [result for result in results if not result.cell.measure.label]
    sentences = [f"{config.title}."]
    if scored:
        metrics = " or ".join(sorted({result.cell.measure.phrase(result.run) for result in scored}))
        evaluators = " or ".join(dict.fromkeys(result.run.trials[0].evaluator.label for result in scored))
        sizes = {each.label: grid.k(each) for each in grid.datasets}
        at = f" at K = {config.k}{_exceptions(sizes, config.k)}" if has_usual_k(exhibit) else ""
        sentences = [f"{config.title}: {scored[0].cell.measure.name} {metrics} of {evaluators}{at}."]
    if not any(measure.needs_run for measure in grid.measures):
        return sentences[0] + " Published figures are in parentheses." * _compares(exhibit)

    seeds = {each.label: grid.seeds[each.name] for each in grid.datasets}
    usual = mode(seeds.values())
    over = f"over {usual} seeds{_exceptions(seeds, usual)}"
    if max(seeds.values()) == 1:
        sentences.append("One seed.")
    elif all(measure.exact for measure in grid.measures):
        sentences.append(f"Mean {over}.")
    else:
        sentences.append(f"Mean ± sample standard deviation {over}.")
    sentences += ["Published figures are in parentheses."] * _compares(exhibit)
    if scored and results[0].run.protocol.shared_pretraining_seed is not None:
        sentences.append(SHARED_PRETRAINING)
    sentences.append(f"Budget: {grid.budget.name}.")
    if fewer := sorted({count for count in seeds.values() if count < config.seeds}):
        sentences.append(f"Cut: {' or '.join(map(str, fewer))} of {config.seeds} seeds.")
    skipped: dict[tuple[str, str], list[str]] = {}
    for (axis, value), where in grid.left_out.items():
        place = "" if len(where) == len(seeds) else f" on {_listed(where)}"
        skipped.setdefault((axis, place), []).append(f"({value})" if "," in value else value)
    sentences += [f"Cut: {axis} skips {_listed(values)}{place}." for (axis, place), values in skipped.items()]
    return " ".join(sentences)


def figure_notes(exhibit: Exhibit) -> list[str]:
    """Each note of a cell once, after the methods and datasets that it is about."""
    grid, places = exhibit.grid, dict[str, dict[str, list[str]]]()
    for result in exhibit.results:
        for note in result.notes:
            datasets = places.setdefault(note, {}).setdefault(result.label("method"), [])
            datasets += [result.label("dataset")] * (result.label("dataset") not in datasets)
    lines = []
    for note, by_method in places.items():
        alike: dict[tuple[str, ...], list[str]] = {}
        for method, datasets in by_method.items():
            alike.setdefault(tuple(datasets), []).append(method)
        subjects = []
        for where, methods in alike.items():
            parts = [methods] * (len(methods) < len(grid.methods)) + [list(where)] * (
                len(where) < len(grid.datasets)
            )
            subjects.append(" on ".join(map(_listed, parts)))
        lines.append(f"{subject}. {note}" if (subject := "; ".join(subjects)) else note)
    return lines + exhibit.config.notes


def _compares(exhibit: Exhibit) -> bool:
    return exhibit.config.kind == "table" and any(result.published_mean for result in exhibit.results)


def _exceptions(values: Mapping[str, int], usual: int) -> str:
    others = [f"{label} {value}" for label, value in values.items() if value != usual]
    return f" ({', '.join(others)})" if others else ""


def _listed(names: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))

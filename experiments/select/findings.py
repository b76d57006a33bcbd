"""What a selection found, as plain values and as text."""

from collections import defaultdict
from typing import Any

import numpy as np

from featsift.experiments.select.assessment import Assessment
from featsift.experiments.select.relations import interchangeable, leaking_features
from featsift.experiments.select.scoring import is_share
from featsift.experiments.specs.metrics import METRICS

Findings = dict[str, Any]

_LISTED = 8


def gather(assessment: Assessment) -> Findings:
    """The content of ``--format json``."""
    problem, request, model = assessment.problem, assessment.request, assessment.model
    names, chosen, asked, rule = problem.names, assessment.features, request.k, problem.rule
    leaks = [names[column] for column in leaking_features(problem, chosen)]
    warnings = [
        f"{name!r} gives the target away: it predicts it almost perfectly on its own. If it would not be"
        " known in time, or is made from the target, leave it out with --drop."
        for name in leaks
    ]
    if not assessment.beats_chance:
        drift = "" if rule.times is None else " Series that drift can agree for a long time by luck."
        warnings.append(f"The score is no better than chance could give. These columns may be noise.{drift}")
    if asked and asked > len(names):
        warnings.append(
            f"--k {asked} exceeds the {len(names)} columns that there are to choose from, so all are kept."
        )
    return {
        "selected": [names[column] for column in chosen],
        "k": assessment.k,
        "k_was_chosen": asked is None,
        "source": problem.source,
        "target": problem.target.name,
        "task": problem.task,
        "classes": problem.classes,
        "rows": len(problem.y),
        "labelled_rows": int(problem.labelled.sum()),
        "candidates": len(names),
        "included": [names[each] for each in problem.included],
        "method": request.method.name,
        "explanation": assessment.choice.explanation,
        "seed": request.seed,
        "folds": assessment.n_folds,
        "split": {"kind": rule.kind, "column": rule.column, "reason": rule.reason},
        "evaluator": model if isinstance(model, str) else model.label,
        "metric": request.metric,
        "scores": {
            "selected": assessment.selected._asdict(),
            "all": assessment.everything._asdict(),
            "random": assessment.random._asdict(),
            **({"latest": assessment.latest._asdict()} if assessment.latest else {}),
        },
        "chance": assessment.chance,
        "beats_chance": assessment.beats_chance,
        "score_by_k": {str(k): score._asdict() for k, score in assessment.curve.items()},
        "chosen_in_folds": {
            names[each]: round(assessment.shares[each] * assessment.n_folds) for each in chosen
        },
        "interchangeable": {
            names[column]: {names[other]: round(likeness, 3) for other, likeness in others}
            for column, others in interchangeable(problem, chosen).items()
            if others
        },
        "gives_target_away": leaks,
        "left_out": problem.left_out,
        "warnings": warnings,
        "notes": problem.notes,
    }


def figure(findings: Findings, value: float, error: float | None = None) -> str:
    scale, form = (100, ".1f") if is_share(findings["metric"]) else (1, ".3f")
    if METRICS[findings["metric"]].decimals is None:
        form = ".4g"
    return " ± ".join(format(scale * each, form) for each in (value, error) if each is not None)


def metric(findings: Findings) -> str:
    return METRICS[findings["metric"]].label


def task(findings: Findings) -> str:
    rows, labelled = findings["rows"], findings["labelled_rows"]
    sentence = f"{findings['task'].capitalize()} of {findings['target']!r}"
    if findings["classes"]:
        sentence += f" ({len(findings['classes'])} classes)"
    sentence += f" from {findings['candidates']:,} columns and {rows:,} rows"
    if labelled < rows:
        sentence += f", {labelled:,} of them labelled"
    return f"{sentence}."


def comparison(findings: Findings) -> dict[str, str]:
    scores, k = findings["scores"], findings["k"]
    labels = {
        "selected": "Chosen columns",
        "all": f"All {findings['candidates']:,} columns",
        "random": f"{k} at random",
        "latest": "The last known target",
    }
    lines = {label: figure(findings, **scores[name]) for name, label in labels.items() if name in scores}
    return lines | {"Chance": figure(findings, findings["chance"])}


def remarks(findings: Findings) -> list[str]:
    by_reason = defaultdict(list)
    for name, reason in findings["left_out"].items():
        by_reason[reason].append(repr(name))
    lines = []
    for reason, names in by_reason.items():
        more = f" and {len(names) - _LISTED:,} more" if len(names) > _LISTED else ""
        lines.append(f"Left out as {reason}: {', '.join(names[:_LISTED])}{more}.")
    if findings["included"]:
        lines.append(
            f"Included, with the others chosen given them: {', '.join(map(repr, findings['included']))}."
        )
    return lines + findings["notes"]


def as_text(findings: Findings) -> str:
    # A name could otherwise hold a line break, or a code that the terminal obeys.
    names = [name if name.isprintable() else repr(name) for name in findings["selected"]]
    width, folds = min(50, max(map(len, names))), findings["folds"]
    rule = ", the fewest within one standard error of the best" if findings["k_was_chosen"] else ""
    blocks = [
        [task(findings), findings["split"]["reason"], *remarks(findings)],
        [f"The best {findings['k']}{rule}:"]
        + [
            f"{place:>4}  {name:{width}}  chosen in {count} of {folds} folds"
            for place, name, count in zip(
                np.arange(len(names)) + 1, names, findings["chosen_in_folds"].values(), strict=True
            )
        ],
        [
            f"Held-out {metric(findings)} of {findings['evaluator']}, ± standard error, with the selection"
            " repeated in each fold:"
        ]
        + [f"      {label:24}{score}" for label, score in comparison(findings).items()],
        [findings["explanation"]],
        [f"Warning: {warning}" for warning in findings["warnings"]],
    ]
    return "\n\n".join(filter(None, map("\n".join, blocks)))

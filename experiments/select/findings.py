"""What a selection found, as plain values and as text."""

from collections import defaultdict
from typing import Any

import numpy as np

from featsift.experiments.data.problem import Problem
from featsift.experiments.select.assessment import Assessment
from featsift.experiments.select.relations import giveaways, interchangeable
from featsift.experiments.specs.methods import Method

Findings = dict[str, Any]

_LISTED = 8


def gather(
    problem: Problem, assessment: Assessment, method: Method, asked: int | None, seed: int
) -> Findings:
    """The content of ``--format json``."""
    names, chosen = problem.names, assessment.columns
    leaks = [names[column] for column in giveaways(problem, chosen)]
    warnings = [
        f"{name!r} gives the target away: it predicts it almost perfectly on its own. If it would not be"
        " known in time, or is made from the target, leave it out with --drop."
        for name in leaks
    ]
    if not assessment.beats_chance:
        warnings.append("The score is no better than chance could give. These columns may be noise.")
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
        "method": method.name,
        "explanation": assessment.choice.account,
        "seed": seed,
        "folds": assessment.folds,
        "metric": "balanced_accuracy" if problem.classes else "r2",
        "scores": {
            "selected": assessment.selected._asdict(),
            "all": assessment.everything._asdict(),
            "random": assessment.random._asdict(),
        },
        "chance": assessment.chance,
        "beats_chance": assessment.beats_chance,
        "score_by_k": {k: score._asdict() for k, score in assessment.curve.items()},
        "chosen_in_folds": {
            names[each]: round(assessment.shares[each] * assessment.folds) for each in chosen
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
    classify = findings["task"] == "classification"
    parts = [
        f"{100 * each:.1f}" if classify else f"{each:.3f}" for each in (value, error) if each is not None
    ]
    return " ± ".join(parts)


def metric(findings: Findings) -> str:
    return "balanced accuracy (%)" if findings["task"] == "classification" else "R²"


def task(findings: Findings) -> str:
    rows, labelled, classes = findings["rows"], findings["labelled_rows"], len(findings["classes"])
    return (
        f"{findings['task'].capitalize()} of {findings['target']!r}"
        + f" ({classes} classes)" * bool(classes)
        + f" from {findings['candidates']:,} columns and {rows:,} rows"
        + f", {labelled:,} of them labelled" * (labelled < rows)
        + "."
    )


def comparison(findings: Findings) -> dict[str, str]:
    scores, k = findings["scores"], findings["k"]
    labels = {
        "selected": "Chosen columns",
        "all": f"All {findings['candidates']:,} columns",
        "random": f"{k} at random",
    }
    lines = {label: figure(findings, **scores[name]) for name, label in labels.items()}
    return lines | {"Chance": figure(findings, findings["chance"])}


def remarks(findings: Findings) -> list[str]:
    by_reason = defaultdict(list)
    for name, reason in findings["left_out"].items():
        by_reason[reason].append(repr(name))
    lines = [
        f"Left out as {reason}: {', '.join(names[:_LISTED])}"
        + f" and {len(names) - _LISTED:,} more" * (len(names) > _LISTED)
        + "."
        for reason, names in by_reason.items()
    ]
    return lines + findings["notes"]


def as_text(findings: Findings) -> str:
    # A name could otherwise hold a line break, or a code that the terminal obeys.
    names = [name if name.isprintable() else repr(name) for name in findings["selected"]]
    width, folds = min(50, max(map(len, names))), findings["folds"]
    rule = ", the fewest within one standard error of the best" * findings["k_was_chosen"]
    blocks = [
        [task(findings), *remarks(findings)],
        [f"The best {findings['k']}{rule}:"]
        + [
            f"{place:>4}  {name:{width}}  chosen in {count} of {folds} folds"
            for place, name, count in zip(
                np.arange(len(names)) + 1, names, findings["chosen_in_folds"].values(), strict=True
            )
        ],
        [
            f"Held-out {metric(findings)} of an SVM, ± standard error, with the selection repeated in each"
            " fold:"
        ]
        + [f"      {label:22}{score}" for label, score in comparison(findings).items()],
        [findings["explanation"]],
        [f"Warning: {warning}" for warning in findings["warnings"]],
    ]
    return "\n\n".join(filter(None, map("\n".join, blocks)))

"""The saved views that the printed links open. Without one, MLflow's table shows no metric."""

import json
from collections import Counter
from typing import Any

from featsift.experiments.execution.tracking.experiment import NAME, Experiment
from featsift.experiments.execution.tracking.selections import CURRENT, FEATURES, SIZE, SUPERSEDED, VERSION
from featsift.experiments.execution.tracking.summaries import ORDER, RANK, SCORE_TAG, SPLITS

_VIEW = "featsift"
#: The tag of an experiment in which MLflow's UI keeps that view.
VIEW_TAG = f"mlflow.sharedViewState.{_VIEW}"
_MOST_SCORES = 8


def page_of(experiment: Any) -> str:
    """The address of an experiment's table. The UI's front page is about language models."""
    view = f"&viewStateShareKey={_VIEW}" if VIEW_TAG in experiment.tags else ""
    return f"/#/experiments/{experiment.experiment_id}/runs?workflowType=machine_learning{view}"


def save_selections_view(experiment: Experiment) -> None:
    current = [held for held in experiment.runs.values() if held.tags.get(VERSION) == CURRENT]
    counts = Counter(name for held in current for name in sorted(held.metrics) if "_test_" in name)
    scores = sorted(name for name, _ in counts.most_common(_MOST_SCORES))
    columns = {_column("tags", SIZE): 60} | {_column("metrics", name): _width(name) for name in scores}
    _save(experiment, columns, searchFilter=f"tags.{VERSION} = '{CURRENT}'")


def save_summaries_view(experiment: Experiment) -> None:
    """Where there are too many scores to show, those that most methods have come first, and then large K."""
    counts = Counter(name for held in experiment.runs.values() for name in held.tags)
    places = {name: (found[2], int(found[1])) for name in counts if (found := SCORE_TAG.fullmatch(name))}
    scores = sorted(places, key=lambda name: (-counts[name], -places[name][1], name))[:_MOST_SCORES]
    scores.sort(key=lambda name: (-places[name][1], name))
    columns = {_column("tags", RANK): 100} | {_column("tags", name): _width(name) for name in scores}
    columns[_column("tags", SPLITS)] = 70
    _save(experiment, columns, orderByKey=_column("tags", ORDER), orderByAsc=True)


def _column(kind: str, name: str) -> str:
    return f"{kind}.`{name}`"


def _width(text: str) -> int:
    return min(320, round(30 + 6.5 * len(text)))


def _save(experiment: Experiment, columns: dict[str, int], **search: Any) -> None:
    """``columns`` has the width of each, in pixels."""
    columns = columns | {_column("tags", FEATURES): 700}
    names = (
        held.tags.get(NAME, "") for held in experiment.runs.values() if held.tags.get(VERSION) != SUPERSEDED
    )
    # The column of dates cannot be hidden, so it is narrowed to the icon of each run's status.
    widths = {
        _column("attributes", "Run Name"): 20 + max(map(_width, names), default=0),
        "runDateAndNestInfo": 40,
    }
    widths |= columns
    state = {"selectedColumns": list(columns), "columnOrder": list(widths), "columnWidths": widths}
    view = {"name": _VIEW, "createdAt": 0, "state": json.dumps(state | search)}
    # Older versions of the UI read the state from the top level.
    experiment.tag_itself(
        {VIEW_TAG: json.dumps(view | state | search), "mlflow.experimentKind": "custom_model_development"}
    )

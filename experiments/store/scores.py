"""Runs' scores as a data frame, and their summary over seeds."""

from typing import Any

import pandas as pd

from featsift.experiments.specs.runs import Run
from featsift.experiments.store.entries import Entry


def score_frame(results: list[tuple[Run, Entry]]) -> pd.DataFrame:
    """One row an evaluation. ``setting`` names what differs between runs of one method and dataset."""
    settings = [
        _untuned(run)
        | {f"protocol.{key}": value for key, value in run.protocol.spec().items()}
        | {"data": entry["data"][:8], "budget": run.budget, "study": run.study}
        for run, entry in results
    ]
    groups: dict[tuple[str, str], list[int]] = {}
    for index, (run, _) in enumerate(results):
        groups.setdefault((run.dataset.name, run.method.name), []).append(index)

    rows = []
    for (dataset, method), members in groups.items():
        names = sorted({name for index in members for name in settings[index]})
        varied = [name for name in names if len({repr(settings[index].get(name)) for index in members}) > 1]
        for index in members:
            run, entry = results[index]
            setting = " ".join(
                f"{name}={settings[index][name]}" for name in varied if name in settings[index]
            )
            labels = {"dataset": dataset, "method": method, "setting": setting, "seed": run.seed}
            rows += [labels | evaluation for evaluation in entry["evaluations"]]
    return pd.DataFrame(rows)


def _untuned(run: Run) -> dict[str, Any]:
    searched = {name.partition(".")[0] for name in run.tuned["searched"]} if run.tuned else set()
    return {name: value for name, value in run.method.params.items() if name not in searched}


def format_scores(frame: pd.DataFrame) -> str:
    """Test scores as text: mean and standard deviation over seeds and folds, with a column for each K."""

    def cell(scores: pd.Series) -> str:
        if scores.isna().any():
            return "no value"
        return f"{scores.mean():.2f}" + (f" ± {scores.std():.2f}" if len(scores) > 1 else "")

    blocks = []
    for (dataset, evaluator, metric), block in frame.groupby(["dataset", "evaluator", "metric"]):
        names = (block["method"] + " " + block["setting"]).str.strip()
        table = block.groupby([names, "k"])["test"].agg(cell).unstack(fill_value="")
        table = table.rename(columns="K={}".format).rename_axis(index=None, columns=None)
        blocks.append(f"{dataset}: test {metric} of {evaluator}\n{table.to_string()}")
    return "\n\n".join(blocks)

"""The scores that ``run`` prints."""

import pandas as pd

from featsift.experiments.render.tables import mean_and_spread
from featsift.experiments.store.naming import Names, budget_notes
from featsift.experiments.store.results import Results


def format_scores(results: Results) -> str:
    """Test scores as text: mean and standard deviation over seeds and folds, with a column for each K."""

    def cell(scores: pd.Series) -> str:
        if scores.isna().any():
            return "no value"
        return mean_and_spread(scores.mean(), scores.std() if len(scores) > 1 else None, 2)

    frame = Names(results).frame()
    # Several studies or budgets may ask for the same run.
    frame = frame.drop_duplicates(["id", "dataset_id", "condition", "evaluator", "seed", "fold", "k"])
    blocks = []
    for (dataset, evaluator, metric), block in frame.groupby(["dataset_id", "evaluator", "metric"]):
        names = (block["id"] + " " + block["condition"]).str.strip()
        table = block.groupby([names, "k"])["test"].agg(cell).unstack(fill_value="")
        table = table.rename(columns="K={}".format).rename_axis(index=None, columns=None)
        blocks.append(f"{dataset}: test {metric} of {evaluator}\n{table.to_string()}")
    return "\n\n".join(filter(None, [*blocks, "\n".join(budget_notes(results.selections))]))

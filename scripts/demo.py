"""Compare a few selectors on built-in data: print a table and draw accuracy against K."""

import sys
from pathlib import Path

import pandas as pd
from matplotlib.figure import Figure

from featsift.experiments.execution.runner import perform
from featsift.experiments.home import home
from featsift.experiments.specs.catalog import Catalog
from featsift.experiments.specs.sweep import sweep_runs
from featsift.experiments.store.scores import format_scores, score_frame

SWEEP = ["dataset=digits,synthetic", "k=[3,5,10,20]", "seed=[0,1]", "study=demo"]
RIVALS = ["method=fisher,cmim,lasso,random"]
GRADENFS = ["method=gradenfs_epoch", "method.hidden=[300,300]", "method.epsilon=3"]
# Okabe and Ito's colours, which colour-blind readers can tell apart.
STYLES = [("#0072B2", "s"), ("#E69F00", "^"), ("#D55E00", "o"), ("#009E73", "D"), ("#777777", "x")]


def draw(scores: pd.DataFrame, path: Path) -> None:
    figure = Figure(figsize=(8, 3.4), layout="constrained")
    panels = figure.subplots(1, scores["dataset"].nunique())
    for panel, (dataset, block) in zip(panels, scores.groupby("dataset"), strict=True):
        for (method, runs), (colour, marker) in zip(block.groupby("method"), STYLES, strict=True):
            panel.plot(runs.groupby("k")["test"].mean(), color=colour, marker=marker, label=method)
        panel.set(title=dataset, xlabel="Columns kept (K)", ylabel="SVM test accuracy (%)")
        panel.set_xticks(block["k"].unique())
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside right center", frameon=False)
    path.parent.mkdir(parents=True, exist_ok=True)
    figure.savefig(path, dpi=150)


def main() -> int:
    runs = [run for methods in (GRADENFS, RIVALS) for run in sweep_runs(Catalog(), SWEEP + methods, True)]
    outcome = perform(runs, home())
    if outcome.failures:
        return 1
    scores, path = score_frame(outcome.results), home() / "output" / "demo.png"
    draw(scores, path)
    print(f"{format_scores(scores)}\n\nDrew {path}\nBrowse the runs with: make ui")
    return 0


if __name__ == "__main__":
    sys.exit(main())

"""Compare a few selectors on built-in data: print a table and draw accuracy against K."""

import sys
from pathlib import Path

from featsift.experiments.execution.runner import perform
from featsift.experiments.home import home, replacing
from featsift.experiments.render.charts import Chart, Curve, draw_charts
from featsift.experiments.render.style import Style, looks
from featsift.experiments.report.terminal import format_scores
from featsift.experiments.specs.catalog import Catalog
from featsift.experiments.specs.sweep import sweep_runs
from featsift.experiments.store.results import Results

SWEEP = ["dataset=digits,synthetic", "k=[3,5,10,20]", "seed=[0,1]", "study=demo"]
BASELINES = ["method=fisher,cmim,lasso,random"]
GRADENFS = ["method=gradenfs_epoch", "method.hidden=[300,300]", "method.epsilon=3"]


def draw(results: Results, path: Path) -> None:
    scores, charts = results.frame, []
    chosen = looks("method", scores["method"])
    for dataset, block in scores.groupby("dataset"):
        means = block.pivot_table("test", "k", "method")
        curves = [Curve(method, chosen[method], means.index, means[method]) for method in means]
        ticks = {str(k): k for k in means.index}
        charts.append(Chart(str(dataset), "Features kept (K)", "SVM test accuracy (%)", curves, ticks))
    with (style := Style()).applied(), replacing(path) as temporary:
        draw_charts(charts, style).savefig(temporary, format="png")


def main() -> int:
    runs = [run for methods in (GRADENFS, BASELINES) for run in sweep_runs(Catalog(), SWEEP + methods, True)]
    outcome = perform(runs, home())
    if outcome.failures:
        return 1
    scores, path = outcome.results, home() / "output" / "demo.png"
    draw(scores, path)
    print(f"{format_scores(scores)}\n\nDrew {path}\nBrowse the runs with: make ui")
    return 0


if __name__ == "__main__":
    sys.exit(main())

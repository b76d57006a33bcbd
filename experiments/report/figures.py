"""The figures that have a panel for each dataset."""

from itertools import combinations_with_replacement
from math import ceil
from textwrap import fill
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator, NullLocator

from featsift.experiments.render.pieces import Piece
from featsift.experiments.render.style import COLUMN, PAGE, Look, looks
from featsift.experiments.report.comparison import SPLIT, Comparison, natural
from featsift.experiments.specs.metrics import METRICS

_ACROSS = 3
_PARTIAL = " A hollow marker lacks some of the splits."
_ABSENT = " Points that have no score are not drawn."


def _panels(names: list[str], height: float, extra: float) -> tuple[Figure, dict[str, Axes]]:
    across = 2 if len(names) == 4 else min(_ACROSS, len(names))
    down = ceil(len(names) / across)
    figure = Figure((PAGE if across > 1 else 1.25 * COLUMN, height * down + extra), layout="constrained")
    panels = {name: figure.add_subplot(down, across, place) for place, name in enumerate(names, start=1)}
    for name, panel in panels.items():
        panel.set_title(fill(name, 34))
    return figure, panels


def _charts(comparison: Comparison) -> tuple[Figure, dict[str, Axes], dict[str, Look]]:
    """Panels with scores up their side, and a legend. A method has the look that it has in the exhibits."""
    ids = comparison.about["id"]
    by_id = looks("method", ids)
    chosen = {method: by_id[ids[method]] for method in comparison.methods}
    room = 110 if len(comparison.datasets) > 1 else 66
    columns = max(1, min(len(chosen), room // (8 + max(map(len, chosen)))))
    figure, panels = _panels(comparison.datasets, 1.9, 0.2 + 0.17 * ceil(len(chosen) / columns))
    for name, panel in panels.items():
        panel.set_ylabel(f"Test {METRICS[comparison.metrics[name]].label}")
    handles = [Line2D([], [], markersize=4, **look._asdict()) for look in chosen.values()]
    figure.legend(handles, list(chosen), loc="outside lower center", ncols=columns)
    return figure, panels, chosen


def _hollow(panel: Axes, places: Any, rows: pd.DataFrame, look: Look) -> None:
    if (partial := (rows["splits"] < rows["of"]).to_numpy()).any():
        style: Any = {"color": look.color, "marker": look.marker or "o", "markerfacecolor": "white"}
        panel.plot(np.asarray(places)[partial], rows["mean"][partial], linestyle="", markersize=5, **style)


def _caveats(numbers: pd.DataFrame) -> str:
    partial = numbers["splits"].between(1, numbers["of"] - 1).any()
    return _PARTIAL * bool(partial) + _ABSENT * bool((numbers["splits"] == 0).any())


def _curves(comparison: Comparison, numbers: pd.DataFrame, x: str, label: str) -> Figure:
    """A row without an ``x`` is a level across the panel."""
    figure, panels, chosen = _charts(comparison)
    for dataset, block in numbers.groupby("Dataset"):
        panel, values = panels[str(dataset)], sorted(map(str, set(block[x].dropna())), key=natural)
        amounts = pd.to_numeric(pd.Series(values, values, object), errors="coerce")
        places = pd.Series(range(len(values)), values) if amounts.isna().any() else amounts
        for method, rows in block.groupby("Method", sort=False):
            look = chosen[str(method)]
            for level in rows["mean"][rows[x].isna()].dropna():
                panel.axhline(level, color=look.color, linestyle=look.linestyle)
            rows = rows.dropna(subset=x)
            rows = rows.assign(place=places[rows[x].map(str)].to_numpy()).sort_values("place")
            panel.plot(rows["place"], rows["mean"], markersize=3, **look._asdict())
            low, high = rows["mean"] - rows["std"], rows["mean"] + rows["std"]
            panel.fill_between(
                rows["place"], low, high, color=look.color, alpha=min(0.12, 0.4 / len(chosen)), linewidth=0
            )
            _hollow(panel, rows["place"], rows, look)
        if amounts.min() > 0 and amounts.max() >= 50 * amounts.min() and amounts.notna().all():
            panel.set_xscale("log")
            panel.xaxis.set_major_formatter("{x:g}")
            panel.xaxis.set_minor_locator(NullLocator())
        elif amounts.isna().any() or len(values) < 3:
            panel.set_xticks(places, values, rotation=45 * (sum(map(len, values)) > 24))
        else:
            panel.xaxis.set_major_locator(
                MaxNLocator(5, steps=[1, 2, 5, 10], integer=bool((amounts % 1 == 0).all()))
            )
        panel.set_xlabel(label)
    return figure


def against_k(comparison: Comparison) -> Piece:
    numbers = comparison.summary.drop(columns="seconds")
    caption = f"The {comparison.score_words} against K. Mean and sample standard deviation over the splits."
    figure = _curves(comparison, numbers, "k", "Columns kept (K)")
    return Piece("by-k", "Score against K", numbers, None, figure, caption + _caveats(numbers))


def against_setting(comparison: Comparison, x: str) -> Piece:
    """The comparison's rows have the setting's values in their column ``x``."""
    given = comparison.given
    rows = given[given["keeps_all"] | (given["k"] == given["Dataset"].map(comparison.k))]
    groups = rows.groupby(["Dataset", "Method", "metric", "x"], dropna=False)["score"]
    numbers = groups.agg(mean="mean", std="std", splits="count").reset_index()
    numbers["of"] = numbers["Dataset"].map(
        given.drop_duplicates(["Dataset", *SPLIT])["Dataset"].value_counts()
    )
    caption = (
        f"The {comparison.score_words} against {x}, at {comparison.k_words}. Mean and sample standard"
        " deviation over the splits."
        + " A level line is a method with no such value."
        * bool(numbers["x"].isna().any())
    )
    figure = _curves(comparison, numbers, "x", x)
    return Piece("by-setting", f"Score against {x}", numbers, None, figure, caption + _caveats(numbers))


def against_time(comparison: Comparison) -> Piece:
    numbers = comparison.at_k(comparison.summary)
    figure, panels, chosen = _charts(comparison)
    for (dataset, method), rows in numbers[numbers["splits"] > 0].groupby(["Dataset", "Method"]):
        panel, look, seconds = panels[dataset], chosen[method], rows["seconds"].clip(lower=1e-3)
        if look.marker:
            panel.errorbar(
                seconds, rows["mean"], rows["std"].fillna(0), markersize=4, elinewidth=0.6, **look._asdict()
            )
            _hollow(panel, seconds, rows, look)
        else:
            panel.axhline(rows["mean"].item(), color=look.color, linestyle=look.linestyle)
    powers = np.log10(numbers["seconds"].clip(lower=1e-3).fillna(1))
    for panel in panels.values():
        limits = 10.0 ** np.floor(powers.min() - 0.1), 10.0 ** np.ceil(powers.max() + 0.1)
        panel.set(xscale="log", xlim=limits, xlabel="CPU seconds to select")
        panel.xaxis.set_major_formatter("{x:g}")
        panel.xaxis.set_minor_locator(NullLocator())
    caption = (
        f"The {comparison.score_words} at {comparison.k_words}, against the CPU time of one selection with"
        " its training, without any search for its parameters. Means over the splits, with the score's sample"
        " standard deviation."
    )
    return Piece("by-time", "Score against time", numbers, None, figure, caption + _caveats(numbers))


def overlap(comparison: Comparison) -> Piece | None:
    methods = comparison.rivals
    if len(methods) < 2:
        return None
    figure, panels = _panels(comparison.datasets, 2.2 if len(comparison.datasets) > 1 else 3, 0.2)
    numbers, places = [], range(len(methods))
    for dataset, cells in comparison.by_dataset():
        k, chosen = comparison.k[dataset], {method: dict[Any, set[int]]() for method in comparison.methods}
        for row in cells.dropna(subset="score").itertuples():
            order = np.asarray(comparison.study.runs[int(row.run)].order)
            chosen[row.Method][row.seed, row.fold] = set(order[:k].tolist())
        shares, panel = np.full((len(methods), len(methods)), np.nan), panels[dataset]
        for first, second in combinations_with_replacement(places, 2):
            these, those = chosen[methods[first]], chosen[methods[second]]
            counts = [len(these[split] & those[split]) for split in these.keys() & those.keys()]
            shares[first, second] = shares[second, first] = share = (
                100 * np.mean(counts) / k if counts else np.nan
            )
            numbers += [(dataset, methods[first], methods[second], k, len(counts), share)] * (first != second)
        image = panel.pcolormesh(np.ma.masked_invalid(shares), cmap="Blues", vmin=0, vmax=100)
        for (down, across), share in np.ndenumerate(shares if len(methods) <= 7 else np.empty((0, 0))):
            text, colour = "n/a" if np.isnan(share) else f"{share:.0f}", "white" if share > 55 else "black"
            panel.text(across + 0.5, down + 0.5, text, ha="center", va="center", size="x-small", color=colour)
        ticks = np.add(places, 0.5), [str(place + 1) for place in places]
        panel.set_xticks(*ticks, size="x-small")
        panel.set_yticks(*ticks, size="x-small")
        panel.set(aspect=1, facecolor="#bbbbbb", ylim=(len(methods), 0))
    figure.colorbar(
        image,
        ax=list(panels.values()),
        label="Columns in common (%)",
        shrink=1 / max(1, len(panels) / 3) * 0.8,
    )
    key = ", ".join(
        f"{place}: {name}".replace(" ", "\N{NO-BREAK SPACE}") for place, name in enumerate(methods, 1)
    )
    figure.supxlabel(fill(key, int(15 * figure.get_figwidth())), size="medium")
    caption = (
        f"The share of their columns that two methods have in common at {comparison.k_words}, averaged over"
        " the splits that both have. A grey cell has no such split."
    )
    columns = ["dataset", "method", "other", "k", "splits", "overlap"]
    return Piece(
        "overlap", "Overlap between methods", pd.DataFrame(numbers, columns=columns), None, figure, caption
    )

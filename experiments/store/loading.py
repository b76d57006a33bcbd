"""``load_results``: the results as a tidy data frame."""

import os
import warnings
from pathlib import Path
from typing import Any

import pandas as pd

from featsift.experiments.home import home as default_home
from featsift.experiments.store.files import Store
from featsift.experiments.store.manifests import join, read_manifests
from featsift.experiments.store.record import Record, shipped_results
from featsift.experiments.store.rescoring import Rescorer
from featsift.experiments.store.results import Results, Selection
from featsift.experiments.store.settings import usual_protocol

_COLUMNS = ["study", "method", "dataset", "protocol", "budget", "setting", "seed", "fold"]
_COLUMNS += ["evaluator", "k", "metric", "validation", "test", "seconds", "data", "code", "selected"]


def load_results(
    source: str = "store", home: str | os.PathLike[str] | None = None, metric: str | list[str] | None = None
) -> pd.DataFrame:
    """One row for each score: a run, an evaluator and a K.

    Parameters
    ----------
    source : {"store", "record"}, default="store"
        Your own runs, or those behind the tables and figures that ship with featsift.
    home : path, optional
        The folder that holds the store. The default is ``FEATSIFT_HOME``, or else ``./runs``.
    metric : str or list of str, optional
        In place of the protocol's: "balanced_accuracy", "macro_f1" or "auroc" for classes, and "rmse" or "r2"
        for regression. They come from the stored predictions, which the record does not have.

    Returns
    -------
    DataFrame
        ``setting`` lists the parameters that were set, each of which also has a column, such as
        ``method.beta``. ``seconds`` is the CPU time of the selection and its training, and ``selected`` has
        the K features, best first, by name for a table of your own. Average only rows that agree in
        ``setting``, ``data`` and ``code``.
    """
    if source not in ("store", "record"):
        raise ValueError(f"source must be 'store' or 'record', not {source!r}. A folder goes in home=.")
    if source == "record":
        if metric:
            raise ValueError("The record holds no predictions, so it has only the papers' metrics.")
        return tidy(Record(shipped_results()).results())
    store = Store(default_home() if home is None else Path(home).expanduser())
    if not store.folder.is_dir():
        raise FileNotFoundError(f"There is no store at {store.folder}. For ours, use source='record'.")
    results = Results.stored(join(read_manifests(store)), store, Rescorer(store, metric))
    for note in store.damage_notes():
        warnings.warn(note, stacklevel=2)
    return tidy(results)


def tidy(results: Results) -> pd.DataFrame:
    """The finished scores, in the columns that ``load_results`` documents."""
    frame = results.frame[results.frame["problem"].isna()]
    runs = {place: results.selections[place] for place in frame["run"].unique()}
    settings = {place: _given_settings(run) for place, run in runs.items()}
    words = {
        place: " ".join(f"{name}={value}" for name, value in each.items()) for place, each in settings.items()
    }
    scores = [results.scores[place] for place in frame.index]
    frame = frame.assign(
        protocol=[score.selection.protocol.name for score in scores],
        setting=frame["run"].map(words),
        selected=[tuple((score.selection.names or score.features)[: score.k]) for score in scores],
    )
    given = pd.DataFrame(list(settings.values()), index=list(settings))
    frame = frame.join(given, on="run")[_COLUMNS + sorted(given.columns)]
    return frame.sort_values(_COLUMNS[:10], ignore_index=True)


def _given_settings(run: Selection) -> dict[str, Any]:
    """The method's parameters that were set, and what differs from the usual protocol of its name."""
    usual = vars(usual_protocol(run.protocol.name))
    method = run.params | ({"_target_": run.entry["class"]} if "class" in run.entry else {})
    protocol = {name: value for name, value in vars(run.protocol).items() if value != usual[name]}
    settings = {
        f"{section}.{name}": tuple(value) if isinstance(value, list) else value
        for section, values in (("method", method), ("protocol", protocol))
        for name, value in sorted(values.items())
    }
    return settings | ({"tune": run.tuned["trials"]} if run.tuned else {})

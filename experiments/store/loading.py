"""Results as a tidy data frame."""

import os
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pandas as pd

from featsift.experiments.data.protocols import Protocol
from featsift.experiments.home import home as default_home
from featsift.experiments.specs.catalog import Catalog
from featsift.experiments.store.entries import Entry, read_results
from featsift.experiments.store.files import Store
from featsift.experiments.store.manifests import join, read_listings
from featsift.experiments.store.record import Record, shipped_results
from featsift.experiments.store.rescoring import Rescorer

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
        the K columns, best first, by name for a table of your own. Average only rows that agree in
        ``setting``, ``data`` and ``code``.
    """
    if source not in ("store", "record"):
        raise ValueError(f"source must be 'store' or 'record', not {source!r}. A folder goes in home=.")
    entries: list[Entry]
    if source == "record":
        if metric:
            raise ValueError("The record holds no predictions, so it has only the papers' metrics.")
        entries = [
            entry | {"study": "record", "code": f"revision {entry['revision']}"}
            for entry in Record(shipped_results()).entries.values()
        ]
    else:
        store = Store(default_home() if home is None else Path(home).expanduser())
        if not store.folder.is_dir():
            raise FileNotFoundError(f"There is no store at {store.folder}. For ours, use source='record'.")
        entries = list(_stored(store, Rescorer(store, metric)))
        for note in store.damage_notes():
            warnings.warn(note, stacklevel=2)
    catalog = Catalog()
    usual = {name: catalog.load("protocol", name, Protocol).spec() for name in catalog.options["protocol"]}
    rows = [row for entry in entries for row in _rows(entry, usual.get(entry["protocol"]["name"], {}))]
    frame = pd.DataFrame(
        rows, columns=_COLUMNS + sorted({name for row in rows for name in row} - {*_COLUMNS})
    )
    frame = frame.astype({"validation": float, "test": float})
    return frame.sort_values(_COLUMNS[:10], ignore_index=True)


def _stored(store: Store, scorer: Rescorer) -> Iterator[Entry]:
    for listing in join(read_listings(store)):
        if results := read_results(listing["selection"], listing["evaluations"], False, store, scorer):
            yield listing | results


def _rows(entry: Entry, usual: dict[str, Any]) -> Iterator[dict[str, Any]]:
    """Of the protocol, only what differs from the ``usual`` one of its name is a setting."""
    protocol = {name: getattr(Protocol, name, None) for name in usual} | entry["protocol"]
    protocol = {name: value for name, value in protocol.items() if name not in usual or value != usual[name]}
    settings = {
        f"{section}.{name}": tuple(value) if isinstance(value, list) else value
        for section, values in (("method", entry["params"]), ("protocol", protocol))
        for name, value in sorted(values.items())
        if name != "name"
    }
    settings |= {"tune": entry["tuned"]["trials"]} if entry.get("tuned") else {}
    shared = {name: entry[name] for name in _COLUMNS if name in entry} | settings
    shared["protocol"] = entry["protocol"]["name"]
    shared["setting"] = " ".join(f"{name}={value}" for name, value in settings.items())
    for evaluation in entry["evaluations"]:
        if "details" not in evaluation:
            scores = {name: evaluation[name] for name in ("evaluator", "k", "metric", "validation", "test")}
            k = evaluation["k"]
            yield (
                shared | scores | {"selected": tuple((entry.get("names") or entry["order"])[:k] or range(k))}
            )

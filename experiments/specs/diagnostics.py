"""Diagnostics take from a run what a figure needs besides scores, so that drawing needs no data."""

from collections.abc import Callable
from dataclasses import dataclass
from inspect import signature
from math import isqrt
from typing import Any, NamedTuple, Self

import numpy as np
from sklearn.preprocessing import StandardScaler, minmax_scale

from featsift.base import Array, Readouts, Selector
from featsift.experiments.data.views import View
from featsift.experiments.errors import UsageError, check_name
from featsift.experiments.specs.evaluators import TASKS, Evaluator

Details = dict[str, Any]


class Subject(NamedTuple):
    """A finished selection. ``selector`` is unfitted, and ``readouts`` loads its training."""

    view: View
    selector: Selector
    features: Array
    scores: Array
    readouts: Callable[[], Readouts]


def sizes(subject: Subject) -> Details:
    view, dataset = subject.view, subject.view.dataset
    return {
        "rows": len(dataset.y),
        "columns": dataset.X.shape[1],
        "classes": len(np.unique(dataset.y)) if dataset.task == "classification" else 0,
        "training_rows": len(view.split.train),
        "validation_rows": len(view.split.validation),
        "test_rows": len(view.split.test),
        "labelled_rows": len(view.labelled),
    }


def samples(subject: Subject) -> Details:
    """The first sample of each class."""
    dataset = subject.view.dataset
    _need_classes(subject)
    classes, firsts = np.unique(dataset.y, return_index=True)
    return {"images": _images(dataset.X[firsts]), "titles": [f"Class {each}" for each in classes]}


def importance(subject: Subject) -> Details:
    return {"images": _images(subject.scores[None])}


def selected(subject: Subject) -> Details:
    return {"images": _images(np.isin(np.arange(len(subject.scores)), subject.features)[None] * 1.0)}


def validation_loss(subject: Subject) -> Details:
    """Train the selector's network again, and score the validation samples after each epoch."""
    # Late, since they need numba.
    from featsift.sparse.predictor import SETClassifier, SETRegressor
    from featsift.sparse.selector import SparseNetworkSelector

    view, dataset = subject.view, subject.view.dataset
    if not isinstance(subject.selector, SparseNetworkSelector) or not len(view.split.validation):
        raise UsageError("A validation loss needs GradEnFS or QS, and a protocol with validation samples.")
    network = SETClassifier() if dataset.task == "classification" else SETRegressor()
    network.set_params(**{name: getattr(subject.selector, name) for name in network.get_params()})
    X, held_out = dataset.X[view.labelled], view.split.validation
    varies = np.ptp(X, axis=0) > 0
    scaler = StandardScaler().fit(X[:, varies])
    validation = scaler.transform(dataset.X[held_out][:, varies]), dataset.y[held_out]
    network.fit(scaler.transform(X[:, varies]), dataset.y[view.labelled], validation)
    return {"validation_loss": [float(f"{loss:.4g}") for loss in network.validation_loss_]}


def tsne(subject: Subject, rebuilt: bool = True, rows: int = 2000) -> Details:
    """Project the selected features of some samples, and find as many clusters there as classes."""
    from sklearn.cluster import KMeans
    from sklearn.manifold import TSNE
    from sklearn.metrics import normalized_mutual_info_score, silhouette_score

    _need_classes(subject)
    view = subject.view
    sample = np.random.default_rng(view.seed).permutation(len(view.shown))[:rows]
    table, classes = _tables(subject, rebuilt)[-1][sample], view.dataset.y[view.shown][sample]
    projection = TSNE(perplexity=min(30, (len(table) - 1) / 3), init="random", random_state=view.seed)
    points = projection.fit_transform(table[:, subject.features])
    clusters = KMeans(len(np.unique(classes)), n_init=10, random_state=view.seed).fit_predict(points)
    return {
        "points": np.rint(1000 * minmax_scale(points)).astype(int).T.tolist(),
        "labels": classes.tolist(),
        "nmi": float(normalized_mutual_info_score(classes, clusters)),
        "silhouette": float(silhouette_score(points, clusters)),
    }


def density(subject: Subject, bins: int = 60) -> Details:
    """Histograms of all cells, raw and reconstructed."""
    tables = _tables(subject, rebuilt=True)
    edges = np.linspace(min(map(np.min, tables)), max(map(np.max, tables)), bins + 1)
    raw, reconstructed = (np.histogram(table, edges, density=True)[0].round(4).tolist() for table in tables)
    return {"edges": edges.round(4).tolist(), "raw": raw, "rebuilt": reconstructed}


def _tables(subject: Subject, rebuilt: bool) -> list[Array]:
    """The selector's table, then its reconstruction if asked. A raw feature spans 0 to 1."""
    X, y = subject.view.selector_input()
    tables, selector = [X], subject.selector
    if rebuilt:
        if not hasattr(selector, "reconstruct"):
            raise UsageError(f"{type(selector).__name__} does not reconstruct its table. G-FS and A-SFS do.")
        # The attention plays no part in this, so it is not trained.
        tables.append(selector.set_params(steps=1).fit_from(X, y, subject.readouts()).reconstruct(X))
    spans = np.ptp(X, axis=0)
    return [(table - X.min(axis=0)) / np.where(spans, spans, 1) for table in tables]


def _images(rows: Array) -> list[Any]:
    """Square images with levels from 0 to 255."""
    side = isqrt(rows.shape[1])
    if side**2 != rows.shape[1]:
        raise UsageError(f"{rows.shape[1]} features do not make a square image.")
    levels = np.rint(255 * minmax_scale(rows / (np.abs(rows).max() or 1), axis=1))
    return levels.astype(int).reshape(-1, side, side).tolist()


def _need_classes(subject: Subject) -> None:
    if subject.view.dataset.task != "classification":
        raise UsageError("This figure needs a dataset with classes.")


DIAGNOSTICS: dict[str, Callable[..., Details]] = {
    diagnostic.__name__: diagnostic
    for diagnostic in (sizes, samples, importance, selected, validation_loss, tsne, density)
}


@dataclass(frozen=True)
class Diagnostic(Evaluator):
    """Stands in an evaluator's place. Its evaluation has ``details`` and no scores."""

    @classmethod
    def named(cls, name: str) -> Self:
        return cls(name, name, dict.fromkeys(TASKS, f"{__name__}.{name}"), {})

    def spec(self, task: str, seed: int) -> list[Any]:
        return [self.name, self.params, seed]

    def check(self, task: str) -> None:
        for name in self.params:
            check_name(f"{self.name} parameter", name, list(signature(DIAGNOSTICS[self.name]).parameters)[1:])

    def look(self, subject: Subject) -> Details:
        return DIAGNOSTICS[self.name](subject, **self.params)

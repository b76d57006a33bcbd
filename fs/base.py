"""The base classes. They own validation, labels, constant features and K; a method only ranks."""

import warnings
from abc import abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, fields
from functools import partial
from typing import Any, ClassVar, Literal, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import sparse
from sklearn.base import BaseEstimator
from sklearn.feature_selection import SelectorMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted, validate_data

from featsift.library_internals import validate_params
from featsift.params import COUNT, StrOptions
from featsift.ranking import Ranking
from featsift.target import FEWEST_SAMPLES_PER_CLASS, MOST_CLASSES, Task, read_target

Array = NDArray[Any]
Readouts = dict[str, Array]
Yield = Literal["order", "prefix", "subset", "all"]
Learning = Literal["supervised", "semi-supervised", "unsupervised"]


@dataclass
class SelectorTags(Tags):
    """scikit-learn's tags, plus what the harness asks of a selector.

    ``yields`` is ``"order"`` when one fit orders every feature whatever ``k`` is, ``"prefix"`` when a fit
    with a larger ``k`` extends the order of a smaller one, ``"subset"`` when each ``k`` needs a fit of its
    own, and ``"all"`` when ``k`` plays no part. Unless ``learning`` is ``"supervised"``, unlabelled samples
    count. A ``portable`` selector gives the same ranking on every processor with fused multiply-add.
    """

    tasks: tuple[Task, ...] = ("classification", "regression")
    yields: Yield = "order"
    learning: Learning = "supervised"
    portable: bool = False


class Selector(SelectorMixin, BaseEstimator):
    """Base class of every selector. A subclass stores its parameters and writes ``_rank``.

    Parameters
    ----------
    k : int, default=10
        How many features to keep. With fewer features than that, all are kept, with a warning.
    task : {"auto", "classification", "regression"}, default="auto"
        Under "auto", text and booleans are classes and fractions are regression. Whole numbers are classes
        when they have at most 50 values, and three samples to a value on average.

    Attributes
    ----------
    order_ : ndarray of int
        Distinct feature indices, best first; at least ``k`` of them. Constant features come last.
    scores_ : ndarray of shape (n_features_in_,)
        One finite score per feature. Higher is better, in agreement with ``order_``.
    task_ : str or None
        The task that was solved; None if an unsupervised selector was given no ``y``.
    k_ : int
        How many features are kept.
    """

    #: Raise this when a method's results change: its recorded runs must then be computed again.
    revision: ClassVar[int] = 1
    _tasks: ClassVar[tuple[Task, ...]] = ("classification", "regression")
    _yields: ClassVar[Yield] = "order"
    _learning: ClassVar[Learning] = "supervised"
    _portable: ClassVar[bool] = False
    #: Whether ``_rank`` also takes a ``scipy.sparse.csc_array``, which then has no repeated or zero entry.
    _takes_sparse: ClassVar[bool] = False

    _parameter_constraints: ClassVar[dict[str, list[Any]]] = {
        "k": COUNT,
        "task": [StrOptions({"auto", "classification", "regression"})],
    }

    def __init__(self, k: int = 10, *, task: str = "auto") -> None:
        self.k = k
        self.task = task

    @abstractmethod
    def _rank(self, X: Array, y: Array) -> Ranking:
        """Rank at least ``min(self.k, X.shape[1])`` features, without writing to the arguments.

        ``X`` is finite, unscaled, float32 or float64, and has no constant feature. ``y`` holds class codes
        from 0, or unscaled floats, as ``self.task_`` says. A supervised selector gets only the labelled
        samples of ``X``. Any other gets them all, and ``self._labelled`` marks the ones that ``y`` belongs
        to.
        """

    def check_params(self) -> None:
        """Raise ValueError for a parameter that ``fit`` would refuse. Needs no data."""
        validate_params(self)

    def fit(self, X: ArrayLike, y: ArrayLike | None = None) -> Self:
        """Rank the features of ``X``. Samples match by position. NaN or None in ``y`` is a missing label."""
        return self._fit(*self._prepare(X, y), self._rank)

    def _fit(self, table: Array, target: Array, rank: Callable[[Array, Array], Ranking]) -> Self:
        name, n_features = type(self).__name__, self.n_features_in_
        k = n_features if self.__sklearn_tags__().yields == "all" else self.k
        if k > n_features:
            warnings.warn(f"k={k} exceeds the {n_features} features of X; all are kept.", stacklevel=3)

        ranking = rank(table, target)
        if not np.isfinite(ranking.scores).all():
            raise FloatingPointError(
                f"{name} gave scores that are not finite, so it cannot order the features."
            )
        if len(ranking.scores) > 1 and np.ptp(ranking.scores) == 0:
            warnings.warn(f"{name} gave every feature the same score; the order means nothing.", stacklevel=3)

        self.scores_ = self._per_feature(ranking.scores, fill=min(0.0, ranking.scores.min()))
        self.order_ = np.flatnonzero(self._varies)[ranking.order]
        if len(self.order_) == table.shape[1]:
            self.order_ = np.concatenate([self.order_, np.flatnonzero(~self._varies)])
        self.k_ = min(k, n_features)
        return self

    def _prepare(self, X: ArrayLike, y: Any) -> tuple[Array, Array]:
        """Validate everything, and return the arguments of ``_rank``."""
        table, target = self._validate(X, y)
        return self._drop_constants(table), target

    def _drop_constants(self, table: Array) -> Array:
        varies = table.min(axis=0) < table.max(axis=0)
        self._varies = varies.toarray().ravel() if sparse.issparse(varies) else varies
        if not self._varies.any():
            supervised = self.__sklearn_tags__().learning == "supervised"
            where = " on the labelled samples" if supervised else ""
            raise ValueError(f"Every feature of X is constant{where}: there is nothing to rank.")
        return table if self._varies.all() else table[:, self._varies]

    def _validate(self, X: ArrayLike, y: Any) -> tuple[Array, Array]:
        """Return the samples that this selector learns from, and the labels that there are."""
        self.check_params()
        name, tags = type(self).__name__, self.__sklearn_tags__()
        if y is None and tags.target_tags.required:
            raise ValueError(f"{name} requires y to be passed, but the target y is None.")
        table = self._read_table(X)
        if y is None:
            self.task_: Task | None = None
            self._labelled = np.zeros(table.shape[0], dtype=bool)
            return table, np.empty(0)
        target = read_target(y, self.task)  # type: ignore[arg-type]
        if len(target.labelled) != table.shape[0]:
            raise ValueError(f"X has {table.shape[0]} samples but y has {len(target.labelled)}.")
        tasks = tags.tasks
        if target.task not in tasks:
            hint = (
                f" Numbers count as classes when they are whole, with at most {MOST_CLASSES} values and"
                f" {FEWEST_SAMPLES_PER_CLASS} samples to a value; pass task={tasks[0]!r} to overrule that."
            )
            raise ValueError(
                f"{name} supports only {tasks[0]}, and y is a {target.task} target."
                + (hint if self.task == "auto" else "")
            )
        self.task_ = target.task

        if tags.learning != "supervised":
            self._labelled = target.labelled
        elif not target.labelled.all():
            table = table[target.labelled]
        return table, target.values

    def _read_table(self, X: ArrayLike) -> Array:
        formats = "csc" if self._takes_sparse else False
        table = validate_data(
            self, X, accept_sparse=formats, dtype=[np.float64, np.float32], ensure_min_samples=2
        )
        if sparse.issparse(table):
            table = sparse.csc_array(table, copy=True)
            table.sum_duplicates()
            table.eliminate_zeros()
        return table

    def _per_feature(self, values: Array, fill: float = 0.0) -> Array:
        """Turn one value for each feature that ``_rank`` saw into one for each of the caller's features."""
        spread = np.full(len(self._varies), fill)
        spread[self._varies] = values
        return spread

    def _get_support_mask(self) -> NDArray[np.bool_]:
        check_is_fitted(self)
        mask = np.zeros(self.n_features_in_, dtype=bool)
        mask[self.order_[: self.k_]] = True
        return mask

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "order_")

    def __sklearn_tags__(self) -> SelectorTags:
        inherited = super().__sklearn_tags__()
        tags = SelectorTags(**{field.name: getattr(inherited, field.name) for field in fields(inherited)})
        tags.tasks, tags.yields, tags.learning = self._tasks, self._yields, self._learning
        tags.portable = self._portable
        tags.input_tags.sparse = self._takes_sparse
        tags.target_tags.required = self._learning != "unsupervised"
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags


class StagedSelector(Selector):
    """A selector that trains, then ranks from the training's read-outs.

    Selectors with equal ``training_spec()`` train alike, so the harness trains once for all of them.
    """

    @abstractmethod
    def training_spec(self) -> dict[str, Any]:
        """Every setting that the read-outs depend on, as JSON values."""

    @abstractmethod
    def _train(self, X: Array, y: Array) -> Readouts:
        """Train on arguments like those of ``_rank``."""

    def _read(self, readouts: Readouts) -> Ranking:
        """Rank the features that ``_train`` saw."""
        raise NotImplementedError

    def _finish(self, X: Array, y: Array, readouts: Readouts) -> Ranking:
        """A selector that needs the data again writes this instead of ``_read``."""
        return self._read(readouts)

    def train(self, X: ArrayLike, y: ArrayLike) -> Readouts:
        """Do the costly half of ``fit``, and return named arrays for ``fit_from``."""
        return self._train(*self._prepare(X, y))

    def fit_from(self, X: ArrayLike, y: ArrayLike, readouts: Readouts) -> Self:
        """Finish ``fit`` from the read-outs of a training with the same spec on the same data."""
        return self._fit(*self._prepare(X, y), partial(self._finish, readouts=readouts))

    def _rank(self, X: Array, y: Array) -> Ranking:
        return self._finish(X, y, self._train(X, y))

"""The base classes. They own validation, labels, encoding, constant features and K; a method only ranks."""

import warnings
from abc import abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, fields
from functools import partial
from typing import Any, ClassVar, Literal, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from scipy import sparse
from sklearn.base import BaseEstimator
from sklearn.feature_selection import SelectorMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from featsift.arrays import Array
from featsift.encoding import Encoding
from featsift.frames import is_frame, is_mixed_frame, is_polars, take_columns
from featsift.inputs import Table, named_as_fitted, read_groups, read_table, read_times
from featsift.library_internals import validate_params
from featsift.params import COUNT, StrOptions
from featsift.ranking import Ranking, best_by_source, rank_by_source
from featsift.target import Target, Task, read_target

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

    ``X`` may be an array with missing values, or a pandas or polars frame with text, categories and dates.
    Such a table is encoded as numbers for ``_rank``, and each feature is ranked by its best encoded column.

    Parameters
    ----------
    k : int, default=10
        How many features to keep. With fewer features than that, all are kept, with a warning.
    task : {"auto", "classification", "regression"}, default="auto"
        Under "auto", text, booleans and categoricals are classes, and fractions and durations are regression.
        For whole numbers the data decides, as ``featsift.task.infer_task`` describes. Where it cannot, they
        are classes if they have at most 20 values, and three samples to a value on average.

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
        """Rank at least ``min(self.k, X.shape[1])`` columns, without writing to the arguments.

        ``X`` is finite, unscaled, float32 or float64, and has no constant column. ``y`` holds class codes
        from 0, or unscaled floats, as ``self.task_`` says. A supervised selector gets only the labelled
        samples of ``X``. Any other gets them all, and ``self._labelled`` marks the ones that ``y`` belongs
        to.

        If the caller's table was encoded, this may be called again, with a larger ``self.k``.
        """

    def check_params(self) -> None:
        """Raise ValueError for a parameter that ``fit`` would refuse. Needs no data."""
        validate_params(self)

    def fit(self, X: ArrayLike, y: ArrayLike | None = None) -> Self:
        """Rank the features of ``X``. Samples match by position. NaN or None in ``y`` is a missing label."""
        return self._fit(*self._prepare(X, y), self._rank)

    def transform(self, X: Any) -> Any:
        """Keep the best ``k`` features. A frame that is not all numbers stays a frame, with its dtypes."""
        check_is_fitted(self)
        if not is_frame(X):
            return super().transform(X)
        named = named_as_fitted(self, X)
        if not (self._fitted_on_mixed or is_mixed_frame(X)):
            return super().transform(named)
        # A row of zeros has scikit-learn check the names, and shows which container set_output asks for.
        example = super().transform(pd.DataFrame(np.zeros((1, X.shape[1])), columns=named.columns))
        chosen = take_columns(X, self.get_support(indices=True))
        return chosen.to_pandas() if is_polars(X) and isinstance(example, pd.DataFrame) else chosen

    def _fit(self, table: Array, target: Array, rank: Callable[[Array, Array], Ranking]) -> Self:
        name, n_features, yields = type(self).__name__, self.n_features_in_, self.__sklearn_tags__().yields
        k = n_features if yields == "all" else self.k
        if k > n_features:
            warnings.warn(f"k={k} exceeds the {n_features} features of X; all are kept.", stacklevel=3)

        def rank_columns(count: int) -> Ranking:
            # A method reads from ``self.k`` how many columns to order, and a feature may have several.
            own, self.k = self.k, count
            try:
                ranking = rank(table, target)
            finally:
                self.k = own
            if not np.isfinite(ranking.scores).all():
                raise FloatingPointError(f"{name} gave scores that are not finite, so it has no ranking.")
            return ranking

        sources = self._sources
        if self._encoding is None:
            ranking = rank_columns(self.k)
            order, scores = sources[ranking.order], ranking.scores
            if len(order) == table.shape[1]:
                order = np.concatenate([order, np.flatnonzero(~self._varies)])
            self.order_, self.scores_ = order, self._per_feature(scores, fill=min(0.0, scores.min()))
        else:
            ranking = rank_by_source(rank_columns, sources, n_features, k, joint=yields == "subset")
            self.order_, self.scores_ = ranking.order, ranking.scores
        if sources[0] != sources[-1] and np.ptp(self.scores_[sources]) == 0:
            warnings.warn(f"{name} gave every feature the same score; the order means nothing.", stacklevel=3)
        self.k_ = min(k, n_features)
        return self

    def _prepare(
        self, X: ArrayLike, y: Any, groups: ArrayLike | None = None, times: ArrayLike | None = None
    ) -> tuple[Array, Array]:
        """Validate everything, and return the arguments of ``_rank``."""
        table, target = self._validate(X, y, groups, times)
        return self._drop_constants(table), target

    def _drop_constants(self, table: Array) -> Array:
        varies: Any = table.min(axis=0) < table.max(axis=0)  # sparse, if the table is
        self._varies = varies.toarray().ravel() if sparse.issparse(varies) else varies
        if not self._varies.any():
            raise self._nothing_to_rank(self.__sklearn_tags__().learning == "supervised")
        return table if self._varies.all() else table[:, self._varies]

    def _nothing_to_rank(self, on_labelled: bool) -> ValueError:
        where = " on the labelled samples" if on_labelled else ""
        other = "" if self._encoding is None else ", or missing, or text that seldom repeats"
        return ValueError(f"Every feature of X is constant{where}{other}: there is nothing to rank.")

    def _validate(
        self, X: ArrayLike, y: Any, groups: ArrayLike | None = None, times: ArrayLike | None = None
    ) -> tuple[Array, Array]:
        """Return the samples that this selector learns from, as numbers, and the labels that there are."""
        table, labels = self._read_inputs(X, y, groups, times=times)
        if self._learning == "unsupervised":
            return self._encode_table(table), labels
        padded = np.full(len(self._labelled), np.nan)
        padded[self._labelled] = labels
        return self._encode_table(table, padded), labels

    def _read_inputs(
        self,
        X: ArrayLike,
        y: Any,
        groups: ArrayLike | None = None,
        kinds: Array | None = None,
        times: ArrayLike | None = None,
    ) -> tuple[Table, Array]:
        """As ``_validate``, before the table is encoded. ``_groups`` gets a code for each of its samples."""
        self.check_params()
        tags = self.__sklearn_tags__()
        if y is None and tags.target_tags.required:
            raise ValueError(f"{type(self).__name__} requires y to be passed, but the target y is None.")
        table = read_table(self, X, self._takes_sparse, kinds)
        self._fitted_on_mixed = is_mixed_frame(X)
        self.task_: Task | None = None
        self._groups: Array | None = None
        self._times: Array | None = None
        if y is None:
            self._labelled = np.zeros(table.values.shape[0], dtype=bool)
            return table, np.empty(0)

        target = self._read_target(y, table)
        self.task_, self._labelled = target.task, target.labelled
        self._groups = None if groups is None else read_groups(groups, target.labelled)
        self._times = None if times is None else read_times(times, len(target.labelled))
        if tags.learning == "supervised" and not target.labelled.all():
            table, self._labelled = table.take(target.labelled), target.labelled[target.labelled]
            self._groups = None if self._groups is None else self._groups[target.labelled]
            self._times = None if self._times is None else self._times[target.labelled]
        return table, target.values

    def _read_target(self, y: Any, table: Table) -> Target:
        tasks = self.__sklearn_tags__().tasks
        target = read_target(y, self.task, table.values, tasks)  # type: ignore[arg-type]
        if target.task not in tasks:
            hint = f" That was read from the data; pass task={tasks[0]!r} to overrule it."
            raise ValueError(
                f"{type(self).__name__} supports only {tasks[0]}, and y is a {target.task} target."
                + (hint if self.task == "auto" else "")
            )
        return target

    def _encode_table(self, table: Table, y: Array | None = None) -> Array:
        """Fit an encoding, unless the table is complete and numeric.

        Its seed is fixed, so that ``train`` and ``fit_from`` see the same columns.
        """
        self._kinds = table.kinds
        self._encoding: Encoding | None = None
        if table.is_plain:
            return table.values
        task, groups, times = (None, None, None) if y is None else (self.task_, self._groups, self._times)
        self._encoding = Encoding(table.values, table.kinds, y, task, groups=groups, times=times)
        encoded = self._encoding.training
        del self._encoding.training  # a fitted selector keeps no copy of the data
        return encoded

    @property
    def _sources(self) -> Array:
        """The caller's feature for each column that ``_rank`` sees, in ascending order."""
        varying = np.flatnonzero(self._varies)
        return varying if self._encoding is None else self._encoding.sources[varying]

    def _per_feature(self, values: Array, fill: float = 0.0) -> Array:
        """From a value for each column that ``_rank`` saw, the largest for each of the caller's features."""
        return best_by_source(values, self._sources, self.n_features_in_, fill)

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
        tags.input_tags.sparse, tags.input_tags.allow_nan = self._takes_sparse, True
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
        table, target = self._prepare(X, y, readouts.get("encoding_groups"), readouts.get("encoding_times"))
        return self._fit(table, target, partial(self._finish, readouts=readouts))

    def _rank(self, X: Array, y: Array) -> Ranking:
        return self._finish(X, y, self._train(X, y))

"""What every selector promises, as checks that need no test framework. Ours and a user's get the same."""

import warnings
from collections.abc import Callable

import numpy as np
import pandas as pd
from sklearn.utils.estimator_checks import check_estimator

from featsift.base import Array, Selector
from featsift.experiments.specs.adapter import Adapted
from featsift.experiments.specs.methods import Method


class Broken(AssertionError):
    """A promise that a selector does not keep."""


def _require(holds: object, complaint: str) -> None:
    if not holds:
        raise Broken(complaint)


def _data(method: Method) -> tuple[Array, Array]:
    """Features 2 and 7 tell the target, which is classes if the method takes them."""
    X = np.random.default_rng(0).standard_normal((200, 9))
    values = X[:, 2] + X[:, 7]
    return X - X.min(), np.where(values > 0, 1, -1) if "classification" in method.tags.tasks else values


def _fit(method: Method, X: object, y: object, k: int = 3) -> Selector:
    return method.build(k, "auto", seed=0).fit(X, y)  # type: ignore[arg-type]


def order_scores_and_transform_agree(method: Method) -> None:
    X, y = _data(method)
    selector, kept = _fit(method, X, y), 9 if method.tags.yields == "all" else 3
    order, scores = selector.order_, selector.scores_
    _require(len(set(order)) == len(order) >= kept, f"order_ needs {kept} distinct features, and is {order}.")
    _require(scores.shape == (9,) and np.isfinite(scores).all(), "scores_ needs a finite score a feature.")
    falling = (np.diff(scores[order]) <= 0).all() and (np.delete(scores, order) <= scores[order[-1]]).all()
    _require(falling, "scores_ must fall along order_: higher is better.")
    _require(np.array_equal(selector.transform(X), X[:, np.sort(order[:kept])]), "transform disagrees.")
    _require(not hasattr(selector, "ranking_"), "ranking_ is easily taken for order_, so it is not allowed.")


def the_input_is_left_alone(method: Method) -> None:
    X, y = _data(method)
    _fit(method, X, y)
    _require(all(map(np.array_equal, (X, y), _data(method), strict=True)), "fit wrote into its arguments.")


def a_seed_fixes_the_result(method: Method) -> None:
    first = _fit(method, *_data(method)).scores_
    again = _fit(method, *_data(method)).scores_
    _require(np.array_equal(first, again), "Two fits differ. Draw all that is random from random_state.")


def a_larger_k_extends_the_order(method: Method) -> None:
    if method.tags.yields != "subset":
        short, long = (_fit(method, *_data(method), k).order_.tolist() for k in (2, 7))
        _require(long[: len(short)] == short, 'If each K needs a fit of its own, set _yields = "subset".')
        whole = method.tags.yields == "prefix" or len(short) == 9
        _require(whole, 'If a fit orders only K features, set _yields = "prefix".')


def noise_duplicates_and_constants_give_a_complete_order(method: Method) -> None:
    rng = np.random.default_rng(1)
    noise = rng.standard_normal((30, 4)) + 4
    X = np.column_stack([np.full(30, 0.1), noise, noise[:, :2], np.zeros(30)])
    y = rng.integers(3, size=30) + (0 if "classification" in method.tags.tasks else rng.random(30))
    with warnings.catch_warnings(action="ignore", category=UserWarning):
        order = _fit(method, X, y, k=20).order_.tolist()
    _require(sorted(order) == list(range(8)), f"With K above the 8 features, order_ is {order}.")
    _require(order[-2:] == [0, 7], "Constant features must come last.")


def labels_may_be_text_or_missing(method: Method) -> None:
    X, y = _data(method)
    words = np.where(y > 0, "yes", "no") if "classification" in method.tags.tasks else y
    padded = np.vstack([X, np.full((2, 9), 50)])
    scores = _fit(method, padded, [*words.tolist(), None, np.nan]).scores_
    same = np.array_equal(scores, _fit(method, padded, [*y, np.nan, np.nan]).scores_)
    _require(same, "The classes' names changed the result.")
    supervised = method.tags.learning == "supervised"
    counted = not np.array_equal(scores, _fit(method, X, y).scores_)
    _require(
        counted != supervised,
        f"Unlabelled samples {'count' if counted else 'do not count'}, against _learning.",
    )


def frames_keep_their_names_and_match_samples_by_position(method: Method) -> None:
    X, y = _data(method)
    frame = pd.DataFrame(X, columns=list("abcdefghi"))
    selector = _fit(method, frame, pd.Series(y, index=range(200, 0, -1))).set_output(transform="pandas")
    expected = frame.columns[_fit(method, X, y).get_support()].tolist()
    names = selector.get_feature_names_out().tolist(), selector.transform(frame).columns.tolist()
    _require(names == (expected, expected), f"A frame gave {names[0]}, and its array {expected}.")


def regression_works_if_it_is_declared(method: Method) -> None:
    X, _ = _data(method)
    if "regression" in method.tags.tasks:
        _require(_fit(method, X, X[:, 2] + X[:, 7]).task_ == "regression", "task_ is not regression.")


def scikit_learns_estimator_checks(method: Method) -> None:
    """Of an adapted class they would test the adapter."""
    if method.cls is not Adapted:
        with warnings.catch_warnings(action="ignore", category=UserWarning):
            results = check_estimator(method.build(1, "auto", seed=0), on_skip=None, on_fail=None)
        failed = [
            f"{each['check_name']}: {each['exception']}" for each in results if each["status"] == "failed"
        ]
        _require(not failed, "\n".join(failed[:3]))


CHECKS: list[Callable[[Method], None]] = [
    order_scores_and_transform_agree,
    the_input_is_left_alone,
    a_seed_fixes_the_result,
    a_larger_k_extends_the_order,
    noise_duplicates_and_constants_give_a_complete_order,
    labels_may_be_text_or_missing,
    frames_keep_their_names_and_match_samples_by_position,
    regression_works_if_it_is_declared,
    scikit_learns_estimator_checks,
]

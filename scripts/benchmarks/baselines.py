"""LassoNet against its authors' package, and CMIM against a plain loop."""

from collections.abc import Iterator
from functools import partial
from statistics import geometric_mean

import numpy as np
from lassonet import LassoNetClassifier
from sklearn.metrics import mutual_info_score
from sklearn.preprocessing import KBinsDiscretizer, scale
from sklearn.svm import SVC
from threadpoolctl import threadpool_limits

from featsift.baselines import CMIM, LassoNet

from .measure import Result, milliseconds_a_step, profile, seconds_of

#: Rows, columns and the share of nonzero cells: like BASEHOCK, TOX_171 and Madelon at half their width.
TABLES = {"text": (1400, 2400, 0.015), "genes": (120, 3000, 1), "dense rows": (1800, 250, 1)}
K, TEST_ROWS = 20, 2000


def planted(n_rows: int, n_columns: int, density: float) -> tuple[np.ndarray, np.ndarray]:
    """The first K columns, which are never rare, tell the class."""
    rng = np.random.default_rng(0)
    y = np.arange(n_rows) % 2
    X = rng.standard_normal((n_rows, n_columns)) + 0.7 * np.outer(y, np.arange(n_columns) < K)
    return X * (rng.random(X.shape) < np.where(np.arange(n_columns) < K, max(density, 0.3), density)), y


def lassonet_ratio(name: str) -> float:
    """One path each, with the settings of the standard budget."""
    n_rows, n_columns, density = TABLES[name]
    table, labels = planted(n_rows + TEST_ROWS, n_columns, density)
    X, y = table[:n_rows], labels[:n_rows]
    ours = LassoNet(k=K, hidden=[100], multiplier=1.1, stage_epochs=25, random_state=0)
    theirs = LassoNetClassifier(
        hidden_dims=(100,), path_multiplier=1.1, n_iters=(1000, 25), random_state=0, torch_seed=0, verbose=0
    )
    with threadpool_limits(1):
        shares = profile(lambda: ours.fit(X, y))  # which also warms up
        fast, plain = seconds_of(lambda: ours.fit(X, y)), seconds_of(lambda: theirs.path(scale(X), y))

    def accuracy(order: np.ndarray) -> str:
        chosen = scale(table[:, order[:K]])
        return f"{SVC().fit(chosen[:n_rows], y).score(chosen[n_rows:], labels[n_rows:]):.1%}"

    their_order = np.argsort(-theirs.feature_importances_.numpy(), kind="stable")
    print(f"LassoNet, {name} ({n_rows} x {n_columns}): package {plain:.1f} s, ours {fast:.2f} s,", end=" ")
    print(f"{plain / fast:.1f} times faster")
    print(f"  SVM on the best {K}: package {accuracy(their_order)}, ours {accuracy(ours.order_)}")
    print(f"  {shares}")
    return plain / fast


def cmim_by_pairs(X: np.ndarray, y: np.ndarray) -> list[int]:
    """One call for each column and pick: I(f; y | s) is I(f, s; y) - I(s; y)."""
    binning = KBinsDiscretizer(5, encode="ordinal", quantile_method="averaged_inverted_cdf")
    columns = binning.fit_transform(X).astype(int).T
    relevance = np.array([mutual_info_score(column, y) for column in columns])
    picks, criterion = [int(relevance.argmax())], np.full(len(columns), np.inf)
    while len(picks) < K:
        joint = [mutual_info_score(5 * column + columns[picks[-1]], y) for column in columns]
        criterion = np.minimum(criterion, np.array(joint) - relevance[picks[-1]])
        criterion[picks] = -np.inf
        picks.append(int(criterion.argmax()))
    return picks


def cmim_ratio() -> float:
    X, y = planted(1000, 300, 1)
    fit, plain = partial(CMIM(k=K).fit, X, y), partial(cmim_by_pairs, X, y)
    if fit().order_.tolist() != plain():
        raise RuntimeError("CMIM and the plain loop pick different columns.")
    times = milliseconds_a_step(
        {"fast": lambda: len([fit() for _ in range(10)]), "plain": lambda: len([plain()])}, 3
    )
    print(f"CMIM, {K} of 300 columns, 1,000 rows: loop {times['plain']:.0f} ms, ours {times['fast']:.1f} ms")
    print(f"  {profile(fit)}")
    return times["plain"] / times["fast"]


def measure() -> Iterator[Result]:
    yield Result("CMIM", cmim_ratio(), 200)
    yield Result("LassoNet path", geometric_mean(map(lassonet_ratio, TABLES)), 10)

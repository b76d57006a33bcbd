"""The time and the memory of large fits, and what threads gain in them."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from loky import cpu_count
from scipy import sparse
from threadpoolctl import threadpool_limits

import featsift
from featsift.baselines import CMIM, Fisher

from .measure import Result, in_new_process, seconds_of

Params = dict[str, Any]


def fit_dense(name: str, shape: tuple[int, int], params: Params) -> float:
    """A float64 table with ten classes. G-FS has labels on a tenth of the samples."""
    samples, X = np.arange(shape[0]), np.random.default_rng(0).random(shape)
    y = np.where((samples < len(samples) // 10) | (name != "GFS"), samples % 10, np.nan)
    selector = getattr(featsift, name)(random_state=0, **params)
    return seconds_of(lambda: selector.fit(X, y))


def fit_sparse(selector: featsift.Selector, n_samples: int) -> None:
    """A million features, every one of which occurs, and ten million nonzero cells."""
    rng, cells = np.random.default_rng(0), np.arange(10_000_000, dtype=np.int32)
    places = rng.integers(n_samples, size=len(cells), dtype=np.int32), cells % 1_000_000
    X = sparse.csr_array((rng.random(len(cells)), places))
    del cells, places
    selector.fit(X, np.arange(n_samples) % 2)


def measure() -> Iterator[Result]:
    GradEnFS = featsift.GradEnFS
    for name, selector, n_samples in [
        ("GradEnFS, 2 epochs", GradEnFS(epochs=2), 20_000),
        ("GradEnFS's batch variant, 12 steps", GradEnFS(update="batch", epochs=1), 1200),
        ("Fisher", Fisher(), 20_000),
        ("CMIM, 10 picks", CMIM(), 20_000),
    ]:
        cost, title = (
            in_new_process(fit_sparse, selector, n_samples),
            f"{name}, sparse {n_samples:,} x 1,000,000",
        )
        print(f"{title}: {cost.seconds:.0f} s")
        yield Result(title, cost.gigabytes, 4, "GB")
    for update in ("epoch", "batch"):
        cost = in_new_process(fit_dense, "GradEnFS", (200, 200_000), {"update": update, "epochs": 8})
        yield Result(f"GradEnFS's {update} variant, dense 200 x 200,000", cost.gigabytes, 1.5, "GB")
    cost = in_new_process(fit_dense, "GFS", (10_000, 3072), {"pretrain_steps": 200, "steps": 200})
    yield Result("G-FS, a short fit on CIFAR-10", cost.gigabytes, 3, "GB")
    yield Result(
        "G-FS, a default fit on MNIST", in_new_process(fit_dense, "GFS", (2000, 784), {}).seconds, 300, "s"
    )

    all_features = {"batch_columns": None, "pretrain_steps": 100, "steps": 10}
    fits: dict[str, tuple[str, tuple[int, int], Params]] = {
        "GradEnFS, 1,000 x 100,000, 20 epochs": ("GradEnFS", (1000, 100_000), {"epochs": 20}),
        "G-FS's pretraining, MNIST, 100 steps of 64 samples with all features": (
            "GFS",
            (2000, 784),
            all_features,
        ),
        "G-FS's attention, CIFAR-10, 2,000 steps": ("GFS", (10_000, 3072), {"encoder": None, "steps": 2000}),
    }
    for title, fit in fits.items():
        several = min(fit_dense(*fit) for _ in range(2))  # the first one warms up
        with threadpool_limits(1):
            one = fit_dense(*fit)
        print(f"{title}: {one:.1f} s on one thread, {one / several:.2f} times faster on {cpu_count()}")

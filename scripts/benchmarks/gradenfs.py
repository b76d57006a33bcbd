"""GradEnFS against a plain dense torch step, and the memory of a wide fit."""

from collections.abc import Callable
from itertools import pairwise
from statistics import geometric_mean

import numpy as np

from featsift import GradEnFS

from .measure import in_new_process, milliseconds_a_step

SHAPES = {"BASEHOCK": (4862, 2), "COIL20": (1024, 20)}  # columns and classes
ROWS, BATCH, EPOCHS = 1200, 100, 25
SPEED_TARGET, MEMORY_TARGET_GB = 12, 1.5


def dense_steps(X: np.ndarray, y: np.ndarray) -> Callable[[], int]:
    """The same network in plain torch: no masks, no rewiring and no input gradients."""
    import torch
    from torch import nn

    torch.set_num_threads(1)
    layers: list[nn.Module] = []
    for inputs, outputs in pairwise([X.shape[1], 1000, 1000, 1000]):
        layers += [nn.Linear(inputs, outputs), nn.BatchNorm1d(outputs), nn.ReLU()]
    network = nn.Sequential(*layers, nn.Linear(1000, int(y.max()) + 1))
    optimizer = torch.optim.Adam(network.parameters(), fused=True)
    batches = list(zip(torch.tensor(X).split(BATCH), torch.tensor(y).split(BATCH), strict=True))

    def run() -> int:
        for rows, truth in batches:
            optimizer.zero_grad()
            nn.functional.cross_entropy(network(rows), truth).backward()
            optimizer.step()
        return len(batches)

    return run


def sparse_steps(X: np.ndarray, y: np.ndarray, update: str) -> Callable[[], int]:
    """A whole fit, so that scaling, rewiring and the importance are all paid for."""

    def run() -> int:
        GradEnFS(update=update, epochs=EPOCHS, batch_size=BATCH, random_state=0).fit(X, y)
        return EPOCHS * ROWS // BATCH

    return run


def wide_fit(update: str) -> None:
    """Later epochs need no more memory."""
    X = np.random.default_rng(0).standard_normal((200, 200_000))
    GradEnFS(update=update, epochs=8, random_state=0).fit(X, X[:, 0] > 0)


def meets_targets() -> bool:
    variants = ["epoch", "batch"]
    peaks = {update: in_new_process(wide_fit, update).gigabytes for update in variants}

    ratios: dict[str, list[float]] = {update: [] for update in variants}
    for name, (columns, classes) in SHAPES.items():
        X = np.random.default_rng(0).standard_normal((ROWS, columns), dtype=np.float32)
        y = np.arange(ROWS) % classes
        runners = {"dense": dense_steps(X, y)} | {update: sparse_steps(X, y, update) for update in variants}
        times = milliseconds_a_step(runners)
        print(f"{name}: dense torch {times['dense']:.1f} ms a step")
        for update in variants:
            ratios[update].append(times["dense"] / times[update])
            print(f"  {update} variant {times[update]:.2f} ms, {ratios[update][-1]:.1f} times faster")

    speed = {update: geometric_mean(values) for update, values in ratios.items()}
    print(f"Geometric mean: epoch {speed['epoch']:.1f} (target {SPEED_TARGET}), batch {speed['batch']:.1f}")
    listed = ", ".join(f"{update} {peak:.2f} GB" for update, peak in peaks.items())
    print(f"Peak memory on 200 x 200,000: {listed} (target under {MEMORY_TARGET_GB})")
    return speed["epoch"] >= SPEED_TARGET and max(peaks.values()) < MEMORY_TARGET_GB

"""GradEnFS against a plain dense torch step."""

from collections.abc import Iterator
from itertools import pairwise
from statistics import geometric_mean

import numpy as np

from featsift import GradEnFS

from .measure import Result, Runner, against_floor, milliseconds_a_step, profile

SHAPES = {"BASEHOCK": (4862, 2), "COIL20": (1024, 20)}  # features and classes
SAMPLES, BATCH, EPOCHS = 1200, 100, 25
TARGETS = {"epoch": 25, "batch": 10}
#: For each connection and sample. Replay adds ten for each of the three connections in ten that are new.
PRODUCTS = {"epoch": 3, "batch": 6}


def dense_steps(X: np.ndarray, y: np.ndarray) -> Runner:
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
        for samples, truth in batches:
            optimizer.zero_grad()
            nn.functional.cross_entropy(network(samples), truth).backward()
            optimizer.step()
        return len(batches)

    return run


def sparse_steps(X: np.ndarray, y: np.ndarray, update: str) -> Runner:
    """A whole fit, so that scaling, rewiring and the importance are all paid for."""

    def run() -> int:
        GradEnFS(update=update, epochs=EPOCHS, batch_size=BATCH, random_state=0).fit(X, y)
        return EPOCHS * SAMPLES // BATCH

    return run


def measure() -> Iterator[Result]:
    ratios: dict[str, list[float]] = {update: [] for update in TARGETS}
    for name, (features, classes) in SHAPES.items():
        X = np.random.default_rng(0).standard_normal((SAMPLES, features), dtype=np.float32)
        y = np.arange(SAMPLES) % classes
        connections = sum(
            min(10 * (p + q), p * q) for p, q in pairwise([features, 1000, 1000, 1000, classes])
        )
        runners = {"dense": dense_steps(X, y)} | {update: sparse_steps(X, y, update) for update in TARGETS}
        times = milliseconds_a_step(runners)
        print(f"{name}, {connections:,} connections: dense torch {times['dense']:.1f} ms a step")
        for update, products in PRODUCTS.items():
            ratios[update].append(times["dense"] / times[update])
            floor = against_floor(times[update], products * connections * BATCH)
            print(
                f"  {update} variant {times[update]:.2f} ms, {ratios[update][-1]:.1f} times faster, {floor}"
            )
            print(f"    {profile(runners[update])}")
    for update, target in TARGETS.items():
        yield Result(f"GradEnFS step, {update} variant", geometric_mean(ratios[update]), target)

"""G-FS's fast engines against the plain ones."""

from collections.abc import Iterator
from statistics import geometric_mean
from typing import Any

import numpy as np

from featsift.attention import fast_engine, torch_engine
from featsift.graph.bipartite import Graph
from featsift.graph.fast_engine import FastEngine
from featsift.graph.geometric_engine import GeometricEngine
from featsift.graph.network import WIDTH, Network
from featsift.neural.networks import training

from .measure import Result, Runner, against_floor, milliseconds_a_step, profile

#: The table's features, and the samples and features of a step.
ENCODER_SHAPES = {"Optdigits": (64, 64, 64), "MNIST": (784, 64, 64), "MNIST, all features": (784, 16, 784)}
ATTENTION_SHAPES = {"Optdigits": 64, "MNIST": 784}
VISIBLE, SCORED, BATCH = 0.49, 0.7, 128
#: Products of an edge's state with a square matrix, in both passes through three layers.
EDGE_PRODUCTS = {"g2sat": 9, "egcn": 3}


def encoder_steps(engine: Any, X: np.ndarray, width: int) -> Runner:
    """A fresh mask and its edge list, both passes, and Adam."""
    rng, cells = np.random.default_rng(0), X[:, :width].copy()

    def run(steps: int = 20) -> int:
        with training():
            for _ in range(steps):
                chances = rng.random(cells.shape)
                engine.set_gradients(Graph(cells, chances < VISIBLE, X, np.arange(width)), chances < SCORED)
                engine.update(0.001)
        return steps

    return run


def attention_steps(engine: Any, X: np.ndarray) -> Runner:
    y = np.arange(len(X)) % 10
    return lambda: len([engine.step(X, y) for _ in range(200)])


def compare(title: str, fast: Runner, plain: Runner, multiply_adds: float) -> float:
    times = milliseconds_a_step({"fast": fast, "plain": plain})
    ratio, floor = times["plain"] / times["fast"], against_floor(times["fast"], multiply_adds)
    print(f"{title}: plain {times['plain']:.2f} ms, fast {times['fast']:.2f} ms, {ratio:.1f} times faster")
    print(f"  {floor}: {profile(fast)}")
    return ratio


def encoder_ratio(encoder: str, name: str) -> float:
    n_features, height, width = ENCODER_SHAPES[name]
    X = np.random.default_rng(0).random((height, n_features), dtype=np.float32)
    fast, plain = (
        encoder_steps(kind(Network(n_features, encoder, 3, seed=0)), X, width)
        for kind in (FastEngine, GeometricEngine)
    )
    work = (
        EDGE_PRODUCTS[encoder] * 2 * VISIBLE * height * width * WIDTH**2 / 2
    )  # a ReLU zeroes half the inputs
    return compare(f"{encoder}, {name} ({height} x {width})", fast, plain, work)


def attention_ratio(name: str) -> float:
    rng, n_features = np.random.default_rng(0), ATTENTION_SHAPES[name]
    X = rng.random((BATCH, n_features), dtype=np.float32)
    fast = fast_engine.FastEngine(n_features, 64, (64,), 10, rng, 0.002)
    plain = torch_engine.TorchEngine(fast, 0.002, "cpu")
    return compare(f"Attention, {name}", attention_steps(fast, X), attention_steps(plain, X), 4 * X.size * 64)


def measure() -> Iterator[Result]:
    for encoder in EDGE_PRODUCTS:
        ratios = [encoder_ratio(encoder, name) for name in ENCODER_SHAPES]
        yield Result(f"G-FS encoder step, {encoder}", geometric_mean(ratios), 8)
    yield Result("Batch-attention step", geometric_mean(map(attention_ratio, ATTENTION_SHAPES)), 3)

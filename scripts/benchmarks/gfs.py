"""G-FS's fast engines against the plain ones, the time of a default fit, and the memory of a large one."""

from collections.abc import Callable
from typing import Any

import numpy as np

from .measure import in_new_process, milliseconds_a_step

#: The table's columns, and the rows and columns of a step.
ENCODER_SHAPES = {"Optdigits": (64, 64, 64), "MNIST": (784, 64, 64), "MNIST, whole rows": (784, 16, 784)}
ATTENTION_SHAPES = {"Optdigits": 64, "MNIST": 784}
SPEED_TARGET, SECONDS_TARGET, MEMORY_TARGET_GB = 3, 300, 3


def encoder_steps(engine: Any, X: np.ndarray, width: int) -> Callable[[], int]:
    """A fresh mask and its edge list, both passes, and Adam."""
    from featsift.graph.bipartite import Graph
    from featsift.graph.pretraining import make_optimizer, squared_error

    optimizer, rng, cells = make_optimizer(engine.network), np.random.default_rng(0), X[:, :width].copy()

    def run(steps: int = 10) -> int:
        for _ in range(steps):
            chances = rng.random(cells.shape)
            optimizer.zero_grad()
            squared_error(engine, Graph(cells, chances < 0.49, X, np.arange(width)), chances < 0.7).backward()
            optimizer.step()
        return steps

    return run


def attention_steps(engine: Any, X: np.ndarray) -> Callable[[], int]:
    y = np.arange(len(X)) % 10
    return lambda: len([engine.step(X, y) for _ in range(100)])


def compare(title: str, fast: Callable[[], int], plain: Callable[[], int]) -> float:
    times = milliseconds_a_step({"fast": fast, "plain": plain})
    ratio = times["plain"] / times["fast"]
    print(f"{title}: plain {times['plain']:.2f} ms, fast {times['fast']:.2f} ms, {ratio:.1f} times faster")
    return ratio


def slowest_encoder_ratio() -> float:
    from featsift.graph.fast_engine import FastEngine
    from featsift.graph.geometric_engine import GeometricEngine
    from featsift.graph.network import Network

    ratios = []
    for encoder in ("g2sat", "egcn"):
        for name, (n_columns, height, width) in ENCODER_SHAPES.items():
            X = np.random.default_rng(0).random((height, n_columns), dtype=np.float32)
            engines = (kind(Network(n_columns, encoder, 3, seed=0)) for kind in (FastEngine, GeometricEngine))
            title = f"{encoder} encoder, {name} ({height} x {width})"
            ratios.append(compare(title, *(encoder_steps(engine, X, width) for engine in engines)))
    return min(ratios)


def compare_attention() -> None:
    from featsift.attention.fast_engine import FastEngine
    from featsift.attention.torch_engine import TorchEngine

    for name, n_columns in ATTENTION_SHAPES.items():
        rng = np.random.default_rng(0)
        X = rng.random((128, n_columns), dtype=np.float32)
        fast = FastEngine(n_columns, 64, (64,), 10, rng, 0.002)
        plain = TorchEngine(fast, 0.002, "cpu")
        compare(f"Attention, {name}", attention_steps(fast, X), attention_steps(plain, X))


def fit(shape: tuple[int, int], params: dict[str, int]) -> None:
    """A float64 table with ten classes, labelled on a tenth of its rows."""
    from featsift import GFS

    rows = np.arange(shape[0])
    X, y = np.random.default_rng(0).random(shape), np.where(rows < len(rows) // 10, rows % 10, np.nan)
    GFS(random_state=0).set_params(**params).fit(X, y)


def meets_targets() -> bool:
    # First, while this process is small: a child's peak starts from its parent's.
    gigabytes = in_new_process(fit, (10_000, 3072), {"pretrain_steps": 200, "steps": 200}).gigabytes
    print(f"Peak memory of a short fit on CIFAR-10: {gigabytes:.2f} GB (target under {MEMORY_TARGET_GB})")
    seconds = in_new_process(fit, (2000, 784), {}).seconds
    print(f"A default fit on MNIST: {seconds:.0f} s (target at most {SECONDS_TARGET})")
    ratio = slowest_encoder_ratio()
    print(f"Lowest encoder ratio: {ratio:.1f} (target {SPEED_TARGET})")
    compare_attention()
    return ratio >= SPEED_TARGET and seconds <= SECONDS_TARGET and gigabytes < MEMORY_TARGET_GB

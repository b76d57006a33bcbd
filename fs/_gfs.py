"""G-FS."""

import hashlib
from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import fields
from numbers import Real
from typing import Any

import numpy as np
import torch
from scipy.special import softmax

from featsift.attention.selector import AttentionSelector
from featsift.base import Array, Readouts
from featsift.graph.fast_engine import FastEngine
from featsift.graph.network import Network
from featsift.graph.pretraining import Engine, Pretraining
from featsift.memory import require_memory
from featsift.neural.networks import draw_seed, training
from featsift.params import COUNT, POSITIVE, Interval, StrOptions
from featsift.ranking import Ranking
from featsift.threads import own_threads

_PREDICTED_CELLS = 1 << 18


class GFS(AttentionSelector):
    """Train a graph network to reconstruct all samples, then learn attention on the labelled ones.

    Source: Tan, Qiu and Gui, "Graph Representation Learning Enhanced Semi-supervised Feature Selection",
    2024, as their code has it. Samples and features are nodes, and cells are edges.

    Parameters
    ----------
    k : int, default=10
        How many features to keep.
    encoder : {"g2sat", "egcn", "igrm"} or None, default="g2sat"
        None is the ablation without a graph: the attention reads the scaled table itself.
    depth : int, default=3
        The encoder's layers.
    pretrain_steps : int, default=20000
    batch_rows, batch_columns : int or None, default=64
        How many random samples and features make each step's graph. None takes all. A sample's node starts
        with all of its features in any case.
    init : {"identity", "torch"}, default="identity"
        "identity" starts each layer close to passing its nodes on, and centres the nodes' first
        states. "torch" is the authors' start, from which a short training learns little.
    pretrain_rate : float, default=0.007
        Adam's rate, or its peak.
    schedule : {"one_cycle", "constant"}, default="one_cycle"
    mask_rate : float, default=0.3
        The share of the training cells whose edges each step drops.
    leak : bool, default=True
        Whether a sample's node starts with the values of its hidden cells too, as in the authors' code. The
        network is then closer to an autoencoder than to an imputer. No label is involved either way.
    validate_every : int, default=100
        How often the held-out cells are scored. The best weights are kept.
    attention : {"batch", "row", "released"}, default="batch"
        "row" is the ablation without batch attention: batches of one sample, and the mean of the samples'
        attention. "released" is that ablation in the authors' code, which sorts one random labelled sample
        and uses no label.
    steps : int, default=20000
    batch_size : int, default=128
    learning_rate : float, default=0.002
        These three are the attention's.
    head : sequence of int, default=(64,)
        The predictor's hidden widths. The paper's 4-layer head is (64, 64).
    scale_target : bool, default=True
        Standardise a regression target. The authors do not, which makes the ranking depend on its unit.
    engine : {"numba", "torch"}, default="numba"
        "torch" does the same training in torch-geometric and plain torch. It holds every edge's state at
        once.
    device : str, default="cpu"
        Where the torch engine runs.
    task : {"auto", "classification", "regression"}, default="auto"
    random_state : int, RandomState or None, default=None

    Attributes
    ----------
    order_, scores_, task_, k_
        See ``Selector``. The scores are the attention, and add up to 1.
    pretraining_ : dict of ndarray
        What ``pretrain`` returns. Its ``validation_rmse`` has the error of each check, on the [0, 1] scale.
    loss_curve_ : ndarray of shape (steps,)
        The loss of each attention step.

    Notes
    -----
    From the paper, the code departs as follows, and this follows the code. Features are scaled to [0, 1]. A
    fixed 30% of cells is held out, and the squared error of all the others is the loss, dropped or not. Node
    states are normalised, and pass through an MLP. The attention reads the predictions of one pass with every
    edge.

    From the code, this departs as follows.

    - Pretraining has another start, and takes its steps on mini-batches: of samples, as in the paper's
      Appendix E, and of features. The paper's settings are ``batch_rows=None, batch_columns=None,
      init="torch", pretrain_rate=0.001, schedule="constant", validate_every=1``.
    - EGCN's degrees in the last pass are scaled to the shape of the mini-batches. IGRM draws its graph anew
      for each mini-batch of samples, and for the last pass. The code has no IGRM: this is our reading.
    - The scores are the attention over all labelled samples, not that of the last batch.
    - Two classes have two outputs. With the code's one, the loss is always 0.
    - Constant features are left out of the graph, and rank last.

    Examples
    --------
    >>> import numpy as np
    >>> X = np.random.default_rng(0).standard_normal((300, 6))
    >>> y = np.where(np.arange(300) < 60, X[:, 1] + X[:, 4], np.nan)
    >>> selector = GFS(k=2, pretrain_steps=300, batch_rows=32, steps=500, random_state=0).fit(X, y)
    >>> selector.get_support(indices=True).tolist()
    [1, 4]
    """

    _pretraining_params = (
        "encoder",
        "depth",
        "pretrain_steps",
        "batch_rows",
        "batch_columns",
        "init",
        "pretrain_rate",
        "schedule",
        "mask_rate",
        "leak",
        "validate_every",
        "engine",
        "device",
        "random_state",
    )
    _parameter_constraints = {
        **AttentionSelector._parameter_constraints,
        "encoder": [StrOptions({"g2sat", "egcn", "igrm"}), None],
        "depth": COUNT,
        "pretrain_steps": COUNT,
        "batch_rows": [*COUNT, None],
        "batch_columns": [*COUNT, None],
        "init": [StrOptions({"identity", "torch"})],
        "pretrain_rate": POSITIVE,
        "schedule": [StrOptions({"one_cycle", "constant"})],
        "mask_rate": [Interval(Real, 0, 1, closed="left")],
        "leak": ["boolean"],
        "validate_every": COUNT,
        "attention": [StrOptions({"batch", "row", "released"})],
    }

    def __init__(
        self,
        k: int = 10,
        *,
        encoder: str | None = "g2sat",
        depth: int = 3,
        pretrain_steps: int = 20000,
        batch_rows: int | None = 64,
        batch_columns: int | None = 64,
        init: str = "identity",
        pretrain_rate: float = 0.007,
        schedule: str = "one_cycle",
        mask_rate: float = 0.3,
        leak: bool = True,
        validate_every: int = 100,
        attention: str = "batch",
        steps: int = 20000,
        batch_size: int = 128,
        learning_rate: float = 0.002,
        head: Sequence[int] = (64,),
        scale_target: bool = True,
        engine: str = "numba",
        device: str = "cpu",
        task: str = "auto",
        random_state: Any = None,
    ) -> None:
        super().__init__(k, task=task)
        self.encoder = encoder
        self.depth = depth
        self.pretrain_steps = pretrain_steps
        self.batch_rows = batch_rows
        self.batch_columns = batch_columns
        self.init = init
        self.pretrain_rate = pretrain_rate
        self.schedule = schedule
        self.mask_rate = mask_rate
        self.leak = leak
        self.validate_every = validate_every
        self.attention = attention
        self.steps = steps
        self.batch_size = batch_size
        self.learning_rate = learning_rate
        self.head = head
        self.scale_target = scale_target
        self.engine = engine
        self.device = device
        self.random_state = random_state

    def check_params(self) -> None:
        if self.engine == "numba" and self.device != "cpu":
            raise ValueError(f"device={self.device!r} needs engine='torch'.")
        super().check_params()

    def _pretrain(self, X: Array) -> Readouts:
        if self.encoder is None:
            return {}
        self._check_memory(*X.shape)
        plan = Pretraining(**{field.name: getattr(self, field.name) for field in fields(Pretraining)})
        seed = draw_seed(self.random_state)
        engine = self._engine(X.shape[1], seed)
        if self.init == "identity":
            engine.network.start_near_identity(torch.from_numpy(X.mean(axis=0)))
        with self._threads(), training(), np.errstate(over="ignore", invalid="ignore"):
            curve = plan.run(engine, X, np.random.default_rng([seed, 1]))
        readouts = {name: each.cpu().numpy() for name, each in engine.network.state_dict().items()}
        readouts |= {"seed": np.array(seed), "validation_rmse": curve}
        # The last pass is kept, since most fits are on the very table that was pretrained on.
        return readouts | {"table": _digest(X)} | self._embed(self._restore(X, readouts), X)

    def _check_memory(self, n_samples: int, n_features: int) -> None:
        samples, features = (
            min(self.batch_rows or n_samples, n_samples),
            min(self.batch_columns or n_features, n_features),
        )
        step = 500 * self.depth * samples * features
        if self.encoder == "igrm":
            step += 32 * samples**2
        if self.device == "cpu":
            require_memory(
                step, f"A G-FS step on {samples:,} x {features:,}", "Lower batch_rows or batch_columns."
            )

    def _reconstruct(self, X: Array, samples: Array) -> Array:
        if self.encoder is None:
            return X[samples]
        readouts = self.pretraining_
        engine = self._restore(X, readouts)
        embeddings = readouts if np.array_equal(readouts["table"], _digest(X)) else self._embed(engine, X)
        of_samples, of_features = (
            torch.tensor(each, device=self.device)
            for each in (embeddings["rows"][samples], embeddings["columns"])
        )
        with self._threads(), torch.no_grad():
            blocks = of_samples.split(max(1, _PREDICTED_CELLS // X.shape[1]))
            return torch.cat([engine.predict(block, of_features) for block in blocks]).cpu().numpy()

    def _attend(self, X: Array, y: Array) -> Ranking:
        if self.attention == "batch":
            return super()._attend(X, y)
        if self.attention == "row":
            return Ranking.by_score(softmax(self._learn_logits(X, y, batch_size=1), axis=1).mean(axis=0))
        return Ranking.by_score(np.random.default_rng([draw_seed(self.random_state), 2]).choice(X))

    def _embed(self, engine: Engine, X: Array) -> Readouts:
        with self._threads(), torch.no_grad():
            samples, features = engine.network.embed(engine.encode_table(X), len(X))
        return {"rows": samples.cpu().numpy(), "columns": features.cpu().numpy()}

    def _engine(self, n_features: int, seed: int) -> Engine:
        network = Network(n_features, str(self.encoder), self.depth, seed)
        if self.engine == "numba":
            return FastEngine(network)
        from featsift.graph.geometric_engine import GeometricEngine  # late, since it takes seconds to import

        return GeometricEngine(network, self.device)

    def _restore(self, X: Array, readouts: Readouts) -> Engine:
        engine = self._engine(X.shape[1], int(readouts["seed"]))
        engine.network.load_state_dict(
            {name: torch.tensor(readouts[name]) for name in engine.network.state_dict()}
        )
        return engine

    def _threads(self) -> AbstractContextManager[None]:
        return own_threads() if self.engine == "numba" else nullcontext()


def _digest(X: Array) -> Array:
    return np.frombuffer(hashlib.sha256(X.data).digest(), dtype=np.uint8)

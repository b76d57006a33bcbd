"""GradEnFS."""

from collections.abc import Sequence
from typing import Any

from featsift.base import Readouts
from featsift.params import NON_NEGATIVE
from featsift.ranking import Ranking
from featsift.sparse.selector import PAPER_BETAS, SparseNetworkSelector
from featsift.sparse.training import Snapshots


class GradEnFS(SparseNetworkSelector):
    """Rank features by the input gradients of a sparse MLP, gathered while it trains.

    Source: Liu, Atashgahi, Sokar, Pechenizkiy and Mocanu, "Supervised Feature Selection via Ensemble Gradient
    Information from Sparse Neural Networks", AISTATS 2024: Algorithm 1 and Eq. 3 to 6, with its defaults.

    Parameters
    ----------
    k : int, default=10
        How many features to keep.
    update : {"epoch", "batch"}, default="epoch"
        How often connections are dropped and regrown.
    beta : float, default=0.9
        How much of the importance survives each step (Eq. 4).
    hidden : sequence of int, default=(1000, 1000, 1000)
        Widths of the hidden layers.
    epsilon : float, default=10
        A layer from p to q units has ``epsilon * (p + q)`` connections (Eq. 5). One that this would fill is
        dense, and is never rewired.
    alpha : float, default=0.3
        The fraction of each layer's connections that an update replaces.
    epochs : int, default=100
    at_epoch : int or None, default=None
        Rank from the snapshot at the end of this epoch. In the harness, a sweep over it trains once.
    batch_size : int, default=100
        The samples are shuffled once, and every epoch has the same batches, as in the authors' code.
    learning_rate : float, default=0.001
        Adam's rate.
    replay : int or None, default=None
        How many past steps inform a new connection; see the notes. None is 10 for the batch variant, and 0
        for the epoch variant, whose new connections have a whole epoch to prove themselves.
    engine : {"numba", "torch"}, default="numba"
        "numba" stores live connections only, and gives the same bits on every processor with fused
        multiply-add. "torch" does the same training with dense masks.
    device : str, default="cpu"
        Where the torch engine runs.
    released : bool, default=False
        Train as the authors' code does, on the torch engine: masks are applied only at updates, so the epoch
        variant is dense in between; softmax is applied twice; a short last batch weighs more in the
        importance; and Adam tracks absent connections.
    task : {"auto", "classification", "regression"}, default="auto"
    random_state : int, RandomState or None, default=None
        Fixes the connections, the weights, the batches and the regrowth.

    Attributes
    ----------
    order_, scores_, task_, k_
        See ``Selector``. The scores are the importance of Eq. 4.
    loss_curve_ : ndarray of shape (epochs,)
        The mean training loss of each epoch.

    Notes
    -----
    Departures from the paper:

    - Batch norm comes before the ReLU, as in the authors' code; the paper's text has it after.
    - Each layer has exactly the number of connections that Eq. 5 expects.
    - An epoch's samples are spread evenly over its batches, so that no short batch decides the ranking.
    - The paper does not say how a new connection starts. Its code keeps Adam's moments for absent connections
      too, which costs as much as a dense network. Replay estimates them for the new connections alone. The
      first moment comes from the last ``replay`` batches. The second is the product of a running factor of
      the connection's source and one of its target, and no less than those batches imply. The weight starts
      one Adam step from 0.
    - With ``beta > 1`` the scores are divided by ``beta ** (steps - 1)``, which would otherwise overflow.
    - Regression, by squared error on the standardised target, is our addition.

    Examples
    --------
    >>> import numpy as np
    >>> X = np.random.default_rng(0).standard_normal((600, 20))
    >>> selector = GradEnFS(k=2, hidden=[100], random_state=0).fit(X, X[:, 3] * X[:, 11] > 0)
    >>> selector.get_support(indices=True).tolist()
    [3, 11]
    """

    _parameter_constraints = {**SparseNetworkSelector._parameter_constraints, "beta": NON_NEGATIVE}

    def __init__(
        self,
        k: int = 10,
        *,
        update: str = "epoch",
        beta: float = 0.9,
        hidden: Sequence[int] = (1000, 1000, 1000),
        epsilon: float = 10,
        alpha: float = 0.3,
        epochs: int = 100,
        at_epoch: int | None = None,
        batch_size: int = 100,
        learning_rate: float = 0.001,
        replay: int | None = None,
        engine: str = "numba",
        device: str = "cpu",
        released: bool = False,
        task: str = "auto",
        random_state: Any = None,
    ) -> None:
        super().__init__(
            k,
            update=update,
            hidden=hidden,
            epsilon=epsilon,
            alpha=alpha,
            epochs=epochs,
            at_epoch=at_epoch,
            batch_size=batch_size,
            learning_rate=learning_rate,
            replay=replay,
            engine=engine,
            device=device,
            released=released,
            task=task,
            random_state=random_state,
        )
        self.beta = beta

    def _betas(self) -> list[float]:
        return sorted({*PAPER_BETAS, float(self.beta)})

    def _snapshots(self) -> Snapshots:
        usual = super()._snapshots()
        return usual._replace(beta=float(self.beta)) if self.at_epoch else usual

    def _read(self, readouts: Readouts) -> Ranking:
        self.loss_curve_ = readouts["loss"]
        early = self._early(readouts, "importance")
        scores = readouts["importance"][self._betas().index(self.beta)] if early is None else early
        return Ranking.by_score(scores, readouts["lot"])

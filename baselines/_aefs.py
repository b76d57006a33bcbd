"""Autoencoder feature selection."""

from itertools import count
from typing import Any

import numpy as np
import torch
from torch import Tensor

from featsift.base import Array, Readouts
from featsift.curves import log_metric
from featsift.neural.networks import draw_seed, torch_device, training
from featsift.params import COUNT, NON_NEGATIVE, SEED
from featsift.pretrained import PretrainedSelector
from featsift.ranking import Ranking
from featsift.scaling import standardize


class AEFS(PretrainedSelector):
    """Rank features by their weights in an autoencoder with a group-lasso penalty. No label is used.

    Source: Han, Wang, Zhang, Li and Xu, "Autoencoder Inspired Unsupervised Feature Selection", 2018, as their
    code has it, with the values of its demo. A score is the squared norm of a feature's outgoing weights.

    Parameters
    ----------
    k, task
        See ``Selector``.
    width : int, default=256
    group_penalty : float, default=0.3
    weight_decay : float, default=0.03
    iterations : int, default=100
        Of L-BFGS, over the whole table.
    device : str, default="cpu"
    random_state : int, RandomState or None, default=None

    Attributes
    ----------
    group_penalty_ : float
        The penalty of the fit that was kept.

    Notes
    -----
    From the paper, the code departs in differentiating the norms, so that weights become small but not 0.
    From the code, this departs in a tiny constant under each root, and in torch's L-BFGS with 20 past steps.
    On a narrow table the demo's penalty zeroes every feature's weights, which would leave only rounding
    errors to rank. The fit then starts again with a penalty about a third as large.
    """

    _learning = "unsupervised"
    _pretraining_params = ("width", "group_penalty", "weight_decay", "iterations", "device", "random_state")
    _parameter_constraints = {
        **PretrainedSelector._parameter_constraints,
        "width": COUNT,
        "group_penalty": NON_NEGATIVE,
        "weight_decay": NON_NEGATIVE,
        "iterations": COUNT,
        "device": [str],
        "random_state": SEED,
    }

    def __init__(
        self,
        k: int = 10,
        *,
        width: int = 256,
        group_penalty: float = 0.3,
        weight_decay: float = 0.03,
        iterations: int = 100,
        device: str = "cpu",
        task: str = "auto",
        random_state: Any = None,
    ) -> None:
        super().__init__(k, task=task)
        self.width = width
        self.group_penalty = group_penalty
        self.weight_decay = weight_decay
        self.iterations = iterations
        self.device = device
        self.random_state = random_state

    def check_params(self) -> None:
        super().check_params()
        torch_device(self.device)

    def _objective(self, X: Tensor, parameters: list[Tensor], group_penalty: float) -> Tensor:
        first, inner, second, outer = parameters  # each layer's weights and biases
        reconstructed = torch.addmm(outer, torch.addmm(inner, X, first).sigmoid(), second)
        squares = first.square().sum(dim=1)
        return (
            torch.nn.functional.mse_loss(reconstructed, X, reduction="sum") / (2 * len(X))
            + group_penalty * (squares + 1e-12).sqrt().sum()
            + self.weight_decay / 2 * (squares.sum() + second.square().sum())
        )

    def _pretrain(self, X: Array) -> Readouts:
        generator = torch.Generator().manual_seed(draw_seed(self.random_state))
        table = torch.from_numpy(standardize(X, np.float32)).to(self.device)
        for penalty in self.group_penalty * np.array([1, 0.3, 0.1, 0.03, 0.01, 0]):
            parameters = self._minimise(table, penalty, generator)
            # With no weights at all, the objective is half the number of features.
            if self._objective(table, parameters, penalty) < 0.99 * X.shape[1] / 2:
                break
        scores = parameters[0].square().sum(dim=1).cpu().numpy()
        return {"scores": scores, "group_penalty": np.array(penalty)}

    def _minimise(self, table: Tensor, group_penalty: float, generator: torch.Generator) -> list[Tensor]:
        n_features = table.shape[1]
        shapes = [(n_features, self.width), (self.width,), (self.width, n_features), (n_features,)]
        drawn = (0.005 * torch.randn(shape, generator=generator) for shape in shapes)
        parameters = [each.to(self.device).requires_grad_() for each in drawn]
        optimizer = torch.optim.LBFGS(
            parameters,
            max_iter=self.iterations,
            max_eval=10 * self.iterations,
            history_size=20,
            line_search_fn="strong_wolfe",
        )
        evaluations = count(1)

        def evaluate() -> Tensor:
            optimizer.zero_grad()
            objective = self._objective(table, parameters, group_penalty)
            objective.backward()
            log_metric("train_loss", objective, next(evaluations))
            return objective.detach()

        with training():
            optimizer.step(evaluate)
        return [each.detach() for each in parameters]

    def _rank(self, X: Array, y: Array) -> Ranking:
        self.group_penalty_ = float(self.pretraining_["group_penalty"])
        return Ranking.by_score(self.pretraining_["scores"])

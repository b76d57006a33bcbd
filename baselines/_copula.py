"""Uniform noise that is correlated like the features of a table: a Gaussian copula."""

from collections.abc import Iterator

import numpy as np
import torch

from featsift.base import Array
from featsift.scaling import standardize

#: The correlations move this far toward independence, so that duplicate features and wide tables factorise.
SHRINKAGE = 1e-4
_DRAWN_AT_ONCE, _BLOCK = 16, 256


def correlation_factor(X: Array) -> Array:
    """The lower Cholesky factor of the shrunken correlations. No feature may be constant."""
    scaled = standardize(X)
    correlations = scaled.T @ scaled * ((1 - SHRINKAGE) / len(X))
    np.fill_diagonal(correlations, 1)
    return np.linalg.cholesky(correlations).astype(np.float32)


def uniform_batches(factor: Array, batch_size: int, seed: int) -> Iterator[Array]:
    """Endless batches of samples. Each cell is uniform between 0 and 1, and is never either end."""
    generator, lower = torch.Generator().manual_seed(seed), torch.tensor(factor)
    while True:
        normal = torch.randn(_DRAWN_AT_ONCE * batch_size, len(factor), generator=generator)
        # By blocks, which skips the factor's upper half of zeros.
        ends = range(_BLOCK, len(factor) + _BLOCK, _BLOCK)
        mixed = torch.cat([normal[:, :end] @ lower[end - _BLOCK : end, :end].T for end in ends], dim=1)
        yield from np.split(torch.special.ndtr(mixed).clamp_(1e-7, 1 - 1e-7).numpy(), _DRAWN_AT_ONCE)

"""QuickSelection."""

from functools import partialmethod

from featsift.base import Readouts
from featsift.ranking import Ranking
from featsift.sparse.selector import SparseNetworkSelector


class QS(SparseNetworkSelector):
    """Rank features by their summed absolute weights in a sparse network trained by SET.

    Source: Atashgahi et al., "Quick and Robust Feature Selection", 2020, in the supervised form that the
    GradEnFS paper compares against. The parameters are those of ``GradEnFS``, without ``beta``. Strength
    is read after the last drop, so no untrained connection counts. Ties are broken by a seeded shuffle.

    ``learning_rate`` is 0.02 by default, since on a few hundred samples a lower rate leaves the weights too
    near their random start to rank by. The paper's 0.001 is in ``budget=paper``.

    Notes
    -----
    Departure: the original trains an unsupervised denoising autoencoder. This reads the very network that
    GradEnFS trains, as the GradEnFS authors' code once did. At equal settings the harness trains it once
    for both.
    """

    __init__ = partialmethod(SparseNetworkSelector.__init__, learning_rate=0.02)

    def _read(self, readouts: Readouts) -> Ranking:
        early = self._early(readouts, "strength")
        return Ranking.by_score(readouts["strength"] if early is None else early, readouts["lot"])

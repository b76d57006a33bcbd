"""QuickSelection."""

from featsift._base import Readouts
from featsift._ranking import Ranking
from featsift.sparse.selector import SparseNetworkSelector


class QS(SparseNetworkSelector):
    """Rank columns by their summed absolute weights in a sparse network trained by SET.

    Source: Atashgahi et al., "Quick and Robust Feature Selection", 2020, in the supervised form that the
    GradEnFS paper compares against. The parameters are those of ``GradEnFS``, without ``beta``. Strength
    is read after the last drop, so no untrained link counts. Ties are broken by a seeded shuffle.

    Notes
    -----
    Departure: the original trains an unsupervised denoising autoencoder. This reads the very network that
    GradEnFS trains, as the GradEnFS authors' code once did, and the harness trains it once for both.
    """

    def _read(self, readouts: Readouts) -> Ranking:
        early = self._early(readouts, "strength")
        return Ranking.by_score(readouts["strength"] if early is None else early, readouts["lot"])

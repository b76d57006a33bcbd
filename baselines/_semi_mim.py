"""Semi-supervised mutual information maximisation."""

from featsift.baselines._mim import MIM
from featsift.baselines._surrogate import SurrogateFilter


class SemiMIM(SurrogateFilter, MIM):
    """``MIM`` over all samples, the unlabelled ones being given one class.

    Source: Sechidis and Brown, 2018. ``SurrogateFilter`` describes the parameters and the departures.
    """

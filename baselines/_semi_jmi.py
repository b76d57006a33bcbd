"""Semi-supervised joint mutual information."""

from featsift.baselines._jmi import JMI
from featsift.baselines._surrogate import SurrogateFilter


class SemiJMI(SurrogateFilter, JMI):
    """``JMI`` over all samples, the unlabelled ones being given one class.

    Source: Sechidis and Brown, 2018. ``SurrogateFilter`` describes the parameters and the departures.
    """

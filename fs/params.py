"""Allowed values for the ``_parameter_constraints`` tables, in scikit-learn's terms."""

from numbers import Integral, Real

from featsift.library_internals import Interval, StrOptions

__all__ = ["COUNT", "NON_NEGATIVE", "POSITIVE", "SEED", "Interval", "StrOptions"]

COUNT = [Interval(Integral, 1, None, closed="left")]
POSITIVE = [Interval(Real, 0, None, closed="neither")]
NON_NEGATIVE = [Interval(Real, 0, None, closed="left")]
SEED = ["random_state"]

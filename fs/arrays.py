"""The type of an array, and the kinds of feature that an array of floats can stand for."""

from typing import Any

from numpy.typing import NDArray

Array = NDArray[Any]

#: A category is held as codes, and a date as seconds since 1970 in local wall time. NaN is a missing value.
NUMBER, CATEGORY, DATE = range(3)

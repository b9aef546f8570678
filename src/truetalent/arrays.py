"""NumPy array type aliases, and safe division."""

import numpy as np
from numpy.typing import NDArray

type FloatArray = NDArray[np.float64]
type NamedArrays = dict[str, FloatArray]
type IntArray = NDArray[np.intp]
type BoolArray = NDArray[np.bool_]


def divide(numerator: FloatArray, denominator: FloatArray) -> FloatArray:
    """Divide, giving 0 where `denominator` is not positive."""
    quotient = np.zeros(np.broadcast_shapes(np.shape(numerator), np.shape(denominator)))
    return np.divide(numerator, denominator, out=quotient, where=denominator > 0)

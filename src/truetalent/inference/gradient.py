"""Differentiation by the complex-step method, which is exact for arithmetic."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from truetalent.arrays import FloatArray

_STEP = 1e-20


def differentiate(function: Callable[[Any], Any], point: FloatArray) -> FloatArray:
    """Return the partial derivatives of `function` at `point`, whose first axis is the variables.

    `function` receives them with a new second axis, one entry per partial, and must preserve it.
    """
    size = len(point)
    steps = 1j * _STEP * np.eye(size).reshape(size, size, *[1] * (point.ndim - 1))
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.asarray(function(point[:, None] + steps).imag / _STEP)


def differentiate_named(
    evaluate: Callable[[Callable[[str], Any]], Any], values: Mapping[str, Any], names: Sequence[str]
) -> dict[str, FloatArray]:
    """Return the partial derivative in each of `names` of a function that reads `values`."""

    def evaluate_point(point: Any) -> Any:
        return evaluate({**values, **dict(zip(names, point, strict=True))}.__getitem__)

    point = np.array(np.broadcast_arrays(*(values[name] for name in names)), dtype=float)
    return dict(zip(names, differentiate(evaluate_point, point), strict=True))

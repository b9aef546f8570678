"""Damped Newton maximization of many small problems at once, which SciPy does one at a time."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from truetalent.arrays import BoolArray, FloatArray, IntArray

# (parameters, problem indices) -> (value, gradient, negative Hessian), one row per problem.
type BatchObjective = Callable[[FloatArray, IntArray], tuple[FloatArray, FloatArray, FloatArray]]

_MAXIMUM_STEP = 1.0


@dataclass(frozen=True)
class Maxima:
    """Each problem's maximizer, value, negative Hessian and convergence."""

    parameters: FloatArray
    values: FloatArray
    information: FloatArray
    is_converged: BoolArray


def maximize_batch(
    objective: BatchObjective, start: FloatArray, tolerance: float, iteration_limit: int = 300
) -> Maxima:
    """Maximize from each row of `start` until Newton's step promises less than `tolerance`."""
    parameters = start.copy()
    active = np.arange(len(start))
    values, gradients, information = objective(parameters, active)
    damping = np.full(len(start), 1e-2)
    is_converged = np.zeros(len(start), dtype=bool)
    for _ in range(iteration_limit):
        curvatures, axes = np.linalg.eigh(information[active])
        slopes = np.vecmat(gradients[active], axes)
        magnitudes = np.abs(curvatures) + 1e-200
        gains = (slopes**2 / magnitudes).sum(axis=1) / 2
        is_done = (gains < tolerance) & (curvatures[:, 0] > 0)
        # Levenberg-Marquardt damping, relative to the gradient so that it vanishes at a maximum.
        ridge = damping[active] * np.linalg.norm(slopes, axis=1) * ~is_done
        steps = np.matvec(axes, slopes / (magnitudes + ridge[:, None]))
        steps /= np.maximum(np.abs(steps).max(axis=1, keepdims=True) / _MAXIMUM_STEP, 1)
        done = active[is_done]
        parameters[done] += steps[is_done]
        values[done] += gains[is_done]
        is_converged[done] = True
        active, steps = active[~is_done], steps[~is_done]
        if not len(active):
            break
        trial = objective(parameters[active] + steps, active)
        is_better = trial[0] >= values[active]
        better = active[is_better]
        parameters[better] += steps[is_better]
        values[better], gradients[better], information[better] = (part[is_better] for part in trial)
        damping[active] = np.where(is_better, damping[active] / 3, 4 * damping[active] + 1).clip(
            max=1e12
        )
    return Maxima(parameters, values, information, is_converged)

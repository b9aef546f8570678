"""Maximum-likelihood Gaussian mixtures of many histograms at once.

The likelihood is so flat that EM needs thousands of iterations; Newton's method needs about twenty.
"""

from dataclasses import dataclass
from itertools import product

import numpy as np

from truetalent.arrays import BoolArray, FloatArray, IntArray
from truetalent.errors import ConvergenceError, InputError
from truetalent.inference.newton import maximize_batch

_TOLERANCE = 1e-10
# The likelihood is unbounded as a variance vanishes. This penalty, in the grid step over the
# SD, is a floor that is negligible two steps above it.
_FLOOR_WEIGHT, _FLOOR_POWER = 1e-3, 16
# The widest component's weight relative to the narrowest's, its offset and SD in overall SDs,
# and the curvature of the means between them.
_START_SHAPES = ((0.2, 1.6, 1.5, 1.3), (0.6, 1.2, 1.2, 2.5), (0.05, 3.0, 1.2, 1.0))


@dataclass(frozen=True)
class Mixtures:
    """One row per histogram, with components in ascending order of their means.

    `influence[h, k, c]` is the change in component k's mean per unit of mass added at node c.
    """

    weights: FloatArray
    means: FloatArray
    variances: FloatArray
    influence: FloatArray
    is_converged: BoolArray


def _evaluate_nodes(
    nodes: FloatArray, parameters: FloatArray
) -> tuple[FloatArray, FloatArray, FloatArray]:
    """Return the log density, the standardized nodes and the scores (3 by components by nodes).

    A row of `parameters` is the log weights, the means and the log SDs.
    """
    log_weights, means, log_deviations = parameters.reshape(len(parameters), 3, -1, 1).swapaxes(
        0, 1
    )
    precisions = np.exp(-log_deviations)
    z = (nodes - means) * precisions
    squares = z * z
    # The lower limit keeps the density positive and out of the slow subnormal range.
    densities = np.exp(np.maximum(log_weights - log_deviations - squares / 2, -200))
    totals = densities.sum(axis=1)
    scores = np.empty((len(parameters), 3, *z.shape[1:]))
    shares = np.divide(densities, totals[:, None], out=scores[:, 0])
    np.multiply(shares, z * precisions, out=scores[:, 1])
    np.multiply(shares, squares - 1, out=scores[:, 2])
    return np.log(totals), squares, scores


def _evaluate_likelihood(
    nodes: FloatArray, masses: FloatArray, parameters: FloatArray
) -> tuple[FloatArray, FloatArray, FloatArray]:
    """Return the value, gradient and negative Hessian.

    Subtracting the weights' sum makes them sum to 1 at the maximum, without a constraint.
    """
    count, size = len(parameters), parameters.shape[1] // 3
    log_density, squares, scores = _evaluate_nodes(nodes, parameters)
    weighted = scores * masses[:, None, None]
    information = weighted.reshape(count, 3 * size, -1) @ scores.reshape(count, 3 * size, -1).mT
    mass, slope, spread = weighted.sum(axis=-1).swapaxes(0, 1)
    third, fourth = np.vecdot(weighted[:, 1], squares), np.vecdot(weighted[:, 2], squares)
    weights, log_deviations = np.exp(parameters[:, :size]), parameters[:, 2 * size :]
    floor = _FLOOR_WEIGHT * np.exp(_FLOOR_POWER * (np.log(nodes[1] - nodes[0]) - log_deviations))
    within = [
        [mass - weights, slope, spread],
        [slope, spread * np.exp(-2 * log_deviations), third - 3 * slope],
        [spread, third - 3 * slope, fourth - 3 * spread - 2 * mass - _FLOOR_POWER**2 * floor],
    ]
    index = np.arange(size)
    for row, column in product(range(3), repeat=2):
        information[:, row * size + index, column * size + index] -= within[row][column]
    value = np.vecdot(masses, log_density) - (weights + floor).sum(axis=1)
    return value, np.c_[mass - weights, slope, spread + _FLOOR_POWER * floor], information


def _build_starts(nodes: FloatArray, masses: FloatArray, size: int) -> FloatArray:
    """Return starts (by histograms) that run from a wide, light tail to a narrow, heavy mode."""
    mean = (masses @ nodes)[:, None]
    deviation = np.sqrt(np.vecdot(masses, (nodes - mean) ** 2))[:, None]
    direction = np.where(np.vecdot(masses, (nodes - mean) ** 3) > 0, 1, -1)[:, None]
    position = np.linspace(1, 0, size)
    starts = []
    for tail_weight, tail_mean, tail_deviation, power in _START_SHAPES:
        weights = tail_weight**position
        starts.append(
            np.c_[
                np.tile(np.log(weights / weights.sum()), (len(masses), 1)),
                mean + direction * deviation * ((tail_mean + 0.35) * position**power - 0.35),
                np.log(
                    np.maximum(
                        deviation * 0.45 * (tail_deviation / 0.45) ** position,
                        1.5 * (nodes[1] - nodes[0]),
                    )
                ),
            ]
        )
    return np.array(starts)


def fit_histograms(nodes: FloatArray, masses: FloatArray, component_count: int) -> Mixtures:
    """Fit a mixture to each row of `masses`, which sums to 1 over equally spaced `nodes`."""
    starts = _build_starts(nodes, masses, component_count)
    count = len(masses)

    def objective(
        parameters: FloatArray, index: IntArray
    ) -> tuple[FloatArray, FloatArray, FloatArray]:
        return _evaluate_likelihood(nodes, masses[index % count], parameters)

    maxima = maximize_batch(objective, starts.reshape(-1, 3 * component_count), _TOLERANCE)
    values = np.where(maxima.is_converged, maxima.values, -np.inf).reshape(-1, count)
    # Rounding gives starts that reach one maximum the same rank on every machine.
    best = values.round(8).argmax(axis=0) * count + np.arange(count)
    parameters = maxima.parameters[best]
    scores = _evaluate_nodes(nodes, parameters)[2].reshape(count, 3 * component_count, -1)
    scores -= np.matvec(scores, masses)[..., None]
    influence = np.linalg.pinv(maxima.information[best], hermitian=True) @ scores
    log_weights, means, log_deviations = parameters.reshape(count, 3, -1).swapaxes(0, 1)
    order = np.arange(count)[:, None], means.argsort(axis=1)
    return Mixtures(
        np.exp(log_weights[order]),
        means[order],
        np.exp(2 * log_deviations[order]),
        influence[:, component_count : 2 * component_count][order],
        maxima.is_converged[best],
    )


@dataclass(frozen=True)
class Mixture:
    """A converged mixture's `weights`, `means` and `variances`, in ascending order of the means."""

    weights: FloatArray
    means: FloatArray
    variances: FloatArray


def fit_mixture(values: FloatArray, component_count: int = 3) -> Mixture:
    """Fit a mixture of `component_count` Gaussians to the sample `values`."""
    if not len(values) or not np.isfinite(values).all() or np.ptp(values) == 0:
        raise InputError("fit_mixture needs finite values that are not all equal.")
    counts, edges = np.histogram(values, bins=4000)
    nodes = np.linspace(edges[0], edges[-1], 151)
    masses = counts / len(values) @ build_binning_matrix((edges[1:] + edges[:-1]) / 2, nodes)
    mixtures = fit_histograms(nodes, masses[None], component_count)
    if not mixtures.is_converged[0]:
        raise ConvergenceError(
            f"The mixture did not converge with component_count={component_count}."
        )
    return Mixture(mixtures.weights[0], mixtures.means[0], mixtures.variances[0])


def build_binning_matrix(values: FloatArray, nodes: FloatArray) -> FloatArray:
    """Return the matrix that moves each value's mass to three nodes, keeping two moments."""
    position = (values - nodes[0]) / (nodes[1] - nodes[0])
    nearest = np.rint(position).clip(1, len(nodes) - 2).astype(np.intp)
    offset = (position - nearest).clip(-1, 1)
    matrix = np.zeros((len(values), len(nodes)))
    for step, share in (
        (-1, offset * (offset - 1) / 2),
        (0, 1 - offset**2),
        (1, offset * (offset + 1) / 2),
    ):
        matrix[np.arange(len(values)), nearest + step] = share
    return matrix

"""Beta-binomial and normal hierarchical models, integrated over their own parameters.

Plugging in a fitted prior gives intervals that are far too narrow on a dozen rows. Here the spread
is integrated on a grid, under a hyperprior that is nearly flat on the SD of talent, and the mean's
coefficients by Laplace's method at each node.
"""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import scipy

from truetalent.arrays import FloatArray, IntArray
from truetalent.errors import ConvergenceError
from truetalent.inference.covariates import (
    PriorDesign,
    compute_gram_matrix,
    compute_predictor_variances,
)
from truetalent.inference.newton import maximize_batch

_NODE_COUNT, _ROUND_LIMIT = 16, 15
# An exactly flat hyperprior, of power 0, covers too little where the spread is large.
_SPREAD_POWER = 0.15
# Nodes this far below the best log density hold no appreciable mass.
_LOG_DENSITY_RANGE = 8.0
# The spread of more rows than this comes from a systematic sample; the mean uses every row.
SPREAD_SAMPLE_SIZE = 30_000


@dataclass(frozen=True)
class DistinctRows:
    """Distinct rows, each standing for `multiplicity` equal ones.

    Binomial rows have `values` successes in `sizes` trials. Normal rows have standardized `values`
    with the sampling variances `sizes`. The hyperprior falls off above `spread_limit`, and `ridge`
    is the prior precision of each coefficient.
    """

    is_binomial: bool
    values: FloatArray
    sizes: FloatArray
    design: PriorDesign
    multiplicity: FloatArray
    spread_limit: float
    ridge: FloatArray

    def sample_rows(self, size: int) -> Self:
        """Return `size` evenly spaced rows of the sorted ones, in proportion to multiplicity."""
        cumulative = self.multiplicity.cumsum()
        offsets = (np.arange(size) + 0.5) * cumulative[-1] / size
        index, counts = np.unique(cumulative.searchsorted(offsets), return_counts=True)
        return replace(
            self,
            values=self.values[index],
            sizes=self.sizes[index],
            design=self.design[index] if self.design.shape[0] > 1 else self.design,
            multiplicity=counts.astype(float),
        )


@dataclass(frozen=True)
class Nodes:
    """The prior's parameters at each node of the spread, and the nodes' posterior weights.

    A normal `spread` is the SD of talent; a binomial one is that SD over sqrt(mean * (1 - mean)).
    `best_spread` maximizes the likelihood, and is 0 where no spread is detectable.
    """

    spreads: FloatArray
    weights: FloatArray
    coefficients: FloatArray
    covariances: FloatArray
    best_spread: float


def _evaluate_binomial(
    rows: DistinctRows, predictor: FloatArray, spread: FloatArray
) -> tuple[FloatArray, FloatArray, FloatArray]:
    # Beyond 30 the mean would round to 1.
    mean, size = scipy.special.expit(predictor.clip(-30, 30)), 1 / spread**2 - 1
    log_density = scipy.special.gammaln(size) - scipy.special.gammaln(size + rows.sizes)
    slope, curvature = np.zeros_like(log_density), np.zeros_like(log_density)
    for sign, share, count in ((1, mean, rows.values), (-1, 1 - mean, rows.sizes - rows.values)):
        prior = size * share
        log_density += scipy.special.gammaln(prior + count) - scipy.special.gammaln(prior)
        slope += sign * (scipy.special.digamma(prior + count) - scipy.special.digamma(prior))
        # A trigamma difference, to within 3%; SciPy's trigamma is ten times slower than digamma.
        later = np.maximum(count - 1, 0)
        curvature += (count > 0) / prior**2 + later / ((prior + 0.5) * (prior + later + 0.5))
    scale = size * mean * (1 - mean)
    score = scale * slope
    return log_density, score, np.maximum(scale**2 * curvature - score * (1 - 2 * mean), 0)


def _evaluate_normal(
    rows: DistinctRows, predictor: FloatArray, spread: FloatArray
) -> tuple[FloatArray, FloatArray, FloatArray]:
    precision, residual = 1 / (rows.sizes + spread**2), rows.values - predictor
    return (np.log(precision) - precision * residual**2) / 2, precision * residual, precision


def _fit_means(
    rows: DistinctRows, spreads: FloatArray, start: FloatArray
) -> tuple[FloatArray, FloatArray, FloatArray]:
    """Return the log-likelihood, coefficients and their information at each spread."""
    evaluate = _evaluate_binomial if rows.is_binomial else _evaluate_normal
    design, ridge = rows.design, rows.ridge

    def objective(beta: FloatArray, index: IntArray) -> tuple[FloatArray, FloatArray, FloatArray]:
        log_density, score, weight = evaluate(rows, beta @ design.T, spreads[index, None])
        score, weight = score * rows.multiplicity, weight * rows.multiplicity
        if design.shape[0] == 1:
            score, weight = score.sum(axis=1, keepdims=True), weight.sum(axis=1, keepdims=True)
        value = log_density @ rows.multiplicity - beta**2 @ ridge / 2
        gradient = score @ design - ridge * beta
        information = np.array([compute_gram_matrix(design, row) for row in weight]) + np.diag(
            ridge
        )
        if rows.is_binomial:
            # Jeffreys' half success and half failure keep the mean finite without any success.
            mean = scipy.special.expit(beta[:, 0])
            value += np.log(mean * (1 - mean)) / 2
            gradient[:, 0] += 0.5 - mean
            information[:, 0, 0] += mean * (1 - mean)
        # Exact rows can outweigh `ridge` by more than the precision of a float.
        return value, gradient, information * (1 + 1e-13 * np.eye(len(ridge)))

    # The rounding error of gammaln grows with the trials.
    rounding = 1e-13 * float(rows.sizes @ rows.multiplicity) if rows.is_binomial else 0
    maxima = maximize_batch(objective, start, tolerance=max(2e-2, rounding))
    if not maxima.is_converged.all():
        raise ConvergenceError("The prior's mean did not converge. Use fewer `prior_by` columns.")
    return maxima.values, maxima.parameters, maxima.information


def _find_vertex(spreads: FloatArray, log_likelihoods: FloatArray, is_from_zero: bool) -> float:
    """Return the maximizing spread, from a parabola in the log or, near zero, in the square."""
    index = int(np.clip(log_likelihoods.argmax(), 1, len(spreads) - 2))
    window = slice(index - 1, index + 2)
    x = spreads[window] ** 2 if is_from_zero else np.log(spreads[window])
    slopes = np.diff(log_likelihoods[window]) / np.diff(x)
    if slopes[0] > slopes[1]:
        midpoints = (x[1:] + x[:-1]) / 2
        vertex = midpoints[0] + slopes[0] / (slopes[0] - slopes[1]) * np.diff(midpoints)[0]
    else:
        vertex = -np.inf if slopes[0] < 0 else np.inf
    vertex = min(vertex, x[-1])
    return float(np.sqrt(max(vertex, 0)) if is_from_zero else np.exp(max(vertex, x[0])))


def _guess_parameters(rows: DistinctRows, limit: float) -> tuple[float, float, float]:
    """Return a range of spreads and an intercept, from a normal approximation."""
    values, variances, unit = rows.values, rows.sizes, 1.0
    if rows.is_binomial:
        pooled = (rows.values @ rows.multiplicity + 0.5) / (rows.sizes @ rows.multiplicity + 1)
        unit = float(pooled * (1 - pooled))
        values, variances = rows.values / rows.sizes, unit / rows.sizes
    variance = 0.01 * unit
    for _ in range(3):
        precisions = 1 / (variances + variance + 1e-9)
        mean = float(np.average(values, weights=precisions * rows.multiplicity))
        weights = precisions**2 * rows.multiplicity
        variance = max(float(np.average((values - mean) ** 2 - variances, weights=weights)), 0)
    margin = 5 * (2 / weights.sum()) ** 0.5
    high = min(((variance + 1.5 * margin) / unit) ** 0.5, limit)
    low = min((max(variance - margin, 0) / unit) ** 0.5, high / 2)
    intercept = scipy.special.logit((mean + pooled) / 2) if rows.is_binomial else mean
    return low, high, float(intercept)


def _integrate_spread(rows: DistinctRows) -> Nodes:
    """Move and narrow a grid of spreads until it resolves their posterior."""
    limit = 0.98 if rows.is_binomial else 20.0
    low, high, intercept = _guess_parameters(rows, limit)
    previous, coefficients = np.zeros(1), intercept * np.eye(1, rows.design.shape[1])
    # The posterior is known to lie within these bounds.
    bounds = 0.0, limit
    for _ in range(_ROUND_LIMIT):
        spreads = low + (high - low) * (np.arange(_NODE_COUNT) + 0.5) / _NODE_COUNT
        start = np.array([np.interp(spreads, previous, column) for column in coefficients.T]).T
        log_likelihoods, coefficients, information = _fit_means(rows, spreads, start)
        log_densities = log_likelihoods - np.linalg.slogdet(information).logabsdet / 2
        log_densities += _SPREAD_POWER * np.log(spreads) - np.log1p(
            (spreads / rows.spread_limit) ** 4
        )
        kept = np.flatnonzero(log_densities > log_densities.max() - _LOG_DENSITY_RANGE)
        edges = np.r_[bounds[0], spreads, bounds[1]]
        bounds = edges[kept[0]], edges[kept[-1] + 2]
        is_covered = low <= bounds[0] and bounds[1] <= high
        if is_covered and (len(kept) >= _NODE_COUNT // 2 or high < 1e-5 * limit):
            break
        previous, (low, high) = spreads, bounds
    else:
        raise ConvergenceError("The spread of talent did not converge. Check the input's values.")
    best_spread = _find_vertex(spreads, log_likelihoods, low == 0)
    weights = scipy.special.softmax(log_densities)
    return Nodes(spreads, weights, coefficients, np.linalg.inv(information), best_spread)


def fit_nodes(rows: DistinctRows, spread_sample_size: int, previous: Nodes | None = None) -> Nodes:
    """Return the posterior of the prior's parameters. A large fit starts from `previous`."""
    if len(rows.values) <= spread_sample_size:
        return _integrate_spread(rows)
    nodes = _integrate_spread(rows.sample_rows(spread_sample_size))
    spread = np.array([nodes.weights @ nodes.spreads])
    start = previous or nodes
    _, coefficients, information = _fit_means(
        rows, spread, start.weights[None] @ start.coefficients
    )
    return Nodes(spread, np.ones(1), coefficients, np.linalg.inv(information), nodes.best_spread)


def pool_groups(rows: DistinctRows, nodes: Nodes, groups: slice) -> DistinctRows:
    """Return `rows` with the `groups` coefficients as random effects of an estimated SD.

    Otherwise a group of one would be its own mean, and its row would not be regressed at all.
    """
    index = nodes.weights.argmax()
    precision = np.linalg.inv(nodes.covariances[index])
    evidence = precision @ nodes.coefficients[index]
    deviations = np.geomspace(0.01, rows.ridge[groups.start] ** -0.5, 24)
    ridges = np.tile(rows.ridge, (len(deviations), 1))
    ridges[:, groups] = deviations[:, None] ** -2.0
    precisions = precision + (ridges - rows.ridge)[:, :, None] * np.eye(len(evidence))
    log_densities = np.linalg.solve(precisions, evidence[:, None])[..., 0] @ evidence
    log_densities += np.log(ridges[:, groups]).sum(axis=1) - np.linalg.slogdet(precisions).logabsdet
    weights = scipy.special.softmax(log_densities / 2 + np.log(deviations))
    ridge = rows.ridge.copy()
    ridge[groups] = (weights @ deviations) ** -2.0
    return replace(rows, ridge=ridge)


def update_rows(rows: DistinctRows, nodes: Nodes) -> tuple[FloatArray, FloatArray]:
    """Return each row's posterior mean and variance, mixed over the nodes."""
    first, second = np.zeros(len(rows.values)), np.zeros(len(rows.values))
    for spread, weight, coefficients, covariance in zip(
        nodes.spreads, nodes.weights, nodes.coefficients, nodes.covariances, strict=True
    ):
        prior_mean = rows.design @ coefficients
        mean_variance = compute_predictor_variances(rows.design, covariance)
        if rows.is_binomial:
            prior_mean, size = scipy.special.expit(prior_mean), 1 / spread**2 - 1
            mean_variance *= (prior_mean * (1 - prior_mean)) ** 2
            regression = size / (size + rows.sizes)
            mean = (rows.values + size * prior_mean) / (rows.sizes + size)
            variance = mean * (1 - mean) / (rows.sizes + size + 1)
        else:
            regression = 1 - spread**2 / (spread**2 + rows.sizes)
            mean = rows.values + regression * (prior_mean - rows.values)
            variance = regression * spread**2
        # Moments about the observed value keep an exactly measured row exact.
        deviation = mean if rows.is_binomial else mean - rows.values
        first += weight * deviation
        second += weight * (deviation**2 + variance + regression**2 * mean_variance)
    return first if rows.is_binomial else first + rows.values, np.maximum(second - first**2, 0)

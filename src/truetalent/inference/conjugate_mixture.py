"""Maximum-likelihood mixtures of beta or normal priors, of any number of components.

A component has a location and a spread. A normal one has that mean and SD; a beta one has the mean
expit(location) and is worth 1 / spread**2 trials. Arrays are components by rows.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
import polars as pl
import scipy

from truetalent.arrays import FloatArray, IntArray
from truetalent.inference.models import Model
from truetalent.inference.newton import maximize_batch

_BIN_LIMIT, _COMPONENT_LIMIT = 1500, 7
# Beyond this many rows, the likelihood would resolve the error of binning.
_EFFECTIVE_ROW_LIMIT = 100_000
# Weak penalties keep weights and spreads positive, and unidentified parameters near their start.
_PSEUDO_COUNT, _SPREAD_POWER, _RIDGE = 0.1, 0.15, 0.02


@dataclass(frozen=True)
class Measurements:
    """Rates of `sizes` trials, or means with the sampling variances `sizes`.

    `offsets` are added to every component's location. A row stands for `counts` similar ones.
    """

    is_binomial: bool
    values: FloatArray
    sizes: FloatArray
    offsets: FloatArray
    counts: FloatArray

    @cached_property
    def linearized(self) -> tuple[FloatArray, FloatArray]:
        """Each row's own location and its standard error."""
        if not self.is_binomial:
            return self.values - self.offsets, np.sqrt(self.sizes)
        a, b = self.values * self.sizes + 0.5, (1 - self.values) * self.sizes + 0.5
        return np.log(a / b) - self.offsets, np.sqrt(1 / a + 1 / b)

    @cached_property
    def resolution(self) -> float:
        """The standard error of the most precise rows, which is positive even if they are exact."""
        locations, errors = self.linearized
        low, high = self.compute_quantiles(locations, [0.25, 0.75])
        return float(max(self.compute_quantiles(errors, 0.05), 0.01 * (high - low), 1e-12))

    @property
    def log_precisions(self) -> FloatArray:
        """The log of the trials, or of the reciprocal sampling variance."""
        return np.log(self.sizes.clip(1e-30, 1e30)) * (1 if self.is_binomial else -1)

    def compute_quantiles(self, values: FloatArray, probabilities: Any) -> FloatArray:
        """Return quantiles of `values`, one per row, from at most 20,000 evenly spaced rows."""
        rows = slice(None, None, len(values) // 20_000 + 1)
        return np.asarray(
            np.quantile(
                values[rows], probabilities, weights=self.counts[rows], method="inverted_cdf"
            )
        )

    def merge_bins(self) -> Self:
        """Return the means of bins that are narrow in standard errors, in a canonical order."""
        locations, errors = self.linearized
        residuals = locations - self.compute_quantiles(locations, 0.5)
        scores = 10 * np.arcsinh(residuals / np.maximum(errors, self.resolution) / 10)
        keys = {
            "score": scores / 0.15,
            "precision": self.log_precisions / 0.25,
            "offset": self.offsets * self.is_binomial / 0.25,
        }
        # A bin has its rows' mean sampling variance.
        power = -1.0 if self.is_binomial else 1.0
        columns = {"value": self.values, "variance": self.sizes**power, "location": self.offsets}
        frame = pl.DataFrame(keys | columns).with_columns(count=self.counts)
        count, width = pl.col("count"), 1.0
        while width == 1 or frame.height > _BIN_LIMIT:
            bins = frame.group_by((pl.col(key) / width).round().alias(f"{key}_bin") for key in keys)
            frame = bins.agg((pl.col(*keys, *columns) * count).sum() / count.sum(), count.sum())
            width *= 1.5
        values, variances, offsets, counts = (
            frame.sort(f"{key}_bin" for key in keys).select(*columns, count).to_numpy().T
        )
        counts = counts * min(1, _EFFECTIVE_ROW_LIMIT / counts.sum())
        return replace(self, values=values, sizes=variances**power, offsets=offsets, counts=counts)

    def get_beta_parameters(
        self, locations: FloatArray, spreads: FloatArray
    ) -> tuple[FloatArray, FloatArray]:
        """Return the mean and the size of each beta component."""
        offsets = self.offsets if np.ptp(self.offsets) else self.offsets[:1]
        predictor = (locations[..., None] + offsets).clip(-30, 30)
        return 1 / (1 + np.exp(-predictor)), spreads[..., None] ** -2.0

    def compute_log_densities(self, locations: FloatArray, spreads: FloatArray) -> FloatArray:
        """Return each component's marginal log density at each row, up to the row's constant."""
        if not self.is_binomial:
            variances = self.sizes + spreads[..., None] ** 2
            squares = (self.linearized[0] - locations[..., None]) ** 2
            return np.asarray(-(np.log(variances) + squares / variances) / 2)
        a, b, total = (
            scipy.special.gammaln(prior + count) - scipy.special.gammaln(prior)
            for prior, count in self._pair_counts(*self.get_beta_parameters(locations, spreads))
        )
        return np.asarray(a + b - total)

    def compute_derivatives(self, locations: FloatArray, spreads: FloatArray) -> list[FloatArray]:
        """Return log density derivatives by location m and log spread u: m, u, mm, mu, uu."""
        if not self.is_binomial:
            variances = self.sizes + spreads[..., None] ** 2
            share = spreads[..., None] ** 2 / variances
            score = (self.linearized[0] - locations[..., None]) / variances
            square = score**2 * variances
            curvature = 2 * share * ((1 - 2 * share) * square - 1 + share)
            return [score, share * (square - 1), -1 / variances, -2 * share * score, curvature]
        p, size = self.get_beta_parameters(locations, spreads)
        (a, aa), (b, bb), (c, cc) = (
            _differentiate_rising_factorial(*pair) for pair in self._pair_counts(p, size)
        )
        q = 1 - p
        curvatures = q**2 * aa + p**2 * bb - p * q * (a + b), 2 * (p * bb - q * aa)
        return [q * a - p * b, 2 * (c - a - b), *curvatures, 4 * (aa + bb - cc)]

    def _pair_counts(
        self, mean: FloatArray, size: FloatArray
    ) -> list[tuple[FloatArray, FloatArray]]:
        successes = self.values * self.sizes
        failures = self.sizes - successes
        return [(mean * size, successes), ((1 - mean) * size, failures), (size, self.sizes)]


def _approximate_trigamma(x: FloatArray) -> FloatArray:
    """Return trigamma to within 0.3%, which suffices for a Hessian, at a tenth of SciPy's cost."""
    y = 1 / (x + 1)
    return 1 / x**2 + y * (1 + y * (1 / 2 + y * (1 / 6 - y**2 / 42)))


def _differentiate_rising_factorial(
    prior: FloatArray, count: FloatArray
) -> tuple[FloatArray, FloatArray]:
    """Return two derivatives of gammaln(prior + count) - gammaln(prior) by log(prior)."""
    total = prior + count
    first = prior * (scipy.special.digamma(total) - scipy.special.digamma(prior))
    return first, first + prior**2 * (_approximate_trigamma(total) - _approximate_trigamma(prior))


def normalize_densities(log_densities: FloatArray) -> tuple[FloatArray, FloatArray]:
    """Return the log of the sum over components, and each component's share of the sum."""
    peak = log_densities.max(axis=-2, keepdims=True)
    densities = np.exp(log_densities - peak)
    total = densities.sum(axis=-2, keepdims=True)
    return (peak + np.log(total))[..., 0, :], densities / total


@dataclass(frozen=True)
class ConjugateMixture(Model):
    """One candidate prior. Its locations rise by `slope` per unit of centered log precision."""

    weights: FloatArray
    locations: FloatArray
    spreads: FloatArray
    location_variances: FloatArray
    log_likelihood: float
    slope: float = 0.0

    def evaluate_rows(self, rows: Measurements) -> tuple[FloatArray, FloatArray]:
        """Return each row's log density, and the probability of each component."""
        log_densities = rows.compute_log_densities(self.locations, self.spreads)
        return normalize_densities(log_densities + np.log(self.weights)[:, None])


def _get_location_units(rows: Measurements, starts: FloatArray) -> FloatArray:
    """Return each component's SD of location, which is at least a precise row's error."""
    deviations = starts[..., 2, :]
    if rows.is_binomial:
        predictor = (starts[..., 1, :] + rows.offsets.mean()).clip(-30, 30)
        deviations = (2 * np.cosh(predictor / 2) * deviations).clip(max=2)
    return np.hypot(deviations, rows.resolution)


def fit_mixture(rows: Measurements, starts: FloatArray) -> ConjugateMixture:
    """Return the best fit from `starts`: starts by (weight, location, spread) by components."""
    units, (start_count, _, size) = _get_location_units(rows, starts), starts.shape
    total, counts = rows.counts.sum(), rows.counts
    # Tied exact rows would otherwise make the likelihood unbounded.
    floor = rows.resolution / 100 * (min(1, rows.values.mean() + 1e-9) if rows.is_binomial else 1)

    def decode(steps: FloatArray, index: Any) -> tuple[FloatArray, FloatArray, FloatArray]:
        weights, locations, spreads = starts[index].swapaxes(0, -2)
        c, m, u = steps.swapaxes(0, -2)
        return weights * np.exp(c), locations + units[index] * m, spreads * np.exp(u)

    def objective(flat: FloatArray, index: IntArray) -> tuple[FloatArray, FloatArray, FloatArray]:
        steps, unit = flat.reshape(-1, 3, size), units[index, :, None]
        weights, locations, spreads = decode(steps, index)
        log_densities, shares = normalize_densities(
            rows.compute_log_densities(locations, spreads) + np.log(weights)[..., None]
        )
        m, u, mm, mu, uu = rows.compute_derivatives(locations, spreads)
        scores = np.stack([np.ones_like(u), m * unit, u], axis=2)
        weighted = scores * shares[:, :, None]
        # Louis's identity: the information of complete data, less that of the missing labels.
        blocks = -(weighted * counts) @ scores.mT
        blocks[..., 1, 1] -= (shares * mm) @ counts * unit[..., 0] ** 2
        blocks[..., [1, 2], [2, 1]] -= ((shares * mu) @ counts)[..., None] * unit
        barrier = (floor / spreads) ** 2
        blocks[..., 2, 2] += 4 * barrier - (shares * uu) @ counts
        # The Poisson form, a penalty of `total` per unit of weight, normalizes the weights.
        blocks[..., 0, 0] += total * weights
        weighted = weighted.swapaxes(1, 2).reshape(len(flat), 3 * size, -1)
        information = (weighted * counts) @ weighted.mT + _RIDGE * np.eye(3 * size)
        information += np.einsum("bkij,kl->bikjl", blocks, np.eye(size)).reshape(information.shape)
        gradient = weighted @ counts - _RIDGE * flat
        gradient[:, :size] += _PSEUDO_COUNT - total * weights
        gradient[:, -size:] += _SPREAD_POWER + 2 * barrier
        penalty = total * weights + barrier - _PSEUDO_COUNT * np.log(weights)
        penalty += _RIDGE * (steps**2).sum(axis=1) / 2 - _SPREAD_POWER * np.log(spreads / floor)
        return log_densities @ counts - penalty.sum(axis=1), gradient, information

    # A start that is still improving at the limit competes with the likelihood that it reached.
    tolerance = 0.02 + total * 1e-5
    maxima = maximize_batch(objective, np.zeros((start_count, 3 * size)), tolerance, 40)
    best = maxima.values.argmax()
    weights, locations, spreads = decode(maxima.parameters[best].reshape(3, size), best)
    variances = units[best] ** 2 / maxima.information[best].diagonal()[size : 2 * size].clip(1)
    mixture = ConjugateMixture(weights / weights.sum(), locations, spreads, variances, 0.0)
    return replace(mixture, log_likelihood=float(mixture.evaluate_rows(rows)[0] @ counts))


def stack_parameters(mixture: ConjugateMixture) -> FloatArray:
    """Return `mixture` as one start of `fit_mixture`."""
    return np.array([mixture.weights, mixture.locations, mixture.spreads])


def _convert_deviations(rows: Measurements, locations: Any, deviations: Any) -> FloatArray:
    """Return the spreads of components whose SDs of location are `deviations`."""
    predictor = (locations + rows.offsets.mean()).clip(-30, 30) if rows.is_binomial else 0
    return np.asarray(deviations / (2 * np.cosh(predictor / 2)) if rows.is_binomial else deviations)


def _insert_component(rows: Measurements, mixture: ConjugateMixture) -> FloatArray:
    """Return `mixture` and the component, of a grid, that raises its likelihood the most."""
    current, total = mixture.evaluate_rows(rows)[0], rows.counts.sum()
    own, errors = rows.linearized
    probabilities = scipy.special.ndtr(np.linspace(-3.6, 3.6, 17))
    locations = np.tile(rows.compute_quantiles(own, probabilities), 2)
    narrow = np.full(len(probabilities), rows.resolution)
    wide = np.abs(locations[: len(narrow)] - np.median(locations)) / 2 + errors.min()
    spreads = _convert_deviations(rows, locations, np.r_[narrow / 2, narrow + wide])
    log_ratios = rows.compute_log_densities(locations, spreads) - current
    shares = np.geomspace(min(1 / total, 0.01), 0.3, 4)[:, None, None]
    gains = np.logaddexp(np.log1p(-shares), np.log(shares) + log_ratios) @ rows.counts
    share_index, index = np.unravel_index(gains.argmax(), gains.shape)
    share = shares[share_index].item()
    kept = stack_parameters(mixture) * [[1 - share], [1], [1]]
    return np.column_stack([kept, [share, locations[index], spreads[index]]])


def _split_component(rows: Measurements, mixture: ConjugateMixture) -> list[FloatArray]:
    """Return `mixture` with its most dispersed component split by location, and by spread."""
    parameters = stack_parameters(mixture)
    units = _get_location_units(rows, parameters)
    index = (mixture.weights * units).argmax()
    (weight, location, spread), shift = parameters[:, index], 0.7 * units[index]
    pairs = (
        [[weight / 2, weight / 2], [location - shift, location + shift], [0.6 * spread] * 2],
        [[0.8 * weight, 0.2 * weight], [location, location], [0.5 * spread, 2 * spread]],
    )
    return [np.column_stack([np.delete(parameters, index, axis=1), pair]) for pair in pairs]


def fit_mixture_path(rows: Measurements, penalty: float) -> list[ConjugateMixture]:
    """Return mixtures of 1, 2, ... components, until one gains less than half of `penalty`."""
    locations, errors = rows.linearized
    center = rows.compute_quantiles(locations, 0.5)
    precisions = rows.counts / (errors**2 + rows.compute_quantiles(errors, 0.5) ** 2 + 1e-24)
    deviation = np.sqrt(np.average((locations - center) ** 2, weights=precisions))
    spread = _convert_deviations(rows, center, 0.7 * deviation + rows.resolution / 10)
    path = [fit_mixture(rows, np.array([[[1.0], [center], [spread]]]))]
    while len(path) < _COMPONENT_LIMIT:
        starts = [_insert_component(rows, path[-1]), *_split_component(rows, path[-1])]
        path.append(fit_mixture(rows, np.array(starts)))
        if path[-1].log_likelihood - path[-2].log_likelihood < penalty / 2:
            break
    return path

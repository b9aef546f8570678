"""The posteriors that estimators return, and their intervals."""

from dataclasses import dataclass
from statistics import NormalDist
from typing import Literal

import numpy as np
import scipy

from truetalent.arrays import FloatArray

type Shape = Literal["beta", "gamma", "normal"]

_BETA_EXPANSION_SIZE, _BETA_EXPANSION_ROW_COUNT, _GAMMA_EXPANSION_SIZE = 5, 30_000, 30


@dataclass(frozen=True)
class EventPosterior:
    """Mean (players by events) and covariance of each player's true event rates."""

    rates: FloatArray
    covariance: FloatArray


@dataclass(frozen=True)
class DirichletPosterior:
    """Dirichlet parameters (players by events) of each player's true event rates."""

    alpha: FloatArray

    @property
    def rates(self) -> FloatArray:
        """The mean."""
        return self.alpha / self.alpha.sum(axis=1, keepdims=True)

    @property
    def covariance(self) -> FloatArray:
        """One matrix per player."""
        return compute_trial_covariance(self.rates) / (self.alpha.sum(axis=1) + 1)[:, None, None]


def compute_trial_covariance(rates: FloatArray) -> FloatArray:
    """Return the covariance of one multinomial trial's event indicators."""
    return rates[..., None] * (np.eye(rates.shape[-1]) - rates[..., None, :])


def get_normal_quantile(interval: float) -> float:
    """Return the half-width, in standard deviations, of a central normal interval."""
    return NormalDist().inv_cdf(0.5 + interval / 2)


def _expand_quantile(probability: float, skew: FloatArray, kurtosis: FloatArray) -> FloatArray:
    """Return a standardized quantile by the Cornish-Fisher expansion."""
    z = NormalDist().inv_cdf(probability)
    return (
        z
        + skew * ((z**2 - 1) / 6 - skew * ((2 * z**3 - 5 * z) / 36))
        + kurtosis * ((z**3 - 3 * z) / 24)
    )


def _compute_beta_quantile(
    mean: FloatArray, variance: FloatArray, probability: float, may_expand: bool
) -> FloatArray:
    mean = mean.clip(1e-12, 1 - 1e-12)
    product = mean * (1 - mean)
    size = np.maximum(product / variance - 1, 1e-3)
    skew = 2 * (1 - 2 * mean) * np.sqrt((size + 1) / product) / (size + 2)
    kurtosis = (1.5 * skew**2 * (size + 2) - 6) / (size + 3)
    quantile = mean + np.sqrt(variance) * _expand_quantile(probability, skew, kurtosis)
    # The expansion is within 0.02 SD at the smallest size, and improves as size ** -1.5.
    if (is_exact := (size * product < _BETA_EXPANSION_SIZE) | (not may_expand)).any():
        distinct, inverse = np.unique(mean[is_exact] + 1j * size[is_exact], return_inverse=True)
        a, b = distinct.real * distinct.imag, (1 - distinct.real) * distinct.imag
        quantile[is_exact] = scipy.special.betaincinv(a, b, probability)[inverse]
    return quantile.clip(0, 1)


def _compute_gamma_quantile(
    mean: FloatArray, variance: FloatArray, probability: float
) -> FloatArray:
    # Below a shape of 0.5 the quantiles collapse to zero and hide the variance.
    size = np.maximum(mean.clip(0) ** 2 / variance, 0.5)
    quantile = size + np.sqrt(size) * _expand_quantile(probability, 2 / np.sqrt(size), 6 / size)
    # The expansion is within 0.001 SD, and spares most commands the import of scipy.special.
    if (is_exact := size < _GAMMA_EXPANSION_SIZE).any():
        quantile[is_exact] = scipy.special.gammaincinv(size[is_exact], probability)
    scaled: FloatArray = quantile * np.sqrt(variance / size)
    return scaled


@dataclass(frozen=True)
class StatPosterior:
    """Mean and variance of each player's talent in one stat, and the shape that has them."""

    mean: FloatArray
    variance: FloatArray
    shape: Shape = "normal"
    # Whether the shape itself only approximates the posterior.
    is_approximate: bool = False

    def compute_quantile(self, probability: float) -> FloatArray:
        """Return quantiles of the distribution of this shape, mean and variance."""
        if self.shape == "normal":
            return self.mean + NormalDist().inv_cdf(probability) * np.sqrt(self.variance)
        variance = np.maximum(self.variance, 1e-18)
        if self.shape == "gamma":
            return _compute_gamma_quantile(self.mean, variance, probability)
        # Exact beta quantiles cost an import, and a second per million rows.
        may_expand = self.is_approximate or len(variance) >= _BETA_EXPANSION_ROW_COUNT
        return _compute_beta_quantile(self.mean, variance, probability, may_expand)

    def compute_interval(self, interval: float) -> tuple[FloatArray, FloatArray]:
        """Return the central interval, extended to the mean where skew leaves the mean outside."""
        tail = (1 - interval) / 2
        lower, upper = self.compute_quantile(tail), self.compute_quantile(1 - tail)
        if self.shape == "beta":
            # At a mean of nearly 0 or 1 the quantiles collapse and hide the variance.
            is_collapsed = np.minimum(self.mean, 1 - self.mean) ** 2 < 0.1 * self.variance
            margin = is_collapsed * get_normal_quantile(interval) * np.sqrt(self.variance)
            return np.minimum(lower, self.mean - margin).clip(0), np.maximum(
                upper, self.mean + margin
            ).clip(max=1)
        return np.minimum(lower, self.mean), np.maximum(upper, self.mean)


@dataclass(frozen=True)
class Spread:
    """The standard deviation of talent with its interval, and the regression that it implies."""

    sd_observed: float
    sd_luck: float
    sd_talent: float
    lower: float
    upper: float
    # None where no spread is detectable, which regresses every player all the way.
    prior_trials: float | None
    prior_mean: float

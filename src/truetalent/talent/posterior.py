"""The posteriors that estimators return, and their intervals."""

from dataclasses import dataclass
from statistics import NormalDist
from typing import Literal

import numpy as np

from truetalent.arrays import FloatArray

type Shape = Literal["beta", "gamma", "normal"]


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


@dataclass(frozen=True)
class StatPosterior:
    """Mean and variance of each player's talent in one stat, and the shape that has them."""

    mean: FloatArray
    variance: FloatArray
    shape: Shape = "normal"

    def compute_quantile(self, probability: float | FloatArray) -> FloatArray:
        """Return quantiles of the distribution of this shape, mean and variance."""
        from scipy import special

        mean, variance = self.mean, np.maximum(self.variance, 1e-18)
        if self.shape == "beta":
            mean = mean.clip(1e-12, 1 - 1e-12)
            size = np.maximum(mean * (1 - mean) / variance - 1, 1e-3)
            quantile = special.betaincinv(mean * size, (1 - mean) * size, probability)
        elif self.shape == "gamma":
            mean = np.maximum(mean, 1e-12)
            # Below this shape the quantiles collapse to zero and hide the variance.
            size = np.maximum(mean**2 / variance, 0.5)
            quantile = special.gammaincinv(size, probability) * np.sqrt(variance / size)
        else:
            quantile = mean + special.ndtri(probability) * np.sqrt(self.variance)
        return np.asarray(quantile, dtype=float)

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

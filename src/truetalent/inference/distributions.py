"""The posteriors that estimators return, and their intervals."""

from dataclasses import dataclass
from statistics import NormalDist
from typing import Any, Literal

import numpy as np
import scipy

from truetalent.arrays import FloatArray

type Shape = Literal["beta", "gamma", "normal"]

SUPPORTS = {"beta": (0, 1), "gamma": (0, np.inf), "normal": (-np.inf, np.inf)}


@dataclass(frozen=True)
class NormalRates:
    """The mean `rates` (players by events) and `covariance` of players' true event rates."""

    rates: FloatArray
    covariance: FloatArray

    def draw_weights(self, draw_count: int, generator: np.random.Generator) -> FloatArray:
        """Return `draw_count` draws of unnormalized rates from `generator`."""
        # A lognormal with the same two moments cannot draw a negative rate.
        means = np.maximum(self.rates, 1e-12)
        relative = self.covariance / (means[:, :, None] * means[:, None, :])
        variances, axes = np.linalg.eigh(np.log1p(relative.clip(-0.9, 10)))
        loadings = axes * np.sqrt(variances.clip(0))[:, None, :]
        log_ratios = np.matvec(loadings, generator.standard_normal((draw_count, *means.shape)))
        return np.asarray(means * np.exp(log_ratios - np.vecdot(loadings, loadings) / 2))


@dataclass(frozen=True)
class DirichletPosterior:
    """The Dirichlet parameters `alpha` (players by events) of each player's true event rates."""

    alpha: FloatArray

    @property
    def rates(self) -> FloatArray:
        """The mean."""
        return self.alpha / self.alpha.sum(axis=1, keepdims=True)

    @property
    def covariance(self) -> FloatArray:
        """One matrix per player."""
        return compute_trial_covariance(self.rates) / (self.alpha.sum(axis=1) + 1)[:, None, None]

    def draw_weights(self, draw_count: int, generator: np.random.Generator) -> FloatArray:
        """Return `draw_count` draws of unnormalized rates from `generator`."""
        return generator.gamma(self.alpha, size=(draw_count, *self.alpha.shape)) + 1e-300


type RatePosterior = NormalRates | DirichletPosterior


def draw_rates(
    posterior: RatePosterior, draw_count: int, generator: np.random.Generator
) -> FloatArray:
    """Return true event rates: draws by players by events.

    Parameters:
        posterior: The players' rates, as from `DirichletPrior.update`.
        draw_count: The number of draws for each player.
        generator: The source of random numbers.
    """
    weights = posterior.draw_weights(draw_count, generator)
    return np.asarray(weights / weights.sum(axis=-1, keepdims=True))


def draw_seasons(
    posterior: RatePosterior,
    trials: FloatArray | int,
    draw_count: int,
    seed: int | np.random.Generator = 0,
) -> FloatArray:
    """Draw true rates, then a season's event counts at those rates: draws by players by events.

    Parameters:
        posterior: The players' rates, as from `DirichletPrior.update`.
        trials: The length of the season, for all players or for each.
        draw_count: The number of seasons for each player.
        seed: The seed or the generator of the random numbers.
    """
    generator = np.random.default_rng(seed)
    rates = draw_rates(posterior, draw_count, generator)
    return generator.multinomial(np.rint(trials).astype(np.int64), rates).astype(float)


def compute_luck_share(trials: Any, prior_trials: Any) -> Any:
    """Return how far a mean of `trials` regresses toward a prior that is worth `prior_trials`."""
    return prior_trials / (trials + prior_trials)


def compute_trial_covariance(rates: FloatArray) -> FloatArray:
    """Return the covariance of one multinomial trial's event indicators."""
    return rates[..., None] * (np.eye(rates.shape[-1]) - rates[..., None, :])


def get_normal_quantile(interval: float) -> float:
    """Return the half-width, in standard deviations, of a central normal interval."""
    return NormalDist().inv_cdf(0.5 + interval / 2)


def _compute_beta_quantile(mean: FloatArray, variance: FloatArray, probability: Any) -> FloatArray:
    mean = mean.clip(1e-12, 1 - 1e-12)
    size = np.maximum(mean * (1 - mean) / variance - 1, 1e-3)
    if np.ndim(probability):
        return np.asarray(scipy.special.betaincinv(mean * size, (1 - mean) * size, probability))
    # Most rows of a large table repeat, and each quantile takes microseconds.
    distinct, inverse = np.unique(mean + 1j * size, return_inverse=True)
    a, b = distinct.real * distinct.imag, (1 - distinct.real) * distinct.imag
    return np.asarray(scipy.special.betaincinv(a, b, probability)[inverse])


@dataclass(frozen=True)
class ScalarPosterior:
    """The `mean` and `variance` of each row's true value, and the `shape` that has them."""

    mean: FloatArray
    variance: FloatArray
    shape: Shape = "normal"

    def compute_quantile(self, probability: float | FloatArray) -> FloatArray:
        """Return each row's quantile at `probability`, whose last axis may follow the rows."""
        if self.shape == "normal":
            return np.asarray(self.mean + scipy.special.ndtri(probability) * np.sqrt(self.variance))
        variance = np.maximum(self.variance, 1e-18)
        if self.shape == "beta":
            return _compute_beta_quantile(self.mean, variance, probability)
        # Below a shape of 0.5 the quantiles collapse to zero and hide the variance.
        size = np.maximum(self.mean.clip(0) ** 2 / variance, 0.5)
        return np.asarray(scipy.special.gammaincinv(size, probability) * np.sqrt(variance / size))

    def compute_interval(self, interval: float) -> tuple[FloatArray, FloatArray]:
        """Return the central `interval`, extended to the mean where skew leaves it outside."""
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

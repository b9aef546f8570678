"""A multivariate normal prior on one season's event rates, observed with multinomial noise.

Events stabilize at different speeds and are correlated, so strikeouts and home runs say something
about a player's walks. In the basis that whitens the noise and diagonalizes the talent covariance,
each coordinate is regressed on its own.
"""

from dataclasses import dataclass, replace

import numpy as np

from truetalent.arrays import BoolArray, FloatArray
from truetalent.errors import ConvergenceError
from truetalent.inference.distributions import NormalRates, RatePosterior, compute_trial_covariance
from truetalent.inference.models import EventModel

# Weight, in exactly measured players, of the uncorrelated covariance that regularizes the fit.
_PRIOR_PLAYER_COUNT = 2.0
_TOLERANCE, _ITERATION_LIMIT = 1e-4, 500


@dataclass(frozen=True)
class MultivariatePrior(EventModel):
    """True rates are `mean + loadings @ z`, for independent coordinates z with `variances`.

    `whitening` maps observed rates to those coordinates, where one trial's noise has variance 1.
    """

    mean: FloatArray
    loadings: FloatArray
    whitening: FloatArray
    variances: FloatArray
    mean_variances: FloatArray

    def update(self, counts: FloatArray) -> NormalRates:
        """Return the posterior given event `counts`, one row per player."""
        totals = counts.sum(axis=1, keepdims=True)
        regression = 1 / (1 + totals * self.variances)
        coordinates = (counts - totals * self.mean) @ self.whitening * self.variances * regression
        # A normal posterior can put a rare event below zero.
        rates = np.maximum(self.mean + coordinates @ self.loadings.T, 0.02 * self.mean)
        variances = regression * self.variances + regression**2 * self.mean_variances
        rates /= rates.sum(axis=1, keepdims=True)
        # An event's noise grows with the player's own rate; the rates still sum to 1.
        loadings = self.loadings * np.sqrt(rates / np.maximum(self.mean, 1e-300))[:, :, None]
        loadings -= rates[:, :, None] * loadings.sum(axis=1, keepdims=True)
        return NormalRates(rates, (loadings * variances[:, None, :]) @ loadings.mT)

    def get_population(self, event_count: int) -> RatePosterior:
        """Return the distribution of true rates, without the uncertainty of its mean."""
        return replace(self, mean_variances=0 * self.mean_variances).update(
            np.zeros((1, event_count))
        )


def _estimate_separate_variances(values: FloatArray, noise: FloatArray) -> FloatArray:
    """Return each coordinate's squared posterior mean SD, under a hyperprior flat on the SD."""
    deviations = np.geomspace(2e-3, 0.6, 24)
    weights = 1 / (deviations[:, None] ** 2 + noise)
    totals = weights.sum(axis=1, keepdims=True)
    squares = weights @ values**2 - (weights @ values) ** 2 / totals
    log_density = (np.log(weights).sum(axis=1, keepdims=True) - np.log(totals) - squares) / 2
    density = np.exp(log_density - log_density.max(axis=0)) * deviations[:, None]
    variances: FloatArray = (deviations @ density / density.sum(axis=0)) ** 2
    return variances


def _score_covariance(
    covariance: FloatArray, values: FloatArray, noise: FloatArray, target: FloatArray
) -> tuple[float, FloatArray]:
    """Return the penalized log-likelihood and the Fisher scoring step."""
    variances, axes = np.linalg.eigh(covariance)
    if variances[0] <= 0:
        return -np.inf, covariance
    weights = 1 / (variances + noise[:, None])
    residuals = values @ axes
    residuals -= np.average(residuals, axis=0, weights=weights)
    scaled, target = weights * residuals, axes.T @ target @ axes
    value = np.log(weights).sum() - (scaled * residuals).sum()
    value -= _PRIOR_PLAYER_COUNT * (np.log(variances) + target.diagonal() / variances).sum()
    prior_weights = _PRIOR_PLAYER_COUNT / np.outer(variances, variances)
    gradient = scaled.T @ scaled - np.diag(weights.sum(axis=0))
    gradient += prior_weights * (target - np.diag(variances))
    return value / 2, axes @ (gradient / (weights.T @ weights + prior_weights)) @ axes.T


def _fit_covariance(values: FloatArray, noise: FloatArray, target: FloatArray) -> FloatArray:
    covariance = target
    value, step = _score_covariance(covariance, values, noise, target)
    for _ in range(_ITERATION_LIMIT):
        trial_value, trial_step = _score_covariance(covariance + step, values, noise, target)
        if abs(trial_value - value) < _TOLERANCE:
            return covariance
        if trial_value > value:
            covariance, value, step = covariance + step, trial_value, trial_step
        else:
            step = step / 2
    raise ConvergenceError("The multivariate prior did not converge. Use `method='beta-binomial'`.")


def fit_multivariate_prior(
    counts: FloatArray, center: FloatArray, is_correlated: BoolArray
) -> MultivariatePrior:
    """Fit to `counts` (rows by events) whose pooled rates are `center`."""
    totals = counts.sum(axis=1)
    # The rates sum to 1, so the most common event is implied by the others.
    implied = center.argmax()
    free = np.flatnonzero((center > 0) & (np.arange(len(center)) != implied))
    # The symmetric square root keeps each whitened coordinate close to one event.
    scales = np.sqrt(center[free])
    eigenvalues, axes = np.linalg.eigh(
        compute_trial_covariance(center[free]) / np.outer(scales, scales)
    )
    whitening, loadings = np.zeros((2, len(center), len(free)))
    whitening[free] = (axes / np.sqrt(eigenvalues)) @ axes.T / scales[:, None]
    loadings[free] = (axes * np.sqrt(eigenvalues)) @ axes.T * scales[:, None]
    loadings[implied] = -loadings.sum(axis=0)
    values = (counts / totals[:, None] - center) @ whitening
    covariance = np.diag(_estimate_separate_variances(values, 1 / totals))
    is_correlated = is_correlated[free]
    block = np.ix_(is_correlated, is_correlated)
    covariance[block] = _fit_covariance(values[:, is_correlated], 1 / totals, covariance[block])
    variances, rotation = np.linalg.eigh(covariance)
    weights = 1 / (variances + 1 / totals[:, None])
    offset = loadings @ rotation @ np.average(values @ rotation, axis=0, weights=weights)
    mean = np.maximum(center + offset, 0.1 * center)
    return MultivariatePrior(
        mean / mean.sum(),
        loadings @ rotation,
        whitening @ rotation,
        variances,
        1 / weights.sum(axis=0),
    )

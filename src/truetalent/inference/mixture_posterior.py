"""Quantiles of posteriors that are mixtures of beta or normal distributions."""

from dataclasses import dataclass, replace

import numpy as np
import scipy

from truetalent.arrays import FloatArray
from truetalent.errors import ConvergenceError
from truetalent.inference.distributions import ScalarPosterior

# From this many successes and failures, Paulson's approximation is within 0.002 of the beta CDF.
_APPROXIMATION_MINIMUM = 5
# In normal quantiles. The step that follows convergence reduces the error further.
_TOLERANCE, _ITERATION_LIMIT = 0.002, 200


def _evaluate_normal(x: FloatArray, mean: FloatArray, sd: FloatArray) -> tuple[FloatArray, ...]:
    """Return the CDF, and the density times sqrt(2 pi)."""
    score = ((x - mean) / sd).clip(-30, 30)
    return scipy.special.ndtr(score), np.exp(-(score**2) / 2) / sd


def _evaluate_beta(x: FloatArray, a: FloatArray, b: FloatArray) -> tuple[FloatArray, ...]:
    """Return the same at the logit `x`. The exact CDF is too slow for a million rows."""
    first, second, root = 1 / (9 * a), 1 / (9 * b), np.exp(x / 3) * np.cbrt(b / a)
    variance = second * root**2 + first
    deviation = np.sqrt(variance)
    score = (((1 - second) * root - (1 - first)) / deviation).clip(-30, 30)
    slope = root * ((1 - second) * first + (1 - first) * second * root) / (3 * variance * deviation)
    cumulative, density = scipy.special.ndtr(score), np.exp(-(score**2) / 2) * slope
    is_skewed = np.minimum(a, b) < _APPROXIMATION_MINIMUM
    if is_skewed.any():
        a, b, x = a[is_skewed], b[is_skewed], np.broadcast_to(x, a.shape)[is_skewed]
        cumulative[is_skewed] = scipy.special.betainc(a, b, scipy.special.expit(x))
        log_density = a * x - (a + b) * np.logaddexp(0, x) - scipy.special.betaln(a, b)
        density[is_skewed] = np.exp(log_density) * np.sqrt(2 * np.pi)
    return cumulative, density


def _solve_quantile(
    weights: FloatArray, first: FloatArray, second: FloatArray, target: FloatArray, is_beta: bool
) -> FloatArray:
    """Return where the CDF's normal quantile is `target`, by Newton's method within a bracket."""
    centers, deviations, margins = first, second, np.zeros(2)
    if is_beta:
        centers, deviations = np.log(first / second), np.sqrt(1 / first + 1 / second)
        # A beta distribution's logit has exponential tails.
        margins = (target**2 + 2) / np.array([first, second])
    guesses = centers + target * deviations
    low, high = (guesses - margins[0]).min(axis=0), (guesses + margins[1]).max(axis=0)
    x = np.take_along_axis(guesses, (weights / deviations).argmax(axis=0)[None], axis=0)[0]
    if is_beta:
        x, low, high = (values.clip(-100, 100) for values in (x, low, high))
    evaluate = _evaluate_beta if is_beta else _evaluate_normal
    # No component's density changes much within this distance, so a shorter step is accurate.
    radius = 0.1 * deviations.min(axis=0)
    result, active = np.empty_like(x), np.arange(len(x))
    for iteration in range(_ITERATION_LIMIT):
        cumulative, density = ((weights * part).sum(axis=0) for part in evaluate(x, first, second))
        score = scipy.special.ndtri(cumulative.clip(1e-200, 1 - 1e-16))
        error = score - target
        low, high = np.where(error < 0, x, low), np.where(error < 0, high, x)
        step = x - error * np.exp(-(score**2) / 2) / np.maximum(density, 1e-150)
        is_close = (np.abs(error) < _TOLERANCE) | (high - low <= 1e-14 * np.abs(x))
        is_close |= (np.abs(step - x) < radius) & (np.abs(error) < 0.1)
        # Periodic bisection ends the cycles that Newton's method has around a narrow component.
        is_accepted = (low <= step) & (step <= high) & (is_close | (iteration % 4 != 3))
        x = np.where(is_accepted, step, np.where(is_close, x, (low + high) / 2))
        result[active], kept = x, np.flatnonzero(~is_close)
        if not len(kept):
            return np.asarray(result)
        active = active[kept]
        x, low, high, target, radius, weights, first, second = (
            values.take(kept, axis=-1)
            for values in (x, low, high, target, radius, weights, first, second)
        )
    raise ConvergenceError('An interval did not converge. Use `method="beta-binomial"`.')


@dataclass(frozen=True, kw_only=True)
class MixturePosterior(ScalarPosterior):
    """Components by rows: `weights`, `shifts` from the mixture's mean, and `variances`."""

    weights: FloatArray
    shifts: FloatArray
    variances: FloatArray

    def compute_quantile(self, probability: float | FloatArray) -> FloatArray:
        """Return each row's quantile at `probability`, whose last axis may follow the rows."""
        if np.ndim(probability) > 1:
            rows, flat = np.broadcast_arrays(np.arange(len(self.mean)), probability)
            arrays = {n: v[..., rows.ravel()] for n, v in vars(self).items() if n != "shape"}
            return replace(self, **arrays).compute_quantile(flat.ravel()).reshape(flat.shape)
        # An upper quantile is a lower one of the mirror image, where the CDF keeps its precision.
        sign = np.where(np.greater(probability, 0.5), -1, 1)
        tail = np.minimum(probability, np.subtract(1, probability)).clip(1e-17)
        target = np.broadcast_to(scipy.special.ndtri(tail), self.mean.shape)
        if self.shape != "beta":
            unit = np.sqrt(np.where(self.variance > 0, self.variance, np.inf))
            deviations = (np.sqrt(self.variances) / unit).clip(1e-12)
            shifts = sign * self.shifts / unit
            scores = _solve_quantile(self.weights, shifts, deviations, target, False)
            return np.asarray(self.mean + sign * np.sqrt(self.variance) * scores)
        means = (self.mean + self.shifts).clip(1e-15, 1 - 1e-15)
        sizes = np.maximum(means * (1 - means) / np.maximum(self.variances, 1e-30) - 1, 1e-3)
        a, b = (sizes * np.where(side > 0, means, 1 - means) for side in (sign, -sign))
        logits = _solve_quantile(self.weights, a, b, target, True)
        return np.asarray(scipy.special.expit(sign * logits))

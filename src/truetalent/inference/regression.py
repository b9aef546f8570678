"""Weighted regressions with an L2 penalty. Features are covariates by rows."""

import numpy as np
import scipy

from truetalent.arrays import FloatArray
from truetalent.errors import ConvergenceError

_ITERATION_LIMIT, _TOLERANCE = 200, 1e-6


def fit_ridge(
    features: FloatArray, targets: FloatArray, weights: FloatArray, penalty: float
) -> FloatArray:
    """Return the coefficients (targets by features) of a linear regression."""
    weighted = features * weights
    gram = weighted @ features.T + penalty * np.eye(len(features))
    return np.asarray(np.linalg.solve(gram, weighted @ targets.T).T, dtype=float)


def fit_logistic(
    features: FloatArray, targets: FloatArray, weights: FloatArray, penalty: float
) -> FloatArray:
    """Return the coefficients of a fractional logistic regression, by reweighted least squares."""
    coefficients = np.zeros(len(features))
    for _ in range(_ITERATION_LIMIT):
        fitted = scipy.special.expit((coefficients @ features).clip(-12, 12))
        variance = fitted * (1 - fitted)
        working = coefficients @ features + (targets - fitted) / variance
        previous, coefficients = (
            coefficients,
            fit_ridge(features, working, weights * variance, penalty),
        )
        if np.abs(coefficients - previous).max() < _TOLERANCE:
            return coefficients
    raise ConvergenceError(f"The logistic fit did not converge in {_ITERATION_LIMIT} iterations.")


def fit_poisson(
    features: FloatArray, counts: FloatArray, exposures: FloatArray, penalty: float
) -> FloatArray:
    """Return the coefficients of the log of `counts` over `exposures`, by damped Newton steps."""
    coefficients = np.zeros(len(features))
    for _ in range(_ITERATION_LIMIT):
        fitted = exposures * np.exp(coefficients @ features)
        hessian = (features * fitted) @ features.T + penalty * np.eye(len(features))
        step = np.linalg.solve(hessian, features @ (counts - fitted) - penalty * coefficients)
        coefficients += step / max(np.abs(step @ features).max(initial=0), 1)
        if np.abs(step).max() < _TOLERANCE:
            return coefficients
    raise ConvergenceError(f"The Poisson fit did not converge in {_ITERATION_LIMIT} iterations.")

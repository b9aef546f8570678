"""Intervals for a projected season's observed stats.

An error is divided by its modelled SD. Past seasons supply what the model lacks: the slope of that
ratio in unexpected playing time, since players who fail lose it, and its quantiles by sample size.
"""

from statistics import NormalDist

import numpy as np

from truetalent.arrays import FloatArray
from truetalent.inference.regression import fit_ridge

INTERVAL_COUNTS = {"batting": ("hr", "r", "rbi", "sb"), "pitching": ("so", "w", "sv")}
# The table's axes: normal scores of the probabilities, and log sample sizes.
_SCORES = np.array([-2.33, -1.645, -1.2816, -0.675, 0, 0.675, 1.2816, 1.645, 2.33])
_LOG_TRIALS = np.log([4, 12, 30, 70, 150, 300, 600])
_LOG_COUNTS = np.log([0.1, 0.4, 1.5, 5, 15, 40, 120])
# Normal quantiles weigh this many observations, which matters in a sparse cell only.
_PRIOR_WEIGHT = 5


def compute_knot_weights(values: FloatArray, knots: FloatArray) -> FloatArray:
    """Return the linear interpolation weights of `values` (knots by rows)."""
    return np.array([np.interp(values, knots, unit) for unit in np.eye(len(knots))])


def fit_selection(errors: FloatArray, time_excess: FloatArray, weights: FloatArray) -> float:
    """Return the slope of standardized `errors`, less their outliers, in `time_excess`."""
    features = np.array([time_excess, np.ones(len(time_excess))])
    return float(fit_ridge(features, errors.clip(-3, 3), weights, _PRIOR_WEIGHT)[0])


def fit_quantiles(
    errors: FloatArray, sizes: FloatArray, weights: FloatArray, *, is_count: bool
) -> FloatArray:
    """Return the quantiles of standardized `errors` (knots by scores)."""
    probabilities = [NormalDist().cdf(score) for score in _SCORES]
    table = np.tile(_SCORES, (len(_LOG_TRIALS), 1))
    knots = _LOG_COUNTS if is_count else _LOG_TRIALS
    for index, kernel in enumerate(weights * compute_knot_weights(np.log(sizes + 1e-9), knots)):
        if (total := kernel.sum()) > 0:
            quantiles = np.quantile(errors, probabilities, weights=kernel, method="inverted_cdf")
            table[index] += (quantiles - _SCORES) * total / (total + _PRIOR_WEIGHT)
    return table


def interpolate_quantiles(
    table: FloatArray | None, probabilities: FloatArray, sizes: FloatArray, *, is_count: bool
) -> FloatArray:
    """Return quantiles of the standardized error, which is normal without a `table`.

    `sizes` and the result are `probabilities` by players.
    """
    scores = np.array([NormalDist().inv_cdf(probability) for probability in probabilities])
    if table is None:
        return scores[:, None] + np.zeros(sizes.shape)
    excess = np.array([np.interp(scores, _SCORES, row - _SCORES) for row in table]).T
    knots, logs = _LOG_COUNTS if is_count else _LOG_TRIALS, np.log(sizes + 1e-9)
    rows = [np.interp(row, knots, values) for row, values in zip(logs, excess, strict=True)]
    return np.asarray(scores[:, None] + rows)

"""The distribution of playing time around its projection, absence included.

A table holds quantiles of actual over projected time: for starters and then relievers, by the
projection's share of the league leader's time.
"""

import numpy as np
import scipy

from truetalent.arrays import FloatArray
from truetalent.projection.intervals import compute_knot_weights

TIME_TABLE = "time_quantiles"
_SHARES = np.array([0.005, 0.02, 0.06, 0.15, 0.25, 0.4, 0.55, 0.7, 0.85])
_PROBABILITIES = np.array([0, 0.02, *np.linspace(0.05, 0.95, 19), 0.98, 0.995])
TIME_TABLE_SHAPE = (2 * len(_SHARES), len(_PROBABILITIES))
# Without a fitted table, the share of the leader's time is beta with this concentration.
_DEFAULT_CONCENTRATION = 3.0
# That default weighs this many observations in a fit, which matters in a sparse cell only.
_PRIOR_WEIGHT = 1


def compute_cell_weights(shares: FloatArray, start_shares: FloatArray) -> FloatArray:
    """Return each player's weight on each row of a table (table rows by players)."""
    weights = compute_knot_weights(shares, _SHARES)
    return np.vstack([weights * start_shares, weights * (1 - start_shares)])


def build_default_table() -> FloatArray:
    """Return the table of a league whose past errors are unknown."""
    shares = np.tile(_SHARES, 2)[:, None]
    shapes = _DEFAULT_CONCENTRATION * shares, _DEFAULT_CONCENTRATION * (1 - shares)
    return np.asarray(scipy.special.betaincinv(*shapes, _PROBABILITIES) / shares)


def fit_time_table(ratios: FloatArray, cell_weights: FloatArray) -> FloatArray:
    """Return the table of the observed `ratios` of actual to projected playing time."""
    table = build_default_table()
    for index, kernel in enumerate(cell_weights):
        if (total := kernel.sum()) > 0:
            quantiles = np.quantile(ratios, _PROBABILITIES, weights=kernel, method="inverted_cdf")
            table[index] += (quantiles - table[index]) * total / (total + _PRIOR_WEIGHT)
    return table


def interpolate_ratios(quantiles: FloatArray, probabilities: FloatArray) -> FloatArray:
    """Evaluate each player's `quantiles` (table columns by players) at rows of `probabilities`."""
    position = np.interp(probabilities, _PROBABILITIES, np.arange(len(_PROBABILITIES)))
    index = np.minimum(position.astype(np.intp), len(_PROBABILITIES) - 2)
    lower, upper = (np.take_along_axis(quantiles, index + step, axis=0) for step in (0, 1))
    return np.asarray(lower + (position - index) * (upper - lower))

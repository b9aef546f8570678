"""Score `shrink_rates` on Lawrence Brown's benchmark: 2005's second half from its first.

Usage: python replications/brown.py PATH
The CSV file has the columns is_pitcher, first_half_ab, first_half_h, second_half_ab, second_half_h.
"""

import sys

import numpy as np
import polars as pl

import truetalent as tt

MINIMUM_AT_BATS = 11


def transform_average(hits, at_bats):
    return np.arcsin(np.sqrt((hits + 0.25) / (at_bats + 0.5)))


def score_estimators(path):
    """Return each estimator's total squared error as a share of the raw rate's."""
    rows = pl.read_csv(path).filter(pl.col("first_half_ab") >= MINIMUM_AT_BATS)
    halves = (f"{half}_half_{count}" for half in ("first", "second") for count in ("h", "ab"))
    hits, at_bats, later_hits, later_at_bats = rows.select(halves).to_numpy().T
    first, second = transform_average(hits, at_bats), transform_average(later_hits, later_at_bats)
    deviations = first - np.average(first, weights=at_bats)
    estimates = {
        "Raw rate": first,
        "James-Stein": first - deviations * (len(first) - 3) / (4 * at_bats @ deviations**2),
    }
    for columns in ([], ["is_pitcher"], ["is_pitcher", "first_half_ab"]):
        result = tt.shrink_rates(
            rows, successes="first_half_h", trials="first_half_ab", prior_by=columns
        )
        name = " ".join(["shrink", *(f"--prior-by {column}" for column in columns)])
        estimates[name] = np.arcsin(np.sqrt(result.to_polars()["estimate"].to_numpy()))
    is_scored = later_at_bats >= MINIMUM_AT_BATS
    noise = (0.25 / later_at_bats[is_scored]).sum()
    errors = {
        name: ((second - values)[is_scored] ** 2).sum() - noise
        for name, values in estimates.items()
    }
    return {name: error / errors["Raw rate"] for name, error in errors.items()}


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    for estimator, ratio in score_estimators(sys.argv[1]).items():
        print(f"{ratio:.3f}  {estimator}")

"""The talent of the players just past the last roster spot, ranked by playing time.

Teams give playing time on scouting and on results. If on scouting alone, these players' observed
rate is their talent. If on results alone, they were selected on bad luck, and their talent is the
posterior mean under the whole population's prior. One season's totals cannot separate the two,
so the level is uniform between those bounds, plus sampling error.
"""

from bisect import bisect
from statistics import NormalDist

import numpy as np
import polars as pl

from truetalent.arrays import FloatArray
from truetalent.errors import InsufficientDataError
from truetalent.inference.distributions import compute_luck_share
from truetalent.value.replacement.level_request import LevelRequest
from truetalent.value.replacement.linearization import add_linear_rates

# First season -> the customary active roster, by role.
_ROSTER_SPOTS = {
    1871: {"batting": 9, "pitching": 2},
    1882: {"batting": 11, "pitching": 3},
    1892: {"batting": 12, "pitching": 5},
    1910: {"batting": 15, "pitching": 8},
    1946: {"batting": 15, "pitching": 10},
    1990: {"batting": 14, "pitching": 11},
    2005: {"batting": 13, "pitching": 12},
    2020: {"batting": 13, "pitching": 13},
}
# Where teams are unknown or use few players, the cut falls at this share of the population.
_MAXIMUM_ROSTERED_SHARE = 0.75
_MINIMUM_PLAYERS = 5
_PRIOR_TIMES = np.geomspace(10, 10_000, 61)[:, None]
_PROBABILITIES = (np.arange(50) + 0.5) / 50
_NORMAL_SCORES = np.array(list(map(NormalDist().inv_cdf, _PROBABILITIES)))


def _count_roster_spots(role: str, season: int | None, team_count: int, player_count: int) -> int:
    limit = int(_MAXIMUM_ROSTERED_SHARE * player_count)
    era = -1 if season is None else max(bisect(list(_ROSTER_SPOTS), season) - 1, 0)
    return min(team_count * list(_ROSTER_SPOTS.values())[era][role] or limit, limit)


def _fit_normal_prior(rates: FloatArray, times: FloatArray) -> tuple[float, float, float]:
    """Return the prior's mean and size, and the variance of one trial, by profile likelihood."""
    weights = 1 / (1 / _PRIOR_TIMES + 1 / times)
    means = weights @ rates / weights.sum(axis=1)
    variances = (weights * (rates - means[:, None]) ** 2).mean(axis=1).clip(1e-300)
    best = np.argmin(np.log(variances) - np.log(weights).mean(axis=1))
    return means[best], _PRIOR_TIMES[best, 0], variances[best]


def estimate_reserve_talent(
    rates: FloatArray, times: FloatArray, spot_count: int, interval: float
) -> dict[str, float]:
    """Return the talent of the players ranked past `spot_count`, with its interval and bounds."""
    prior_mean, prior_time, trial_variance = _fit_normal_prior(rates, times)
    # Players tied at the cut are all reserves, so that row order does not matter.
    is_reserve = times <= np.sort(times)[-spot_count - 1]
    rates, times = rates[is_reserve], times[is_reserve]
    observed = np.average(rates, weights=times)
    posterior_means = rates + compute_luck_share(times, prior_time) * (prior_mean - rates)
    regressed = np.average(posterior_means, weights=times)
    errors = np.sqrt(trial_variance / times.sum()) * _NORMAL_SCORES
    levels = observed + (regressed - observed) * _PROBABILITIES + errors[:, None]
    lower, upper = np.quantile(levels, [0.5 - interval / 2, 0.5 + interval / 2]).clip(0)
    return {
        "level": max((observed + regressed) / 2, 0.0),
        "lower": lower,
        "upper": upper,
        "reserve_observed": observed,
        "reserve_regressed": regressed,
    }


def estimate_roster_level(request: LevelRequest) -> pl.DataFrame:
    """Return the talent past the last roster spot in each season that has enough players."""
    team_counts = dict(
        request.stints.group_by("season").agg(pl.col("team").drop_nulls().n_unique()).iter_rows()
    )
    rows = []
    for (season,), lines in add_linear_rates(request).group_by("season", maintain_order=True):
        if lines.height >= _MINIMUM_PLAYERS:
            spots = _count_roster_spots(request.role, season, team_counts[season], lines.height)
            rates, times = lines["linear_rate"].to_numpy(), lines["time"].to_numpy()
            level = estimate_reserve_talent(rates, times, spots, request.interval)
            rows.append({"season": season, **level, "roster_spots": spots})
    if not rows:
        raise InsufficientDataError(
            f"The roster level needs {_MINIMUM_PLAYERS} {request.role} lines in a season. "
            "Lower `population_min_trials` or choose the standard level."
        )
    return pl.DataFrame(rows, schema_overrides={"season": pl.Int64})

"""Talent in the minor components of WAR, from a player's neighboring seasons.

A skill's runs per PA follow a first-order autoregression around the league's average.
"""

from collections.abc import Collection
from typing import NamedTuple

import numpy as np
import polars as pl

from truetalent.arrays import FloatArray, IntArray
from truetalent.data.lines import compute_rate, sum_recorded_rows
from truetalent.data.schema import PLAYER_SEASON


class Skill(NamedTuple):
    """A stint's `runs`, the PA that make them half talent, and talent's yearly correlation."""

    runs: pl.Expr
    prior_pa: float
    persistence: float


# From the autocovariances of 1955-2014, which benchmarks/war_constants.py prints.
SKILLS = {
    "baserunning": Skill(pl.col("baserunning_runs"), 510, 0.96),
    "fielding": Skill(pl.col("fielding_runs"), 640, 0.88),
    "pitcher_batting": Skill(pl.when("is_average_separate").then("batting_runs"), 110, 0.97),
}
# More distant seasons add almost nothing to these.
_MAXIMUM_LAG = 8
_PLAYER_STRIDE = 2**20


def list_neighboring_seasons(
    seasons: Collection[int | None], *, look_ahead: bool
) -> set[int | None]:
    """Return `seasons` and the others that their estimates use."""
    lags = range(-_MAXIMUM_LAG, _MAXIMUM_LAG if look_ahead else 0)
    return {season and season + lag + (lag >= 0) for season in seasons for lag in lags} | {*seasons}


def sum_skills(stints: pl.DataFrame) -> pl.DataFrame:
    """Return each player-season's runs in each skill, and the `<skill>_pa` that record it."""
    totals = {}
    for name, skill in SKILLS.items():
        totals[name] = sum_recorded_rows(skill.runs)
        totals[f"{name}_pa"] = (pl.col("pa") * skill.runs.is_not_null()).sum().cast(pl.Float64)
    return stints.group_by(PLAYER_SEASON).agg(**totals)


def _filter_side(
    keys: IntArray, evidence: FloatArray, persistence: float, direction: int
) -> FloatArray:
    """Return the precision, and precision times mean, from the seasons in one `direction`."""
    mean, variance = np.zeros(len(keys)), np.ones(len(keys))
    for lag in range(_MAXIMUM_LAG, 0, -1):
        neighbors = keys + direction * lag
        index = np.searchsorted(keys, neighbors).clip(max=len(keys) - 1)
        weight, total = evidence[:, index] * (keys[index] == neighbors)
        precision = 1 / variance + weight
        mean = persistence * (mean / variance + total) / precision
        variance = 1 + persistence**2 * (1 / precision - 1)
    return np.array([1 / variance, mean / variance])


def estimate_skills(history: pl.DataFrame, *, look_ahead: bool) -> pl.DataFrame:
    """Return `<skill>_rate` per PA and `<skill>_variance` for whole leagues' `sum_skills`."""
    history = history.sort(PLAYER_SEASON)
    key = pl.col("player_id").rle_id().cast(pl.Int64) * _PLAYER_STRIDE
    keys = history.select(key + pl.col("season").fill_null(0)).to_series().to_numpy()
    columns = {}
    for name, (_, prior_pa, persistence) in SKILLS.items():
        runs, pa = pl.col(name), pl.col(f"{name}_pa")
        evidence = history.select(pa, runs.fill_null(0) * (pa > 0)).to_numpy().T / prior_pa
        posterior = evidence + _filter_side(keys, evidence, persistence, -1)
        if look_ahead:
            # Both sides include the prior, whose precision is 1.
            posterior += _filter_side(keys, evidence, persistence, 1) - [[1], [0]]
        # A line's expected squared runs are the talent variance times pa * (pa + prior_pa).
        spread = compute_rate(runs**2, pa * (pa + prior_pa)).over("season")
        columns[f"{name}_rate"] = pl.lit(posterior[1] / posterior[0])
        columns[f"{name}_variance"] = spread / pl.lit(posterior[0])
    return history.select(*PLAYER_SEASON, **columns)

"""Playing time in a league whose players leave at another rate than the major leagues' do."""

from dataclasses import replace

import numpy as np
import polars as pl

from truetalent.data.lines import MAIN_GROUP
from truetalent.projection.forecast import HISTORY_SEASON_COUNT, Forecast
from truetalent.projection.playing_time import SHORT_SEASON
from truetalent.roles import PLAYING_TIME
from truetalent.stats.player_seasons import PlayerSeasons

# The share of a major-league season's playing time that goes to the season before's players.
_DEFAULT_RETENTION = {"batting": 0.92, "pitching": 0.88}
# One season measures a league's retention to about this, so a smaller correction is noise.
_TOLERANCE = 0.025
# A file in which nobody has under this share of the leader's time omits the part-time players.
_QUALIFYING_SHARE = 0.15
# A correction falls on a player in proportion to this power of his shortfall from full time.
_PART_TIME_POWER = {"batting": 1.5, "pitching": 0}
_NEWTON_STEP_COUNT = 12


def is_fitted_league(recent: PlayerSeasons) -> bool:
    """Return whether `recent` is a full history of the leagues that playing time was fitted to."""
    if recent.dataset.is_builtin:
        return bool(recent.frame["league_group"][0] == MAIN_GROUP)
    has_history = recent.frame["season"].n_unique() >= HISTORY_SEASON_COUNT
    return has_history and {"AL", "NL"} <= set(recent.frame["league"].unique())


def rescale_playing_time(forecast: Forecast, recent: PlayerSeasons) -> Forecast:
    """Scale a whole league's `forecast` to the share of time that its returning players get."""
    role, time = recent.role, pl.col(PLAYING_TIME[recent.role])
    is_returning = pl.col("season") > pl.col("season").min().over("player_id")
    seasons = (
        recent.frame.filter(time > 0)
        .with_columns(is_returning=is_returning)
        .group_by("season")
        .agg(
            total=time.sum(),
            returning=time.filter("is_returning").sum(),
            spread=time.min() / time.max(),
        )
        .sort("season")
    )
    projected = forecast.players["playing_time"].sum()
    if seasons.is_empty() or not projected:
        return forecast
    totals, returning = (seasons[name].to_numpy() for name in ("total", "returning"))
    total = totals[totals >= SHORT_SEASON * totals.max()][-1]
    if returning[-1]:
        factor = returning[-1] / totals[-1] * total / projected
    else:
        factor = min(_DEFAULT_RETENTION[role] * total / projected, 1)
    if seasons["spread"][-1] > _QUALIFYING_SHARE:
        # Absence from a list of qualifiers is not absence from the league.
        factor = max(factor, 1)
    if abs(factor - 1) < _TOLERANCE:
        return forecast
    times, limit = (
        forecast.players["playing_time"].to_numpy(),
        recent.frame.select(time.max()).item(),
    )
    exponents = (1 - times / limit).clip(0.1) ** _PART_TIME_POWER[role]
    for _ in range(_NEWTON_STEP_COUNT):
        step = (factor * projected - times.sum()) / (times @ exponents)
        times = times * np.exp(np.clip(step, -2, 2) * exponents)
    times = times.clip(1, limit)
    return replace(forecast, players=forecast.players.with_columns(playing_time=times))

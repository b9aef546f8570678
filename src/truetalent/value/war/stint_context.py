"""Stints with the context that their value depends on: role, park, position and fielding."""

import polars as pl

from truetalent.data.dataset import Dataset
from truetalent.data.lines import (
    Seasons,
    compute_weighted_mean,
    join_left,
    select_stints,
    sum_recorded_rows,
)
from truetalent.data.schema import PLAYER_SEASON
from truetalent.roles import PLAYING_TIME
from truetalent.stats.parks import add_park_factors, add_retrospective_park_factors
from truetalent.value.replacement.standard import select_role_stints
from truetalent.value.war.fielding import add_fielding_runs
from truetalent.value.war.pitcher_roles import add_pitcher_roles
from truetalent.value.war.positions import add_position_rates

_CONTEXT_RATES = {
    "batting": ("park_factor", "position_rate"),
    "pitching": ("park_factor", "starter_share", "leverage"),
}


def load_stints(
    dataset: Dataset, role: str, seasons: Seasons, *, is_forecast: bool = False
) -> pl.DataFrame:
    """Return flagged stints with `park_factor` and, for batting, position and fielding.

    For a forecast, the park factors use no later season.
    """

    def add_parks(stints: pl.DataFrame, stint_role: str) -> pl.DataFrame:
        if is_forecast:
            return add_park_factors(dataset, stints)
        return add_retrospective_park_factors(dataset, stints, stint_role)

    stints = add_parks(select_role_stints(dataset, role, seasons), role)
    if role == "pitching":
        return add_pitcher_roles(stints)
    pitching = add_parks(select_stints(dataset, "pitching", seasons), "pitching")
    return add_fielding_runs(
        dataset, add_position_rates(dataset, stints, seasons), pitching, seasons
    )


def carry_positions(stints: pl.DataFrame, league_stints: pl.DataFrame, season: int) -> pl.DataFrame:
    """Fill `position_rate` in `season`, which is in progress, from the season before."""
    previous = (
        league_stints.filter(season=season - 1)
        .group_by("player_id", pl.col("season") + 1)
        .agg(_rate=compute_weighted_mean(pl.col("position_rate"), pl.col("pa")))
    )
    filled = pl.col("position_rate").fill_null(pl.col("_rate"))
    return join_left(stints, previous, PLAYER_SEASON).with_columns(filled).drop("_rate")


def copy_context(stints: pl.DataFrame, league_stints: pl.DataFrame, role: str) -> pl.DataFrame:
    """Give `stints` the league's context for the same player-season, and team if it has that."""
    time, rates = pl.col(PLAYING_TIME[role]), _CONTEXT_RATES[role]
    context = {name: compute_weighted_mean(pl.col(name), time) for name in rates}
    copies = {name: pl.col(f"_{name}") for name in rates}
    if role == "batting":
        context["raw_fielding_runs"] = sum_recorded_rows(pl.col("raw_fielding_runs"))
        copies["raw_fielding_runs"] = pl.col("_raw_fielding_runs") * (
            (time / pl.col("_time")).fill_nan(1).clip(0, 1)
        )
    for keys in (PLAYER_SEASON, [*PLAYER_SEASON, "team"]):
        known = league_stints.group_by(keys).agg(
            *(value.alias(f"_{name}") for name, value in context.items()), _time=time.sum()
        )
        stints = (
            join_left(stints, known, keys)
            .with_columns(
                value.fill_null(pl.col(name)).alias(name) for name, value in copies.items()
            )
            .select(stints.columns)
        )
    return stints

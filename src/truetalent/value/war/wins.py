"""Wins above replacement: valued stints summed into player-seasons."""

from collections.abc import Mapping

import polars as pl

from truetalent.data.lines import sum_recorded_rows
from truetalent.data.schema import PLAYER_SEASON
from truetalent.roles import PLAYING_TIME
from truetalent.value.war.runs import COMPONENTS, sum_recorded_columns

ABOVE_AVERAGE_COLUMNS = (*COMPONENTS["batting"], *COMPONENTS["pitching"])
RUN_COLUMNS = (*ABOVE_AVERAGE_COLUMNS, "replacement_runs")


def build_war_column(role: str) -> pl.Expr:
    """Return the wins above replacement of a line from `add_runs`."""
    runs = pl.sum_horizontal(COMPONENTS[role]) + pl.col("replacement_runs")
    return runs / pl.col("runs_per_win")


def sum_stints(valued: Mapping[str, pl.DataFrame]) -> pl.DataFrame:
    """Sum each role's valued stints into one row per player-season, with `<role>_war`.

    A role that the data has and a player did not fill adds zero runs.
    """
    stints = pl.concat(
        (
            rows.select(
                *PLAYER_SEASON,
                *(PLAYING_TIME[role], *COMPONENTS[role], "replacement_runs", "runs_per_win"),
                build_war_column(role).alias(f"{role}_war"),
            )
            for role, rows in valued.items()
        ),
        how="diagonal",
    )
    names = [*PLAYING_TIME.values(), *RUN_COLUMNS, "batting_war", "pitching_war"]
    absent = (pl.lit(None, pl.Float64).alias(name) for name in names if name not in stints.columns)
    rows = (
        stints.with_columns(absent)
        .group_by(PLAYER_SEASON)
        .agg(
            *(sum_recorded_rows(pl.col(name)).alias(name) for name in names),
            pl.mean("runs_per_win"),
        )
        .with_columns(
            war=sum_recorded_columns("batting_war", "pitching_war"),
            runs_above_average=sum_recorded_columns(*ABOVE_AVERAGE_COLUMNS),
        )
    )
    return rows.with_columns(
        pl.when(pl.col(PLAYING_TIME[role]).is_null() & (pl.col(name).count().over("season") > 0))
        .then(0)
        .otherwise(name)
        .alias(name)
        for role in valued
        for name in COMPONENTS[role]
    ).with_columns(pl.col(PLAYING_TIME.values()).cast(pl.Int64))

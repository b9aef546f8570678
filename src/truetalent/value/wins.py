"""Wins above replacement: valued stints summed into player-seasons and careers."""

from collections.abc import Mapping

import polars as pl

from truetalent.lines import PLAYER_SEASON
from truetalent.schema import PLAYING_TIME
from truetalent.stats.environment import compute_rate
from truetalent.value.runs import COMPONENTS, sum_recorded

ABOVE_AVERAGE_COLUMNS = (*COMPONENTS["batting"], *COMPONENTS["pitching"])
RUN_COLUMNS = (*ABOVE_AVERAGE_COLUMNS, "replacement_runs")
# Plate appearances of average play to regress by; these best predict the next season in 1955-2014.
PRIOR_PA = {"baserunning_runs": 600, "fielding_runs": 800}
# The talent errors of a player's seasons n years apart correlate at this to the power n, which is
# about the weight that the multi-season method gives a regular's earlier seasons.
_ERROR_CORRELATION = 0.6


def aggregate_recorded(name: str) -> pl.Expr:
    """Aggregate the sum of a column; null if every value is null."""
    return pl.when(pl.col(name).count() > 0).then(pl.sum(name)).alias(name)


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
        .agg(*map(aggregate_recorded, names), pl.mean("runs_per_win"))
        .with_columns(
            war=sum_recorded("batting_war", "pitching_war"),
            runs_above_average=sum_recorded(*ABOVE_AVERAGE_COLUMNS),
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


def add_regressed_runs(rows: pl.DataFrame) -> pl.DataFrame:
    """Add the `luck_runs` in whole leagues' baserunning and fielding, and their `luck_variance`."""
    pa, lucks, variances = pl.col("pa").cast(pl.Float64), [], []
    for name, prior_pa in PRIOR_PA.items():
        runs, luck_share = pl.col(name), prior_pa / (pa + prior_pa)
        # A line's expected squared runs are the talent variance times pa * (pa + prior_pa).
        talent_variance = compute_rate(runs**2, pa * (pa + prior_pa)).over("season")
        lucks.append(luck_share * runs)
        variances.append(luck_share * pa**2 * talent_variance)
    return rows.with_columns(
        luck_runs=pl.sum_horizontal(lucks), luck_variance=pl.sum_horizontal(variances)
    )


def compute_career_deviations(rows: pl.DataFrame) -> pl.DataFrame:
    """Return the standard deviation `talent_war_sd` of each player's sum over seasons."""
    seasons = rows.select("player_id", pl.col("season").fill_null(0), "talent_war_sd")
    lag = (pl.col("season") - pl.col("season_right")).abs()
    covariance = pl.col("talent_war_sd") * pl.col("talent_war_sd_right") * _ERROR_CORRELATION**lag
    return (
        seasons.drop_nulls("talent_war_sd")
        .join(seasons, on="player_id", maintain_order="left_right")
        .select("player_id", covariance=covariance)
        .group_by("player_id")
        .agg(talent_war_sd=pl.sum("covariance").sqrt())
    )

"""Career totals of WAR."""

import polars as pl

from truetalent.data.lines import join_distinct, sum_recorded_rows
from truetalent.data.schema import EXTERNAL_IDENTIFIERS
from truetalent.value.war.salaries import compute_cost_per_win
from truetalent.value.war.skills import SKILLS
from truetalent.value.war.valuation import WAR_COLUMNS, add_talent_bounds
from truetalent.value.war.wins import RUN_COLUMNS

# The talent errors of a player's seasons n years apart correlate at this to the power n, which
# gives a long career about the error of its whole sample.
_ERROR_CORRELATION = 0.6
# What box scores miss is mostly a skill too.
_MEASUREMENT_CORRELATION = SKILLS["fielding"].persistence
_SUMMED_COLUMNS = (
    *("pa", "outs", "bf", *RUN_COLUMNS, "runs_above_average", "batting_war", "pitching_war"),
    *("war", "talent_war", "salary", "marginal_salary"),
)


def _compute_career_deviations(rows: pl.DataFrame) -> pl.DataFrame:
    """Return the standard deviation `talent_war_sd` of each player's sum over seasons."""
    rate_error = (pl.col("talent_war_sd") ** 2 - pl.col("measurement_error") ** 2).clip(0).sqrt()
    seasons = rows.drop_nulls("talent_war_sd").select(
        "player_id", pl.col("season").fill_null(0), "measurement_error", rate_error=rate_error
    )
    lag = (pl.col("season") - pl.col("season_right")).abs()
    correlations = {
        "rate_error": _ERROR_CORRELATION,
        "measurement_error": _MEASUREMENT_CORRELATION,
    }
    covariance = pl.sum_horizontal(
        pl.col(name) * pl.col(f"{name}_right") * correlation**lag
        for name, correlation in correlations.items()
    )
    return (
        seasons.join(seasons, on="player_id", maintain_order="left_right")
        .select("player_id", covariance=covariance)
        .group_by("player_id")
        .agg(talent_war_sd=pl.sum("covariance").sqrt())
    )


def select_war_peaks(rows: pl.DataFrame, length: int) -> pl.DataFrame:
    """Keep the `length` consecutive seasons of each player that have the most WAR."""
    year = pl.col("season").fill_null(0)
    value = pl.coalesce("war", "runs_above_average", 0)
    totals = value.rolling_sum_by(year, f"{length}i").over("player_id")
    # A window that starts before his first season would drop his poor early ones.
    is_full = year >= pl.min_horizontal(year.min() + length - 1, year.max()).over("player_id")
    last = year.get(pl.col("_total").arg_max()).over("player_id")
    rows = rows.with_columns(_total=pl.when(is_full).then(totals))
    return rows.filter(year.is_between(last - length, last, closed="right")).drop("_total")


def sum_careers(rows: pl.DataFrame, interval: float) -> pl.DataFrame:
    """Sum each player's seasons. `season` is his last, and `position` his most frequent."""
    runs_per_win = (pl.col("runs_above_average") + pl.col("replacement_runs")) / pl.col("war")
    careers = rows.group_by("player_id").agg(
        pl.last("name", "season", "age", *EXTERNAL_IDENTIFIERS),
        *(join_distinct(pl.col(name)).alias(name) for name in ("team", "league")),
        pl.col("position").drop_nulls().mode().min(),
        *(sum_recorded_rows(pl.col(name)).alias(name) for name in _SUMMED_COLUMNS),
        pl.mean("runs_per_win"),
        first_season=pl.first("season"),
        season_count=pl.len().cast(pl.Int64),
        cost_per_win=compute_cost_per_win(),
    )
    careers = careers.join(
        _compute_career_deviations(rows), on="player_id", how="left"
    ).with_columns(
        # The quotient keeps the components summing to `war`.
        runs_per_win=pl.when(pl.col("war") != 0).then(runs_per_win).otherwise("runs_per_win"),
    )
    return add_talent_bounds(careers, interval).select(*WAR_COLUMNS, "first_season", "season_count")

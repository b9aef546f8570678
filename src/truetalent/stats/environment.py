"""Each season's and league group's run environment, derived from its own lines."""

import polars as pl

from truetalent.lines import Seasons, select_stints
from truetalent.schema import Dataset
from truetalent.stats.base_runs import compute_base_runs, derive_linear_weights, solve_advancement
from truetalent.stats.columns import build_column, get_input_column
from truetalent.stats.registry import STATS, Line

ENVIRONMENT_KEYS = ["season", "league_group"]
_WOBA_EVENTS = ("bb", "hbp", "1b", "2b", "3b", "hr")
_BATTING_TOTALS = ("pa", "ab", "r", "h", "doubles", "triples", "hr", "bb", "ibb", "hbp", "sf", "sh")


def _sum_recorded(name: str) -> pl.Expr:
    column = get_input_column(name)
    return pl.when(column.count() > 0).then(column.sum()).cast(pl.Float64).alias(name)


def derive_batting_environment(stints: pl.DataFrame) -> pl.DataFrame:
    """Return linear weights and wOBA constants, scaled so that league wOBA equals league OBP."""
    line = Line(pl.col)
    unscaled = {
        f"w_{event}": pl.col(f"runs_{event}") - pl.col("runs_out") for event in _WOBA_EVENTS
    }
    woba = STATS["batting"]["woba"].formula(line)
    league_woba = (line.times_on_base - line.ibb) / line.woba_trials
    return (
        stints.lazy()
        .group_by(ENVIRONMENT_KEYS)
        .agg(map(_sum_recorded, _BATTING_TOTALS))
        .with_columns(advancement=solve_advancement(line))
        .with_columns(**derive_linear_weights(line), runs_per_pa=compute_base_runs(line) / line.pa)
        .with_columns(**unscaled)
        .with_columns(league_woba=league_woba, woba_scale=league_woba / woba)
        .with_columns(pl.col(*unscaled) * pl.col("woba_scale"))
        .with_columns(batter_woba="league_woba", batter_runs_per_pa="runs_per_pa")
        .drop(_BATTING_TOTALS)
        .fill_nan(None)
        .collect()
    )


def derive_pitching_environment(stints: pl.DataFrame) -> pl.DataFrame:
    """Return league ERA, runs allowed per nine innings, the FIP constant and runs per win."""

    def compute_rate(numerator: pl.Expr) -> pl.Expr:
        return 27 * numerator.sum() / (pl.col("outs") * numerator.is_not_null()).sum()

    era = compute_rate(pl.coalesce("er", "r"))
    ra9 = compute_rate(pl.coalesce("r", "er"))
    fip_rate = compute_rate(build_column(lambda x: x.fip_runs)) / 9
    return (
        stints.group_by(ENVIRONMENT_KEYS)
        .agg(league_era=era, league_ra9=ra9, fip_constant=era - fip_rate)
        .with_columns(runs_per_win=1.5 * pl.col("league_ra9") + 3)
        .fill_nan(None)
    )


def derive_environment(dataset: Dataset, role: str, seasons: Seasons = None) -> pl.DataFrame:
    """Return the role's constants, one row per season and league group."""
    derive = derive_batting_environment if role == "batting" else derive_pitching_environment
    return derive(select_stints(dataset, role, seasons))


def add_environment(lines: pl.DataFrame, environment: pl.DataFrame) -> pl.DataFrame:
    """Join each line to its season's and league group's constants."""
    return lines.join(
        environment, on=ENVIRONMENT_KEYS, how="left", nulls_equal=True, maintain_order="left"
    )

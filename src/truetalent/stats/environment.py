"""Each season's and league group's run environment, derived from its own lines."""

import polars as pl

from truetalent.data.dataset import Dataset, memoize
from truetalent.data.lines import (
    add_role_flags,
    compute_rate,
    compute_weighted_mean,
    join_left,
    select_stints,
)
from truetalent.roles import COUNTS, PLAYING_TIME
from truetalent.stats.base_runs import compute_base_runs, derive_linear_weights, solve_advancement
from truetalent.stats.columns import build_column, build_stat_column, get_input_column
from truetalent.stats.formulas import WOBA_COUNTS, Line
from truetalent.stats.registry import STATS

ENVIRONMENT_KEYS = ["season", "league_group"]
_WOBA_EVENTS = ("bb", "hbp", "1b", "2b", "3b", "hr")
_WOBA = STATS["batting"]["woba"]
# Base Runs is undefined without runners or outs. Totals with fewer than `_MINIMUM_EVENTS` of
# either are padded, in proportion to the shortfall, with this generic line.
_PADDING = {
    "pa": 330, "ab": 300, "r": 38, "h": 78, "doubles": 15, "triples": 2, "hr": 8, "bb": 30,
    "ibb": 0, "hbp": 0, "sf": 0, "sh": 0,
}  # fmt: skip
_MINIMUM_EVENTS = 100


def compute_runs_per_win(runs_per_nine_innings: pl.Expr) -> pl.Expr:
    """Return Tom Tango's approximation of the runs that add one win."""
    return 1.5 * runs_per_nine_innings + 3


def _sum_batting_totals(stints: pl.DataFrame) -> pl.DataFrame:
    """Sum the stints that record every count of wOBA, and pad small totals."""
    is_complete = pl.all_horizontal(pl.col(WOBA_COUNTS).is_not_null())
    line = Line(pl.col)
    event_count = pl.min_horizontal(line.times_on_base - line.hr, line.ab - line.h)
    shortfall = (1 - event_count / _MINIMUM_EVENTS).clip(0, 1)
    return (
        stints.lazy()
        .select(
            *ENVIRONMENT_KEYS,
            *(pl.when(is_complete).then(get_input_column(name)).alias(name) for name in _PADDING),
        )
        .with_columns(pl.col("pa").fill_null(line.obp_trials + line.sh))
        .group_by(ENVIRONMENT_KEYS)
        .agg(pl.exclude("r").sum(), r=compute_rate(line.r, line.pa) * line.pa.sum())
        .with_columns(pl.col(name) + shortfall * count for name, count in _PADDING.items())
        .with_columns(advancement=solve_advancement(line))
        .collect()
    )


def _derive_weights(totals: pl.DataFrame) -> pl.DataFrame:
    # Planning these formulas as Polars expressions takes 100 ms.
    values = {column.name: column.to_numpy() for column in totals.drop(ENVIRONMENT_KEYS)}
    line = Line(values.__getitem__)
    weights = derive_linear_weights(line)
    values |= {f"w_{name}": weights[f"runs_{name}"] - weights["runs_out"] for name in _WOBA_EVENTS}
    scale = (line.times_on_base - line.ibb) / line.woba_points
    runs = compute_base_runs(line)
    return totals.select(
        *ENVIRONMENT_KEYS,
        "advancement",
        **weights,
        **{f"w_{name}": scale * values[f"w_{name}"] for name in _WOBA_EVENTS},
        woba_scale=scale,
        runs_per_pa=runs / line.pa,
        runs_per_out=runs / line.batting_outs,
    )


def _derive_league_woba(stints: pl.DataFrame, weights: pl.DataFrame) -> pl.DataFrame:
    woba, trials = build_stat_column(_WOBA), build_column(_WOBA.trials).fill_null(pl.col("pa"))
    is_batter = pl.col("is_in_role") if "is_in_role" in stints.columns else pl.lit(True)
    return (
        stints.lazy()
        .join(weights.lazy(), on=ENVIRONMENT_KEYS, nulls_equal=True, maintain_order="left")
        .select(*ENVIRONMENT_KEYS, woba=woba, trials=trials, batter_trials=trials * is_batter)
        .group_by(ENVIRONMENT_KEYS)
        .agg(
            league_woba=compute_weighted_mean(pl.col("woba"), pl.col("trials")),
            batter_woba=compute_weighted_mean(pl.col("woba"), pl.col("batter_trials")),
        )
        .with_columns(pl.col("batter_woba").fill_null(pl.col("league_woba")))
        .collect()
    )


def derive_batting_environment(stints: pl.DataFrame) -> pl.DataFrame:
    """Return linear weights and wOBA constants, scaled so that league wOBA equals league OBP.

    The `batter_` constants exclude the stints whose optional `is_in_role` column is false.
    """
    line = Line(pl.col)
    weights = _derive_weights(_sum_batting_totals(stints))
    return add_environment(weights, _derive_league_woba(stints, weights)).with_columns(
        batter_runs_per_pa=line.runs_per_pa
        + (line.batter_woba - line.league_woba) / line.woba_scale
    )


def derive_pitching_environment(stints: pl.DataFrame) -> pl.DataFrame:
    """Return league ERA, runs allowed per nine innings, the FIP constant and runs per win."""
    outs = pl.col("outs")
    era = 27 * compute_rate(pl.coalesce("er", "r"), outs)
    ra9 = 27 * compute_rate(pl.coalesce("r", "er"), outs)
    fip_rate = 3 * compute_rate(build_column(lambda x: x.fip_runs), outs)
    return (
        stints.group_by(ENVIRONMENT_KEYS)
        .agg(league_era=era, league_ra9=ra9, fip_constant=era - fip_rate)
        .with_columns(runs_per_win=compute_runs_per_win(pl.col("league_ra9")))
    )


@memoize
def derive_environment(
    dataset: Dataset, role: str, seasons: tuple[int | None, ...] | None = None
) -> pl.DataFrame:
    """Return the role's constants, one row per season and league group.

    A season in progress may list only a few players, so it has the constants of the one before.
    """
    stints = select_stints(dataset.get_imputed(), role, seasons)
    partial_season = dataset.season_in_progress
    if partial_season is None or partial_season not in stints["season"]:
        return _derive_constants(dataset, role, stints)
    previous = dataset.get_table(role).filter(pl.col("season") < partial_season)["season"]
    carried = _derive_constants(dataset, role, select_stints(dataset, role, [*previous.top_k(1)]))
    return pl.concat(
        [
            carried.with_columns(season=pl.lit(partial_season, pl.Int64)),
            _derive_constants(dataset, role, stints),
        ]
    ).unique(ENVIRONMENT_KEYS, keep="first", maintain_order=True)


def _derive_constants(dataset: Dataset, role: str, stints: pl.DataFrame) -> pl.DataFrame:
    """Return the role's environment, with `league_<count>` per unit of playing time."""
    time = pl.col(PLAYING_TIME[role])
    if role == "pitching":
        environment = derive_pitching_environment(stints)
    else:
        stints = add_role_flags(dataset, stints, role)
        environment = derive_batting_environment(stints)
        time = pl.when(pl.col("is_in_role") | ~pl.col("is_in_role").any()).then(time)
    rates = {f"league_{name}": compute_rate(get_input_column(name), time) for name in COUNTS[role]}
    return add_environment(environment, stints.group_by(ENVIRONMENT_KEYS).agg(**rates))


def add_environment(lines: pl.DataFrame, environment: pl.DataFrame) -> pl.DataFrame:
    """Join each line to its season's and league group's constants."""
    return join_left(lines, environment, ENVIRONMENT_KEYS)

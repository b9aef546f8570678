"""A player's seasons combined into one line: his career, or his peak."""

from collections.abc import Collection

import polars as pl

from truetalent.data.lines import compute_weighted_mean, join_distinct, sum_recorded_rows
from truetalent.data.schema import EXTERNAL_IDENTIFIERS
from truetalent.roles import COUNTS, EVENT_COUNTS, OPTIONAL_COUNTS, PLAYING_TIME
from truetalent.stats.columns import add_stats, build_column, build_stat_column
from truetalent.stats.registry import CONSTANTS, STATS, Stat

# Seasons outside the default leagues form a second line, as they do within a season.
CAREER_KEYS = ["player_id", "is_default_league"]
CAREER_COLUMNS = ("first_season", "season_count")
MAXIMUM_PEAK = 100
# A rate's peak needs this share of the trials of the player's fullest run of seasons.
_PEAK_TRIAL_SHARE = 0.5


def describe_span(career: bool, peak: int | None) -> str:
    """Return which seasons each line combines, or "" if it is one season."""
    if peak:
        return "best season" if peak == 1 else f"best {peak} consecutive seasons"
    return "careers" if career else ""


def _aggregate_inputs(role: str, names: Collection[str]) -> dict[str, pl.Expr]:
    """Return the sums of the counts among `names`, and the means of the constants."""
    time = pl.coalesce(PLAYING_TIME[role], "ab" if role == "batting" else "bf", 0)
    inputs: dict[str, pl.Expr] = {}
    for name in names:
        column = pl.col(name)
        if name in COUNTS[role]:
            # A partial sum would count an unrecorded season as zero.
            is_complete = ~(column.is_null() & (time > 0)).any() | (name in OPTIONAL_COUNTS)
            inputs[name] = pl.when(is_complete).then(sum_recorded_rows(column))
        else:
            inputs[name] = compute_weighted_mean(column, time).fill_null(column.mean())
    if "w_bb" in names:
        # Each season has its own wOBA weights. Without one of them, `reported_woba` stands in.
        trials = build_column(STATS[role]["woba"].trials).fill_null(time)
        inputs["reported_woba"] = compute_weighted_mean(pl.col("woba"), trials)
        inputs["w_bb"] = pl.lit(None, pl.Float64)
    return inputs


def combine_seasons(lines: pl.DataFrame, role: str, **aggregates: pl.Expr) -> pl.DataFrame:
    """Return one line per career, with `aggregates`. Its `season` and `age` are the last."""
    careers = (
        lines.sort("season", maintain_order=True)
        .group_by(CAREER_KEYS, maintain_order=True)
        .agg(
            pl.last("name", "season", "age", "league_group", *EXTERNAL_IDENTIFIERS),
            *(join_distinct(pl.col(name)).alias(name) for name in ("team", "league")),
            pl.col("position").drop_nulls().mode().min(),
            pl.any("is_in_role"),
            first_season=pl.first("season"),
            season_count=pl.col("season").n_unique().cast(pl.Int64),
            **_aggregate_inputs(role, (*COUNTS[role], *CONSTANTS[role], "park_factor")),
            **aggregates,
        )
    )
    return add_stats(careers, role)


def select_peaks(
    lines: pl.DataFrame, stat: Stat, season_count: int, base_value: pl.Expr | None = None
) -> pl.DataFrame:
    """Return the lines of each career's best `season_count` consecutive years in `stat`.

    `base_value` aggregates a value of the base stat that replaces the observed one.
    """
    season, start = pl.col("season").fill_null(0), pl.col("_start")
    first = season.min().over(CAREER_KEYS)
    last = pl.max_horizontal(first, season.max().over(CAREER_KEYS) - season_count + 1)
    starts = pl.int_ranges(
        pl.max_horizontal(first, season - season_count + 1), pl.min_horizontal(last, season) + 1
    )
    windows = lines.lazy().with_columns(_start=starts).explode("_start", empty_as_null=False)
    # Unrecorded batters faced are estimated from other counts.
    inputs = _aggregate_inputs(
        stat.role, {*stat.inputs, *stat.base_stat.inputs, *EVENT_COUNTS[stat.role]}
    )
    value, trials = build_stat_column(stat), build_column(stat.base_stat.trials)
    if base_value is not None:
        inputs["_value"] = base_value
        value = build_stat_column(stat, pl.col("_value")) if stat.base else pl.col("_value")
    is_full = trials >= _PEAK_TRIAL_SHARE * trials.max().over(CAREER_KEYS)
    best = (
        windows.group_by(*CAREER_KEYS, start)
        .agg(**inputs)
        .with_columns(_rank=pl.when(is_full).then(-value if stat.higher_is_better else value))
        .sort("_rank", start, nulls_last=True)
        .unique(CAREER_KEYS, keep="first")
        .select(*CAREER_KEYS, start)
        .collect()
    )
    peaks = lines.join(best, on=CAREER_KEYS, maintain_order="left")
    return peaks.filter((season - start).is_between(0, season_count - 1)).drop("_start")

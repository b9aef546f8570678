"""Walk-forward projections joined to outcomes, and their scores."""

from collections.abc import Sequence
from itertools import pairwise

import polars as pl

from truetalent.projection.lines import Projection
from truetalent.projection.scoring import (
    SCORED_STATS,
    build_scored_rate,
    compute_rmse,
    match_outcomes,
)
from truetalent.readers.lookup import normalize_name
from truetalent.schema import PLAYING_TIME

PLAYER_SEASON = ["player_id", "season"]
# Playing time is scored in PA or innings.
_UNITS = {"batting": 1, "pitching": 3}
_BAND_LIMITS = {"batting": (20, 100, 300, 500), "pitching": (5, 20, 50, 100)}
CALIBRATION_LEVELS = (0.2, 0.4, 0.6, 0.8, 0.9, 0.95)


def _test_coverage(projection: Projection, actual: pl.DataFrame, interval: float) -> pl.Series:
    stat = SCORED_STATS[projection.league.role]
    lower, upper = (
        pl.Series(bound, nan_to_null=True) for bound in projection.compute_bounds(stat, interval)
    )
    return (actual[stat] >= lower) & (actual[stat] <= upper)


def tabulate_projection(
    projection: Projection, outcomes: pl.DataFrame, interval: float
) -> pl.DataFrame:
    """Return each projected player's `rate` and `playing_time` beside `actual` and `weight`.

    `is_covered` tests the interval at the actual playing time; `coverage` has each of
    `CALIBRATION_LEVELS`. A player who did not play has a weight of 0.
    """
    role = projection.league.role
    matched, actual = match_outcomes(projection, outcomes)
    playing_time = pl.col(PLAYING_TIME[role]).fill_null(0) / _UNITS[role]
    return pl.concat(
        [
            projection.lines.select(
                *PLAYER_SEASON,
                "name",
                "bbref_id",
                is_in_role="is_batter" if role == "batting" else "is_pitcher",
                rate=build_scored_rate(role),
                playing_time=playing_time,
            ),
            actual.select(actual=build_scored_rate(role), weight=playing_time),
            pl.select(
                is_covered=_test_coverage(matched, actual, interval),
                coverage=pl.concat_list(
                    [_test_coverage(matched, actual, level) for level in CALIBRATION_LEVELS]
                ),
            ),
        ],
        how="horizontal_extend",
    )


def match_external(external: pl.DataFrame, scored: pl.DataFrame) -> pl.DataFrame:
    """Return one system's projections of the `scored` players, by identifier, else unique name."""
    key = normalize_name(pl.col("name")).alias("key")
    players = scored.select(*PLAYER_SEASON, "bbref_id", key)
    external = external.select("season", "rate", "playing_time", key, source_id="player_id")
    matches = []
    for left, right in (("source_id", "player_id"), ("source_id", "bbref_id"), ("key", "key")):
        external_keys, player_keys = [left, "season"], [right, "season"]
        matches.append(
            external.filter(pl.struct(external_keys).is_unique())
            .join(
                players.filter(pl.struct(player_keys).is_unique()),
                left_on=external_keys,
                right_on=player_keys,
                coalesce=False,
            )
            .select(*PLAYER_SEASON, "rate", "playing_time")
        )
    # Most of a file's identifiers are of one kind, which therefore takes precedence.
    matches[:2] = sorted(matches[:2], key=len, reverse=True)
    return pl.concat(matches).unique(PLAYER_SEASON, keep="first", maintain_order=True)


def score_rates(rows: pl.DataFrame, keys: Sequence[str]) -> pl.DataFrame:
    """Score `rate` within `keys`, against the `marcel` and `default` rates of the same rows."""
    return pl.concat(
        part.select(
            pl.first(*keys),
            player_count=pl.len(),
            rmse=compute_rmse("rate"),
            marcel_ratio=compute_rmse("rate") / compute_rmse("marcel"),
            coverage=pl.col("is_covered").mean(),
            default_ratio=compute_rmse("default") / compute_rmse("marcel"),
        )
        for part in rows.partition_by(keys)
    ).fill_nan(None)


def score_playing_time(rows: pl.DataFrame, keys: Sequence[str]) -> pl.DataFrame:
    """Score `playing_time` within `keys`, counting those who did not play as 0."""
    rmse, marcel = (
        ((pl.col(name) - pl.col("weight")) ** 2).mean().sqrt()
        for name in ("playing_time", "marcel_playing_time")
    )
    return (
        rows.group_by(keys, maintain_order=True)
        .agg(player_count=pl.len(), rmse=rmse, marcel_ratio=rmse / marcel)
        .fill_nan(None)
    )


def score_bands(rows: pl.DataFrame, role: str) -> pl.DataFrame:
    """Return the coverage of the intervals in bands of actual playing time."""
    limits = _BAND_LIMITS[role]
    labels = [
        f"up to {limits[0]}",
        *(f"{low}-{high}" for low, high in pairwise(limits)),
        f"over {limits[-1]}",
    ]
    levels = (pl.col("coverage").list.get(index).mean() for index in range(len(CALIBRATION_LEVELS)))
    return (
        rows.drop_nulls("is_covered")
        .sort("weight")
        .group_by(
            band=pl.col("weight").cut(limits, labels=labels).cast(pl.String), maintain_order=True
        )
        .agg(
            player_count=pl.len(),
            coverage=pl.col("is_covered").mean(),
            levels=pl.concat_list(levels),
        )
    )

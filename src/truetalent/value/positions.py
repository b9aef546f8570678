"""The position adjustment."""

import polars as pl

from truetalent.lines import Seasons, select_stints
from truetalent.schema import FIELD_POSITIONS, Dataset

STINT_KEYS = ["player_id", "season", "team", "league"]
# Tom Tango's runs per 162 games. "OF" and "IF" are the means of their positions.
_POSITION_RUNS = {
    "C": 12.5, "1B": -12.5, "2B": 2.5, "3B": 2.5, "SS": 7.5,
    "LF": -7.5, "CF": 2.5, "RF": -7.5, "DH": -17.5, "OF": -12.5 / 3, "IF": 0.0,
}  # fmt: skip
_FULL_SEASON_PA = 680
# A game at no position is a pinch hitter's: one plate appearance of the usual four.
_PINCH_HIT_WEIGHT = 0.25


def get_position_rate(position: pl.Expr) -> pl.Expr:
    """Return a position's runs per plate appearance, null for an unknown position."""
    runs = position.replace_strict(_POSITION_RUNS, default=None, return_dtype=pl.Float64)
    return runs / _FULL_SEASON_PA


def add_position_rates(dataset: Dataset, stints: pl.DataFrame, seasons: Seasons) -> pl.DataFrame:
    """Add `position_rate` from games by position, else `position`, and `center_field_share`."""
    games = {name: pl.col(f"g_{name.lower()}").fill_null(0) for name in FIELD_POSITIONS}
    position_games = pl.sum_horizontal(games.values())
    pinch_hit_games = _PINCH_HIT_WEIGHT * (pl.col("g") - position_games).clip(0).fill_null(0)
    runs = pl.sum_horizontal(_POSITION_RUNS[name] * count for name, count in games.items())
    mean_runs = (runs + _POSITION_RUNS["DH"] * pinch_hit_games) / (position_games + pinch_hit_games)
    rates = (
        select_stints(dataset, "appearances", seasons)
        .group_by(STINT_KEYS)
        .agg(pl.col("^g(_.+)?$").sum())
        .select(
            *STINT_KEYS,
            position_rate=mean_runs / _FULL_SEASON_PA,
            center_field_share=games["CF"] / (games["LF"] + games["CF"] + games["RF"]),
        )
        .fill_nan(None)
    )
    rate = pl.col("position_rate")
    return stints.join(
        rates, on=STINT_KEYS, how="left", nulls_equal=True, maintain_order="left"
    ).with_columns(
        position_rate=pl.coalesce(
            rate,
            get_position_rate(pl.col("position")),
            rate.mean().over("player_id", "season"),
        )
    )

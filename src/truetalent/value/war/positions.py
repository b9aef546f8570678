"""The position adjustment."""

import polars as pl

from truetalent.data.dataset import Dataset
from truetalent.data.lines import Seasons, select_stints
from truetalent.data.schema import FIELD_POSITIONS

STINT_KEYS = ["player_id", "season", "team", "league"]
# Tom Tango's runs per 162 games. "OF" and "IF" are the means of their positions.
_POSITION_RUNS = {
    "C": 12.5, "1B": -12.5, "2B": 2.5, "3B": 2.5, "SS": 7.5,
    "LF": -7.5, "CF": 2.5, "RF": -7.5, "DH": -17.5, "OF": -12.5 / 3, "IF": 0.0, "P": 0.0,
}  # fmt: skip
_FULL_SEASON_PA = 680
# The assumed SD of a full season's fielding runs that box scores miss: mostly range and framing.
_FIELDING_ERRORS = {
    "C": 8, "1B": 5, "2B": 7, "3B": 7, "SS": 8, "LF": 7, "CF": 8, "RF": 7, "OF": 7, "IF": 7,
}  # fmt: skip
# The same for extra bases taken and the park factor, which apply at every position.
_OFFENSE_ERROR = 3
# A game at no position is a pinch hitter's: one plate appearance of the usual four.
_PINCH_HIT_WEIGHT = 0.25


def get_position_rate(position: pl.Expr) -> pl.Expr:
    """Return a position's runs per plate appearance, null for an unknown position."""
    runs = position.replace_strict(_POSITION_RUNS, default=None, return_dtype=pl.Float64)
    return runs / _FULL_SEASON_PA


def get_measurement_error(position: pl.Expr) -> pl.Expr:
    """Return the SD of what box scores miss in a batter's value, in runs per plate appearance."""
    runs = position.replace_strict(_FIELDING_ERRORS, default=0, return_dtype=pl.Float64)
    return (runs**2 + _OFFENSE_ERROR**2).sqrt() / _FULL_SEASON_PA


def _compute_mean_rate(runs: pl.Expr, position_games: pl.Expr) -> pl.Expr:
    """Return runs per PA from the sum of `_POSITION_RUNS` over `position_games` of `g` games."""
    pinch_hit_games = _PINCH_HIT_WEIGHT * (pl.col("g") - position_games).clip(0).fill_null(0)
    mean_runs = (runs + _POSITION_RUNS["DH"] * pinch_hit_games) / (position_games + pinch_hit_games)
    return (mean_runs / _FULL_SEASON_PA).fill_nan(None)


def _derive_appearance_rates(dataset: Dataset, seasons: Seasons) -> pl.DataFrame:
    games = {name: pl.col(f"g_{name.lower()}").fill_null(0) for name in FIELD_POSITIONS}
    runs = pl.sum_horizontal(_POSITION_RUNS[name] * count for name, count in games.items())
    return (
        select_stints(dataset, "appearances", seasons)
        .group_by(STINT_KEYS)
        .agg(pl.col("^g(_.+)?$").sum())
        .select(
            *STINT_KEYS,
            position_rate=_compute_mean_rate(runs, pl.sum_horizontal(games.values())),
            center_field_share=(games["CF"] / (games["LF"] + games["CF"] + games["RF"])).fill_nan(
                None
            ),
        )
    )


def _sum_fielding_games(dataset: Dataset, seasons: Seasons) -> pl.DataFrame:
    return (
        select_stints(dataset, "fielding", seasons)
        .filter(pl.col("position") != "P")
        .with_columns(_runs=_FULL_SEASON_PA * get_position_rate(pl.col("position")) * pl.col("g"))
        .group_by(STINT_KEYS)
        .agg(pl.sum("_runs"), _games=pl.sum("g"))
    )


def add_position_rates(dataset: Dataset, stints: pl.DataFrame, seasons: Seasons) -> pl.DataFrame:
    """Add `center_field_share`, and `position_rate` from appearances, `position` or fielding."""
    for table in (
        _derive_appearance_rates(dataset, seasons),
        _sum_fielding_games(dataset, seasons),
    ):
        stints = stints.join(
            table, on=STINT_KEYS, how="left", nulls_equal=True, maintain_order="left"
        )
    # Where a league has fielding rows, a batter without one is a designated hitter.
    has_fielding = pl.col("_games").count().over("season", "league") > 0
    fielded = _compute_mean_rate(pl.col("_runs").fill_null(0), pl.col("_games").fill_null(0))
    return stints.with_columns(
        position_rate=pl.coalesce(
            # His games on the mound are in no other position's count.
            pl.when(pl.col("is_in_role") & ~pl.col("is_batter")).then(_POSITION_RUNS["P"]),
            "position_rate",
            get_position_rate(pl.col("position")),
            pl.when(has_fielding).then(fielded),
        )
    ).drop("_runs", "_games")

"""Projections beside what happened."""

from dataclasses import replace

import polars as pl

from truetalent.projection.projected_lines import Projection
from truetalent.roles import PLAYING_TIME
from truetalent.stats.columns import build_column
from truetalent.stats.formulas import SCORED_RATES
from truetalent.stats.player_seasons import PlayerSeasons

SCORED_STATS = {"batting": "woba", "pitching": "fip"}


def build_scored_rate(role: str) -> pl.Expr:
    """Return the rate on which projections are scored."""
    return build_column(SCORED_RATES[role])


def match_scored(role: str) -> pl.Expr:
    """Match the scored lines: all pitching, and the batting of non-pitchers."""
    return pl.col("is_batter") | (role == "pitching")


def select_outcomes(lines: PlayerSeasons) -> pl.DataFrame:
    """Return the lines that are scored."""
    return lines.frame.filter(pl.col(PLAYING_TIME[lines.role]) > 0, match_scored(lines.role))


def select_actual_lines(
    players: pl.DataFrame, outcomes: pl.DataFrame, season: int | None
) -> pl.DataFrame:
    """Return the outcome in `season` of each row of `players`, or nulls."""
    return players.select("player_id").join(
        outcomes.filter(season=season), on="player_id", how="left", maintain_order="left"
    )


def link_outcomes(
    projection: Projection, outcomes: pl.DataFrame
) -> tuple[Projection, pl.DataFrame]:
    """Return the projection at the actual playing time, and each row's outcome or nulls."""
    actual = select_actual_lines(projection.forecast.players, outcomes, projection.season)
    playing_time = actual[PLAYING_TIME[projection.role]].cast(pl.Float64).fill_null(1)
    return replace(projection, playing_time=playing_time.to_numpy()), actual

"""Projections beside what happened, and their error."""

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


def link_outcomes(
    projection: Projection, outcomes: pl.DataFrame
) -> tuple[Projection, pl.DataFrame]:
    """Return the projection at the actual playing time, and each row's outcome or nulls."""
    players = projection.forecast.players
    actual = players.select("player_id").join(
        outcomes.filter(season=projection.season), on="player_id", how="left", maintain_order="left"
    )
    playing_time = actual[PLAYING_TIME[projection.role]].cast(pl.Float64).fill_null(1)
    return replace(projection, playing_time=playing_time.to_numpy()), actual


def compute_rmse(projected: str) -> pl.Expr:
    """Aggregate the error against `actual`, weighted by `weight`, less each season's mean error."""
    error, weight = pl.col("actual") - pl.col(projected), pl.col("weight")
    centred = error - ((weight * error).sum() / weight.sum()).over("season")
    return ((weight * centred**2).sum() / weight.sum()).sqrt()

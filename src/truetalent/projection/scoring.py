"""Projections beside what happened, and their error."""

from collections.abc import Collection
from dataclasses import replace

import polars as pl

from truetalent.lines import build_lines, select_stints
from truetalent.projection.lines import Projection
from truetalent.schema import PLAYING_TIME, Dataset
from truetalent.stats.columns import add_stats, build_column
from truetalent.stats.environment import add_environment, derive_environment
from truetalent.stats.registry import Formula

# Fixed weights, so that every system is scored on the same scale: wOBA, and FIP less its constant.
_SCORED_RATES: dict[str, Formula] = {
    "batting": lambda x: (
        0.69 * x.bb + 0.72 * x.hbp + 0.88 * x.singles + 1.25 * x.doubles + 1.58 * x.triples
        + 2.03 * x.hr
    ) / (x.ab + x.bb + x.hbp),
    "pitching": lambda x: (13 * x.hr + 3 * x.bb - 2 * x.so) / x.innings,
}  # fmt: skip
SCORED_STATS = {"batting": "woba", "pitching": "fip"}


def build_scored_rate(role: str) -> pl.Expr:
    """Return the rate on which projections are scored."""
    return build_column(_SCORED_RATES[role])


def match_scored(role: str) -> pl.Expr:
    """Match the scored lines: all pitching, and the batting of non-pitchers."""
    return pl.col("is_batter") | (role == "pitching")


def load_outcomes(
    dataset: Dataset, role: str, seasons: Collection[int], league_group: str
) -> pl.DataFrame:
    """Return the scored lines of `seasons`."""
    stints = select_stints(dataset, role, seasons).filter(league_group=league_group)
    lines = build_lines(dataset, stints, role).filter(
        pl.col(PLAYING_TIME[role]) > 0, match_scored(role)
    )
    lines = add_environment(lines, derive_environment(dataset, role, seasons))
    return add_stats(lines.with_columns(park_factor=1.0), role)


def match_outcomes(
    projection: Projection, outcomes: pl.DataFrame
) -> tuple[Projection, pl.DataFrame]:
    """Return the projection at the actual playing time, and each row's outcome or nulls."""
    players = projection.forecast.players
    actual = players.select("player_id").join(
        outcomes.filter(season=projection.season), on="player_id", how="left", maintain_order="left"
    )
    playing_time = actual[PLAYING_TIME[projection.league.role]].cast(pl.Float64).fill_null(1)
    return replace(projection, playing_time=playing_time.to_numpy()), actual


def compute_rmse(projected: str) -> pl.Expr:
    """Aggregate the error against `actual`, weighted by `weight`, less each season's mean error."""
    error, weight = pl.col("actual") - pl.col(projected), pl.col("weight")
    centred = error - ((weight * error).sum() / weight.sum()).over("season")
    return ((weight * centred**2).sum() / weight.sum()).sqrt()

"""What every projection method returns."""

from dataclasses import dataclass

import polars as pl

from truetalent.arrays import FloatArray

HISTORY_SEASON_COUNT = 3
IDENTITY_COLUMNS = (
    *("player_id", "name", "team", "league", "league_group", "position"),
    *("is_batter", "is_pitcher", "bbref_id", "retro_id"),
)


@dataclass(frozen=True)
class Forecast:
    """Players' expected lines in one season and league group.

    `players` has `IDENTITY_COLUMNS`, `age`, the expected `playing_time` (PA or outs) and every
    count per unit of it. The uncertainty of talent is the event rates' `covariance` or, without
    one, that of a sample of `evidence` trials. `quantiles` calibrate the intervals.
    """

    method: str
    players: pl.DataFrame
    covariance: FloatArray | None = None
    evidence: FloatArray | None = None
    quantiles: FloatArray | None = None

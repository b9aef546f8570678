"""What every projection method returns."""

from dataclasses import dataclass

import polars as pl

from truetalent.arrays import FloatArray
from truetalent.talent.multi_season.parameters import Parameters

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
    one, that of a sample of `evidence` trials. `calibration` holds the intervals' fitted
    `quantiles` and `selection`; without it they are normal.
    """

    method: str
    players: pl.DataFrame
    covariance: FloatArray | None = None
    evidence: FloatArray | None = None
    calibration: Parameters | None = None

"""What every projection method returns."""

from collections.abc import Collection
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np
import polars as pl

from truetalent.arrays import FloatArray, IntArray
from truetalent.data.schema import EXTERNAL_IDENTIFIERS
from truetalent.talent.multi_season.parameter_sets import Parameters

HISTORY_SEASON_COUNT = 3
FORECAST_IDENTITY = (
    *("player_id", "name", "team", "league", "league_group", "position", "is_batter"),
    *EXTERNAL_IDENTIFIERS,
)


@dataclass(frozen=True)
class Forecast:
    """Players' expected lines in one season and league group.

    `players` has `FORECAST_IDENTITY`, `age`, the expected `playing_time` (PA or outs) and every
    count per unit of it. The uncertainty of talent is the event rates' `covariance` or, without
    one, that of a sample of `evidence` trials. `calibration` holds the intervals' fitted
    "quantiles/<stat>" and "selection/<stat>", and a table of playing time; a stat without them has
    normal intervals.
    """

    method: str
    players: pl.DataFrame
    covariance: FloatArray | None = None
    evidence: FloatArray | None = None
    calibration: Parameters = field(default_factory=dict)

    def select_rows(self, indexes: IntArray) -> Self:
        """Return the forecast of the players at `indexes`."""
        return replace(
            self,
            players=self.players[indexes],
            covariance=None if self.covariance is None else self.covariance[indexes],
            evidence=None if self.evidence is None else self.evidence[indexes],
        )

    def select_players(self, player_ids: Collection[str]) -> Self:
        """Return the forecast of `player_ids` alone."""
        return self.select_rows(np.flatnonzero(self.players["player_id"].is_in(list(player_ids))))

"""What every projection method returns."""

from collections.abc import Collection
from dataclasses import dataclass, field, replace
from typing import Self

import polars as pl

from truetalent.arrays import FloatArray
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

    def select_players(self, player_ids: Collection[str]) -> Self:
        """Return the forecast of `player_ids` alone."""
        is_kept = self.players["player_id"].is_in(list(player_ids)).to_numpy()
        return replace(
            self,
            players=self.players.filter(is_kept),
            covariance=None if self.covariance is None else self.covariance[is_kept],
            evidence=None if self.evidence is None else self.evidence[is_kept],
        )

"""Stints with the context that their value depends on: role, park, position and fielding."""

import polars as pl

from truetalent.lines import Seasons, add_role_flags, select_stints
from truetalent.schema import PLAYING_TIME, Dataset
from truetalent.stats.environment import ENVIRONMENT_KEYS
from truetalent.stats.parks import add_park_factors, add_retrospective_park_factors
from truetalent.value.fielding import add_fielding_runs
from truetalent.value.positions import add_position_rates

# With fewer pitchers at bat than this, their average is unknown and they count as batters.
_MINIMUM_PITCHERS_AT_BAT = 10


def select_role_stints(dataset: Dataset, role: str, seasons: Seasons) -> pl.DataFrame:
    """Return flagged stints. `is_average_separate` marks the batting of pitchers."""
    stints = add_role_flags(dataset, select_stints(dataset, role, seasons), role)
    if role == "pitching":
        return stints.with_columns(is_average_separate=False)
    is_pitcher = ~pl.col("is_batter")
    pitcher_count = (is_pitcher & (pl.col(PLAYING_TIME[role]) > 0)).sum().over(ENVIRONMENT_KEYS)
    return stints.with_columns(
        is_average_separate=is_pitcher & (pitcher_count >= _MINIMUM_PITCHERS_AT_BAT)
    )


def load_stints(
    dataset: Dataset, role: str, seasons: Seasons, *, is_forecast: bool = False
) -> pl.DataFrame:
    """Return flagged stints with `park_factor` and, for batting, position and fielding.

    For a forecast, the park factors use no later season.
    """

    def add_parks(stints: pl.DataFrame, stint_role: str) -> pl.DataFrame:
        if is_forecast:
            return add_park_factors(dataset, stints)
        return add_retrospective_park_factors(dataset, stints, stint_role)

    stints = add_parks(select_role_stints(dataset, role, seasons), role)
    if role == "pitching":
        return stints
    pitching = add_parks(select_stints(dataset, "pitching", seasons), "pitching")
    return add_fielding_runs(
        dataset, add_position_rates(dataset, stints, seasons), pitching, seasons
    )

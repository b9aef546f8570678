"""Stints with the context that their value depends on: role, park, position and fielding."""

import polars as pl

from truetalent.data.dataset import Dataset
from truetalent.data.lines import Seasons, select_stints
from truetalent.stats.parks import add_park_factors, add_retrospective_park_factors
from truetalent.value.replacement.standard import select_role_stints
from truetalent.value.war.fielding import add_fielding_runs
from truetalent.value.war.positions import add_position_rates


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

"""Talent in a season, from that season and the player's earlier ones."""

from functools import cached_property
from typing import Any

import numpy as np
import polars as pl

from truetalent.data.lines import LINE_KEYS, join_left
from truetalent.data.population import Population
from truetalent.data.schema import PLAYER_SEASON
from truetalent.inference.distributions import NormalRates
from truetalent.stats.player_seasons import PlayerSeasons, build_player_seasons
from truetalent.talent.multi_season.careers import arrange_careers
from truetalent.talent.multi_season.design import build_design
from truetalent.talent.multi_season.league_rates import LOOKBACK_SEASONS
from truetalent.talent.multi_season.limitations import check_history
from truetalent.talent.multi_season.panel import build_panel
from truetalent.talent.multi_season.parameter_sets import find_parameter_season, load_parameters
from truetalent.talent.multi_season.rates import convert_states
from truetalent.talent.multi_season.states import estimate_states

MULTI_SEASON = "multi-season"
# The filter starts this many seasons before the last one that its parameters saw.
HISTORY_SEASONS = 8


class History:
    """The careers behind some lines, filtered on demand.

    One pass covers all the lines that share a league group and a parameter set. Only the latest
    pass is kept, since each line has a covariance matrix.
    """

    def __init__(self, lines: PlayerSeasons) -> None:
        self._dataset, self._role = lines.dataset, lines.role
        seasons = lines.frame["season"].drop_nulls().unique()
        sets = {season: find_parameter_season(lines.role, season) for season in seasons}
        self._keys = lines.frame.filter("is_in_role").select(
            *LINE_KEYS,
            parameter_season=pl.col("season").replace_strict(
                sets, default=None, return_dtype=pl.Int64
            ),
        )
        self._latest: tuple[Any, pl.DataFrame, NormalRates] | None = None

    @cached_property
    def recent_lines(self) -> pl.DataFrame:
        """The role's lines of these seasons, and of the lookback before them."""
        years = self._keys["season"].drop_nulls().to_numpy()
        population = Population(
            self._role, tuple(range(years.min() - LOOKBACK_SEASONS, years.max() + 1))
        )
        return build_player_seasons(self._dataset, population).frame.filter("is_in_role")

    def _filter_lines(
        self, league_group: str, parameter_season: int
    ) -> tuple[pl.DataFrame, NormalRates]:
        keys = self._keys.filter(league_group=league_group).drop_nulls("parameter_season")
        first, last = keys.select(pl.min("parameter_season"), pl.max("season")).row(0)
        panel = build_panel(self._dataset, self._role, league_group, first - HISTORY_SEASONS, last)
        located = keys.filter(parameter_season=parameter_season).join(
            panel.lines.select(PLAYER_SEASON).with_row_index("line"), on=PLAYER_SEASON
        )
        lines = located["line"].to_numpy().astype(np.intp)
        seasons = range(parameter_season - HISTORY_SEASONS, located["season"].to_numpy().max() + 1)
        careers = arrange_careers(
            panel, seasons, np.isin(panel.player_index, panel.player_index[lines])
        )
        parameters = load_parameters(self._role, parameter_season)
        states = estimate_states(parameters, build_design(panel, careers))
        rows, mean = careers.find_rows(lines), states.mean + states.context
        rates = convert_states(panel, careers, rows, mean, states.covariance)
        return located.select(PLAYER_SEASON).with_row_index(), rates

    def estimate_rates(self, lines: pl.DataFrame) -> NormalRates:
        """Return the true event rates of one population's `lines`, in their own park and league."""
        check_history(self._dataset, self._role, lines)
        key = lines["league_group"][0], find_parameter_season(self._role, lines["season"][0]) or 0
        if self._latest is None or self._latest[0] != key:
            self._latest = key, *self._filter_lines(*key)
        _, located, rates = self._latest
        rows = join_left(lines.select(PLAYER_SEASON), located, PLAYER_SEASON)["index"].to_numpy()
        return NormalRates(rates.rates[rows], rates.covariance[rows])

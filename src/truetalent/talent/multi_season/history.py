"""Talent in a season, from that season and the player's others."""

from functools import cached_property
from typing import Any

import numpy as np
import polars as pl

from truetalent.data.dataset import Dataset, memoize
from truetalent.data.lines import LINE_KEYS, join_left
from truetalent.data.population import Population
from truetalent.data.schema import PLAYER_SEASON
from truetalent.inference.distributions import NormalRates
from truetalent.stats.player_seasons import PlayerSeasons, build_player_seasons
from truetalent.talent.multi_season.careers import arrange_careers
from truetalent.talent.multi_season.design import build_design
from truetalent.talent.multi_season.limitations import check_history
from truetalent.talent.multi_season.panel import build_panel
from truetalent.talent.multi_season.parameter_sets import (
    find_parameter_season,
    list_parameter_seasons,
    load_parameters,
)
from truetalent.talent.multi_season.rates import convert_states
from truetalent.talent.multi_season.states import estimate_season_talent

MULTI_SEASON = "multi-season"
# The filter starts this many seasons before the last one that its parameters saw. With
# `look_ahead` it ends as many after the last one that they apply to.
HISTORY_SEASONS = 8
_SHARED_LINE_LIMIT = 2000

type Passes = dict[tuple[str, int, bool], tuple[pl.DataFrame, NormalRates]]


@memoize
def _get_passes(dataset: Dataset, role: str, keys: frozenset[tuple[Any, ...]]) -> Passes:
    """Return the passes over the lines `keys`, which their talent and their WAR both need."""
    return {}


def _choose_parameter_season(role: str, season: int) -> int:
    """Return the latest set that saw nothing after `season` or, without one, the first."""
    return find_parameter_season(role, season) or list_parameter_seasons(role)[0]


def _list_window(role: str, parameter_season: int, seasons: range, look_ahead: bool) -> range:
    """Return the seasons of a parameter set's pass, among the data's `seasons`."""
    sets = list_parameter_seasons(role)
    stop = min((season for season in sets if season > parameter_season), default=seasons.stop)
    start = parameter_season - HISTORY_SEASONS
    if look_ahead:
        stop += HISTORY_SEASONS
        # The first set also applies to all earlier seasons.
        start = min(start, seasons.start) if parameter_season == sets[0] else start
    return range(start, min(stop, seasons.stop))


class History:
    """The careers behind some lines, filtered on demand.

    One pass covers all the lines that share a league group and a parameter set. Of many lines only
    the latest pass is kept, since each line has a covariance matrix.
    """

    def __init__(self, lines: PlayerSeasons) -> None:
        self._dataset, self._role = lines.dataset, lines.role
        seasons = lines.frame["season"].drop_nulls().unique()
        sets = {season: _choose_parameter_season(lines.role, season) for season in seasons}
        self._keys = lines.frame.filter("is_in_role").select(
            *LINE_KEYS,
            parameter_season=pl.col("season").replace_strict(
                sets, default=None, return_dtype=pl.Int64
            ),
        )
        self._is_shared = self._keys.height <= _SHARED_LINE_LIMIT
        self._passes: Passes = {}
        if self._is_shared:
            self._passes = _get_passes(lines.dataset, lines.role, frozenset(self._keys.rows()))

    @cached_property
    def nearby_lines(self) -> pl.DataFrame:
        """The role's lines of these seasons, and of `HISTORY_SEASONS` on either side."""
        years = self._keys["season"].drop_nulls().to_numpy()
        seasons = range(years.min() - HISTORY_SEASONS, years.max() + HISTORY_SEASONS + 1)
        population = Population(self._role, tuple(seasons))
        return build_player_seasons(self._dataset, population).frame.filter("is_in_role")

    def _filter_lines(
        self, league_group: str, parameter_season: int, look_ahead: bool
    ) -> tuple[pl.DataFrame, NormalRates]:
        role, keys = self._role, self._keys.filter(league_group=league_group).drop_nulls()
        # No estimate may depend on which seasons were requested.
        years = pl.Series(self._dataset.list_seasons(role)) if look_ahead else keys["season"]
        first_year, last_year = years.drop_nulls().sort()[[0, -1]]
        seasons = range(first_year, last_year + 1)
        first_set, last_set = keys["parameter_season"].sort()[[0, -1]]
        first, own, final = (
            _list_window(role, season, seasons, look_ahead)
            for season in (first_set, parameter_season, last_set)
        )
        panel = build_panel(self._dataset, role, league_group, first.start, final[-1])
        located = keys.filter(parameter_season=parameter_season).join(
            panel.lines.select(PLAYER_SEASON).with_row_index("line"), on=PLAYER_SEASON
        )
        # Centring a season takes all its players.
        is_peer = panel.lines["season"].is_in(located["season"].implode()).to_numpy()
        is_selected = np.isin(
            panel.player_index, panel.player_index[is_peer & panel.league.is_in_role]
        )
        careers = arrange_careers(panel, own, is_selected)
        is_in_role, season_index = careers.locate_rows(panel)
        # A season in progress that lists only part of the league has another as its reference.
        is_complete = (is_in_role > 0) & (panel.league.reference[season_index] == season_index)
        mean, covariance = estimate_season_talent(
            load_parameters(role, parameter_season),
            build_design(panel, careers),
            is_complete & careers.is_played & panel.is_informative[:, season_index],
            look_ahead=look_ahead,
        )
        rows = careers.find_rows(located["line"].to_numpy().astype(np.intp))
        rates = convert_states(panel, careers, rows, mean, covariance)
        return located.select(PLAYER_SEASON).with_row_index(), rates

    def is_imputed(self, lines: pl.DataFrame) -> bool:
        """Return whether `lines` are an update's, whose reported rates the filter has seen."""
        has_imputation = self._role in self._dataset.get_imputed().imputations
        return has_imputation and lines["season"][0] == self._dataset.list_seasons(self._role)[-1]

    def estimate_rates(self, lines: pl.DataFrame, *, look_ahead: bool) -> NormalRates:
        """Return the true event rates of one population's `lines`, in their own park and league."""
        check_history(self._dataset, self._role, lines, look_ahead=look_ahead)
        parameter_season = _choose_parameter_season(self._role, lines["season"][0])
        key = lines["league_group"][0], parameter_season, look_ahead
        if key not in self._passes:
            if not self._is_shared:
                self._passes.clear()
            self._passes[key] = self._filter_lines(*key)
        located, rates = self._passes[key]
        rows = join_left(lines.select(PLAYER_SEASON), located, PLAYER_SEASON)["index"].to_numpy()
        return NormalRates(rates.rates[rows], rates.covariance[rows])

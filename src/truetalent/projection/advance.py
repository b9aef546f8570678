"""The multi-season projection: the filter's state one step later."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

from truetalent.arrays import BoolArray, FloatArray, IntArray
from truetalent.projection import playing_time
from truetalent.projection.counts import derive_counts
from truetalent.projection.forecast import HISTORY_SEASON_COUNT, IDENTITY_COLUMNS, Forecast
from truetalent.talent.multi_season.careers import arrange_careers
from truetalent.talent.multi_season.design import Design, build_design
from truetalent.talent.multi_season.estimate import HISTORY_SEASONS
from truetalent.talent.multi_season.model import States, estimate_states
from truetalent.talent.multi_season.panel import Panel
from truetalent.talent.multi_season.parameters import Parameters
from truetalent.talent.multi_season.rates import convert_states
from truetalent.talent.registry import MULTI_SEASON

_TREND_COVARIATES = ("intercept", "age", "novelty")


@dataclass(frozen=True)
class Histories:
    """Filtered careers, and each row's covariates of the next season."""

    panel: Panel
    design: Design
    states: States

    @cached_property
    def playing_time_features(self) -> FloatArray:
        """Covariates of the next season's playing time."""
        return playing_time.build_features(self.design, self.states)

    @cached_property
    def context_features(self) -> FloatArray:
        """Covariates of the next season's park, teammates and role, which are not yet known."""
        careers, blocks = self.design.careers, self.design.blocks
        latest = careers.find_rows(careers.line)
        context = self.states.context[:, latest]
        # Older and part-time players change teams more often.
        mobility = (blocks["drift"]["age"] / 2, self.design.share - 1, 1.0 * ~careers.is_played)
        return np.array(
            [
                *(values[latest] for values in blocks["context"].values()),
                *careers.lag(self.states.context),
                *(factor * values for factor in mobility for values in context),
                *blocks["usage"].values(),
                *blocks["drift"].values(),
            ]
        )

    @cached_property
    def trend_features(self) -> FloatArray:
        """Covariates whose effects change from era to era faster than the filter's fit follows."""
        return np.array([self.design.blocks["drift"][name] for name in _TREND_COVARIATES])


def filter_careers(
    panel: Panel, parameters: Parameters, seasons: range, is_selected: BoolArray
) -> Histories:
    """Filter the selected lines of `seasons`, through the seasons that a projection may follow."""
    design = build_design(panel, arrange_careers(panel, seasons, is_selected, HISTORY_SEASON_COUNT))
    return Histories(panel, design, estimate_states(parameters, design))


def _select_rows(histories: Histories, last_season: int, first_season: int) -> IntArray:
    """Return one row of `last_season` per player who has played since `first_season`."""
    panel, careers = histories.panel, histories.design.careers
    is_recent = careers.is_played & (careers.season >= first_season)
    weights = careers.select(panel.counts["trials"] + 0.1 * panel.league.is_in_role) * is_recent
    activity = careers.sum_history(weights, 0.5)
    rows = np.flatnonzero((careers.season == last_season) & (activity > 0))
    # Of a player's careers inside and outside the role, the more active one continues.
    rows = rows[np.argsort(-activity[rows], kind="stable")]
    return rows[np.unique(panel.player_index[careers.line[rows]], return_index=True)[1]]


def advance_histories(
    histories: Histories, parameters: Parameters, season: int, last_season: int
) -> Forecast:
    """Project `season`: the one after `last_season`, or the remainder of `last_season`."""
    panel, design, states = histories.panel, histories.design, histories.states
    careers, is_remainder = design.careers, season == last_season
    rows = _select_rows(histories, last_season, season - HISTORY_SEASON_COUNT)
    mean, covariance = states.mean, states.covariance
    if not is_remainder:
        mean = states.next_mean + parameters["trend"] @ histories.trend_features
        covariance = states.next_covariance
    noise = parameters["season_factor"] @ parameters["season_factor"].T
    context = parameters["next_context"] @ histories.context_features
    events = convert_states(panel, careers, rows, mean + context, covariance + noise[..., None])
    counts = derive_counts(panel, careers, rows, events.rates)
    trials = playing_time.predict_trials(
        panel,
        design,
        rows,
        parameters["playing_time"],
        histories.playing_time_features,
        is_remainder=is_remainder,
    )
    players = (
        panel.lines[careers.line[rows]]
        .select(*IDENTITY_COLUMNS, age=pl.col("age") + season - pl.col("season"))
        .with_columns(**counts, playing_time=trials / counts.get("bf", 1))
        .fill_nan(None)
    )
    return Forecast(MULTI_SEASON, players, events.covariance, calibration=parameters)


def forecast_multi_season(
    panel: Panel,
    parameters: Parameters,
    season: int,
    last_season: int,
    player_ids: Collection[str],
) -> Forecast:
    """Filter and project `player_ids`, who must have played in the three seasons before."""
    seasons = range(int(parameters["last_season"]) - HISTORY_SEASONS, last_season + 1)
    is_selected = panel.lines["player_id"].is_in(list(player_ids)).to_numpy()
    histories = filter_careers(panel, parameters, seasons, is_selected)
    return advance_histories(histories, parameters, season, last_season)

"""The multi-season projection: the filter's state one step later."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

from truetalent.arrays import BoolArray, FloatArray, IntArray, NamedArrays
from truetalent.projection.counts import ADJUSTED_COUNTS, derive_counts
from truetalent.projection.forecast import FORECAST_IDENTITY, HISTORY_SEASON_COUNT, Forecast
from truetalent.projection.playing_time import build_features, predict_trials
from truetalent.talent.multi_season.careers import arrange_careers
from truetalent.talent.multi_season.design import Design, build_design, multiply_covariates
from truetalent.talent.multi_season.history import MULTI_SEASON
from truetalent.talent.multi_season.panel import Panel
from truetalent.talent.multi_season.parameter_sets import Parameters, apply_coefficients
from truetalent.talent.multi_season.rates import convert_states
from truetalent.talent.multi_season.stages import STAGES
from truetalent.talent.multi_season.states import States, estimate_season_talent, estimate_states

# Covariates whose effects change from era to era faster than the filter's fit follows.
_TREND_COVARIATES = ("intercept", "age", "inexperience")
_COUNT_COVARIATES = ("intercept", "age", "age_over_27", "age_over_31", "inexperience")
# The filter underrates those who reach the league before this age, each year by more.
_YOUTH_AGE, _YOUTH_SCALE = 23, 4
# The share of a mid-season estimate that rests on the preseason one, and so on its trend.
_PRESEASON_SHARE = 0.75


@dataclass(frozen=True)
class Histories:
    """Filtered careers, and each row's covariates of the next season."""

    panel: Panel
    design: Design
    states: States

    @cached_property
    def features(self) -> dict[str, NamedArrays]:
        """The covariates of each of the next season's regressions."""
        return {
            "trend": {name: self.design.blocks["drift"][name] for name in _TREND_COVARIATES}
            | {"youth": self._measure_youth()},
            "next_context": self._build_context_features(),
            "playing_time": build_features(self.design, self.states, self.panel.role),
        }

    @cached_property
    def count_features(self) -> NamedArrays:
        """The covariates of next season's change in the rate of each of `ADJUSTED_COUNTS`."""
        design, time_features = self.design, self.features["playing_time"]
        features = {name: design.blocks["drift"][name] for name in _COUNT_COVARIATES}
        names = ("quality", "results", "share_0", "starts", "usage.saves", "usage.steals")
        features |= {name: time_features[name] for name in names if name in time_features}
        if self.panel.role == "pitching":
            features |= multiply_covariates(
                {"saves": features["usage.saves"] / 2},
                {name: features[name] for name in ("quality", "usage.saves")},
            )
        is_in_role = self.panel.league.is_in_role[design.careers.line]
        return {name: values * is_in_role for name, values in features.items()}

    def _measure_youth(self) -> FloatArray:
        panel, careers = self.panel, self.design.careers
        elapsed = careers.season - panel.first_season - panel.league.season_index[careers.line]
        youth = np.nan_to_num(_YOUTH_AGE - panel.profile[0][careers.line] - elapsed).clip(0, 3)
        return np.asarray(_YOUTH_SCALE * youth * panel.league.is_in_role[careers.line])

    def _build_context_features(self) -> NamedArrays:
        """Return covariates of the next season's park, teammates and role, which are unknown."""
        design, careers, stages = self.design, self.design.careers, STAGES[self.panel.role]
        latest, context = careers.find_rows(careers.line), self.states.context
        # Older and part-time players change teams more often.
        mobility: NamedArrays = {
            "age": design.blocks["drift"]["age"] / 2,
            "share": design.share - 1,
            "missed": np.where(careers.is_played, 0.0, 1.0),
        }
        return {
            **{name: values[latest] for name, values in design.get_blocks("context").items()},
            **{
                f"previous_{name}": row
                for name, row in zip(stages, careers.lag(context), strict=True)
            },
            **multiply_covariates(mobility, dict(zip(stages, context[:, latest], strict=True))),
            **design.get_blocks("usage", "drift"),
        }


def filter_careers(
    panel: Panel, parameters: Parameters, seasons: range, is_selected: BoolArray
) -> Histories:
    """Filter the selected lines of `seasons`, through the seasons that a projection may follow."""
    design = build_design(panel, arrange_careers(panel, seasons, is_selected, HISTORY_SEASON_COUNT))
    return Histories(panel, design, estimate_states(parameters, design))


def select_forecast_rows(histories: Histories, last_season: int, first_season: int) -> IntArray:
    """Return one row of `last_season` per player who has played since `first_season`."""
    panel, careers = histories.panel, histories.design.careers
    is_recent = careers.is_played & (careers.season >= first_season)
    weights = careers.select(panel.counts["trials"] + 0.1 * panel.league.is_in_role) * is_recent
    activity = careers.sum_history(weights, 0.5)
    rows = np.flatnonzero((careers.season == last_season) & (activity > 0))
    # Of a player's careers inside and outside the role, the more active one continues.
    rows = rows[np.argsort(-activity[rows], kind="stable")]
    return rows[np.unique(panel.player_index[careers.line[rows]], return_index=True)[1]]


def _predict_remainder(
    histories: Histories, parameters: Parameters, predicted: NamedArrays
) -> FloatArray:
    """Return the states in the rest of each row's season, context included."""
    states, careers = histories.states, histories.design.careers
    # Only a whole league's lines measure the season's own park and teammates.
    is_measured = careers.is_played & histories.panel.league.is_last_whole
    mean = states.mean + np.where(is_measured, states.context, predicted["next_context"])
    if histories.panel.role == "pitching":
        # Part of a pitcher's form so far lasts, and part of his drift has happened. In 2010-14
        # neither helped to project batters.
        with_form, _ = estimate_season_talent(
            parameters, histories.design, np.zeros_like(careers.is_played), look_ahead=False
        )
        average = (mean + with_form + states.next_mean + predicted["next_context"]) / 3
        mean = np.where(is_measured, average, mean)
    return mean + _PRESEASON_SHARE * careers.lag(predicted["trend"]) * (careers.previous >= 0)


def advance_histories(
    histories: Histories, parameters: Parameters, season: int, last_season: int
) -> Forecast:
    """Project `season`: the one after `last_season`, or the remainder of `last_season`."""
    panel, design, states = histories.panel, histories.design, histories.states
    careers, is_remainder = design.careers, season == last_season
    rows = select_forecast_rows(histories, last_season, season - HISTORY_SEASON_COUNT)
    predicted = {
        name: apply_coefficients(parameters, name, features)
        for name, features in histories.features.items()
        if name != "playing_time"
    }
    if is_remainder:
        mean, covariance = _predict_remainder(histories, parameters, predicted), states.covariance
    else:
        mean = states.next_mean + predicted["trend"] + predicted["next_context"]
        covariance = states.next_covariance
    noise = parameters["season_factor"] @ parameters["season_factor"].T
    events = convert_states(panel, careers, rows, mean, covariance + noise[..., None])
    counts = derive_counts(panel, careers, rows, events.rates)
    weight = 1 - panel.progress[last_season - panel.first_season] if is_remainder else 1
    for name in ADJUSTED_COUNTS[panel.role]:
        change = apply_coefficients(parameters, f"{name}_change", histories.count_features)
        counts[name] = counts[name] * np.exp(weight * change[rows])
    trials = predict_trials(
        panel,
        design,
        rows,
        histories.features["playing_time"],
        parameters,
        is_remainder=is_remainder,
    )
    players = (
        panel.lines[careers.line[rows]]
        .select(*FORECAST_IDENTITY, age=pl.col("age") + season - pl.col("season"))
        .with_columns(
            reported_woba=pl.lit(None, pl.Float64),
            **counts,
            playing_time=np.maximum(trials / counts.get("bf", 1), weight),
        )
        .fill_nan(None)
    )
    return Forecast(MULTI_SEASON, players, events.covariance, calibration=parameters)

"""Refit every shipped parameter set: `python -m truetalent.projection.rebuild`."""

import sys

import numpy as np
import polars as pl

from truetalent.arrays import FloatArray, IntArray
from truetalent.lines import MAIN_GROUP
from truetalent.projection.advance import Histories, advance_histories, filter_careers
from truetalent.projection.forecast import HISTORY_SEASON_COUNT
from truetalent.projection.intervals import INTERVAL_COUNTS, fit_quantiles, fit_selection
from truetalent.projection.playing_time import fit_shares, list_units
from truetalent.projection.regression import fit_ridge
from truetalent.projection.scoring import load_outcomes, match_outcomes
from truetalent.projection.seasons import build_projection, select_recent_lines
from truetalent.readers.lahman import load_builtin_dataset
from truetalent.stats.registry import ROLES
from truetalent.talent.multi_season.careers import arrange_careers
from truetalent.talent.multi_season.design import build_design
from truetalent.talent.multi_season.fit import build_objective, fit_parameters
from truetalent.talent.multi_season.panel import Panel, build_panel
from truetalent.talent.multi_season.parameters import Parameters, save_parameters

_FIRST_SET, _FIRST_YEARLY_SET = 1900, 2013
_TRAINING_SEASONS, _CALIBRATION_SEASONS = 45, 12
# Usage and the trends of an era change faster than talent does, so their fits forget sooner.
_HALF_LIFE, _TREND_HALF_LIFE = 6, 2.5
_CONTEXT_PENALTY, _TREND_PENALTY = 10, 300


def _weigh_seasons(
    seasons: IntArray, last_season: int, half_life: float = _HALF_LIFE
) -> FloatArray:
    return np.asarray(0.5 ** ((last_season - seasons) / half_life))


def _fit_next_season(histories: Histories, last_season: int) -> dict[str, FloatArray]:
    """Regress each season's context, filter error and playing time on the season before."""
    panel, design, careers = histories.panel, histories.design, histories.design.careers
    rows = np.flatnonzero(careers.previous >= 0)
    absence = careers.season - careers.season[careers.find_rows(careers.line)]
    rows = rows[absence[careers.previous[rows]] < HISTORY_SEASON_COUNT]
    previous, shares = careers.previous[rows], design.share[rows]
    weights = _weigh_seasons(careers.season[rows], last_season)
    context = histories.context_features[:, previous], histories.states.context[:, rows]
    features = histories.playing_time_features[:, previous]
    errors = (design.observed - histories.states.context)[:, rows] - histories.states.next_mean[
        :, previous
    ]
    is_observed = careers.select(panel.stages.trials)[:, rows] > 0
    trend = histories.trend_features[:, previous], errors * is_observed
    trend_weights = shares * _weigh_seasons(careers.season[rows], last_season, _TREND_HALF_LIFE)
    # A prediction is in the unit of the season before, which shrinks as pitchers work less.
    units, index = list_units(panel), careers.season[rows] - panel.first_season
    return {
        "trend": fit_ridge(*trend, trend_weights, _TREND_PENALTY),
        "next_context": fit_ridge(*context, weights * shares, _CONTEXT_PENALTY),
        "playing_time": fit_shares(
            panel.role, features, shares * units[index] / units[index - 1], weights
        ),
    }


def _calibrate_intervals(
    histories: Histories, parameters: Parameters, last_season: int
) -> dict[str, FloatArray]:
    """Fit each interval stat's `selection` and `quantiles` to recent seasons' errors."""
    panel, role = histories.panel, histories.panel.role
    seasons = range(last_season - _CALIBRATION_SEASONS + 1, last_season + 1)
    outcomes = load_outcomes(panel.dataset, role, seasons, MAIN_GROUP)
    samples: dict[str, list[FloatArray]] = {}
    for season in seasons:
        forecast = advance_histories(histories, parameters, season, season - 1)
        recent = select_recent_lines(panel.lines, season, season - 1)
        projection, actual = match_outcomes(
            build_projection(panel.dataset, role, season, forecast, recent), outcomes
        )
        weights = _weigh_seasons(np.full(actual.height, season), last_season)
        for name, (sd, sizes) in projection.error_scales.items():
            errors = (actual[name] - projection.lines[name]).to_numpy() / sd
            samples.setdefault(name, []).append(
                np.array([errors, projection.surplus, sizes, weights])[:, np.isfinite(errors)]
            )
    slopes, tables = [], []
    for name, parts in samples.items():
        errors, surplus, sizes, weights = np.hstack(parts)
        slopes.append(fit_selection(errors, surplus, weights))
        is_count = name in INTERVAL_COUNTS[role]
        tables.append(
            fit_quantiles(errors - slopes[-1] * surplus, sizes, weights, is_count=is_count)
        )
    return {"selection": np.array(slopes), "quantiles": np.array(tables)}


def fit_parameter_set(
    panel: Panel, last_season: int, start: Parameters | None = None
) -> Parameters:
    """Fit the filter, playing time and intervals to the seasons through `last_season`."""
    seasons = range(last_season - _TRAINING_SEASONS + 1, last_season + 1)
    is_in_role = panel.league.is_in_role
    design = build_design(panel, arrange_careers(panel, seasons, is_in_role))
    parameters = fit_parameters(build_objective(panel, design), start)
    histories = filter_careers(panel, parameters, seasons, is_in_role)
    parameters |= _fit_next_season(histories, last_season)
    return parameters | _calibrate_intervals(histories, parameters, last_season)


def rebuild_parameters(role: str) -> None:
    """Fit and save the role's sets, each started from the one before."""
    dataset = load_builtin_dataset()
    first, last = dataset.get_table(role).select(pl.min("season"), last=pl.max("season")).row(0)
    panel = build_panel(dataset, role, MAIN_GROUP, first, last)
    sets, parameters = {}, None
    for season in (*range(_FIRST_SET, _FIRST_YEARLY_SET, 10), *range(_FIRST_YEARLY_SET, last + 1)):
        sets[season] = parameters = fit_parameter_set(panel, season, parameters)
        print(f"Fitted {role} through {season}.", file=sys.stderr)
    save_parameters(role, sets)


if __name__ == "__main__":
    for role in sys.argv[1:] or ROLES:
        rebuild_parameters(role)

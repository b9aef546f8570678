"""Refit every shipped parameter set: `python -m truetalent.projection.rebuild`."""

import sys

import numpy as np

from truetalent.arrays import FloatArray, IntArray, NamedArrays
from truetalent.data.dataset import Dataset
from truetalent.data.lines import MAIN_GROUP
from truetalent.data.population import Population
from truetalent.inference.regression import fit_ridge
from truetalent.projection.advance import Histories, advance_histories, filter_careers
from truetalent.projection.forecast import HISTORY_SEASON_COUNT
from truetalent.projection.intervals import INTERVAL_COUNTS, fit_quantiles, fit_selection
from truetalent.projection.playing_time import fit_shares, list_units
from truetalent.projection.scoring import link_outcomes, select_outcomes
from truetalent.projection.season_projections import build_projection, select_recent_lines
from truetalent.providers.lahman import load_builtin_dataset
from truetalent.roles import ROLES
from truetalent.stats.player_seasons import PlayerSeasons, build_player_seasons
from truetalent.talent.multi_season.careers import arrange_careers
from truetalent.talent.multi_season.design import build_design
from truetalent.talent.multi_season.panel import build_panel
from truetalent.talent.multi_season.parameter_sets import (
    Parameters,
    name_coefficients,
    save_parameters,
)
from truetalent.talent.multi_season.states import name_parameters, stack_parameters
from truetalent.talent.multi_season.training import build_objective, fit_parameters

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
    errors = (design.observed - histories.states.context)[:, rows] - histories.states.next_mean[
        :, previous
    ]
    errors *= careers.select(panel.stages.trials)[:, rows] > 0
    trend_weights = shares * _weigh_seasons(careers.season[rows], last_season, _TREND_HALF_LIFE)
    # A prediction is in the unit of the season before, which shrinks as pitchers work less.
    units, index = list_units(panel), careers.season[rows] - panel.first_season
    x = {
        name: np.array([*block.values()])[:, previous] for name, block in histories.features.items()
    }
    context = histories.states.context[:, rows]
    matrices = {
        "trend": fit_ridge(x["trend"], errors, trend_weights, _TREND_PENALTY),
        "next_context": fit_ridge(x["next_context"], context, weights * shares, _CONTEXT_PENALTY),
        "playing_time": fit_shares(
            panel.role, x["playing_time"], shares * units[index] / units[index - 1], weights
        ),
    }
    parameters: NamedArrays = {}
    for name, matrix in matrices.items():
        parameters |= name_coefficients(name, histories.features[name], matrix)
    return parameters


def _calibrate_intervals(
    lines: PlayerSeasons, histories: Histories, parameters: Parameters, last_season: int
) -> dict[str, FloatArray]:
    """Fit each interval stat's `selection` and `quantiles` to recent seasons' errors."""
    seasons = range(last_season - _CALIBRATION_SEASONS + 1, last_season + 1)
    outcomes = select_outcomes(lines)
    samples: dict[str, list[FloatArray]] = {}
    for season in seasons:
        forecast = advance_histories(histories, parameters, season, season - 1)
        recent = select_recent_lines(lines, season)
        projection, actual = link_outcomes(build_projection(recent, season, forecast), outcomes)
        weights = _weigh_seasons(np.full(actual.height, season), last_season)
        times = projection.lines["playing_time"].to_numpy()
        time_excess = projection.measure_time_excess(times)
        for name in projection.interval_names:
            sd, sizes = projection.compute_error_scale(name, times)
            errors = (actual[name] - projection.lines[name]).to_numpy() / sd
            samples.setdefault(name, []).append(
                np.array([errors, time_excess, sizes, weights])[:, np.isfinite(errors)]
            )
    calibration = {}
    for name, parts in samples.items():
        errors, time_excess, sizes, weights = np.hstack(parts)
        slope, is_count = (
            fit_selection(errors, time_excess, weights),
            name in INTERVAL_COUNTS[lines.role],
        )
        calibration[f"selection/{name}"] = np.array(slope)
        calibration[f"quantiles/{name}"] = fit_quantiles(
            errors - slope * time_excess, sizes, weights, is_count=is_count
        )
    return calibration


def fit_parameter_set(
    dataset: Dataset, role: str, last_season: int, start: Parameters | None = None
) -> Parameters:
    """Fit the filter, playing time and intervals to the seasons through `last_season`."""
    seasons = range(last_season - _TRAINING_SEASONS + 1, last_season + 1)
    years = list(filter(None, dataset.list_seasons(role)))
    panel = build_panel(dataset, role, MAIN_GROUP, years[0], years[-1])
    is_in_role = panel.league.is_in_role
    design = build_design(panel, arrange_careers(panel, seasons, is_in_role))
    origin = None if start is None else stack_parameters(start, design)
    parameters = name_parameters(fit_parameters(build_objective(panel, design), origin), design)
    histories = filter_careers(panel, parameters, seasons, is_in_role)
    parameters |= _fit_next_season(histories, last_season)
    lines = build_player_seasons(dataset, Population(role, tuple(years))).filter(
        league_group=MAIN_GROUP
    )
    return parameters | _calibrate_intervals(lines, histories, parameters, last_season)


def rebuild_parameters(role: str) -> None:
    """Fit and save the role's sets, each started from the one before."""
    dataset = load_builtin_dataset()
    last = max(filter(None, dataset.list_seasons(role)))
    sets, parameters = {}, None
    for season in (*range(_FIRST_SET, _FIRST_YEARLY_SET, 10), *range(_FIRST_YEARLY_SET, last + 1)):
        sets[season] = parameters = fit_parameter_set(dataset, role, season, parameters)
        print(f"Fitted {role} through {season}.", file=sys.stderr)
    save_parameters(role, sets)


if __name__ == "__main__":
    for role in sys.argv[1:] or ROLES:
        rebuild_parameters(role)

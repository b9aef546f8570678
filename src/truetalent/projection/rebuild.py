"""Refit every shipped parameter set: `python -m truetalent.projection.rebuild`."""

import argparse
import sys
from collections.abc import Collection, Mapping

import numpy as np
import polars as pl

from truetalent.arrays import FloatArray, IntArray, NamedArrays
from truetalent.data.dataset import Dataset
from truetalent.data.lines import MAIN_GROUP, compute_rate
from truetalent.data.population import Population
from truetalent.errors import InsufficientDataError
from truetalent.inference.regression import fit_poisson, fit_ridge
from truetalent.projection.advance import (
    Histories,
    advance_histories,
    filter_careers,
    select_forecast_rows,
)
from truetalent.projection.counts import ADJUSTED_COUNTS
from truetalent.projection.forecast import HISTORY_SEASON_COUNT, Forecast
from truetalent.projection.intervals import INTERVAL_COUNTS, fit_quantiles, fit_selection
from truetalent.projection.marcel import MARCEL, forecast_marcel
from truetalent.projection.play_correction import get_play_table_name
from truetalent.projection.play_training import fit_play_sets
from truetalent.projection.playing_time import SHORT_SEASON, fit_shares, list_units
from truetalent.projection.scoring import (
    link_outcomes,
    match_scored,
    select_actual_lines,
    select_outcomes,
)
from truetalent.projection.season_projections import build_projection, select_recent_lines
from truetalent.projection.time_distribution import TIME_TABLE, fit_time_table
from truetalent.providers.lahman import load_builtin_dataset, load_lahman_dataset
from truetalent.roles import PLAYING_TIME, ROLES
from truetalent.stats.player_seasons import PlayerSeasons, build_player_seasons
from truetalent.talent.multi_season.careers import arrange_careers
from truetalent.talent.multi_season.design import build_design
from truetalent.talent.multi_season.panel import build_panel
from truetalent.talent.multi_season.parameter_sets import (
    Parameters,
    load_parameters,
    name_coefficients,
    save_parameters,
)
from truetalent.talent.multi_season.states import name_parameters, stack_parameters
from truetalent.talent.multi_season.training import build_objective, fit_parameters

_FIRST_SET, _FIRST_YEARLY_SET = 1900, 2013
_TRAINING_SEASONS, _CALIBRATION_SEASONS = 45, 12
# Usage and the trends of an era change faster than talent does, so their fits forget sooner.
_HALF_LIFE, _TREND_HALF_LIFE = 6, 2.5
_CONTEXT_PENALTY, _TREND_PENALTY, _COUNT_PENALTY = 10, 300, 100


def _weigh_seasons(
    seasons: IntArray | int, last_season: int, half_life: float = _HALF_LIFE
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


def _list_calibration_seasons(last_season: int) -> range:
    return range(last_season - _CALIBRATION_SEASONS + 1, last_season + 1)


def _fit_count_changes(
    lines: PlayerSeasons, histories: Histories, parameters: Parameters, last_season: int
) -> NamedArrays:
    """Regress each of `ADJUSTED_COUNTS` on its projection at the actual playing time."""
    outcomes, time_name = select_outcomes(lines), PLAYING_TIME[lines.role]
    features = np.array([*histories.count_features.values()])
    samples: dict[str, list[FloatArray]] = {name: [] for name in ADJUSTED_COUNTS[lines.role]}
    for season in _list_calibration_seasons(last_season):
        players = advance_histories(histories, parameters, season, season - 1).players
        rows = select_forecast_rows(histories, season - 1, season - HISTORY_SEASON_COUNT)
        actual = select_actual_lines(players, outcomes, season)
        for name, parts in samples.items():
            # A change in the whole league's rate is no effect of a covariate.
            rate = compute_rate(pl.col(name), pl.col(time_name))
            before, after = (
                outcomes.filter(season=s).select(rate).item() for s in (season - 1, season)
            )
            exposures = (
                (players[name] * actual[time_name]).to_numpy() * (after or 0) / (before or 1)
            )
            pair = _weigh_seasons(season, last_season) * np.array(
                [actual[name].to_numpy(), exposures]
            )
            parts.append(np.vstack([pair, features[:, rows]])[:, pair.sum(axis=0) * exposures > 0])
    fitted: NamedArrays = {}
    for name, parts in samples.items():
        sample = np.hstack(parts)
        coefficients = fit_poisson(sample[2:], sample[0], sample[1], _COUNT_PENALTY)
        fitted |= name_coefficients(f"{name}_change", histories.count_features, coefficients)
    return fitted


def _calibrate_intervals(
    lines: PlayerSeasons, forecasts: Mapping[int, Forecast], names: Collection[str] | None = None
) -> NamedArrays:
    """Fit playing time's table, and `selection` and `quantiles` of `names`, by default all."""
    outcomes, time_name = select_outcomes(lines), PLAYING_TIME[lines.role]
    samples: dict[str, list[FloatArray]] = {}
    time_samples = []
    for season, forecast in forecasts.items():
        projection = build_projection(select_recent_lines(lines, season), season, forecast)
        matched, actual = link_outcomes(projection, outcomes)
        weights = np.full(actual.height, _weigh_seasons(season, max(forecasts)))
        totals = outcomes.filter(pl.col("season").is_between(season - 1, season)).group_by("season")
        # A changed schedule is no error in a player's share of it.
        if (
            totals.agg(pl.sum(time_name)).select(pl.min(time_name) / pl.max(time_name)).item()
            > SHORT_SEASON
        ):
            ratios = (actual[time_name].fill_null(0) / projection.lines[time_name]).to_numpy()
            is_scored = projection.lines.select(match_scored(lines.role)).to_series().to_numpy()
            time_samples.append(np.vstack([ratios, weights * is_scored * projection.time_cells]))
        times = matched.lines["playing_time"].to_numpy()
        for name in names or matched.interval_names:
            sd, sizes = matched.compute_error_scale(name, times)
            errors = (actual[name] - matched.lines[name]).to_numpy() / sd
            sample = np.array([errors, matched.measure_time_excess(times), sizes, weights])
            samples.setdefault(name, []).append(sample[:, np.isfinite(errors)])
    time_sample = np.hstack(time_samples)
    calibration = {TIME_TABLE: fit_time_table(time_sample[0], time_sample[1:])}
    for name, parts in samples.items():
        errors, time_excess, sizes, weights = np.hstack(parts)
        slope = fit_selection(errors, time_excess, weights)
        calibration[f"selection/{name}"] = np.array(slope)
        calibration[f"quantiles/{name}"] = fit_quantiles(
            errors - slope * time_excess,
            sizes,
            weights,
            is_count=name in INTERVAL_COUNTS[lines.role],
        )
    return calibration


def _calibrate_marcel(lines: PlayerSeasons, last_season: int) -> NamedArrays:
    forecasts = {}
    for season in _list_calibration_seasons(last_season):
        recent = select_recent_lines(lines, season).frame
        forecasts[season] = forecast_marcel(recent, lines.role, season, 1, set(recent["player_id"]))
    calibration = _calibrate_intervals(lines, forecasts, INTERVAL_COUNTS[lines.role])
    return {f"{MARCEL}/{name}": values for name, values in calibration.items()}


def fit_parameter_set(
    dataset: Dataset,
    role: str,
    last_season: int,
    start: Parameters | None = None,
    *,
    keeps_filter: bool = False,
) -> Parameters:
    """Fit the filter, playing time and intervals to the seasons through `last_season`.

    With `keeps_filter`, the filter's parameters are those of `start`.
    """
    seasons = range(last_season - _TRAINING_SEASONS + 1, last_season + 1)
    years = list(filter(None, dataset.list_seasons(role)))
    panel = build_panel(dataset, role, MAIN_GROUP, years[0], years[-1])
    is_in_role = panel.league.is_in_role
    design = build_design(panel, arrange_careers(panel, seasons, is_in_role))
    stacked = None if start is None else stack_parameters(start, design)
    if stacked is None or not keeps_filter:
        stacked = fit_parameters(build_objective(panel, design), stacked)
    parameters = name_parameters(stacked, design)
    histories = filter_careers(panel, parameters, seasons, is_in_role)
    parameters |= _fit_next_season(histories, last_season)
    lines = build_player_seasons(dataset, Population(role, tuple(years))).filter(
        league_group=MAIN_GROUP
    )
    parameters |= _fit_count_changes(lines, histories, parameters, last_season)
    forecasts = {
        season: advance_histories(histories, parameters, season, season - 1)
        for season in _list_calibration_seasons(last_season)
    }
    return (
        parameters | _calibrate_intervals(lines, forecasts) | _calibrate_marcel(lines, last_season)
    )


def rebuild_parameters(role: str, *, keeps_filter: bool = False) -> None:
    """Fit and save the role's sets, each started from the one before or from the shipped filter."""
    dataset = load_lahman_dataset()
    last = max(filter(None, dataset.list_seasons(role)))
    sets, parameters = {}, None
    for season in (*range(_FIRST_SET, _FIRST_YEARLY_SET, 10), *range(_FIRST_YEARLY_SET, last + 1)):
        start = load_parameters(role, season) if keeps_filter else parameters
        parameters = fit_parameter_set(dataset, role, season, start, keeps_filter=keeps_filter)
        sets[season] = parameters
        print(f"Fitted {role} through {season}.", file=sys.stderr)
    save_parameters(role, sets)


def rebuild_play_parameters(role: str) -> None:
    """Fit and save the role's play-by-play coefficients, if the downloads suffice."""
    try:
        save_parameters(get_play_table_name(role), fit_play_sets(load_builtin_dataset(), role))
    except InsufficientDataError as error:
        print(f"Kept the {role} play-by-play coefficients. {error}", file=sys.stderr)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("roles", nargs="*", choices=ROLES)
    parser.add_argument("--keep-filter", action="store_true", help="Refit only the later stages.")
    parser.add_argument("--plays-only", action="store_true", help="Refit only the plays' effects.")
    arguments = parser.parse_args()
    for role in arguments.roles or ROLES:
        if not arguments.plays_only:
            rebuild_parameters(role, keeps_filter=arguments.keep_filter)
        rebuild_play_parameters(role)

"""Walk-forward regressions of the filter's next-season errors on play-by-play rates."""

import numpy as np

from truetalent.arrays import FloatArray, divide
from truetalent.data.dataset import Dataset
from truetalent.data.lines import MAIN_GROUP
from truetalent.errors import ConvergenceError, InsufficientDataError
from truetalent.projection.advance import filter_careers
from truetalent.projection.play_correction import (
    PLAY_BLOCK,
    build_play_features,
    get_play_table_name,
)
from truetalent.talent.multi_season.history import HISTORY_SEASONS
from truetalent.talent.multi_season.panel import Panel, build_panel
from truetalent.talent.multi_season.parameter_sets import (
    Parameters,
    apply_coefficients,
    find_parameter_season,
    list_parameter_seasons,
    load_parameters,
    name_coefficients,
)

_FIRST_PLAY_SEASON, _FIRST_SET, _HALF_LIFE = 2000, 2004, 30
# Added to an error's sampling variance in its weight, in squared SDs of talent.
_ERROR_VARIANCE = 0.1
_PENALTIES = np.logspace(2.5, 7, 19)
# The shared penalty counts as this many observations of each coefficient's variance.
_PRIOR_COUNT = 2
_ITERATION_LIMIT, _TOLERANCE = 500, 1e-6


def fit_adaptive_ridge(
    features: FloatArray, targets: FloatArray, weights: FloatArray
) -> FloatArray:
    """Return the coefficients of a ridge regression that estimates a penalty for each feature.

    A shared penalty maximizes the marginal likelihood; EM then adapts it to each coefficient.
    """
    # The weighted errors have unit variance, as the marginal likelihood assumes.
    weights = weights / np.mean((weights * targets**2)[weights > 0])
    gram, moments = (features * weights) @ features.T, features @ (weights * targets)
    values, vectors = np.linalg.eigh(gram)
    grid = _PENALTIES[:, None]
    evidence = ((moments @ vectors) ** 2 / (values + grid) - np.log1p(values / grid)).sum(axis=1)
    shared = _PENALTIES[evidence.argmax()]
    penalties = np.full(len(gram), shared)
    for _ in range(_ITERATION_LIMIT):
        covariance = np.linalg.inv(gram + np.diag(penalties))
        coefficients, previous = covariance @ moments, penalties
        second_moments = coefficients**2 + np.diag(covariance)
        penalties = (1 + _PRIOR_COUNT) / (second_moments + _PRIOR_COUNT / shared)
        if np.allclose(penalties, previous, rtol=_TOLERANCE):
            return np.asarray(coefficients)
    raise ConvergenceError(f"The ridge fit did not converge in {_ITERATION_LIMIT} iterations.")


def _sample_errors(
    dataset: Dataset, panel: Panel, season: int
) -> tuple[list[str], tuple[FloatArray, FloatArray, FloatArray]]:
    """Return the features' names; and the features, centred errors and weights of `season`."""
    last_season = find_parameter_season(panel.role, season - 1) or season
    parameters = load_parameters(panel.role, last_season)
    seasons = range(last_season - HISTORY_SEASONS, season + 1)
    histories = filter_careers(panel, parameters, seasons, panel.league.is_in_role)
    design, careers, states = histories.design, histories.design.careers, histories.states
    rows = np.flatnonzero((careers.season == season) & careers.is_played & (careers.previous >= 0))
    previous = careers.previous[rows]
    predicted = states.next_mean + apply_coefficients(
        parameters, "trend", histories.features["trend"]
    )
    errors = (design.observed - states.context)[:, rows] - predicted[:, previous]
    has_trials = careers.select(panel.stages.trials)[:, rows] > 0
    weights = has_trials / (design.sampling_variance[:, rows] + _ERROR_VARIANCE)
    errors -= divide((weights * errors).sum(axis=1), weights.sum(axis=1))[:, None]
    features = build_play_features(dataset.get_table(get_play_table_name(panel.role)), histories)
    return [*features], (np.array([*features.values()])[:, previous], errors, weights)


def fit_play_sets(dataset: Dataset, role: str) -> dict[int, Parameters]:
    """Return the coefficients fitted through each season, up to the filter's last."""
    last_season = list_parameter_seasons(role)[-1]
    if {*range(_FIRST_PLAY_SEASON, last_season)} - {
        *dataset.list_seasons(get_play_table_name(role))
    }:
        raise InsufficientDataError(
            f'The fit needs plays: `download_data(season="{_FIRST_PLAY_SEASON}-{last_season}")`.'
        )
    first_season = _FIRST_PLAY_SEASON - HISTORY_SEASONS
    panel = build_panel(dataset, role, MAIN_GROUP, first_season, last_season)
    samples: list[tuple[FloatArray, ...]] = []
    sets: dict[int, Parameters] = {}
    for season in range(_FIRST_PLAY_SEASON + 1, last_season + 1):
        names, sample = _sample_errors(dataset, panel, season)
        samples.append((*sample, np.full(sample[0].shape[1], float(season))))
        if season < _FIRST_SET:
            continue
        features, errors, weights, seasons = map(np.hstack, zip(*samples, strict=True))
        weights *= 0.5 ** ((season - seasons) / _HALF_LIFE)
        scales = np.sqrt(np.average(features**2, axis=1, weights=weights.sum(axis=0)))
        standardized = divide(features, scales[:, None])
        matrix = [
            fit_adaptive_ridge(standardized, *pair) for pair in zip(errors, weights, strict=True)
        ]
        sets[season] = name_coefficients(PLAY_BLOCK, names, divide(np.array(matrix), scales))
    return sets

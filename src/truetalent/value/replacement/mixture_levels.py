"""Daub's replacement level: a component of a mixture fitted to the league's simulated seasons."""

from dataclasses import replace

import numpy as np
import polars as pl

from truetalent.arrays import FloatArray, IntArray
from truetalent.errors import ConvergenceError
from truetalent.inference.distributions import get_normal_quantile
from truetalent.inference.mixture import Mixtures, build_binning_matrix, fit_histograms
from truetalent.value.replacement.binning import (
    MINIMUM_PLAYER_COUNT,
    Predictive,
    compute_predictive,
)
from truetalent.value.replacement.level_request import LevelRequest

POOLED_SEASON_COUNT = 5
_NODE_COUNT = 126


def _compute_standard_errors(
    request: LevelRequest, predictive: Predictive, influence: FloatArray, windows: list[IntArray]
) -> FloatArray:
    """Return sandwich standard errors, with each player's seasons as one cluster.

    `windows[lag][s]` is the fit that season s enters at that lag, or -1.
    """
    terms = pl.concat(
        pl.DataFrame(
            {
                "fit": targets[predictive.season_index],
                "player_id": request.lines["player_id"],
                "term": predictive.compute_expectations(influence[targets]),
            }
        )
        for targets in windows
    ).filter(pl.col("fit") >= 0)
    clusters = terms.group_by("fit", "player_id", maintain_order=True).agg(pl.sum("term"))
    return np.sqrt(np.bincount(clusters["fit"], clusters["term"].to_numpy() ** 2, len(influence)))


def _select_components(mixtures: Mixtures, role: str) -> IntArray:
    """Return the index of each mixture's replacement component."""
    if role == "batting":
        return np.full(len(mixtures.means), mixtures.means.shape[1] - 2)
    # Pitchers have a light tail component whose mean lands anywhere, so Daub's second highest mean
    # fails. Of the two heaviest components, replacement is the one with the worse FIP.
    worse: IntArray = mixtures.weights.argsort(axis=1)[:, -2:].max(axis=1)
    return worse


def _estimate_levels(request: LevelRequest, season_count: int) -> pl.DataFrame:
    """Fit each season together with the `season_count` - 1 before it.

    A single season also gets its histogram, as `bins` and `masses`, for the chart.
    """
    predictive, league = compute_predictive(request), request.league
    years = league["season"].fill_null(0).to_list()
    indexes = {year: index for index, year in enumerate(years)}
    windows = [
        np.array([indexes.get(year + lag, -1) for year in years]) for lag in range(season_count)
    ]
    nodes = np.linspace(predictive.bins[0], predictive.bins[-1], _NODE_COUNT)
    binning = build_binning_matrix(predictive.bins, nodes)
    season_masses, masses = predictive.histograms @ binning, np.zeros((len(years), _NODE_COUNT))
    for targets in windows:
        masses[targets[targets >= 0]] += season_masses[targets >= 0]
    totals = masses.sum(axis=1, keepdims=True).clip(1e-300)
    mixtures = fit_histograms(nodes, masses / totals, request.component_count)
    component = _select_components(mixtures, request.role)
    selected = np.arange(len(years)), component
    errors = _compute_standard_errors(
        request, predictive, mixtures.influence[selected] / totals @ binning.T, windows
    )
    # An error beyond a factor of 10 means only that the level is undetermined.
    margins = np.minimum(get_normal_quantile(request.interval) * errors, 1)
    means = mixtures.means + np.log10(league["league_rate"].to_numpy().clip(1e-6))[:, None]
    components = {
        f"component_{index + 1}_{name}": values[:, index]
        for index in range(request.component_count)
        for name, values in (
            ("mean", means),
            ("variance", mixtures.variances),
            ("weight", mixtures.weights),
        )
    }
    if len(years) == 1:
        components |= {"bins": predictive.bins[None], "masses": predictive.histograms}
    levels = league.select(
        "season",
        level=10 ** means[selected],
        lower=10 ** (means[selected] - margins),
        upper=10 ** (means[selected] + margins),
        replacement_component=component + 1,
        **components,
    ).filter(mixtures.is_converged & (league["player_count"].to_numpy() >= MINIMUM_PLAYER_COUNT))
    if levels.is_empty():
        raise ConvergenceError(
            "The mixture did not converge. Use fewer `components` or another `prior`."
        )
    return levels


def estimate_mixture_level(request: LevelRequest) -> pl.DataFrame:
    """Return each season's level from its own mixture."""
    return _estimate_levels(request, 1)


def estimate_pooled_level(request: LevelRequest) -> pl.DataFrame:
    """Return each season's level from it and the four before, each relative to its league rate."""
    seasons = request.league["season"]
    earlier = {year - lag for year in seasons.drop_nulls() for lag in range(POOLED_SEASON_COUNT)}
    population = replace(request.population, seasons=tuple({*seasons, *earlier}))
    levels = _estimate_levels(replace(request, population=population), POOLED_SEASON_COUNT)
    return levels.join(
        seasons.to_frame(), on="season", how="semi", nulls_equal=True, maintain_order="left"
    )

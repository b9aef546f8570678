"""Daub's replacement level: a component of a mixture fitted to the league's simulated seasons."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np
import polars as pl
from numpy.typing import NDArray

from truetalent.arrays import FloatArray, IntArray
from truetalent.errors import ConvergenceError, InsufficientDataError
from truetalent.stats.events import count_events
from truetalent.talent.dirichlet import build_pessimistic_prior, fit_dirichlet, get_outcome_matrix
from truetalent.talent.posterior import get_normal_quantile
from truetalent.value.mixture import Mixtures, build_binning_matrix, fit_histograms
from truetalent.value.population import LevelRequest
from truetalent.value.predictive import Atoms, predict_batters, predict_pitchers

MINIMUM_PLAYER_COUNT = 50
POOLED_SEASON_COUNT = 5
# Grids of log10(rate / league rate): atoms fall in fine bins, and the fit uses coarse nodes.
_RANGES = {"batting": (-3.2, 1.8), "pitching": (-1.3, 1.2)}
_BIN_COUNT, _NODE_COUNT = 8001, 126
# This many players' arrays fit in the processor's cache.
_CHUNK_SIZE = 1024


@dataclass(frozen=True)
class Predictive:
    """Each player's binned predictive distribution, in blocks of (players, cells, probabilities).

    A cell is the index of the player's season times `_BIN_COUNT`, plus the bin.
    """

    bins: FloatArray
    histograms: FloatArray
    blocks: list[tuple[IntArray, NDArray[np.int32], NDArray[np.float32]]]

    def compute_expectations(self, function: FloatArray, player_count: int) -> FloatArray:
        """Return each player's expectation of a function tabulated by season and bin."""
        table, expectations = function.astype(np.float32).ravel(), np.zeros(player_count)
        for players, cells, probabilities in self.blocks:
            expectations[players] += np.einsum("ij,ij->j", table.take(cells), probabilities)
        return expectations


def _build_priors(request: LevelRequest, counts_by_season: list[FloatArray]) -> FloatArray:
    if request.prior == "daub":
        rates = (counts.sum(axis=0) / counts.sum() for counts in counts_by_season)
        return np.array(
            [build_pessimistic_prior(request.role, season_rates) for season_rates in rates]
        )
    if request.prior == "fitted":
        return np.maximum([fit_dirichlet(counts).alpha for counts in counts_by_season], 1e-3)
    return np.tile(request.prior, (len(counts_by_season), 1))


def _generate_atoms(request: LevelRequest, season_index: IntArray) -> Iterator[Atoms]:
    lines = request.lines
    counts = count_events(lines, request.role, {}).counts @ get_outcome_matrix(request.role)
    boundaries = np.flatnonzero(np.diff(season_index)) + 1
    alpha = counts + _build_priors(request, np.split(counts, boundaries))[season_index]
    arguments = [alpha, counts.sum(axis=1)]
    if request.role == "pitching":
        innings = np.bincount(season_index, lines["outs"].to_numpy()) / 3
        innings_per_out = innings / np.bincount(season_index, counts[:, :2].sum(axis=1))
        arguments += [innings_per_out[season_index], lines["fip_constant"].to_numpy()]
    predict = predict_batters if request.role == "batting" else predict_pitchers
    for start in range(0, lines.height, _CHUNK_SIZE):
        players = np.arange(start, min(start + _CHUNK_SIZE, lines.height))
        yield from predict(players, *(argument[players] for argument in arguments))


def _index_seasons(request: LevelRequest) -> IntArray:
    return np.repeat(np.arange(request.league.height), request.league["player_count"])


@lru_cache(maxsize=1)
def compute_predictive(request: LevelRequest) -> Predictive:
    """Return the predictive distribution of log10(rate / league rate), by player and by season."""
    if (player_count := request.league["player_count"].to_numpy().max()) < MINIMUM_PLAYER_COUNT:
        raise InsufficientDataError(
            f"The population is too small for the mixture, which needs {MINIMUM_PLAYER_COUNT} "
            f"players in a season; the most here is {player_count}."
        )
    if request.lines["h"].has_nulls():
        raise InsufficientDataError("The mixture needs the column H in every row.")
    bins = np.linspace(*_RANGES[request.role], _BIN_COUNT)
    step, season_index = bins[1] - bins[0], _index_seasons(request)
    origins = np.log10(request.league["league_rate"].to_numpy().clip(1e-6)) + bins[0] - step / 2
    histograms, blocks = np.zeros(len(origins) * _BIN_COUNT), []
    for players, log_rates, probabilities in _generate_atoms(request, season_index):
        seasons = season_index[players]
        positions = (log_rates - origins[seasons].astype(log_rates.dtype)) * float(1 / step)
        cells = positions.clip(0, _BIN_COUNT - 1, out=positions).astype(np.intp)
        cells += (seasons - seasons[0]) * _BIN_COUNT
        masses, offset = np.bincount(cells.ravel(), probabilities.ravel()), seasons[0] * _BIN_COUNT
        histograms[offset : offset + len(masses)] += masses
        blocks.append(
            (players, np.add(cells, offset, dtype=np.int32), probabilities.astype(np.float32))
        )
    return Predictive(bins, histograms.reshape(-1, _BIN_COUNT), blocks)


def _compute_standard_errors(
    request: LevelRequest, influence: FloatArray, windows: list[IntArray]
) -> FloatArray:
    """Return sandwich standard errors, with each player's seasons as one cluster.

    `windows[lag][s]` is the fit that season s enters at that lag, or -1.
    """
    predictive, season_index = compute_predictive(request), _index_seasons(request)
    terms = pl.concat(
        pl.DataFrame(
            {
                "fit": targets[season_index],
                "player_id": request.lines["player_id"],
                "term": predictive.compute_expectations(influence[targets], len(season_index)),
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
    """Fit each season together with the `season_count` - 1 before it."""
    predictive, league = compute_predictive(request), request.league
    years = league["season"].fill_null(0).to_list()
    indexes = {year: index for index, year in enumerate(years)}
    windows = [
        np.array([indexes.get(year + lag, -1) for year in years]) for lag in range(season_count)
    ]
    nodes = np.linspace(*_RANGES[request.role], _NODE_COUNT)
    binning = build_binning_matrix(predictive.bins, nodes)
    season_masses, masses = predictive.histograms @ binning, np.zeros((len(years), _NODE_COUNT))
    for targets in windows:
        masses[targets[targets >= 0]] += season_masses[targets >= 0]
    totals = masses.sum(axis=1, keepdims=True).clip(1e-300)
    mixtures = fit_histograms(nodes, masses / totals, request.component_count)
    component = _select_components(mixtures, request.role)
    selected = np.arange(len(years)), component
    errors = _compute_standard_errors(
        request, mixtures.influence[selected] / totals @ binning.T, windows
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
            "The mixture did not converge. Use fewer --components or another --prior."
        )
    return levels


def estimate_mixture_level(request: LevelRequest) -> pl.DataFrame:
    """Return each season's level from its own mixture."""
    return _estimate_levels(request, 1)


def estimate_pooled_level(request: LevelRequest) -> pl.DataFrame:
    """Return each season's level from it and the four before, each relative to its league rate."""
    seasons = request.league["season"]
    earlier = {year - lag for year in seasons.drop_nulls() for lag in range(POOLED_SEASON_COUNT)}
    levels = _estimate_levels(replace(request, seasons={*seasons, *earlier}), POOLED_SEASON_COUNT)
    return levels.join(
        seasons.to_frame(), on="season", how="semi", nulls_equal=True, maintain_order="left"
    )

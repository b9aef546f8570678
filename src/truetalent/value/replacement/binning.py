"""Each player's predictive distribution, binned on a grid relative to his league's rate."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial

import numpy as np
from numpy.typing import NDArray

from truetalent.arrays import FloatArray, IntArray
from truetalent.errors import InsufficientDataError
from truetalent.inference.dirichlet import fit_dirichlet
from truetalent.stats.events import count_events
from truetalent.talent.outcomes import build_pessimistic_prior, get_outcome_matrix
from truetalent.value.replacement.level_request import LevelRequest
from truetalent.value.replacement.predictive import Atoms, predict_batters, predict_pitchers

# Players, their cells and the cells' probabilities. The last axis follows the players.
type CellBlock = tuple[IntArray, NDArray[np.int32], NDArray[np.float32]]

MINIMUM_PLAYER_COUNT = 50
# Limits of log10(rate / league rate).
_RANGES = {"batting": (-3.2, 1.8), "pitching": (-1.3, 1.2)}
_BIN_COUNT = 8001
# Players per task: enough to outweigh Python's overhead, few enough to bound the memory.
_CHUNK_SIZES = {"batting": 4096, "pitching": 2048}


@dataclass(frozen=True)
class Predictive:
    """Histograms by season, and each player's own in `blocks`.

    A cell is the player's `season_index` times the number of bins, plus the bin.
    """

    bins: FloatArray
    histograms: FloatArray
    season_index: IntArray
    blocks: list[CellBlock]

    def compute_expectations(self, function: FloatArray) -> FloatArray:
        """Return each player's expectation of a function tabulated by season and bin."""
        table, expectations = function.astype(np.float32).ravel(), np.zeros(len(self.season_index))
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


def _list_chunks(request: LevelRequest, season_index: IntArray) -> Iterator[Iterator[Atoms]]:
    """Yield one lazy generator of atoms for each chunk of players."""
    lines = request.lines
    counts = count_events(lines, request.role) @ get_outcome_matrix(request.role)
    boundaries = np.flatnonzero(np.diff(season_index)) + 1
    alpha = counts + _build_priors(request, np.split(counts, boundaries))[season_index]
    arguments = [alpha, counts.sum(axis=1)]
    if request.role == "pitching":
        innings = np.bincount(season_index, lines["outs"].to_numpy()) / 3
        innings_per_out = innings / np.bincount(season_index, counts[:, :2].sum(axis=1))
        arguments += [innings_per_out[season_index], lines["fip_constant"].to_numpy()]
    predict = predict_batters if request.role == "batting" else predict_pitchers
    for players in np.array_split(
        np.arange(lines.height), -(-lines.height // _CHUNK_SIZES[request.role])
    ):
        yield predict(players, *(argument[players] for argument in arguments))


def _bin_chunk(
    origins: FloatArray, step: float, season_index: IntArray, chunk: Iterator[Atoms]
) -> tuple[FloatArray, list[CellBlock]]:
    """Return the chunk's mass in each cell up to its last, and its blocks."""
    blocks: list[CellBlock] = []
    for players, log_rates, probabilities in chunk:
        seasons = season_index[players]
        positions = (log_rates - origins[seasons].astype(log_rates.dtype)) * (1 / step)
        cells = positions.clip(0, _BIN_COUNT - 1, out=positions).astype(np.int32)
        cells += (seasons * _BIN_COUNT).astype(np.int32)
        blocks.append((players, cells, probabilities.astype(np.float32, copy=False)))
    all_cells = np.concatenate([block[1].ravel() for block in blocks], dtype=np.intp)
    masses = np.concatenate([block[2].ravel() for block in blocks], dtype=float)
    return np.bincount(all_cells, masses).astype(float, copy=False), blocks


def compute_predictive(request: LevelRequest) -> Predictive:
    """Return the predictive distribution of log10(rate / league rate), by player and by season."""
    player_counts = request.league["player_count"].to_numpy()
    if player_counts.max() < MINIMUM_PLAYER_COUNT:
        raise InsufficientDataError(
            f"The population is too small for the mixture, which needs {MINIMUM_PLAYER_COUNT} "
            f"players in a season; the most here is {player_counts.max()}."
        )
    if request.lines["h"].has_nulls():
        raise InsufficientDataError("The mixture needs the column H in every row.")
    bins, step = np.linspace(*_RANGES[request.role], _BIN_COUNT, retstep=True)
    season_index = np.repeat(np.arange(len(player_counts)), player_counts)
    origins = np.log10(request.league["league_rate"].to_numpy().clip(1e-6)) + bins[0] - step / 2
    histograms, all_blocks = np.zeros(len(origins) * _BIN_COUNT), []
    bin_chunk = partial(_bin_chunk, origins, float(step), season_index)
    # NumPy releases the GIL for most of a chunk's time.
    with ThreadPoolExecutor(2) as executor:
        for masses, blocks in executor.map(bin_chunk, _list_chunks(request, season_index)):
            histograms[: len(masses)] += masses
            all_blocks += blocks
    return Predictive(bins, histograms.reshape(-1, _BIN_COUNT), season_index, all_blocks)

"""LeagueIndex rates, each from its own season and earlier ones."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

from truetalent.arrays import BoolArray, FloatArray, IntArray, NamedArrays, divide
from truetalent.roles import COUNTS, TRIAL_COUNT
from truetalent.stats.columns import get_input_column
from truetalent.talent.multi_season.stages import STAGES, count_successes, get_next_trials

# No value of a season depends on more than this many seasons, its own included.
LOOKBACK_SEASONS = 5
# Lines outside the role (pitchers batting) have their own rates, regressed by this many trials.
_OUTSIDE_PRIOR_TRIALS = 30
# A count includes its nested stage's successes where that stage is unrecorded.
_NESTED_STAGES = {"bb": "ibb", "hit": "hr"}
# A player's own rate discounts earlier seasons by this, and is regressed by this many trials.
_OWN_DECAY, _OWN_PRIOR_TRIALS = 0.6, 100
# The counts that sum to trials, of which the first must be recorded.
_TRIAL_PARTS = {"batting": ("ab", "bb", "hbp", "sh", "sf"), "pitching": ("outs", "h", "bb", "hbp")}
_MINIMUM_RECORDED_SHARE = 0.3


def extract_counts(lines: pl.DataFrame, role: str) -> dict[str, FloatArray]:
    """Return the role's counts, NaN where unrecorded, and `trials` (PA or batters faced)."""
    at_bats = pl.col("ab") + pl.sum_horizontal("bb", "hbp", "sh", "sf")
    trials = pl.coalesce("pa", at_bats) if role == "batting" else get_input_column("bf")
    frame = lines.select(*COUNTS[role], trials=trials.fill_null(0)).cast(pl.Float64)
    return {column.name: column.to_numpy() for column in frame}


def sum_lookback(values: FloatArray, decay: float = 1.0) -> FloatArray:
    """Sum each season (last axis) with the earlier ones of the lookback."""
    total = values.astype(float)
    for lag in range(1, LOOKBACK_SEASONS):
        total[..., lag:] += decay**lag * values[..., :-lag]
    return total


@dataclass(frozen=True)
class LeagueIndex:
    """Each line's season and population.

    `reference` maps a season index to the one whose totals stand for it: itself, or the previous
    season where a season in progress covers only part of the league. `is_partial` marks a season in
    progress, which takes the previous season's rate of any count that it lacks.
    """

    season_index: IntArray
    is_in_role: BoolArray
    reference: IntArray
    is_partial: BoolArray

    @cached_property
    def _bins(self) -> IntArray:
        return self.is_in_role * len(self.reference) + self.season_index

    def sum_populations(self, values: FloatArray) -> FloatArray:
        """Return the totals outside and inside the role (2 by seasons), skipping NaN."""
        is_missing = np.isnan(values)
        weights = np.where(is_missing, 0, values) if is_missing.any() else values
        totals = np.bincount(self._bins, weights, 2 * len(self.reference))
        return np.asarray(totals, float).reshape(2, len(self.reference))[:, self.reference]

    def sum_seasons(self, values: FloatArray) -> FloatArray:
        """Return each season's total of `values` inside the role, skipping NaN."""
        return np.asarray(self.sum_populations(values)[1])

    def average_seasons(self, values: FloatArray, weights: FloatArray) -> FloatArray:
        """Return each season's weighted mean of the recorded `values`."""
        recorded = weights * ~np.isnan(values)
        return divide(self.sum_seasons(values * weights), self.sum_seasons(recorded))

    def tabulate_rates(self, successes: FloatArray, trials: FloatArray) -> FloatArray:
        """Return the rates outside and inside the role (2 by seasons), 0 where unrecorded."""
        counted = self.sum_populations(successes)
        totals = self.sum_populations(trials * ~np.isnan(successes))
        rates = divide(counted[1], totals[1])
        outside = divide(
            sum_lookback(counted[0]) + _OUTSIDE_PRIOR_TRIALS * rates,
            sum_lookback(totals[0]) + _OUTSIDE_PRIOR_TRIALS,
        )
        is_recorded = 2 * totals[1] > self.sum_seasons(trials)
        table = np.array([outside, rates]) * is_recorded
        is_carried = self.is_partial & ~is_recorded
        return np.asarray(np.where(is_carried, np.roll(table, 1, axis=1), table))

    def find_recorded(self, count: FloatArray, trials: FloatArray) -> BoolArray:
        """Return whether each season has a rate of `count`."""
        return np.asarray(self.tabulate_rates(trials + 0 * count, trials)[1] > 0)

    def expand_table(self, table: FloatArray) -> FloatArray:
        """Return each line's value in a table of populations by seasons."""
        return table.take(self._bins)

    def compute_rates(self, successes: FloatArray, trials: FloatArray) -> FloatArray:
        """Return the rate of each line's population."""
        return self.expand_table(self.tabulate_rates(successes, trials))


@dataclass(frozen=True)
class StageCounts:
    """Stages by lines. `trials` is 0 where a stage is unrecorded.

    `rate_table` has the league's rates as stages by populations by seasons, and `reach` the share
    of trials that reach each stage, by season.
    """

    residuals: FloatArray
    trials: FloatArray
    league_rates: FloatArray
    rate_table: FloatArray
    reach: FloatArray


def estimate_own_rates(
    successes: FloatArray, trials: FloatArray, league: LeagueIndex, player_index: IntArray
) -> FloatArray:
    """Return the league's rate or, in a season in progress, the player's own regressed one."""
    rates = league.compute_rates(successes, trials)
    is_partial = league.is_partial[league.season_index]
    lag = league.season_index.max() - league.season_index
    weights = _OWN_DECAY ** (lag - 1.0) * ~is_partial * ~np.isnan(successes)
    observed, expected = (
        np.bincount(player_index, weights * np.nan_to_num(values))[player_index].astype(float)
        for values in (successes, rates * trials)
    )
    ratio = 1 + divide(observed - expected, expected + _OWN_PRIOR_TRIALS * rates)
    return np.where(is_partial, np.minimum(rates * ratio, 1), rates)


def complete_trials(
    counts: NamedArrays, lines: pl.DataFrame, role: str, league: LeagueIndex
) -> NamedArrays:
    """Add the expected unrecorded events to the estimated `trials` of a season in progress."""
    if not league.is_partial.any():
        return counts
    player_index, (base, *others) = lines["player_index"].to_numpy(), _TRIAL_PARTS[role]
    recorded = np.nan_to_num(counts[base] + np.nansum([counts[name] for name in others], axis=0))
    # A reader's PA may be only the sum of the recorded counts.
    is_estimated = league.is_partial[league.season_index] & ~(counts[TRIAL_COUNT[role]] > recorded)
    unrecorded_share = sum(
        np.isnan(counts[name])
        * estimate_own_rates(counts[name], counts["trials"], league, player_index)
        for name in others
    )
    trials = recorded / np.maximum(1 - unrecorded_share, _MINIMUM_RECORDED_SHARE)
    return {**counts, "trials": np.where(is_estimated & (recorded > 0), trials, counts["trials"])}


def count_stages(
    counts: NamedArrays, role: str, league: LeagueIndex, player_index: IntArray | None = None
) -> StageCounts:
    """Return each stage's successes above the league's rate.

    With `player_index`, an unrecorded stage of a season in progress takes the player's own share.
    """
    trials = counts["trials"]
    if role == "batting":
        trials = np.maximum(trials - np.nan_to_num(counts["sh"]), 0)
    rows, tables = [], []
    imputed: dict[str, FloatArray] = {}
    for stage, counted in zip(STAGES[role], count_successes(counts, role), strict=True):
        if stage in _NESTED_STAGES:
            counted = np.maximum(counted - imputed[_NESTED_STAGES[stage]], 0)
        successes = np.minimum(counted, trials)
        tables.append(league.tabulate_rates(successes, trials))
        rates = league.expand_table(tables[-1])
        is_observed = ~np.isnan(successes) & (rates > 0) & (rates < 1)
        # An unrecorded stage takes the league's share, so that later stages stay comparable.
        shares = rates
        if player_index is not None and league.is_partial.any():
            shares = estimate_own_rates(successes, trials, league, player_index)
        successes = np.where(is_observed, successes, shares * trials)
        imputed[stage] = successes * np.isnan(counted)
        rows.append(((successes - rates * trials) * is_observed, trials * is_observed, rates))
        trials = get_next_trials(stage, trials, successes, role)
    residuals, observed_trials, league_rates = np.stack(rows, axis=1)
    totals = np.array([league.sum_seasons(row) for row in observed_trials])
    reach = divide(totals, totals.max(axis=0))
    return StageCounts(residuals, observed_trials, league_rates, np.array(tables), reach)

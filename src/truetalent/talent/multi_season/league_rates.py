"""League rates, each from its own season and earlier ones."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

from truetalent.arrays import BoolArray, FloatArray, IntArray, NamedArrays, divide
from truetalent.roles import COUNTS
from truetalent.stats.columns import get_input_column
from truetalent.talent.multi_season.stages import STAGES, count_successes, get_next_trials

# No value of a season depends on more than this many seasons, its own included.
LOOKBACK_SEASONS = 5
# Lines outside the role (pitchers batting) have their own rates, regressed by this many trials.
_OUTSIDE_PRIOR_TRIALS = 30
# A count includes its nested stage's successes where that stage is unrecorded.
_NESTED_STAGES = {"bb": "ibb", "hit": "hr"}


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
    season where a season in progress covers only part of the league. If that part
    `is_representative`, its own totals are used after all.
    """

    season_index: IntArray
    is_in_role: BoolArray
    reference: IntArray
    is_representative: bool = False

    @property
    def is_last_whole(self) -> bool:
        """Whether the last season lists the whole league."""
        return bool(self.reference[-1] == len(self.reference) - 1)

    @cached_property
    def _bins(self) -> IntArray:
        return self.is_in_role * len(self.reference) + self.season_index

    def sum_populations(self, values: FloatArray) -> FloatArray:
        """Return the totals outside and inside the role (2 by seasons), skipping NaN."""
        is_missing = np.isnan(values)
        weights = np.where(is_missing, 0, values) if is_missing.any() else values
        totals = np.bincount(self._bins, weights, 2 * len(self.reference))
        table = np.asarray(totals, float).reshape(2, len(self.reference))
        return table if self.is_representative else table[:, self.reference]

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
        return np.asarray(np.array([outside, rates]) * is_recorded)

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


def count_stages(counts: NamedArrays, role: str, league: LeagueIndex) -> StageCounts:
    """Return each stage's successes above the league's rate."""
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
        successes = np.where(is_observed, successes, rates * trials)
        imputed[stage] = successes * np.isnan(counted)
        rows.append(((successes - rates * trials) * is_observed, trials * is_observed, rates))
        trials = get_next_trials(stage, trials, successes, role)
    residuals, observed_trials, league_rates = np.stack(rows, axis=1)
    totals = np.array([league.sum_seasons(row) for row in observed_trials])
    reach = divide(totals, totals.max(axis=0))
    return StageCounts(residuals, observed_trials, league_rates, np.array(tables), reach)

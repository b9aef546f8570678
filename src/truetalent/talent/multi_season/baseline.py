"""League rates and spreads of talent, each from its own season and earlier ones."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from truetalent.arrays import BoolArray, FloatArray, IntArray
from truetalent.schema import COUNTS
from truetalent.stats.columns import get_input_column
from truetalent.talent.multi_season.stages import STAGES, Columns, count_successes, get_next_trials

# No value of a season depends on more than this many seasons, its own included.
LOOKBACK_SEASONS = 5
# Lines outside the role (pitchers batting) have their own rates, regressed by this many trials.
_OUTSIDE_PRIOR_TRIALS = 30


def divide(numerator: FloatArray, denominator: FloatArray) -> FloatArray:
    """Divide, giving 0 where `denominator` is not positive."""
    is_defined = denominator > 0
    return np.where(is_defined, numerator, 0) / np.where(is_defined, denominator, 1)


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
class League:
    """Each line's season and population.

    `reference` maps a season index to the one whose totals stand for it: itself, or the previous
    season where a season in progress covers only part of the league.
    """

    season_index: IntArray
    is_in_role: BoolArray
    reference: IntArray

    @property
    def cells(self) -> tuple[IntArray, IntArray]:
        """Each line's index into a table of populations by seasons."""
        return self.is_in_role.astype(np.intp), self.season_index

    def sum_seasons(self, values: FloatArray, *, in_role: bool = True) -> FloatArray:
        """Return each season's total of `values` over one population, skipping NaN."""
        weights = np.where((self.is_in_role == in_role) & ~np.isnan(values), values, 0)
        return np.bincount(self.season_index, weights, len(self.reference))[self.reference]

    def average_seasons(self, values: FloatArray, weights: FloatArray) -> FloatArray:
        """Return each season's weighted mean of the recorded `values`."""
        recorded = weights * ~np.isnan(values)
        return divide(self.sum_seasons(values * weights), self.sum_seasons(recorded))

    def tabulate_rates(self, successes: FloatArray, trials: FloatArray) -> FloatArray:
        """Return the rates outside and inside the role (2 by seasons), 0 where unrecorded."""
        recorded = trials * ~np.isnan(successes)
        totals = self.sum_seasons(recorded)
        rates = divide(self.sum_seasons(successes), totals)
        outside = divide(
            sum_lookback(self.sum_seasons(successes, in_role=False))
            + _OUTSIDE_PRIOR_TRIALS * rates,
            sum_lookback(self.sum_seasons(recorded, in_role=False)) + _OUTSIDE_PRIOR_TRIALS,
        )
        is_recorded = 2 * totals > self.sum_seasons(trials)
        return np.asarray(np.array([outside, rates]) * is_recorded)

    def compute_rates(self, successes: FloatArray, trials: FloatArray) -> FloatArray:
        """Return the rate of each line's population."""
        return self.tabulate_rates(successes, trials)[self.cells]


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


def count_stages(counts: Columns, role: str, league: League) -> StageCounts:
    """Return each stage's successes above the league's rate."""
    trials = counts["trials"]
    if role == "batting":
        trials = np.maximum(trials - np.nan_to_num(counts["sh"]), 0)
    rows, tables = [], []
    for stage, counted in zip(STAGES[role], count_successes(counts, role), strict=True):
        successes = np.minimum(counted, trials)
        tables.append(league.tabulate_rates(successes, trials))
        rates = tables[-1][league.cells]
        is_observed = ~np.isnan(successes) & (rates > 0) & (rates < 1)
        # An unrecorded stage takes the league's share, so that later stages stay comparable.
        successes = np.where(is_observed, successes, rates * trials)
        rows.append((successes - rates * trials, trials * is_observed, rates))
        trials = get_next_trials(stage, trials, successes, role)
    residuals, observed_trials, league_rates = np.stack(rows, axis=1)
    totals = np.array([league.sum_seasons(row) for row in observed_trials])
    reach = divide(totals, totals.max(axis=0))
    return StageCounts(residuals, observed_trials, league_rates, np.array(tables), reach)

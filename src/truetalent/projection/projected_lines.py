"""A forecast as season lines with stats and intervals."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
import polars as pl

from truetalent.arrays import BoolArray, FloatArray, IntArray, NamedArrays, divide
from truetalent.inference.distributions import compute_trial_covariance
from truetalent.projection.counts import draw_other_counts
from truetalent.projection.forecast import Forecast
from truetalent.projection.intervals import INTERVAL_COUNTS, interpolate_quantiles
from truetalent.projection.line_draws import draw_event_counts, draw_talent, round_randomly
from truetalent.projection.time_distribution import (
    TIME_TABLE,
    build_default_table,
    compute_cell_weights,
    interpolate_ratios,
)
from truetalent.roles import COUNTS, PLAYING_TIME
from truetalent.stats.columns import add_stats, convert_base_bounds, read_input
from truetalent.stats.events import League, count_events
from truetalent.stats.formulas import WOBA_COUNTS
from truetalent.stats.registry import BUILTIN_STAT_NAMES, CONSTANTS, STATS, Stat

# An event that a league never had still has this count in the variance of its rates.
_MINIMUM_EVENT_COUNT = 0.5
# The SD of one plate appearance's wOBA, and the ratio of the variance of earned runs to their mean.
_WOBA_TRIAL_SD, _RUN_VARIANCE_RATIO = 0.52, 2.1
# The filter does not model counts such as steals, whose rates are known to about this many trials.
_OTHER_COUNT_EVIDENCE = 1000
# A pitcher who starts half of his games has a starter's distribution of playing time.
_START_WEIGHT = 2
# A Fibonacci lattice integrates over playing time and error, identically for every player.
_POINT_COUNT, _LATTICE_STEP = 233, 144
_TIME_PROBABILITIES = (np.arange(_POINT_COUNT) + 0.5) / _POINT_COUNT
_ERROR_PROBABILITIES = _TIME_PROBABILITIES[np.arange(_POINT_COUNT) * _LATTICE_STEP % _POINT_COUNT]


class _Events(NamedTuple):
    """Event `counts` per PA or out, their positive `rates`, and the `covariance` of talent."""

    counts: FloatArray
    trials_per_unit: FloatArray
    rates: FloatArray
    covariance: FloatArray


def _estimate_trial_sd(
    lines: pl.DataFrame, role: str, trials: FloatArray
) -> tuple[str, FloatArray]:
    """Return the stat that a file may give without its events, and its SD in one trial.

    The SD is NaN where the events are recorded.
    """
    if role == "batting":
        has_events = pl.all_horizontal(pl.col(WOBA_COUNTS).is_not_null())
        name, sd = "woba", pl.lit(_WOBA_TRIAL_SD)
    else:
        has_events = pl.col("h").is_not_null()
        variance = _RUN_VARIANCE_RATIO * pl.col("er").clip(_MINIMUM_EVENT_COUNT) * pl.Series(trials)
        name, sd = "era", 27 * variance.sqrt() / pl.col("outs")
    return name, lines.select(pl.when(~has_events).then(sd)).to_series().to_numpy()


@dataclass(frozen=True)
class Projection:
    """A forecast of `season` in the run environment of `league`, of `league_trials` trials.

    `fallback_reason` says why Marcel replaced the default method. `playing_time` replaces the
    forecast's, in PA or outs, for everyone or for each player whose value is not NaN. `game_limit`
    and `time_limit` are the most games and playing time that anyone has recently had. `notes`
    describe what the user's files changed.
    """

    role: str
    season: int | None
    forecast: Forecast
    league: League
    league_trials: float
    game_limit: float
    time_limit: float
    fallback_reason: str | None = None
    playing_time: float | FloatArray | None = None
    notes: tuple[str, ...] = ()

    def select_rows(self, indexes: IntArray) -> Self:
        """Return the projection of the players at `indexes`, which may repeat."""
        time = self.playing_time
        return replace(
            self,
            forecast=self.forecast.select_rows(indexes),
            playing_time=time[indexes] if isinstance(time, np.ndarray) else time,
        )

    @cached_property
    def lines(self) -> pl.DataFrame:
        """Unrounded counts, the run environment and every stat."""
        players, role = self.forecast.players, self.role
        if self.playing_time is not None:
            times = np.where(self.is_time_fixed, self.playing_time, players["playing_time"])
            players = players.with_columns(playing_time=times)
        constants = {
            name: pl.lit(self.league.constants.get(name), pl.Float64) for name in CONSTANTS[role]
        }
        counts = players.with_columns(
            pl.col(*COUNTS[role]) * pl.col("playing_time"),
            season=pl.lit(self.season, pl.Int64),
            **constants,
        ).with_columns(pl.col("^gs?$").clip(upper_bound=self.game_limit))
        return add_stats(counts, role)

    @cached_property
    def is_time_fixed(self) -> BoolArray:
        """Whether `playing_time` replaces each player's."""
        fixed = np.nan if self.playing_time is None else self.playing_time
        return ~np.isnan(np.full(self.forecast.players.height, fixed))

    @cached_property
    def time_cells(self) -> FloatArray:
        """Each player's weights on the rows of a table of playing time."""
        shares = self.lines["playing_time"].to_numpy() / self.time_limit
        start_shares = np.ones(len(shares))
        if self.role == "pitching":
            starts = (self.lines["gs"] / self.lines["g"]).to_numpy()
            start_shares = np.nan_to_num(_START_WEIGHT * starts, nan=1).clip(0, 1)
        return compute_cell_weights(shares, start_shares)

    def compute_times(self, probabilities: FloatArray, scale: FloatArray | float = 1) -> FloatArray:
        """Return quantiles of playing time, times `scale`. `probabilities` has one row for each."""
        time = self.lines["playing_time"].to_numpy()
        table = self.forecast.calibration.get(TIME_TABLE)
        quantiles = (build_default_table() if table is None else table).T @ self.time_cells
        times = np.round(scale * time * interpolate_ratios(quantiles, probabilities))
        return np.where(self.is_time_fixed, time, times.clip(0, np.maximum(self.time_limit, time)))

    @cached_property
    def possible_times(self) -> FloatArray:
        """Equally likely playing times, one row for each point of the lattice."""
        return self.compute_times(_TIME_PROBABILITIES[:, None])

    @cached_property
    def _events(self) -> _Events:
        forecast = self.forecast
        counts = count_events(forecast.players, self.role)
        trials_per_unit = counts.sum(axis=1).clip(1e-3)
        rates = np.maximum(counts / trials_per_unit[:, None], self._minimum_rate)
        rates /= rates.sum(axis=1, keepdims=True)
        covariance = compute_trial_covariance(rates) * self._inverse_evidence[:, None, None]
        if forecast.covariance is not None:
            covariance += forecast.covariance
        return _Events(counts, trials_per_unit, rates, covariance)

    @property
    def _minimum_rate(self) -> float:
        return _MINIMUM_EVENT_COUNT / max(self.league_trials, 1)

    @cached_property
    def _inverse_evidence(self) -> FloatArray:
        evidence = self.forecast.evidence
        return np.zeros(self.forecast.players.height) if evidence is None else 1 / evidence

    @cached_property
    def _variances(self) -> dict[str, tuple[FloatArray, FloatArray]]:
        """Each base stat's variance from the uncertainty of talent, and from one trial."""
        _, trials_per_unit, rates, covariance = self._events
        players, has_evidence = self.forecast.players, self.forecast.evidence is not None
        dispersion = self._inverse_evidence if has_evidence else 1 / _OTHER_COUNT_EVIDENCE
        trial_covariance, variances = compute_trial_covariance(rates), {}
        for stat in STATS[self.role].values():
            if stat.base is None:
                others = {n: read_input(players, n) / trials_per_unit for n in stat.other_counts}
                others["park_factor"] = players["park_factor"].to_numpy()
                variances[stat.name] = (
                    self.league.compute_variance(stat, rates, covariance, dispersion, **others),
                    self.league.compute_variance(stat, rates, trial_covariance, 1, **others),
                )
        if has_evidence:
            trials = trials_per_unit * self.lines["playing_time"].to_numpy()
            name, sd = _estimate_trial_sd(self.lines, self.role, trials)
            talent, trial = variances[name]
            variances[name] = (
                np.where(np.isnan(sd), talent, sd**2 * dispersion),
                np.where(np.isnan(sd), trial, sd**2),
            )
        return variances

    @property
    def interval_names(self) -> tuple[str, ...]:
        """The base stats and the counts whose errors are calibrated at a given playing time."""
        return (*self._variances, *INTERVAL_COUNTS[self.role])

    def compute_error_scale(self, name: str, times: FloatArray) -> tuple[FloatArray, FloatArray]:
        """Return the SD of one of `interval_names` at `times`, and the size that shapes it."""
        trials = (times * self._events.trials_per_unit).clip(1e-3)
        if name in self._variances:
            talent, trial = self._variances[name]
            variance = talent + trial / trials
            return np.sqrt(np.where(np.isfinite(variance), variance, np.nan).clip(1e-12)), trials
        mean = times * self.forecast.players[name].to_numpy()
        variance = np.maximum(mean, self._minimum_rate * trials)
        return np.sqrt(variance * (1 + trials * self._inverse_evidence) + 0.01), mean

    def measure_time_excess(self, times: FloatArray) -> FloatArray:
        """Return how far `times` exceed the forecast's playing time, from -1 to 1."""
        expected = self.forecast.players["playing_time"].to_numpy()
        return divide(times - expected, times + expected)

    def _compute_errors(
        self, name: str, probabilities: FloatArray, times: FloatArray
    ) -> FloatArray:
        """Return the error's quantile for each of `probabilities`, at the same row of `times`."""
        calibration, (sd, sizes) = self.forecast.calibration, self.compute_error_scale(name, times)
        shift = calibration.get(f"selection/{name}", 0) * self.measure_time_excess(times)
        table, is_count = calibration.get(f"quantiles/{name}"), name not in self._variances
        scores = interpolate_quantiles(table, probabilities, sizes, is_count=is_count)
        return np.asarray(sd * (shift + scores))

    def _list_tails(self, interval: float) -> tuple[FloatArray, FloatArray]:
        """Return the probabilities of a central interval's bounds, and the playing time at each."""
        tail = max(0.5 - interval / 2, 1e-12)
        return np.array([tail, 1 - tail]), np.tile(self.lines["playing_time"].to_numpy(), (2, 1))

    def compute_total_bounds(
        self, name: str, interval: float, unit_value: FloatArray, slope: FloatArray | None = None
    ) -> FloatArray:
        """Return the bounds of a total of `unit_value` per PA or out, over possible playing times.

        The total is the count `name`, or rises by `slope` per PA or out with the stat `name`.
        """

        def compute_totals(probabilities: FloatArray, times: FloatArray) -> FloatArray:
            weight = times > 0 if slope is None else times * slope
            return times * unit_value + weight * self._compute_errors(name, probabilities, times)

        tails, times = self._list_tails(interval)
        bounds = compute_totals(tails, times)
        if not self.is_time_fixed.all():
            totals = np.sort(compute_totals(_ERROR_PROBABILITIES, self.possible_times), axis=0)
            mixed = totals[(tails * _POINT_COUNT).astype(np.intp)]
            bounds = np.where(self.is_time_fixed, bounds, mixed)
        return bounds

    def _find_limits(self, stat: Stat) -> tuple[float, float]:
        """Return the range of a stat. FIP, which estimates an ERA, is not negative."""
        lowest = -np.inf if stat.is_signed and stat.name != "fip" else 0
        if stat.kind == "proportion":
            return lowest, 1
        # A built-in stat is highest where every trial is the same event; a user's may not be.
        if stat.name not in BUILTIN_STAT_NAMES or stat.other_counts or "park_factor" in stat.inputs:
            return lowest, np.inf
        highest = np.fmax.reduce(self.league.evaluate(stat, np.eye(len(self.league.rates))))
        return lowest, np.inf if np.isnan(highest) else highest

    def compute_bounds(self, name: str, interval: float) -> tuple[FloatArray, FloatArray]:
        """Return the central interval of a stat, a count of `INTERVAL_COUNTS` or playing time.

        It contains the projection. A rate's interval is at the playing time of `lines`.
        """
        stat, (tails, times) = STATS[self.role].get(name), self._list_tails(interval)
        if stat and stat.base is not None:
            return convert_base_bounds(self.lines, stat, *self.compute_bounds(stat.base, interval))
        mean, (lowest, highest) = self.lines[name].to_numpy(), (0.0, np.inf)
        if stat:
            lower, upper = mean + self._compute_errors(name, tails, times)
            lowest, highest = self._find_limits(stat)
        elif name == PLAYING_TIME[self.role]:
            lower, upper = self.compute_times(tails[:, None])
        else:
            unit_value = self.forecast.players[name].to_numpy()
            lower, upper = self.compute_total_bounds(name, interval, unit_value)
        return np.minimum(lower.clip(lowest), mean), np.maximum(upper.clip(max=highest), mean)

    def add_intervals(self, interval: float) -> pl.DataFrame:
        """Return `lines` with `<name>_lower` and `<name>_upper`."""
        stats = sorted(STATS[self.role], key=lambda name: STATS[self.role][name].base is not None)
        return self.lines.with_columns(
            pl.Series(f"{name}_{side}", bound, nan_to_null=True)
            for name in (*stats, *INTERVAL_COUNTS[self.role], PLAYING_TIME[self.role])
            for side, bound in zip(
                ("lower", "upper"), self.compute_bounds(name, interval), strict=True
            )
        )

    def draw_lines(self, draw_count: int, generator: np.random.Generator) -> NamedArrays:
        """Return each count in possible seasons (draws by rows of `lines`), NaN if unrecorded.

        Talent, luck and any playing time that is not fixed all vary. Counts are integers.
        """
        role, (counts, trials_per_unit, _, covariance) = self.role, self._events
        expected = {name: self.lines[name].to_numpy() for name in COUNTS[role]}
        scale = np.ones(len(counts))
        # Iterated, because the limit of playing time absorbs part of each correction to its mean.
        for _ in range(3):
            means = self.compute_times(_TIME_PROBABILITIES[:, None], scale).mean(axis=0)
            scale *= divide(expected[PLAYING_TIME[role]], means)
        times = self.compute_times(generator.random((draw_count, len(counts))), scale)
        totals = times = round_randomly(times, generator)
        rates = counts / trials_per_unit[:, None]
        if role == "pitching":
            # Double plays and outs on the bases retire no further batter.
            totals = round_randomly(times * counts[:, :2].sum(axis=1).clip(0, 1), generator)
        talent = draw_talent(rates, covariance, draw_count, generator)
        drawn = draw_event_counts(role, talent, totals, generator) | {PLAYING_TIME[role]: times}
        return draw_other_counts(role, drawn, expected, self.game_limit, generator)

"""A forecast as season lines with stats and intervals."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

from truetalent.arrays import FloatArray
from truetalent.inference.distributions import compute_trial_covariance
from truetalent.projection.forecast import Forecast
from truetalent.projection.intervals import (
    INTERVAL_COUNTS,
    interpolate_quantile,
    measure_time_excess,
)
from truetalent.roles import COUNTS
from truetalent.stats.columns import add_stats, convert_base_bounds, read_input
from truetalent.stats.events import League, count_events
from truetalent.stats.formulas import WOBA_COUNTS
from truetalent.stats.registry import CONSTANTS, STATS

# An event that a league never had still has this count in the variance of its rates.
_MINIMUM_EVENT_COUNT = 0.5
# The SD of one plate appearance's wOBA, and the ratio of the variance of earned runs to their mean.
_WOBA_TRIAL_SD, _RUN_VARIANCE_RATIO = 0.52, 2.1
# The filter does not model counts such as steals, whose rates are known to about this many trials.
_OTHER_COUNT_EVIDENCE = 1000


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
    forecast's, in PA or outs. `game_limit` is the most games that anyone has recently played.
    """

    role: str
    season: int | None
    forecast: Forecast
    league: League
    league_trials: float
    game_limit: float
    fallback_reason: str | None = None
    playing_time: float | FloatArray | None = None

    @cached_property
    def lines(self) -> pl.DataFrame:
        """Unrounded counts, the run environment and every stat."""
        players, role = self.forecast.players, self.role
        if self.playing_time is not None:
            players = players.with_columns(playing_time=np.full(players.height, self.playing_time))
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
    def error_scales(self) -> dict[str, tuple[FloatArray, FloatArray]]:
        """Each interval stat's SD around its projection, and the sample size that shapes it."""
        role, forecast = self.role, self.forecast
        counts = count_events(self.lines, role)
        trials = counts.sum(axis=1).clip(1e-3)
        floor = _MINIMUM_EVENT_COUNT / max(self.league_trials, 1)
        rates = np.maximum(counts / trials[:, None], floor)
        rates /= rates.sum(axis=1, keepdims=True)
        inverse_evidence = 0 if forecast.evidence is None else 1 / forecast.evidence
        covariance = compute_trial_covariance(rates)
        covariance *= (1 / trials + inverse_evidence)[:, None, None]
        if forecast.covariance is not None:
            covariance += forecast.covariance
        dispersion = 1 / trials + (
            inverse_evidence if forecast.evidence is not None else 1 / _OTHER_COUNT_EVIDENCE
        )
        scales = {}
        for stat in STATS[role].values():
            if stat.base is None:
                others = {name: read_input(self.lines, name) / trials for name in stat.other_counts}
                others["park_factor"] = self.lines["park_factor"].to_numpy()
                variance = self.league.compute_variance(
                    stat, rates, covariance, dispersion, **others
                )
                scales[stat.name] = (
                    np.sqrt(np.where(np.isfinite(variance), variance, np.nan).clip(1e-12)),
                    trials,
                )
        if forecast.evidence is not None:
            name, trial_sd = _estimate_trial_sd(self.lines, role, trials)
            sd = trial_sd * np.sqrt(1 / trials + inverse_evidence)
            scales[name] = np.where(np.isnan(sd), scales[name][0], sd), trials
        for name in INTERVAL_COUNTS[role]:
            mean = self.lines[name].to_numpy()
            variance = np.maximum(mean, floor * trials) * (1 + trials * inverse_evidence)
            scales[name] = np.sqrt(variance + 0.01), mean
        return scales

    @cached_property
    def time_excess(self) -> FloatArray:
        """How far each line's playing time exceeds the forecast's."""
        times = (frame["playing_time"].to_numpy() for frame in (self.lines, self.forecast.players))
        return measure_time_excess(*times)

    def compute_bounds(self, name: str, interval: float) -> tuple[FloatArray, FloatArray]:
        """Return the central interval of one of `error_scales`, which contains the projection."""
        calibration = self.forecast.calibration
        table = calibration.get(f"quantiles/{name}")
        shift = calibration.get(f"selection/{name}", 0) * self.time_excess
        sd, sizes = self.error_scales[name]
        mean, is_count = self.lines[name].to_numpy(), name in INTERVAL_COUNTS[self.role]
        lower, upper = (
            mean + sd * (shift + interpolate_quantile(table, probability, sizes, is_count=is_count))
            for probability in (0.5 - interval / 2, 0.5 + interval / 2)
        )
        stat = STATS[self.role].get(name)
        return (
            np.clip(lower, -np.inf if stat and stat.is_signed else 0, mean),
            np.clip(upper, mean, 1 if stat and stat.kind == "proportion" else np.inf),
        )

    def add_intervals(self, interval: float) -> pl.DataFrame:
        """Return `lines` with `<stat>_lower` and `<stat>_upper`."""
        bounds = {name: self.compute_bounds(name, interval) for name in self.error_scales}
        for stat in STATS[self.role].values():
            if stat.base is not None:
                bounds[stat.name] = convert_base_bounds(self.lines, stat, *bounds[stat.base])
        return self.lines.with_columns(
            pl.Series(f"{name}_{side}", bound, nan_to_null=True)
            for name, pair in bounds.items()
            for side, bound in zip(("lower", "upper"), pair, strict=True)
        )

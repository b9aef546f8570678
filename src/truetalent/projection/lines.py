"""A forecast as season lines with stats and intervals."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

from truetalent.arrays import FloatArray
from truetalent.projection.forecast import Forecast
from truetalent.projection.intervals import (
    INTERVAL_COUNTS,
    INTERVAL_RATES,
    interpolate_quantile,
    measure_surplus,
)
from truetalent.schema import COUNTS
from truetalent.stats.columns import add_stats, build_column
from truetalent.stats.events import Events, count_events
from truetalent.stats.registry import STATS, Line
from truetalent.talent.posterior import compute_trial_covariance

_STEP = 1e-6


def _differentiate_stats(league: Events, rates: FloatArray) -> dict[str, FloatArray]:
    """Return each interval rate's gradient in the event `rates`, by forward differences.

    The formulas share one set of counts, which is faster than `Events.differentiate`.
    """
    counts = {
        name: (rates @ increments)[:, None] + _STEP * np.append(0, increments)
        for name, increments in league.increments.items()
    }
    line = Line({**league.constants, **counts}.__getitem__)
    with np.errstate(divide="ignore", invalid="ignore"):
        values = {
            name: STATS[league.role][name].formula(line) for name in INTERVAL_RATES[league.role]
        }
        return {name: (value[:, 1:] - value[:, :1]) / _STEP for name, value in values.items()}


@dataclass(frozen=True)
class Projection:
    """A forecast of `season` in the run environment of `league`, the last season's events.

    `fallback_reason` says why Marcel replaced the default method. `playing_time` replaces the
    forecast's, in PA or outs. `game_limit` is the most games that anyone has recently played.
    """

    season: int | None
    forecast: Forecast
    league: Events
    game_limit: float
    fallback_reason: str | None = None
    playing_time: float | FloatArray | None = None

    @cached_property
    def lines(self) -> pl.DataFrame:
        """Unrounded counts, the run environment and every stat."""
        players, role = self.forecast.players, self.league.role
        if self.playing_time is not None:
            players = players.with_columns(playing_time=np.full(players.height, self.playing_time))
        constants = {
            name: pl.lit(value, pl.Float64).fill_nan(None)
            for name, value in self.league.constants.items()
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
        role, forecast = self.league.role, self.forecast
        counts = count_events(self.lines, role, {}).counts
        trials = counts.sum(axis=1).clip(1e-3)
        rates = counts / trials[:, None]
        noise = compute_trial_covariance(rates)
        inverse_evidence = 0 if forecast.evidence is None else 1 / forecast.evidence
        covariance = noise * (1 / trials + inverse_evidence)[:, None, None]
        if forecast.covariance is not None:
            covariance += forecast.covariance
        scales = {}
        for name, gradient in _differentiate_stats(self.league, rates).items():
            variance = np.vecdot(gradient, np.matvec(covariance, gradient))
            scales[name] = np.sqrt(variance.clip(1e-12)), trials
        for name in INTERVAL_COUNTS[role]:
            mean = self.lines[name].to_numpy()
            scales[name] = np.sqrt(mean * (1 + trials * inverse_evidence) + 0.01), mean
        return scales

    @cached_property
    def surplus(self) -> FloatArray:
        """How far each line's playing time exceeds the forecast's."""
        times = (frame["playing_time"].to_numpy() for frame in (self.lines, self.forecast.players))
        return measure_surplus(*times)

    def compute_bounds(self, name: str, interval: float) -> tuple[FloatArray, FloatArray]:
        """Return the central interval of one of `error_scales`, which contains the projection."""
        role, table, shift = self.league.role, None, np.zeros(1)
        if (calibration := self.forecast.calibration) is not None:
            index = list(self.error_scales).index(name)
            table, shift = (
                calibration["quantiles"][index],
                calibration["selection"][index] * self.surplus,
            )
        sd, sizes = self.error_scales[name]
        mean, is_count = self.lines[name].to_numpy(), name in INTERVAL_COUNTS[role]
        lower, upper = (
            mean + sd * (shift + interpolate_quantile(table, probability, sizes, is_count=is_count))
            for probability in (0.5 - interval / 2, 0.5 + interval / 2)
        )
        is_proportion = not is_count and STATS[role][name].kind == "proportion"
        return (
            np.clip(lower, -np.inf if name == "fip" else 0, mean),
            np.clip(upper, mean, 1 if is_proportion else np.inf),
        )

    def add_intervals(self, interval: float) -> pl.DataFrame:
        """Return `lines` with `<stat>_lower` and `<stat>_upper`."""
        bounds = {name: self.compute_bounds(name, interval) for name in self.error_scales}
        # A stat with a base is an increasing function of it.
        derived = [stat for stat in STATS[self.league.role].values() if stat.base is not None]
        sides = []
        for index, side in enumerate(("lower", "upper")):
            values = {
                name: pl.Series(pair[index], nan_to_null=True) for name, pair in bounds.items()
            }
            shifted = self.lines.with_columns(**values).with_columns(
                build_column(stat.formula).alias(stat.name) for stat in derived
            )
            sides.append(
                shifted.select(
                    pl.col(*bounds, *(stat.name for stat in derived)).name.suffix(f"_{side}")
                )
            )
        return self.lines.hstack([column for pair in zip(*sides, strict=True) for column in pair])

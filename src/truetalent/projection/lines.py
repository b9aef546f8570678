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
from truetalent.stats.columns import add_stats
from truetalent.stats.events import Events, count_events
from truetalent.stats.registry import STATS, Formula, Line
from truetalent.talent.posterior import compute_trial_covariance

_STEP = 1e-6
# An event that a league never had still has this count in the variance of its rates.
_MINIMUM_EVENT_COUNT = 0.5
# The SD of one plate appearance's wOBA, and the ratio of the variance of earned runs to their mean.
_WOBA_TRIAL_SD, _RUN_DISPERSION = 0.52, 2.1


def _differentiate_stats(league: Events, rates: FloatArray) -> FloatArray:
    """Return the interval rates' gradients (players by stats by events), by forward differences.

    The formulas share one set of counts, which is faster than `Events.differentiate`. The gradient
    of an undefined rate is NaN.
    """
    counts = {
        name: rates @ increments + _STEP * np.append(0, increments)[:, None]
        for name, increments in league.increments.items()
    }
    line, names = Line({**league.constants, **counts}.__getitem__), INTERVAL_RATES[league.role]
    slopes = np.empty((len(rates), len(names), rates.shape[1]))
    with np.errstate(divide="ignore", invalid="ignore"):
        for index, name in enumerate(names):
            values = STATS[league.role][name].formula(line)
            slopes[:, index] = (values[1:] - values[0]).T / _STEP
    slopes[np.isinf(slopes)] = np.nan
    return slopes


def _estimate_trial_sd(
    lines: pl.DataFrame, role: str, trials: FloatArray
) -> tuple[str, FloatArray]:
    """Return the stat that a file may give without its events, and its SD in one trial.

    The SD is NaN where the events are recorded.
    """
    if role == "batting":
        has_events = pl.all_horizontal(
            pl.col("ab", "h", "doubles", "triples", "hr", "bb").is_not_null()
        )
        name, sd = "woba", pl.lit(_WOBA_TRIAL_SD)
    else:
        has_events = pl.col("h").is_not_null()
        variance = _RUN_DISPERSION * pl.col("er").clip(_MINIMUM_EVENT_COUNT) * pl.Series(trials)
        name, sd = "era", 27 * variance.sqrt() / pl.col("outs")
    return name, lines.select(pl.when(~has_events).then(sd)).to_series().to_numpy()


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
        floor = _MINIMUM_EVENT_COUNT / max(self.league.counts.sum(), 1)
        rates = np.maximum(counts / trials[:, None], floor)
        rates /= rates.sum(axis=1, keepdims=True)
        inverse_evidence = 0 if forecast.evidence is None else 1 / forecast.evidence
        covariance = compute_trial_covariance(rates)
        covariance *= (1 / trials + inverse_evidence)[:, None, None]
        if forecast.covariance is not None:
            covariance += forecast.covariance
        gradients = _differentiate_stats(self.league, rates)
        variances = np.einsum("pse,pse->sp", gradients @ covariance, gradients)
        sds = np.sqrt(variances.clip(1e-12))
        scales = {name: (sd, trials) for name, sd in zip(INTERVAL_RATES[role], sds, strict=True)}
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
        sides = [{name: pair[index] for name, pair in bounds.items()} for index in range(2)]
        for side in sides:
            side |= {stat.name: self._evaluate_formula(stat.formula, side) for stat in derived}
        return self.lines.hstack(
            [
                pl.Series(f"{name}_{label}", side[name], nan_to_null=True)
                for name in sides[0]
                for label, side in zip(("lower", "upper"), sides, strict=True)
            ]
        )

    def _evaluate_formula(self, formula: Formula, overrides: dict[str, FloatArray]) -> FloatArray:
        """Return `formula` of `lines` with `overrides` for some columns, NaN where undefined."""
        line = Line(lambda name: overrides.get(name, self.lines[name].to_numpy()))
        with np.errstate(divide="ignore", invalid="ignore"):
            values = formula(line)
        return np.where(np.isfinite(values), values, np.nan)

"""Season lines as observations of one stat.

Any stat is approximately the mean of a value per trial: exactly so for AVG or wOBA, and through
its gradient at the league's event rates for OPS or FIP. That gives every stat its sampling
variance, and lets every estimator serve every stat.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import polars as pl

from truetalent.arrays import BoolArray, FloatArray, IntArray
from truetalent.errors import InputError
from truetalent.stats.events import EVENT_NAMES, Events, count_events
from truetalent.stats.registry import Stat
from truetalent.talent.posterior import DirichletPosterior, EventPosterior, Shape, StatPosterior
from truetalent.talent.sample import Sample

# A fifth of one of each keeps variances positive where nobody reached base, or nobody was out.
_SMOOTHED_EVENTS = ("out", "so", "bb", "single", "hit", "hr")
# A line without an out must not get event rates without one.
_MINIMUM_PRIOR_SIZE = 20
# Mean squared over mean wOBA weight of the times on base: a property of the wOBA scale.
_WOBA_SECOND_MOMENT = 1.13
# Tom Tango's distribution of runs per inning, of mean r, has the variance r * (r + 1.6).
_RUN_DISPERSION = 1.6


@dataclass(frozen=True)
class League:
    """What a stat's value depends on besides the player: a population's constants and rates."""

    constants: Mapping[str, float]
    increments: Mapping[str, FloatArray]
    rates: FloatArray


def summarize_league(population: pl.DataFrame, role: str, constants: Mapping[str, float]) -> League:
    """Return the league that the lines of `population` form."""
    events = count_events(population, role, constants)
    sums = events.counts.sum(axis=0) + 0.2 * np.isin(EVENT_NAMES[role], _SMOOTHED_EVENTS)
    return League(constants, events.increments, sums / sums.sum())


@dataclass(frozen=True)
class Observations:
    """Players' events, and the same data as one value of `stat` per player.

    `event_values` is the stat's value for one trial of each event, and `is_trial` marks the events
    that count as trials. `residual` is the part of ERA that events do not explain. Where a file
    reports wOBA without its counts, `has_events` is False and only `sample` is informative.
    """

    stat: Stat
    league: League
    events: Events
    sample: Sample
    event_values: FloatArray
    is_trial: BoolArray
    residual: Sample | None = None
    has_events: bool = True

    @property
    def shape(self) -> Shape:
        """The distribution whose support is the stat's range. FIP can be negative."""
        if self.stat.kind == "proportion":
            return "beta"
        return "normal" if self.stat.name == "fip" else "gamma"

    def select_players(self, mask: BoolArray) -> Self:
        """Return the observations of the players in `mask`."""
        return replace(
            self,
            events=self.events.select_players(mask),
            sample=self.sample.select_rows(mask),
            residual=self.residual and self.residual.select_rows(mask),
        )

    def list_trial_outcomes(self) -> tuple[IntArray, FloatArray]:
        """Return each player's count of each kind of trial, and those trials' values."""
        if self.residual is not None or not self.has_events:
            raise InputError(
                f"{self.stat.label} has no individual trials to subsample here. Omit --repeats."
            )
        return self.events.counts[:, self.is_trial].astype(np.intp), self.event_values[
            self.is_trial
        ]

    def summarize_posterior(self, posterior: EventPosterior | DirichletPosterior) -> StatPosterior:
        """Return the stat at the mean event rates, with its variance by the delta method."""
        rates = posterior.rates
        gradient = self.events.differentiate(self.stat.formula, rates)
        variance = np.vecdot(gradient, np.matvec(posterior.covariance, gradient))
        return StatPosterior(
            self.events.evaluate(self.stat.formula, rates),
            variance,
            self.shape,
            isinstance(posterior, EventPosterior),
        )

    def expand_posterior(self, posterior: StatPosterior) -> DirichletPosterior:
        """Return event rates that agree with a posterior of the per-trial value.

        Every event is regressed as much as the stat is; the rates are then tilted to its mean.
        """
        center = self.league.rates
        trial_share = center @ self.is_trial
        size = np.maximum(self.sample.trial_variance / posterior.variance, 1) / trial_share
        prior_size = np.maximum(size - self.events.totals, _MINIMUM_PRIOR_SIZE)
        rates = self.events.counts + prior_size[:, None] * center
        for _ in range(3):
            # Newton's steps on an exponential tilt, which keeps the rates positive.
            deviations = (self.event_values - posterior.mean[:, None]) * self.is_trial
            tilt = -np.vecdot(rates, deviations) / np.vecdot(rates, deviations**2)
            rates *= np.exp((tilt[:, None] * deviations).clip(-2, 2))
        return DirichletPosterior(rates * (size / rates.sum(axis=1))[:, None])


def observe_stat(
    lines: pl.DataFrame, stat: Stat, league: League, covariates: pl.DataFrame | None = None
) -> Observations:
    """Return the observations of `stat` in `lines`, which have the counts that it needs."""
    events = replace(count_events(lines, stat.role, league.constants), increments=league.increments)
    is_trial = events.evaluate(stat.trials, np.eye(len(league.rates))) > 0
    trial_share = league.rates @ is_trial
    league_value = float(events.evaluate(stat.formula, league.rates))
    deviations = events.differentiate(stat.formula, league.rates) * trial_share * is_trial
    event_values = league_value + deviations
    counts = events.counts * is_trial
    trials = counts.sum(axis=1)
    if stat.kind == "proportion":
        event_values = np.rint(event_values) * is_trial
        sample = Sample.from_counts(counts @ event_values, trials, covariates)
        return Observations(stat, league, events, sample, event_values, is_trial)
    divisor = np.maximum(trials, 1)
    values = counts @ event_values / divisor
    within_variance = (counts @ event_values**2 / divisor - values**2).clip(0)
    trial_variance = float(league.rates @ deviations**2 / trial_share)
    sample = Sample(values, trials, trial_variance, within_variance, covariates=covariates)
    observations = Observations(stat, league, events, sample, event_values, is_trial)
    return _add_run_residual(observations, lines) if stat.name == "era" else observations


def _add_run_residual(observations: Observations, lines: pl.DataFrame) -> Observations:
    """Add the earned runs that sequencing and defence, not the events, account for."""
    events, sample, rates = observations.events, observations.sample, observations.league.rates
    innings_per_trial = float(rates @ events.increments["outs"]) / 3
    runs_per_inning = max(float(rates @ events.increments["er"]) / innings_per_trial, 0.01)
    total_variance = 81 * runs_per_inning * (runs_per_inning + _RUN_DISPERSION) / innings_per_trial
    variance = max(total_variance - sample.trial_variance, 0.2 * total_variance)
    excess_runs = lines["er"].to_numpy() - events.counts @ events.increments["er"]
    values = 9 * excess_runs / innings_per_trial / np.maximum(sample.trials, 1)
    return replace(
        observations,
        residual=Sample(values, sample.trials, variance, np.full(len(values), variance)),
        sample=replace(
            sample,
            values=sample.values + values,
            trial_variance=sample.trial_variance + variance,
            within_variance=sample.within_variance + variance,
        ),
    )


def observe_reported_woba(
    lines: pl.DataFrame, stat: Stat, league: League, covariates: pl.DataFrame | None = None
) -> Observations:
    """Return the observations of a file that has wOBA and plate appearances but not the counts."""
    values, trials = lines.select("woba", "pa").cast(pl.Float64).fill_null(0).to_numpy().T
    mean = league.constants["batter_woba"]
    trial_variance = max(mean * (_WOBA_SECOND_MOMENT - mean), 0.05)
    within_variance = (values * (_WOBA_SECOND_MOMENT - values)).clip(0)
    sample = Sample(values, trials, trial_variance, within_variance, covariates=covariates)
    events = count_events(lines, stat.role, league.constants)
    unused = np.zeros(len(league.rates))
    return Observations(stat, league, events, sample, unused, unused > 0, has_events=False)

"""Season lines as observations of one stat.

Any stat is approximately the mean of a value per trial: exactly so for AVG or wOBA, and through
its gradient at the league's event rates for OPS or FIP. That gives every stat its sampling
variance, and lets every estimator serve every stat.
"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import polars as pl

from truetalent.arrays import BoolArray, FloatArray
from truetalent.data.lines import USER_PREFIX
from truetalent.errors import InputError, InsufficientDataError
from truetalent.inference.distributions import (
    SUPPORTS,
    DirichletPosterior,
    RatePosterior,
    ScalarPosterior,
    Shape,
    compute_trial_covariance,
)
from truetalent.inference.sample import Sample
from truetalent.inference.scalar_prior import ScalarPrior
from truetalent.roles import TRIAL_COUNT, get_count_label
from truetalent.stats.columns import build_column, build_stat_column
from truetalent.stats.events import League, count_events
from truetalent.stats.registry import Stat
from truetalent.stats.support import has_reported_woba_only, match_recorded

# A line without an out must not get event rates without one.
_MINIMUM_PRIOR_SIZE = 20
# Mean squared over mean wOBA weight of the times on base: a property of the wOBA scale.
_WOBA_SECOND_MOMENT = 1.13
# Tom Tango's distribution of runs per inning, of mean r, has the variance r * (r + 1.6).
_RUN_DISPERSION = 1.6


@dataclass(frozen=True)
class Observations:
    """One population's lines, as event counts and as one value of `stat` per line.

    Attributes:
        stat: The stat, which has no `base`.
        league: The constants and the pooled event `rates`.
        lines: The rows, with the league's constants.
        counts: Lines by events, in the order of `EVENT_NAMES`.
        sample: Each line's value and trials.
        event_values: The stat's value for one trial of each event. None where events do not
            determine it: for steals, or for a file's own wOBA.
        residual: The part of ERA that events do not explain.
    """

    stat: Stat
    league: League
    lines: pl.DataFrame
    counts: FloatArray
    sample: Sample
    event_values: FloatArray | None = None
    residual: Sample | None = None

    @property
    def shape(self) -> Shape:
        """The distribution whose support is the stat's range."""
        if self.stat.kind == "proportion":
            return "beta"
        return "normal" if self.stat.is_signed else "gamma"

    @property
    def park_factors(self) -> FloatArray:
        """Each line's park factor."""
        return self.lines["park_factor"].to_numpy()

    def get_event_values(self, purpose: str) -> FloatArray:
        """Return `event_values`, without which `purpose` is impossible."""
        if self.event_values is not None:
            return self.event_values
        if counts := ", ".join(map(get_count_label, self.stat.other_counts)):
            cause = f"does not model {counts}, which {self.stat.label} needs"
        else:
            cause = "needs the columns AB, H, 2B, 3B, HR and BB for wOBA"
        raise InsufficientDataError(f"{purpose} {cause}. Choose another `method` or `stat`.")

    def select_rows(self, mask: BoolArray) -> Self:
        """Return the observations of the lines in `mask`."""
        return replace(
            self,
            lines=self.lines.filter(mask),
            counts=self.counts[mask],
            sample=self.sample.select_rows(mask),
            residual=self.residual and self.residual.select_rows(mask),
        )

    def summarize_rates(
        self, rates: RatePosterior, residual: ScalarPrior | None
    ) -> ScalarPosterior:
        """Return the stat at the mean `rates`, plus the part that the `residual` prior predicts."""
        parks = self.park_factors
        mean = self.league.evaluate(self.stat, rates.rates, park_factor=parks)
        variance = self.league.compute_variance(
            self.stat, rates.rates, rates.covariance, park_factor=parks
        )
        if residual is not None and self.residual is not None:
            extra = residual.update(self.residual)
            mean, variance = mean + extra.mean, variance + extra.variance
        return ScalarPosterior(mean, variance, self.shape)

    def expand_posterior(self, posterior: ScalarPosterior) -> DirichletPosterior:
        """Return event rates that agree with `posterior`, which is of the per-trial value.

        Every event is regressed as much as the stat is; the rates are then tilted to its mean.
        """
        event_values = self.get_event_values("Simulation")
        center, is_trial = self.league.rates, find_trial_events(self.stat, self.league)
        size = np.maximum(self.sample.trial_variance / posterior.variance, 1) / (center @ is_trial)
        prior_size = np.maximum(size - self.counts.sum(axis=1), _MINIMUM_PRIOR_SIZE)
        rates = self.counts + prior_size[:, None] * center
        for _ in range(3):
            # Newton's steps on an exponential tilt, which keeps the rates positive.
            deviations = (event_values - posterior.mean[:, None]) * is_trial
            tilt = -np.vecdot(rates, deviations) / np.vecdot(rates, deviations**2)
            rates *= np.exp((tilt[:, None] * deviations).clip(-2, 2))
        return DirichletPosterior(rates * (size / rates.sum(axis=1))[:, None])

    def restore_curvature(self, posterior: ScalarPosterior) -> ScalarPosterior:
        """Return the stat's posterior from `posterior`, which is of its linearization."""
        mean, variance, values = posterior.mean, posterior.variance, self.event_values
        if self.stat.kind == "nonlinear" and values is not None:
            rates, parks = self.expand_posterior(posterior).rates, self.park_factors
            mean = mean + self.league.evaluate(self.stat, rates, park_factor=parks) - rates @ values
            gradients, _ = self.league.differentiate(self.stat, rates, park_factor=parks)
            direction = compute_trial_covariance(self.league.rates) @ values
            variance = variance * (gradients @ direction / (values @ direction)) ** 2
        return ScalarPosterior(mean.clip(*SUPPORTS[self.shape]), variance, self.shape)


def _compute_woba_variance(woba: Any) -> Any:
    return woba * (_WOBA_SECOND_MOMENT - woba)


def find_trial_events(stat: Stat, league: League) -> BoolArray:
    """Return which events count as trials of `stat`."""
    return np.asarray(stat.count_trials(league.increments.__getitem__) > 0)


def _select_covariates(lines: pl.DataFrame, names: Sequence[str]) -> pl.DataFrame | None:
    """Return the `prior_by` columns, found in any letter case. The user's own come first."""
    columns = {}
    for name in names:
        key = {"pos": "position", "tm": "team", "lg": "league"}.get(name.lower(), name.lower())
        spellings = (USER_PREFIX + key, key, f"{USER_PREFIX}reported_{key}")
        if not (found := [c for c in spellings if c in lines and lines[c].count()]):
            given = lines[:, : lines.get_column_index("league_group")]
            available = (c.name.removeprefix(USER_PREFIX) for c in given if c.count())
            raise InputError(
                f"Unknown `prior_by` column {name!r}. Choose from: {', '.join(available)}."
            )
        columns[key] = lines[found[0]]
    return pl.DataFrame(columns) if columns else None


def _sample_events(stat: Stat, league: League, counts: FloatArray) -> tuple[Sample, FloatArray]:
    """Return the lines' mean values per trial, and each event's value."""
    is_trial = find_trial_events(stat, league)
    trial_share = league.rates @ is_trial
    deviations = league.differentiate(stat, league.rates)[0] * trial_share * is_trial
    event_values = league.evaluate(stat, league.rates) + deviations
    counts = counts * is_trial
    trials = counts.sum(axis=1)
    if stat.kind == "proportion":
        event_values = np.rint(event_values) * is_trial
        return Sample.from_counts(counts @ event_values, trials), event_values
    values = counts @ event_values / np.maximum(trials, 1)
    within_variance = (counts @ event_values**2 / np.maximum(trials, 1) - values**2).clip(0)
    trial_variance = float(league.rates @ deviations**2 / trial_share)
    return Sample(values, trials, trial_variance, within_variance), event_values


def _sample_column(lines: pl.DataFrame, stat: Stat, league: League) -> Sample:
    """Return the sample of a stat that events do not determine, from its observed values."""
    value, is_woba = build_stat_column(stat), stat.name == "woba"
    trials = pl.when(value.is_not_null()).then(
        pl.col("pa") if is_woba else build_column(stat.trials)
    )
    values, sizes = lines.select(value, _trials=trials).cast(pl.Float64).fill_null(0).to_numpy().T
    if stat.kind == "proportion":
        return Sample.from_counts(np.rint(values * sizes).clip(0, sizes), sizes)
    if is_woba:
        variance = max(_compute_woba_variance(league.constants["batter_woba"]), 0.05)
        return Sample(values, sizes, variance, _compute_woba_variance(values).clip(0))
    unit = league.constants[f"league_{TRIAL_COUNT[stat.role]}"]
    means = {name: league.constants[f"league_{name}"] / unit for name in stat.other_counts}
    noise = league.compute_variance(
        stat, league.rates, compute_trial_covariance(league.rates), 1, **means
    )
    variance = float(
        noise * stat.count_trials(league.collect_inputs(stat, league.rates, **means).__getitem__)
    )
    if not variance > 0:
        raise InsufficientDataError(
            f"{stat.label} does not vary: the league has none of its counts."
        )
    return Sample(values, sizes, variance, np.full(len(values), variance))


def _add_run_residual(observations: Observations) -> Observations:
    """Add the earned runs that sequencing and defence, not the events, account for."""
    league, sample = observations.league, observations.sample
    innings_per_trial = float(league.rates @ league.increments["outs"]) / 3
    runs_per_inning = max(float(league.rates @ league.increments["er"]) / innings_per_trial, 0.01)
    total_variance = 81 * runs_per_inning * (runs_per_inning + _RUN_DISPERSION) / innings_per_trial
    variance = max(total_variance - sample.trial_variance, 0.2 * total_variance)
    excess_runs = (
        observations.lines["er"].to_numpy() - observations.counts @ league.increments["er"]
    )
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


def select_recorded(lines: pl.DataFrame, stat: Stat) -> pl.DataFrame:
    """Return the lines that record what `stat` needs, of which there must be one."""
    if (lines := lines.filter(match_recorded(lines, stat))).is_empty():
        raise InsufficientDataError(f"The counts that {stat.label} needs were not recorded.")
    return lines


def observe_stat(
    lines: pl.DataFrame,
    stat: Stat,
    league: League,
    recorded: Collection[str],
    prior_by: Sequence[str] = (),
) -> Observations:
    """Return the observations of the lines that record `stat`, with events from `recorded`."""
    constants = {name: pl.lit(value, pl.Float64) for name, value in league.constants.items()}
    lines = select_recorded(lines.with_columns(**constants), stat)
    counts, event_values = count_events(lines, stat.role, {*recorded, *stat.inputs}), None
    if stat.other_counts or has_reported_woba_only(lines, stat):
        sample = _sample_column(lines, stat, league)
    else:
        sample, event_values = _sample_events(stat, league, counts)
    sample = replace(sample, covariates=_select_covariates(lines, prior_by))
    observations = Observations(stat, league, lines, counts, sample, event_values)
    return _add_run_residual(observations) if stat.name == "era" else observations

"""Talent over a career or a peak: the mean of its seasons' talent, weighted by trials."""

from dataclasses import replace

import numpy as np
import polars as pl

from truetalent.data.lines import compute_weighted_mean
from truetalent.inference.distributions import ScalarPosterior
from truetalent.inference.sample import Sample
from truetalent.stats.career_lines import combine_seasons, select_peaks
from truetalent.talent.posterior import Estimate, Posterior

_TRIALS = pl.col("_trials")
_MEAN = compute_weighted_mean(pl.col("_mean"), _TRIALS).fill_null(pl.mean("_mean"))


def _tabulate_estimate(estimate: Estimate) -> pl.DataFrame:
    """Return the lines with their talent, and its precision from their trials and otherwise."""
    sample, value = estimate.observations.sample, estimate.value
    noise = value.mean * (1 - value.mean) if sample.is_binomial else sample.trial_variance
    precision = 1 / np.maximum(value.variance, 1e-18)
    own = np.minimum(sample.trials / np.maximum(noise, 1e-18), precision)
    return estimate.lines.with_columns(
        _trials=sample.trials, _mean=value.mean, _own=own, _other=precision - own
    )


def combine_estimates(posterior: Posterior, peak: int | None) -> Posterior:
    """Return one estimate per stat, whose lines are careers or their best `peak` years.

    Their precision is that of all their trials, plus the least that any of their seasons has from
    other sources. More would count the seasons' evidence about each other twice.
    """
    combined = []
    for stat in posterior.stats:
        estimates = [estimate for estimate in posterior.estimates if estimate.stat == stat]
        lines = pl.concat(map(_tabulate_estimate, estimates), how="vertical_relaxed")
        lines = combine_seasons(
            lines if peak is None else select_peaks(lines, stat, peak, _MEAN),
            stat.role,
            _trials=_TRIALS.sum(),
            _mean=_MEAN,
            _variance=1 / (pl.sum("_own") + pl.min("_other")),
        )
        trials, mean, variance = lines.select("_trials", "_mean", "_variance").to_numpy().T
        latest = max(estimates, key=lambda item: (item.lines["is_in_role"][0], item.season or 0))
        sample = Sample(mean, trials, latest.observations.sample.trial_variance, variance)
        observations = replace(latest.observations, lines=lines, sample=sample)
        value = ScalarPosterior(mean, variance, latest.value.shape)
        combined.append(replace(latest, observations=observations, value=value))
    return Posterior(tuple(combined))

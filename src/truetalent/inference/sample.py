"""One measured value per row: what the single-stat estimators see."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import polars as pl

from truetalent.arrays import BoolArray, FloatArray, IntArray
from truetalent.inference.distributions import ScalarPosterior, Spread, get_normal_quantile


@dataclass(frozen=True)
class Sample:
    """Each row's mean over its `trials`, with the sampling variance `trial_variance / trials`.

    `within_variance` is the variance among a row's own trials. A row without trials has the value
    0, and an exactly measured one has infinite trials.
    """

    values: FloatArray
    trials: FloatArray
    trial_variance: float
    within_variance: FloatArray
    is_binomial: bool = False
    covariates: pl.DataFrame | None = None

    @classmethod
    def from_counts(
        cls, successes: FloatArray, trials: FloatArray, covariates: pl.DataFrame | None = None
    ) -> Self:
        """Return the sample of `successes` out of `trials`."""
        values = successes / np.maximum(trials, 1)
        pooled = float((successes.sum() + 0.5) / (trials.sum() + 1))
        return cls(values, trials, pooled * (1 - pooled), values * (1 - values), True, covariates)

    def select_rows(self, rows: BoolArray | IntArray) -> Self:
        """Return the `rows`, a mask or indexes."""
        indexes = np.flatnonzero(rows) if rows.dtype == bool else rows
        return replace(
            self,
            values=self.values[indexes],
            trials=self.trials[indexes],
            within_variance=self.within_variance[indexes],
            covariates=None if self.covariates is None else self.covariates[indexes],
        )

    def hide_values(self) -> Self:
        """Return the same rows without trials, whose posterior is their prior."""
        return replace(self, values=np.zeros_like(self.values), trials=np.zeros_like(self.trials))

    def update(self, prior: ScalarPosterior) -> ScalarPosterior:
        """Return the normal posterior of each row under its own `prior`."""
        weight = prior.variance * self.trials / (prior.variance * self.trials + self.trial_variance)
        return replace(
            prior,
            mean=prior.mean + weight * (self.values - prior.mean),
            variance=(1 - weight) * prior.variance,
        )

    def summarize_spread(
        self,
        talent_variance: float,
        prior_mean: float,
        interval: float,
        bounds: tuple[float, float] | None = None,
    ) -> Spread:
        """Return a fitted spread beside this sample's trial-weighted observed and luck SDs.

        Without `bounds`, the interval comes from the normal model's Fisher information.
        """
        if bounds is None:
            precisions = 1 / (talent_variance + self.trial_variance / self.trials)
            bounds = bound_deviation(
                talent_variance, (2 / float(precisions @ precisions)) ** 0.5, interval
            )
        mean = np.average(self.values, weights=self.trials)
        # A beta prior's size is mean * (1 - mean) / variance - 1.
        luck_variance = self.trial_variance
        if self.is_binomial:
            luck_variance = max(prior_mean * (1 - prior_mean) - talent_variance, 0)
        deviation = float(np.sqrt(talent_variance))
        return Spread(
            sd_observed=float(np.sqrt(np.average((self.values - mean) ** 2, weights=self.trials))),
            sd_luck=float(np.sqrt(self.trial_variance / self.trials.mean())),
            sd_talent=deviation,
            lower=min(bounds[0], deviation),
            upper=max(bounds[1], deviation),
            prior_trials=luck_variance / talent_variance if talent_variance > 0 else None,
            prior_mean=prior_mean,
        )


def bound_deviation(variance: float, standard_error: float, interval: float) -> tuple[float, float]:
    """Return an interval for an SD from an estimate of its square."""
    margin, variance = get_normal_quantile(interval) * standard_error, max(variance, 0)
    return float(np.sqrt(max(variance - margin, 0))), float(np.sqrt(variance + margin))

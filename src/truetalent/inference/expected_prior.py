"""A prior that uses an expected stat, such as xwOBA, to remove batted-ball luck.

xwOBA comes from the same plate appearances as wOBA, so a regression on it would keep the luck
that they share. Each is split instead: xwOBA and the difference are regressed separately.
"""

from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from truetalent.inference.distributions import ScalarPosterior, Spread
from truetalent.inference.models import SampleModel
from truetalent.inference.sample import Sample
from truetalent.inference.scalar_prior import ScalarPrior, fit_sample_prior


@dataclass(frozen=True)
class ExpectedStatPrior(SampleModel):
    """Priors of the expected stat in `column`, and of observed minus expected.

    `difference_share` is the difference's share of the stat's sampling variance.
    """

    column: str
    difference_share: float
    expected: ScalarPrior
    difference: ScalarPrior

    def update(self, sample: Sample) -> ScalarPosterior:
        """Return each row's posterior, the sum of the two parts'."""
        expected, difference = _split_sample(sample, self.column, self.difference_share)
        first, second = self.expected.update(expected), self.difference.update(difference)
        return ScalarPosterior(first.mean + second.mean, first.variance + second.variance)

    def summarize_spread(self, sample: Sample, interval: float) -> Spread:
        """Return the spread of the two parts' sum."""
        variance = self.expected.sd_talent**2 + self.difference.sd_talent**2
        return sample.summarize_spread(
            variance, self.expected.mean + self.difference.mean, interval
        )


def _split_sample(sample: Sample, column: str, difference_share: float) -> tuple[Sample, Sample]:
    covariates = pl.DataFrame(sample.covariates)
    reported = covariates[column].cast(pl.Float64, strict=False).to_numpy()
    is_reported = np.isfinite(reported)
    values = np.where(is_reported, reported, sample.values)
    others = covariates.drop(column)
    normal = replace(sample, is_binomial=False, covariates=others if others.width else None)
    # Without the expected stat, a row's observed value stands in, with all of its variance.
    share = np.where(is_reported, 1 - difference_share, 1)
    return (
        replace(normal, values=values, trials=sample.trials / share),
        replace(
            normal,
            values=sample.values - values,
            trials=sample.trials * is_reported / difference_share,
        ),
    )


def fit_expected_prior(sample: Sample, column: str) -> ExpectedStatPrior:
    """Fit both parts; the smaller samples, where luck dominates, divide the variance."""
    _, difference = _split_sample(sample, column, 0.5)
    difference = difference.select_rows(difference.trials > 0)
    trials = difference.trials / 2
    squares = trials * (difference.values - np.average(difference.values, weights=trials)) ** 2
    share = float(
        (squares[trials <= np.median(trials)].mean() / sample.trial_variance).clip(0.1, 0.9)
    )
    return ExpectedStatPrior(
        column, share, *map(fit_sample_prior, _split_sample(sample, column, share))
    )

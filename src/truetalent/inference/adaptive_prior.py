"""Empirical Bayes for a population of any shape: a weighted average of candidate priors.

The first candidate is `ScalarPrior`, which integrates over its own parameters and so suits a few
rows. The others are mixtures around its covariates' effects, weighted by penalized likelihood.
"""

from dataclasses import dataclass, replace

import numpy as np
import scipy

from truetalent.arrays import FloatArray
from truetalent.inference.conjugate_mixture import (
    ConjugateMixture,
    Measurements,
    fit_mixture,
    fit_mixture_path,
    stack_parameters,
)
from truetalent.inference.distributions import ScalarPosterior, Spread
from truetalent.inference.mixture_posterior import MixturePosterior
from truetalent.inference.models import SampleModel
from truetalent.inference.sample import Sample
from truetalent.inference.scalar_prior import ScalarPrior, fit_sample_prior

_MINIMUM_PROBABILITY = 0.03
# On more rows, `ScalarPrior` gives only the covariates' effects, and a mixture of one replaces it.
_SINGLE_ROW_LIMIT = 3000
# Trials often follow luck, which no data can tell from their following talent.
_TREND_PROBABILITY_LIMIT = 1 / 3


@dataclass(frozen=True)
class AdaptivePrior(SampleModel):
    """The `single` prior and the `mixtures`, with their `probabilities` in that order.

    `precision_range` is the minimum, center and maximum of the fitted rows' log precisions.
    """

    single: ScalarPrior
    mixtures: tuple[ConjugateMixture, ...]
    probabilities: FloatArray
    precision_range: tuple[float, float, float]

    def update(self, sample: Sample) -> ScalarPosterior:
        """Return each row's posterior, the average of the candidates'."""
        return self._mix_candidates(sample, sample)

    def predict_prior(self, sample: Sample) -> ScalarPosterior:
        """Return each row's prior, which may follow its precision."""
        return self._mix_candidates(sample.hide_values(), sample)

    def _mix_candidates(self, sample: Sample, trend_sample: Sample) -> ScalarPosterior:
        self.single.check_kind(sample)
        parts = []
        if self.probabilities[0]:
            first = self.single.update(sample)
            weights = np.full(len(sample.values), self.probabilities[0])
            parts.append(np.array([weights, first.mean, first.variance])[:, None])
        if self.mixtures:
            rows, offset_variances = _measure_rows(self.single, sample)
            low, center, high = self.precision_range
            precisions = replace(
                rows, sizes=_compute_sizes(self.single, trend_sample)
            ).log_precisions
            trend = (precisions.clip(low, high) - center) * (trend_sample.trials > 0)
            for probability, mixture in zip(self.probabilities[1:], self.mixtures, strict=True):
                shifted = replace(rows, offsets=rows.offsets + mixture.slope * trend)
                shares, means, variances = _update_components(shifted, mixture, offset_variances)
                scale = self.single.scale
                parts.append(np.array([probability * shares, scale * means, scale**2 * variances]))
        weights, means, variances = np.concatenate(parts, axis=1)
        is_exact = np.isinf(sample.trials)
        mean = np.where(is_exact, sample.values, (weights * means).sum(axis=0))
        shifts = means - mean
        return MixturePosterior(
            mean,
            (weights * (variances + shifts**2)).sum(axis=0) * ~is_exact,
            "beta" if sample.is_binomial else "normal",
            weights=weights,
            shifts=shifts,
            variances=variances,
        )

    def summarize_components(self) -> list[tuple[float, float, float]]:
        """Return each (weight, mean, SD) of the likeliest candidate, at the covariates' center."""
        index, scale = int(self.probabilities.argmax()), self.single.scale
        if not index:
            return [(1.0, self.single.mean, self.single.sd_talent)]
        weights, means, deviations = stack_parameters(self.mixtures[index - 1])
        if self.single.is_binomial:
            means = scipy.special.expit(means)
            deviations = np.sqrt(means * (1 - means) / (deviations**-2 + 1))
        return sorted(zip(weights, scale * means, scale * deviations, strict=True), reverse=True)

    def summarize_spread(self, sample: Sample, interval: float) -> Spread:
        """Return the spread of the single prior, which has the population's mean and SD."""
        return self.single.summarize_spread(sample, interval)


def _compute_sizes(single: ScalarPrior, sample: Sample) -> FloatArray:
    if sample.is_binomial:
        return sample.trials
    with np.errstate(divide="ignore", over="ignore"):
        return (sample.trial_variance / single.scale**2 / sample.trials).clip(max=1e60)


def _measure_rows(single: ScalarPrior, sample: Sample) -> tuple[Measurements, FloatArray]:
    """Return `sample` in units of the prior's scale, and the variances of the rows' offsets."""
    offsets, variances = single.predict_effects(sample)
    sizes = _compute_sizes(single, sample)
    values = (sample.values / single.scale).clip(-1e60, 1e60)
    return Measurements(sample.is_binomial, values, sizes, offsets, np.ones(len(sizes))), variances


def _update_components(
    rows: Measurements, mixture: ConjugateMixture, offset_variances: FloatArray
) -> tuple[FloatArray, FloatArray, FloatArray]:
    """Return each component's posterior probability, mean and variance."""
    uncertainty = mixture.location_variances[:, None] + offset_variances
    if rows.is_binomial:
        prior_means, sizes = rows.get_beta_parameters(mixture.locations, mixture.spreads)
        uncertainty = uncertainty * (prior_means * (1 - prior_means)) ** 2
        regression = sizes / (sizes + rows.sizes)
        means = regression * prior_means + (1 - regression) * rows.values
        variances = means * (1 - means) / (sizes + rows.sizes + 1)
    else:
        squares = mixture.spreads[:, None] ** 2
        regression = rows.sizes / (rows.sizes + squares)
        prior_means = mixture.locations[:, None] + rows.offsets
        means = regression * prior_means + squares / (rows.sizes + squares) * rows.values
        variances = regression * squares
    return mixture.evaluate_rows(rows)[1], means, variances + regression**2 * uncertainty


def _fit_trend(
    rows: Measurements, mixture: ConjugateMixture, trend: FloatArray
) -> ConjugateMixture:
    """Return `mixture` with a slope on `trend`, by turns of Fisher scoring and refitting."""
    for _ in range(8):
        shifted = replace(rows, offsets=rows.offsets + mixture.slope * trend)
        derivatives = shifted.compute_derivatives(mixture.locations, mixture.spreads)[0]
        scores = (mixture.evaluate_rows(shifted)[1] * derivatives).sum(axis=0) * trend
        gradient, information = scores @ rows.counts, scores**2 @ rows.counts + 1e-9
        if gradient**2 < 0.2 * information:
            break
        slope = float(mixture.slope + gradient / information)
        shifted = replace(rows, offsets=rows.offsets + slope * trend)
        candidate = replace(fit_mixture(shifted, stack_parameters(mixture)[None]), slope=slope)
        if candidate.log_likelihood < mixture.log_likelihood:
            break
        mixture = candidate
    return mixture


def _is_underdispersed(rows: Measurements) -> bool:
    """Return whether the least precise rows vary less, about their own mean, than all rows imply.

    That is the mark of a stopping rule: rows that stopped together were selected for their results.
    """
    counts = rows.counts
    classes = np.unique(np.rint(rows.log_precisions / 0.3), return_inverse=True)[1]
    precisions = rows.sizes if rows.is_binomial else 1 / rows.sizes.clip(1e-24)

    def average_classes(values: FloatArray) -> FloatArray:
        weights = counts * precisions
        return (np.bincount(classes, weights * values) / np.bincount(classes, weights))[classes]

    if rows.is_binomial:
        means, effects = average_classes(rows.values), np.exp(rows.offsets.clip(-30, 30))
        odds = effects / average_classes(effects) * (means + 1e-12) / (1 - means + 1e-12)
        residuals = (rows.values - odds / (1 + odds)) * (1 + odds) / np.sqrt(odds)
    else:
        residuals = rows.linearized[0] - average_classes(rows.linearized[0])
    squares, freedom = (
        counts * precisions * residuals**2,
        (np.bincount(classes, counts) - 1).clip(0),
    )
    talent_variance = max(squares.sum() - freedom.sum(), 0) / (counts @ precisions)
    totals = np.bincount(classes, squares / (1 + talent_variance * precisions)).cumsum()
    freedom = freedom.cumsum()
    return bool((scipy.special.chdtr(freedom[freedom >= 5], totals[freedom >= 5]) < 0.05).any())


def fit_adaptive_prior(sample: Sample) -> AdaptivePrior:
    """Fit the prior to the rows of `sample` that have trials."""
    sample = sample.select_rows(sample.trials > 0)
    row_count = len(sample.values)
    step = 1 + row_count // 30_000 if sample.covariates is None else 1
    single = fit_sample_prior(sample.select_rows(np.arange(0, row_count, step)), _SINGLE_ROW_LIMIT)
    rows = _measure_rows(single, sample)[0].merge_bins()
    # About AIC's 3 per component; more on few rows, and on many, where tiny gains only cost time.
    penalty = 4 + 90 / row_count + 2e-4 * rows.counts.sum()
    path = fit_mixture_path(rows, penalty)
    scores = np.array([mixture.log_likelihood for mixture in path]) - penalty * np.arange(len(path))
    best, precisions = path[scores.argmax()], rows.log_precisions
    inexact = precisions[precisions < 60] if precisions.min() < 60 else precisions
    precisions = precisions.clip(inexact.min(), inexact.max())
    center = float(np.average(precisions, weights=rows.counts))
    trend, share = best, 0.0
    if np.ptp(precisions) > 0.1 and not _is_underdispersed(rows):
        trend = _fit_trend(rows, best, precisions - center)
        gain = trend.log_likelihood - best.log_likelihood
        share = _TREND_PROBABILITY_LIMIT * scipy.special.expit(gain - penalty)
    probabilities = np.r_[(1 - share) * scipy.special.softmax(scores), share]
    if row_count > _SINGLE_ROW_LIMIT:
        probabilities = np.r_[0, probabilities]
    else:
        path = path[1:]
    probabilities[probabilities < _MINIMUM_PROBABILITY] = 0
    kept = np.flatnonzero(probabilities[1:]) + 1
    return AdaptivePrior(
        single,
        tuple([*path, trend][index - 1] for index in kept),
        probabilities[np.r_[0, kept]] / probabilities.sum(),
        (float(precisions.min()), center, float(precisions.max())),
    )

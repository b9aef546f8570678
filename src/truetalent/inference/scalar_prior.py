"""Empirical Bayes for one stat: beta-binomial for proportions, normal for other means."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import polars as pl
import scipy

from truetalent.arrays import FloatArray
from truetalent.errors import InputError
from truetalent.inference.covariates import (
    Covariate,
    build_design_matrix,
    compute_predictor_variances,
    encode_covariates,
    fit_covariates,
)
from truetalent.inference.distributions import ScalarPosterior, Shape, Spread
from truetalent.inference.hierarchy import (
    SPREAD_SAMPLE_SIZE,
    DistinctRows,
    Nodes,
    fit_nodes,
    pool_groups,
    update_rows,
)
from truetalent.inference.models import SampleModel
from truetalent.inference.sample import Sample

# SDs of talent that are implausibly large: for a proportion and for another mean of trials, in SDs
# of one trial; for a mean with a standard error, in SDs of the data.
_BINOMIAL_LIMIT, _TRIAL_LIMIT, _MEAN_LIMIT = 0.5, 0.3, 3.0
# Squares of larger values, and reciprocal squares of smaller ones, overflow.
MAGNITUDE_LIMIT = 1e100
_PRIOR_SIZE_LIMIT = 1e12


@dataclass(frozen=True)
class ScalarPrior(SampleModel):
    """A beta or normal prior, with the uncertainty of its own parameters.

    A normal prior's nodes are in units of `scale` about `center`.
    """

    is_binomial: bool
    nodes: Nodes
    covariates: tuple[Covariate, ...] = ()
    center: float = 0.0
    scale: float = 1.0

    @classmethod
    def from_parameters(cls, first: float, second: float, *, is_binomial: bool) -> Self:
        """Return Beta(first, second), or the normal with that mean and SD."""
        if second <= 0 or (is_binomial and first <= 0):
            raise InputError(f"The prior's parameters must be positive; got {first:g},{second:g}.")
        limit = _PRIOR_SIZE_LIMIT if is_binomial else MAGNITUDE_LIMIT
        if max(abs(first), second, 1 / second, 1 / first if is_binomial else 0) > limit:
            raise InputError(
                f"The magnitudes in `prior` must be from {1 / limit:g} to {limit:g}; "
                f"got {first:g},{second:g}."
            )
        spread, mean = second, first
        if is_binomial:
            spread, mean = (first + second + 1) ** -0.5, float(np.log(first / second))
        nodes = Nodes(
            np.array([spread]), np.ones(1), np.array([[mean]]), np.zeros((1, 1, 1)), spread
        )
        return cls(is_binomial, nodes)

    @property
    def mean(self) -> float:
        """The mean of talent at the covariates' center."""
        intercept = np.interp(
            self.nodes.best_spread, self.nodes.spreads, self.nodes.coefficients[:, 0]
        )
        return float(
            scipy.special.expit(intercept)
            if self.is_binomial
            else self.center + self.scale * intercept
        )

    @property
    def sd_talent(self) -> float:
        """The maximum-likelihood SD of talent."""
        return self.nodes.best_spread * self._spread_unit

    @property
    def _spread_unit(self) -> float:
        return (self.mean * (1 - self.mean)) ** 0.5 if self.is_binomial else self.scale

    def check_kind(self, sample: Sample) -> None:
        """Refuse a `sample` of means for a beta prior, or of rates for a normal one."""
        if sample.is_binomial != self.is_binomial:
            expected = "successes and trials" if self.is_binomial else "means and standard errors"
            raise InputError(f"The prior applies to {expected} only.")

    def predict_effects(self, sample: Sample) -> tuple[FloatArray, FloatArray]:
        """Return the covariates' effect on each row's linear predictor, and its variance."""
        if not self.covariates:
            return np.zeros(len(sample.values)), np.zeros(1)
        columns = encode_covariates(sample.covariates, self.covariates)
        design, index = build_design_matrix(columns, self.covariates), self.nodes.weights.argmax()
        coefficients = self.nodes.coefficients[index]
        variances = compute_predictor_variances(design, self.nodes.covariances[index])
        return design @ coefficients - coefficients[0], variances

    def update(self, sample: Sample) -> ScalarPosterior:
        """Return each row's posterior."""
        self.check_kind(sample)
        rows = _build_rows(sample, self.covariates, self.center, self.scale)
        mean, variance = update_rows(rows, self.nodes)
        shape: Shape = "beta" if self.is_binomial else "normal"
        return ScalarPosterior(self.center + self.scale * mean, self.scale**2 * variance, shape)

    def summarize_spread(self, sample: Sample, interval: float) -> Spread:
        """Return the spread, with the central interval of its posterior on the grid."""
        spreads, bounds = self.nodes.spreads * self._spread_unit, None
        if len(spreads) > 1:
            step = spreads[1] - spreads[0]
            edges, cumulative = (
                np.r_[spreads[0] - step, spreads] + step / 2,
                np.r_[0, self.nodes.weights.cumsum()],
            )
            lower, upper = np.interp([0.5 - interval / 2, 0.5 + interval / 2], cumulative, edges)
            bounds = max(float(lower), 0.0), float(upper)
        return sample.summarize_spread(self.sd_talent**2, self.mean, interval, bounds)


def _build_rows(
    sample: Sample,
    covariates: tuple[Covariate, ...],
    center: float,
    scale: float,
    *,
    merge: bool = False,
) -> DistinctRows:
    """Return the rows. `merge` sorts them and merges equal ones, so that order has no effect."""
    if sample.is_binomial:
        values, sizes, limit = (
            np.rint(sample.values * sample.trials),
            sample.trials,
            _BINOMIAL_LIMIT,
        )
    else:
        values, limit = (sample.values - center) / scale, _MEAN_LIMIT
        with np.errstate(divide="ignore"):
            sizes = sample.trial_variance / scale**2 / sample.trials
        if sample.within_variance.any():
            limit = _TRIAL_LIMIT * sample.trial_variance**0.5 / scale
    columns, counts = encode_covariates(sample.covariates, covariates), np.ones(len(values))
    if merge:
        frame = pl.DataFrame([sizes, values, *columns])
        merged = frame.lazy().group_by(frame.columns).len().sort(frame.columns).collect()
        sizes, values, *columns, counts = merged.to_numpy().T
    design = build_design_matrix(columns, covariates)
    # Weak normal priors keep collinear columns identified.
    ridge = np.r_[0.0, np.full(design.shape[1] - 1, 1.0 if sample.is_binomial else 0.1)]
    return DistinctRows(sample.is_binomial, values, sizes, design, counts, limit, ridge)


def _fit_pooled_nodes(
    rows: DistinctRows, covariates: tuple[Covariate, ...], spread_sample_size: int
) -> Nodes:
    nodes, start = fit_nodes(rows, spread_sample_size), 1
    for covariate in covariates:
        if covariate.groups:
            rows = pool_groups(rows, nodes, slice(start, start + len(covariate.groups)))
            nodes = fit_nodes(rows, spread_sample_size, nodes)
        start += len(covariate.groups) or 1
    return nodes


def fit_sample_prior(sample: Sample, spread_sample_size: int = SPREAD_SAMPLE_SIZE) -> ScalarPrior:
    """Fit the prior to the rows of `sample` that have trials."""
    sample = sample.select_rows(sample.trials > 0)
    covariates = () if sample.covariates is None else fit_covariates(sample.covariates)
    center, scale = 0.0, 1.0
    if not sample.is_binomial:
        # Weights keep a nearly unmeasured row from setting the scale.
        variances = sample.trial_variance / sample.trials
        weights = 1 / (variances + (np.median(variances) or variances.max() or 1.0))
        center = float(np.average(sample.values, weights=weights))
        squares = (sample.values - center) ** 2 + variances
        scale = float(np.sqrt(np.average(squares, weights=weights))) or 1.0
    rows = _build_rows(sample, covariates, center, scale, merge=True)
    return ScalarPrior(
        sample.is_binomial,
        _fit_pooled_nodes(rows, covariates, spread_sample_size),
        covariates,
        center,
        scale,
    )

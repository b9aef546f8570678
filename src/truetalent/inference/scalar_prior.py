"""Empirical Bayes for one stat: beta-binomial for proportions, normal for other means."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import polars as pl
import scipy

from truetalent.arrays import FloatArray
from truetalent.errors import InputError
from truetalent.inference.covariates import Covariate, build_design_matrix, fit_covariates
from truetalent.inference.distributions import ScalarPosterior, Shape, Spread
from truetalent.inference.hierarchy import DistinctRows, Nodes, fit_nodes, pool_groups, update_rows
from truetalent.inference.models import SampleModel
from truetalent.inference.sample import Sample

# SDs of talent that are implausibly large: for a proportion and for another mean of trials, in SDs
# of one trial; for a mean with a standard error, in SDs of the data.
_BINOMIAL_LIMIT, _TRIAL_LIMIT, _MEAN_LIMIT = 0.5, 0.3, 3.0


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

    def update(self, sample: Sample) -> ScalarPosterior:
        """Return each row's posterior."""
        if sample.is_binomial != self.is_binomial:
            expected = "successes and trials" if self.is_binomial else "means and standard errors"
            raise InputError(f"The prior applies to {expected} only.")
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
    sample: Sample, covariates: tuple[Covariate, ...], center: float, scale: float
) -> DistinctRows:
    design = build_design_matrix(sample.covariates, covariates)
    # Weak normal priors keep collinear columns identified.
    ridge = np.r_[0.0, np.full(design.shape[1] - 1, 1.0 if sample.is_binomial else 0.1)]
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
    return DistinctRows(
        sample.is_binomial, values, sizes, design, np.ones(len(values)), limit, ridge
    )


def _merge_equal_rows(rows: DistinctRows) -> DistinctRows:
    """Sort and merge the rows, which makes the fit independent of their order and faster."""
    columns: list[FloatArray] = [rows.sizes, rows.values, *rows.design.T[1:]]
    frame = pl.DataFrame({str(index): column for index, column in enumerate(columns)})
    merged = frame.lazy().group_by(frame.columns).len().sort(frame.columns).collect().to_numpy()
    design = np.c_[np.ones(len(merged)), merged[:, 2:-1]] if len(columns) > 2 else np.ones((1, 1))
    return replace(
        rows, values=merged[:, 1], sizes=merged[:, 0], design=design, multiplicity=merged[:, -1]
    )


def _fit_pooled_nodes(rows: DistinctRows, covariates: tuple[Covariate, ...]) -> Nodes:
    nodes, start = fit_nodes(rows), 1
    for covariate in covariates:
        if covariate.groups:
            rows = pool_groups(rows, nodes, slice(start, start + len(covariate.groups)))
            nodes = fit_nodes(rows)
        start += len(covariate.groups) or 1
    return nodes


def fit_sample_prior(sample: Sample) -> ScalarPrior:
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
    rows = _merge_equal_rows(_build_rows(sample, covariates, center, scale))
    return ScalarPrior(
        sample.is_binomial, _fit_pooled_nodes(rows, covariates), covariates, center, scale
    )

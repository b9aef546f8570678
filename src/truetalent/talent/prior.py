"""A fitted prior together with its league, as a value that applies to new lines."""

from dataclasses import dataclass, replace
from pkgutil import resolve_name

import numpy as np

from truetalent.talent.birnbaum import BirnbaumPrior
from truetalent.talent.dirichlet import DirichletPrior
from truetalent.talent.expected import EXPECTED_COLUMNS, ExpectedStatPrior, fit_expected_prior
from truetalent.talent.multivariate import MultivariatePrior
from truetalent.talent.observations import League, Observations
from truetalent.talent.posterior import (
    DirichletPosterior,
    EventPosterior,
    Spread,
    StatPosterior,
    compute_trial_covariance,
)
from truetalent.talent.registry import ESTIMATORS
from truetalent.talent.sample import FitSettings
from truetalent.talent.scalar import ScalarPrior, fit_sample_prior

type SampleModel = ScalarPrior | BirnbaumPrior | ExpectedStatPrior
type EventModel = DirichletPrior | MultivariatePrior
EVENT_METHODS = ("dirichlet", "multivariate")


@dataclass(frozen=True)
class Prior:
    """A `model` fitted by `method` to `population`.

    `role`, `stat` and `league` are None for `shrink_rates`. `columns` are the `prior_by` columns,
    `counts` the counts that the population recorded, and `residual` the prior of ERA's residual.
    """

    method: str
    population: str
    model: SampleModel | EventModel
    columns: tuple[str, ...] = ()
    role: str | None = None
    stat: str | None = None
    league: League | None = None
    counts: tuple[str, ...] = ()
    residual: ScalarPrior | None = None


def fit_model(
    method: str, observations: Observations, settings: FitSettings
) -> SampleModel | EventModel:
    """Fit a single-season estimator of the registry."""
    covariates = observations.sample.covariates
    for column in EXPECTED_COLUMNS.get(observations.stat.name, ()):
        if (
            covariates is not None
            and column in covariates.columns
            and covariates[column].dtype.is_numeric()
        ):
            return fit_expected_prior(observations.sample, column)
    model: SampleModel | EventModel = resolve_name(str(ESTIMATORS[method]))(observations, settings)
    return model


def fit_residual(observations: Observations) -> ScalarPrior | None:
    """Fit the prior of the part of the stat that events do not explain, if it has one."""
    residual = observations.residual
    return None if residual is None or len(residual.values) < 2 else fit_sample_prior(residual)


def update_events(
    model: SampleModel | EventModel, observations: Observations
) -> EventPosterior | DirichletPosterior:
    """Return each player's posterior event rates."""
    if isinstance(model, DirichletPrior | MultivariatePrior):
        return model.update(observations.events.counts)
    return observations.expand_posterior(model.update(observations.sample))


def summarize_events(
    events: EventPosterior | DirichletPosterior,
    observations: Observations,
    residual: ScalarPrior | None,
) -> StatPosterior:
    """Return the stat's posterior from the event rates', plus its residual's."""
    posterior = observations.summarize_posterior(events)
    if residual is None or observations.residual is None:
        return posterior
    extra = residual.update(observations.residual)
    return replace(
        posterior, mean=posterior.mean + extra.mean, variance=posterior.variance + extra.variance
    )


def update_stat(prior: Prior, observations: Observations) -> StatPosterior:
    """Return each player's posterior talent in the observed stat."""
    if isinstance(prior.model, DirichletPrior | MultivariatePrior):
        return summarize_events(
            update_events(prior.model, observations), observations, prior.residual
        )
    posterior = prior.model.update(observations.sample)
    mean, variance = posterior.mean, posterior.variance
    if observations.stat.kind == "nonlinear":
        # The stat at the regressed event rates restores the curvature that linearization drops.
        rates = observations.expand_posterior(posterior).rates
        curved = observations.events.evaluate(observations.stat.formula, rates)
        mean = mean + curved - rates @ observations.event_values
        gradients = observations.events.differentiate(observations.stat.formula, rates)
        direction = compute_trial_covariance(observations.league.rates) @ observations.event_values
        variance = variance * (gradients @ direction / (observations.event_values @ direction)) ** 2
    upper_limit = 1 if observations.shape == "beta" else np.inf
    mean = mean if observations.shape == "normal" else mean.clip(0, upper_limit)
    return StatPosterior(mean, variance, observations.shape)


def describe_spread(prior: Prior, observations: Observations, interval: float) -> Spread:
    """Return the prior's spread of talent in the observed stat."""
    if not isinstance(prior.model, DirichletPrior | MultivariatePrior):
        return prior.model.describe_spread(observations.sample, interval)
    model = prior.model
    if isinstance(model, MultivariatePrior):
        model = replace(model, mean_variances=0 * model.mean_variances)
    unseen = observations.summarize_posterior(
        model.update(np.zeros_like(observations.league.rates)[None])
    )
    variance = float(unseen.variance[0]) + (prior.residual.sd_talent**2 if prior.residual else 0)
    return observations.sample.describe_spread(variance, float(unseen.mean[0]), interval)

"""Seasons drawn from a posterior: true rates first, then a multinomial season at those rates."""

import numpy as np

from truetalent.arrays import FloatArray
from truetalent.talent.posterior import DirichletPosterior, EventPosterior


def draw_rates(
    posterior: EventPosterior | DirichletPosterior, draw_count: int, generator: np.random.Generator
) -> FloatArray:
    """Return true event rates: draws by players by events."""
    means = posterior.rates
    shape = (draw_count, *means.shape)
    if isinstance(posterior, DirichletPosterior):
        rates = generator.gamma(posterior.alpha, size=shape) + 1e-300
    else:
        # A lognormal with the same two moments cannot draw a negative rate.
        means = np.maximum(means, 1e-12)
        relative = posterior.covariance / (means[:, :, None] * means[:, None, :])
        variances, axes = np.linalg.eigh(np.log1p(relative.clip(-0.9, 10)))
        loadings = axes * np.sqrt(variances.clip(0))[:, None, :]
        log_ratios = np.matvec(loadings, generator.standard_normal(shape))
        rates = means * np.exp(log_ratios - np.vecdot(loadings, loadings) / 2)
    normalized: FloatArray = rates / rates.sum(axis=-1, keepdims=True)
    return normalized


def draw_seasons(
    posterior: EventPosterior | DirichletPosterior,
    trials: FloatArray | int,
    draw_count: int,
    seed: int | np.random.Generator = 0,
) -> FloatArray:
    """Return event counts in each player's `trials`: draws by players by events."""
    generator = np.random.default_rng(seed)
    rates = draw_rates(posterior, draw_count, generator)
    return generator.multinomial(np.rint(trials).astype(np.int64), rates).astype(float)

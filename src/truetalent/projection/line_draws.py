"""Random season lines around projected ones. Arrays are draws by players."""

import numpy as np

from truetalent.arrays import FloatArray, NamedArrays, divide
from truetalent.roles import EVENT_NAMES
from truetalent.stats.events import build_increments


def round_randomly(values: FloatArray, generator: np.random.Generator) -> FloatArray:
    """Round `values` up or down to integers with the same expectation."""
    return np.floor(values + generator.random(values.shape))


def draw_talent(
    rates: FloatArray, covariance: FloatArray, draw_count: int, generator: np.random.Generator
) -> FloatArray:
    """Return event rates with mean `rates`, log-normal so that rare events stay positive."""
    sd = np.sqrt(np.diagonal(covariance, axis1=1, axis2=2).clip(0))
    values, vectors = np.linalg.eigh(divide(covariance, sd[:, :, None] * sd[:, None, :]))
    log_variances = np.log1p(divide(sd, rates) ** 2)
    factors = np.sqrt(log_variances)[..., None] * vectors * np.sqrt(values.clip(0))[:, None]
    scores = generator.standard_normal((*rates.shape, draw_count))
    drawn = rates * np.exp((factors @ scores).transpose(2, 0, 1) - log_variances / 2)
    return divide(drawn, drawn.sum(axis=-1, keepdims=True))


def _draw_subset(
    totals: FloatArray, rates: FloatArray, generator: np.random.Generator
) -> FloatArray:
    shares = divide(rates, rates.sum(axis=-1, keepdims=True))
    return generator.multinomial(totals.astype(np.int64), shares).astype(float)


def draw_event_counts(
    role: str, rates: FloatArray, totals: FloatArray, generator: np.random.Generator
) -> NamedArrays:
    """Return the counts of `totals` plate appearances or, for pitchers, batters retired."""
    if role == "batting":
        events = _draw_subset(totals, rates, generator)
    else:
        is_out = np.isin(EVENT_NAMES[role], ("out", "so"))
        out_rate = rates[..., is_out].sum(axis=-1).clip(0.01, 1)
        runners = generator.negative_binomial(totals.clip(1), out_rate) * (totals > 0)
        events = np.empty(rates.shape)
        events[..., is_out] = _draw_subset(totals, rates[..., is_out], generator)
        events[..., ~is_out] = _draw_subset(runners, rates[..., ~is_out], generator)
    return {name: events @ increments for name, increments in build_increments(role).items()}

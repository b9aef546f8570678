"""Filtered states as event rates."""

import numpy as np

from truetalent.arrays import FloatArray, IntArray
from truetalent.talent.multi_season.baseline import divide
from truetalent.talent.multi_season.careers import Careers
from truetalent.talent.multi_season.panel import Panel
from truetalent.talent.multi_season.stages import MINOR_EVENTS, compose_events, differentiate_events
from truetalent.talent.posterior import EventPosterior

# A rate below this share of the league's decays exponentially, and so stays positive.
_LINEAR_LIMIT = 0.25
_MINOR_PRIOR_TRIALS = {"sf": 1500, "sh": 150, "other": 1500}
_HISTORY_DECAY = 0.6


def compare_history(
    careers: Careers, count: FloatArray, expected: FloatArray, prior: FloatArray | float
) -> FloatArray:
    """Return each row's recent `count` over its `expected` value, with `prior` added to both."""
    is_recorded = ~np.isnan(count + expected) & (expected > 0)
    totals = careers.sum_history(
        careers.select(np.where(is_recorded, [count, expected], 0)), _HISTORY_DECAY
    )
    return 1 + divide(totals[0] - totals[1], totals[1] + prior)


def estimate_minor_rates(panel: Panel, careers: Careers, rows: IntArray) -> FloatArray:
    """Return the rates of `MINOR_EVENTS` (events by `rows`), regressed toward the league's."""
    rates = np.zeros((len(MINOR_EVENTS), len(rows)))
    if panel.role == "pitching":
        return rates
    x, trials = panel.counts, panel.counts["trials"]
    counted = x["ab"] + np.nansum([x[name] for name in ("bb", "hbp", "sh", "sf")], axis=0)
    counts = {**x, "other": np.maximum(trials - counted, 0)}
    for index, name in enumerate(MINOR_EVENTS):
        league = panel.league.compute_rates(counts[name], trials)
        current = panel.league.tabulate_rates(counts[name], trials)[careers.locate_rows(panel)]
        ratio = compare_history(
            careers, counts[name], league * trials, _MINOR_PRIOR_TRIALS[name] * current
        )
        rates[index] = (current * ratio)[rows].clip(0, 0.5)
    return rates


def _keep_positive(ratio: FloatArray) -> FloatArray:
    decayed = _LINEAR_LIMIT * np.exp(np.minimum(ratio / _LINEAR_LIMIT - 1, 0))
    return np.where(ratio < _LINEAR_LIMIT, decayed, ratio)


def convert_states(
    role: str,
    league_rates: FloatArray,
    talent_sd: FloatArray,
    mean: FloatArray,
    covariance: FloatArray,
    minor_rates: FloatArray,
) -> EventPosterior:
    """Return the event rates of states, which are in SDs of talent from `league_rates`."""
    shift = talent_sd * mean
    successes = league_rates * _keep_positive(1 + divide(shift, league_rates))
    failures = (1 - league_rates) * _keep_positive(1 - divide(shift, 1 - league_rates))
    rates = successes / (successes + failures)
    # Uncertainty grows with the rate, as binomial noise does.
    scale = talent_sd * np.sqrt(divide(rates * (1 - rates), league_rates * (1 - league_rates)))
    jacobian = (differentiate_events(rates, minor_rates, role) * scale).transpose(2, 0, 1)
    return EventPosterior(
        np.ascontiguousarray(compose_events(rates, minor_rates, role).T),
        jacobian @ covariance.transpose(2, 0, 1) @ jacobian.mT,
    )

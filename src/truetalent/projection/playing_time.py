"""Expected playing time, with the chance of not playing counted in."""

import numpy as np

from truetalent.arrays import FloatArray, IntArray
from truetalent.projection.regression import fit_logistic, predict_logistic
from truetalent.talent.multi_season.design import Design
from truetalent.talent.multi_season.model import States
from truetalent.talent.multi_season.panel import Panel

# Shares of full time are modelled as a fraction of this ceiling.
_MAXIMUM_SHARE = {"batting": 1.55, "pitching": 2.0}
_PENALTY = 3.0
# A pitcher's quality saturates at this many SDs, so that its square does not penalize the best.
_QUALITY_LIMIT = 1.5
_SHARE_KNOTS = (0.4, 1.0, 1.3)
# Pitchers batting and position players pitching keep these shares of their last three seasons.
_OUTSIDE_WEIGHTS = (0.4, 0.1, 0.05)
_MINIMUM_SHARE = 0.002
# A season with under this share of the trials of either season before it was shortened.
_SHORT_SEASON = 0.92
# At this progress, a season's own playing time weighs as much as the preseason projection.
_EQUAL_PROGRESS = 0.15
# Injuries and demotions take the rest of a player's current pace.
_PACE_RETENTION = 0.88


def _list_lags(design: Design) -> list[FloatArray]:
    previous = design.careers.lag(design.share)
    return [design.share, previous, design.careers.lag(previous)]


def build_features(design: Design, states: States) -> FloatArray:
    """Return each row's covariates of next season's playing time."""
    careers, drift, usage = design.careers, design.blocks["drift"], design.blocks["usage"]
    values = design.quality_direction
    quality = (values * states.next_mean).sum(axis=0).clip(-4, 4)
    lags, missed = _list_lags(design), drift["missed"] / 2
    roots = [np.sqrt(share) for share in lags]
    # The season's own results, luck included, decide roster moves.
    results = ((values * design.observed).sum(axis=0) * roots[0]).clip(-4, 4)
    ages = [drift[name] for name in ("age", "age_over_27", "age_over_31")]
    role, workload = [], []
    if "starts" in usage:
        role = [usage["starts"], careers.lag(usage["starts"])]
        quality = _QUALITY_LIMIT * np.tanh(quality / _QUALITY_LIMIT)
        workload = [
            *(np.maximum(lags[0] - knot, 0) for knot in _SHARE_KNOTS),
            *(lags[0] ** 2 * ages[0], lags[0] ** 2 * quality, lags[0] * quality * ages[0]),
        ]
    interacted = [quality, *ages, drift["novelty"], *roots[1:]]
    return np.array(
        [
            *(*lags, lags[0] ** 2, missed * careers.lag(missed), results, results * roots[0]),
            *(quality, quality**2 / 2, quality * ages[0], *states.next_mean),
            *workload,
            *(factor * other for factor in (roots[0], missed, *role) for other in interacted),
            *(*role, roots[0] * careers.sum_history(lags[0], 0.8) / 4),
            *drift.values(),
            *usage.values(),
        ]
    )


def fit_shares(
    role: str, features: FloatArray, shares: FloatArray, weights: FloatArray
) -> FloatArray:
    """Return the coefficients that predict next season's `shares` of full time."""
    return fit_logistic(features, shares / _MAXIMUM_SHARE[role], weights, _PENALTY)


def list_units(panel: Panel) -> FloatArray:
    """Return each season's latest unit of full time that a shortened schedule did not reduce."""
    totals = panel.league.sum_seasons(panel.counts["trials"])
    longest = np.max([np.pad(totals, (lag, 0))[: len(totals)] for lag in range(3)], axis=0)
    is_whole = (totals >= _SHORT_SEASON * longest) & (panel.progress == 1)
    return panel.full_time[np.maximum.accumulate(np.arange(len(totals)) * is_whole)]


def predict_trials(
    panel: Panel,
    design: Design,
    rows: IntArray,
    coefficients: FloatArray,
    features: FloatArray,
    *,
    is_remainder: bool,
) -> FloatArray:
    """Return the trials in the season after that of `rows`, or in the remainder of theirs."""
    careers = design.careers
    shares = np.where(
        panel.league.is_in_role[careers.line],
        _MAXIMUM_SHARE[panel.role] * predict_logistic(coefficients, features),
        np.dot(_OUTSIDE_WEIGHTS, _list_lags(design)),
    )
    index = int(careers.season[rows[0]]) - panel.first_season
    unit = list_units(panel)[index]
    if is_remainder:
        progress = panel.progress[index]
        # Absence from a file that lists only some players says nothing of playing time.
        is_observed = careers.is_played | (panel.league.reference[index] == index)
        weight = np.where(
            careers.previous < 0, 1, is_observed * progress / (progress + _EQUAL_PROGRESS)
        )
        pace = _PACE_RETENTION * np.minimum(design.share, _MAXIMUM_SHARE[panel.role])
        shares = (1 - progress) * (weight * pace + (1 - weight) * careers.lag(shares))
    return np.asarray(unit * np.maximum(shares[rows], _MINIMUM_SHARE))

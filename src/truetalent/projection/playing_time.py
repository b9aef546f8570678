"""Expected playing time, with the chance of not playing counted in."""

import numpy as np
import scipy

from truetalent.arrays import FloatArray, IntArray, NamedArrays
from truetalent.inference.regression import fit_logistic
from truetalent.projection.remaining_time import (
    build_remainder_features,
    load_remainder_coefficients,
)
from truetalent.talent.multi_season.design import Design, multiply_covariates
from truetalent.talent.multi_season.panel import Panel
from truetalent.talent.multi_season.parameter_sets import Parameters, apply_coefficients
from truetalent.talent.multi_season.stages import STAGES
from truetalent.talent.multi_season.states import States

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
SHORT_SEASON = 0.92


def _list_lags(design: Design) -> list[FloatArray]:
    previous = design.careers.lag(design.share)
    return [design.share, previous, design.careers.lag(previous)]


def build_features(design: Design, states: States, role: str) -> NamedArrays:
    """Return each row's covariates of next season's playing time."""
    careers, drift, usage = design.careers, design.blocks["drift"], design.blocks["usage"]
    values = design.quality_direction
    quality = (values * states.next_mean).sum(axis=0).clip(-4, 4)
    lags, missed, age = _list_lags(design), drift["missed"] / 2, drift["age"]
    share, roots = lags[0], [np.sqrt(lag) for lag in lags]
    # The season's own results, luck included, decide roster moves.
    results = ((values * design.observed).sum(axis=0) * roots[0]).clip(-4, 4)
    starts, workload = {}, {}
    if role == "pitching":
        starts = {"starts": usage["starts"], "previous_starts": careers.lag(usage["starts"])}
        quality = _QUALITY_LIMIT * np.tanh(quality / _QUALITY_LIMIT)
        workload = {f"share_over_{knot}": np.maximum(share - knot, 0) for knot in _SHARE_KNOTS} | {
            "squared_share*age": share**2 * age,
            "squared_share*quality": share**2 * quality,
            "share*quality*age": share * quality * age,
        }
    interacted = {
        "quality": quality,
        **{name: drift[name] for name in ("age", "age_over_27", "age_over_31", "inexperience")},
        **{f"root_share_{lag}": roots[lag] for lag in (1, 2)},
    }
    return {
        **{f"share_{lag}": lagged for lag, lagged in enumerate(lags)},
        "squared_share": share**2,
        "missed_twice": missed * careers.lag(missed),
        "results": results,
        "results*root_share": results * roots[0],
        "quality": quality,
        "squared_quality": quality**2 / 2,
        "quality*age": quality * age,
        **dict(zip(STAGES[role], states.next_mean, strict=True)),
        **workload,
        **multiply_covariates({"root_share": roots[0], "missed": missed, **starts}, interacted),
        **starts,
        "root_share*career_share": roots[0] * careers.sum_history(share, 0.8) / 4,
        **design.get_blocks("drift", "usage"),
    }


def fit_shares(
    role: str, features: FloatArray, shares: FloatArray, weights: FloatArray
) -> FloatArray:
    """Return the coefficients that predict next season's `shares` of full time."""
    return fit_logistic(features, shares / _MAXIMUM_SHARE[role], weights, _PENALTY)


def list_units(panel: Panel) -> FloatArray:
    """Return each season's latest unit of full time that a shortened schedule did not reduce."""
    totals = panel.league.sum_seasons(panel.counts["trials"])
    longest = np.max([np.pad(totals, (lag, 0))[: len(totals)] for lag in range(3)], axis=0)
    is_whole = (totals >= SHORT_SEASON * longest) & (panel.progress == 1)
    return panel.full_time[np.maximum.accumulate(np.arange(len(totals)) * is_whole)]


def _convert_log_odds(log_odds: FloatArray, role: str) -> FloatArray:
    return np.asarray(_MAXIMUM_SHARE[role] * scipy.special.expit(log_odds))


def predict_shares(
    panel: Panel, design: Design, features: NamedArrays, parameters: Parameters
) -> FloatArray:
    """Return each row's share of full time in the season after its own."""
    return np.where(
        panel.league.is_in_role[design.careers.line],
        _convert_log_odds(apply_coefficients(parameters, "playing_time", features), panel.role),
        np.dot(_OUTSIDE_WEIGHTS, _list_lags(design)),
    )


def _predict_remainder(
    panel: Panel, design: Design, features: NamedArrays, preseason: FloatArray
) -> FloatArray:
    """Return each row's share of full time in the rest of the last season."""
    careers = design.careers
    covariates = build_remainder_features(panel, design, features, preseason)
    log_odds = apply_coefficients(load_remainder_coefficients(), panel.role, covariates)
    shares = np.where(
        panel.league.is_in_role[careers.line],
        _convert_log_odds(log_odds, panel.role),
        (design.share + preseason) / 2,
    )
    # Absence from a file that lists only some players says nothing of playing time.
    return np.where(careers.is_played | panel.league.is_last_whole, shares, preseason)


def predict_trials(
    panel: Panel,
    design: Design,
    rows: IntArray,
    features: NamedArrays,
    parameters: Parameters,
    *,
    is_remainder: bool,
) -> FloatArray:
    """Return the trials in the season after that of `rows`, or in the remainder of theirs."""
    shares = predict_shares(panel, design, features, parameters)
    index = int(design.careers.season[rows[0]]) - panel.first_season
    if is_remainder:
        shares = _predict_remainder(panel, design, features, design.careers.lag(shares))
        shares *= 1 - panel.progress[index]
    return np.asarray(list_units(panel)[index] * np.maximum(shares[rows], _MINIMUM_SHARE))

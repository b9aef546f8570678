"""The filter's inputs for a set of careers."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from truetalent.arrays import BoolArray, FloatArray, NamedArrays, divide
from truetalent.talent.multi_season.careers import Careers
from truetalent.talent.multi_season.links import LINKS, Link
from truetalent.talent.multi_season.panel import Panel
from truetalent.talent.multi_season.player_covariates import (
    COVARIATE_LIMIT,
    average_seasons,
    expand_age,
)
from truetalent.talent.multi_season.stages import compute_stage_values

# The sampling variance of a missing observation, in squared SDs of talent.
_MISSING_VARIANCE = 1e6
# A preliminary estimate of talent, at which the link is linearized, uses these.
_PRELIMINARY_DECAY, _PRELIMINARY_SEASON_VARIANCE = 0.6, 0.15


@dataclass(frozen=True)
class Design:
    """Observed states (stages by rows), and named covariates by block.

    The blocks shift the `debut` state, the observation (`context`), the state after a season
    (`usage`), the state between seasons (`drift`), and the log of the drift's variance
    (`volatility`). `values` are the worth in wOBA or FIP of a unit of each state, and `share` is
    the playing time as a share of full time.
    """

    careers: Careers
    observed: FloatArray
    sampling_variance: FloatArray
    values: FloatArray
    share: FloatArray
    blocks: dict[str, NamedArrays]
    lacks_position: BoolArray

    @cached_property
    def quality_direction(self) -> FloatArray:
        """`values` as unit vectors."""
        return divide(self.values, np.linalg.norm(self.values, axis=0))

    def get_blocks(self, *names: str) -> NamedArrays:
        """Return the covariates of several blocks, each named "block.covariate"."""
        return {
            f"{name}.{key}": values for name in names for key, values in self.blocks[name].items()
        }


def multiply_covariates(first: NamedArrays, second: NamedArrays) -> NamedArrays:
    """Return every interaction of two sets of covariates."""
    return {f"{a}*{b}": x * y for a, x in first.items() for b, y in second.items()}


def build_link(panel: Panel, careers: Careers) -> Link:
    """Return the link of each row's season and population."""
    cells = careers.locate_rows(panel)
    return LINKS[panel.role](panel.stages.rate_table[:, *cells], panel.talent_sd[:, *cells])


def _observe_states(panel: Panel, careers: Careers) -> tuple[FloatArray, FloatArray, FloatArray]:
    """Return the observed states, their sampling variances and their values."""
    link, trials = build_link(panel, careers), careers.select(panel.stages.trials)
    binomial = link.league_rates * (1 - link.league_rates)
    deviations = divide(careers.select(panel.stages.residuals), trials * link.talent_sd)
    information = divide(trials * link.talent_sd**2, binomial)
    weights = information / (1 + _PRELIMINARY_SEASON_VARIANCE * information)
    totals = careers.sum_history(np.array([weights * deviations, weights]), _PRELIMINARY_DECAY)
    preliminary = totals[0] / (totals[1] + 1)
    states, slope = link.linearize(preliminary)
    values = compute_stage_values(panel.stages.rate_table[:, 1], panel.role)
    return (
        np.where(information > 0, states + (deviations - preliminary) / slope, 0),
        1 / np.maximum(information * slope, 1 / _MISSING_VARIANCE),
        values[:, careers.season - panel.first_season] * link.talent_sd * slope,
    )


def _average_age_basis(panel: Panel) -> NamedArrays:
    basis = expand_age(panel.profile[0])
    # A season that the league skipped takes the means of the latest one that it played.
    is_played = panel.league.sum_seasons(panel.counts["trials"]) > 0
    latest = np.maximum.accumulate(np.arange(len(is_played)) * is_played)
    return {name: average_seasons(panel, values)[latest] for name, values in basis.items()}


def _build_ageing(panel: Panel, careers: Careers, ages: FloatArray) -> NamedArrays:
    season_index = careers.season - panel.first_season
    elapsed = season_index - panel.league.season_index[careers.line]
    basis = expand_age(ages[careers.line] + elapsed)
    return {
        name: np.nan_to_num(basis[name] - means[season_index])
        for name, means in _average_age_basis(panel).items()
    }


def _build_experience(careers: Careers, share: FloatArray, age: FloatArray) -> NamedArrays:
    """Return covariates of recent playing time, and of how little is known of the player."""
    missed, root = np.where(careers.is_played | careers.is_elsewhere, 0.0, 1.0), np.sqrt(share)
    previous_root = careers.lag(root)
    is_debut = ((careers.previous < 0) & ~careers.is_censored).astype(float)
    inexperience = 1 / (1 + careers.sum_history(share, 0.8))
    return {
        "intercept": np.full(len(share), 3.0),
        "inexperience": 3 * inexperience,
        "new_age": 2 * inexperience * age,
        "is_debut": is_debut,
        "previous_is_debut": 2 * careers.lag(is_debut),
        "debut_age": careers.sum_history(is_debut * age, 1.0),
        "debut_share": 3 * root * is_debut,
        "missed": 2 * missed,
        "previous_missed": 2 * careers.lag(missed),
        "missed_age": missed * age,
        "missed_previous_share": 4 * missed * previous_root,
        "previous_share": 3 * previous_root,
        "second_previous_share": 3 * careers.lag(previous_root),
        "sustained_share": 3 * root * previous_root,
        "share_age": 2 * root * age,
    }


def _build_blocks(panel: Panel, careers: Careers, share: FloatArray) -> dict[str, NamedArrays]:
    ages, traits = panel.profile
    age = _build_ageing(panel, careers, ages)
    profile = {name: values[careers.line] for name, values in traits.items()}
    used = {name: careers.select(values) for name, values in panel.usage.items()}
    role = {"starts": used["starts"]} if panel.role == "pitching" else {}
    context = {
        name: careers.select(v).clip(-COVARIATE_LIMIT, COVARIATE_LIMIT)
        for name, v in panel.context.items()
    }
    experience = _build_experience(careers, share, age["age"])
    inexperience, censored = experience["inexperience"] / 3, 1.0 * careers.is_censored
    # A season in progress has shown only part of a season's usage.
    progress = panel.progress[careers.season - panel.first_season]
    usage = {name: progress * values for name, values in used.items()}
    return {
        "debut": {
            "intercept": experience["intercept"],
            "censored": 3 * censored,
            "censored_age": censored * age["age"],
            **{name: values * (1 - censored) for name, values in age.items()},
            **profile,
        },
        "context": context | role,
        "usage": usage
        | {f"new_{name}": 2 * inexperience * values for name, values in usage.items()},
        "drift": experience | age | profile,
        "volatility": role
        | {
            "age": age["age"],
            "missed": experience["missed"],
            "inexperience": inexperience,
            "share": share,
        },
    }


def build_design(panel: Panel, careers: Careers) -> Design:
    """Return the design of `careers`. Those outside the role have no covariates."""
    is_active = careers.is_played | careers.is_elsewhere
    share = (panel.shares[careers.line] * is_active).clip(0, COVARIATE_LIMIT / 2)
    is_in_role = panel.league.is_in_role[careers.line]
    blocks = {
        block: {name: values * is_in_role for name, values in covariates.items()}
        for block, covariates in _build_blocks(panel, careers, share).items()
    }
    lacks_position = panel.lines["position"].is_null().to_numpy()[careers.line]
    return Design(careers, *_observe_states(panel, careers), share, blocks, lacks_position)

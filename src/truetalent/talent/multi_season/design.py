"""The filter's inputs for a set of careers."""

from dataclasses import dataclass

import numpy as np

from truetalent.arrays import FloatArray
from truetalent.talent.multi_season.baseline import divide
from truetalent.talent.multi_season.careers import Careers
from truetalent.talent.multi_season.covariates import (
    Covariates,
    center_covariates,
    describe_profile,
    describe_usage,
    expand_age,
)
from truetalent.talent.multi_season.panel import Panel

# The sampling variance of a missing observation, in squared SDs of talent.
_MISSING_VARIANCE = 1e6


@dataclass(frozen=True)
class Design:
    """Observations in SDs of talent (stages by rows), and named covariates by block.

    The blocks shift the `debut` state, the observation (`context`), the state after a season
    (`usage`), the state between seasons (`drift`), and the log of the drift's variance.
    """

    careers: Careers
    observed: FloatArray
    sampling_variance: FloatArray
    share: FloatArray
    blocks: dict[str, Covariates]


def _describe_ageing(panel: Panel, careers: Careers, ages: FloatArray) -> Covariates:
    season_index = careers.season - panel.first_season
    elapsed = season_index - panel.league.season_index[careers.line]
    basis = expand_age(ages[careers.line] + elapsed)
    return {
        name: np.nan_to_num(
            basis[name] - panel.league.average_seasons(values, panel.counts["trials"])[season_index]
        )
        for name, values in expand_age(ages).items()
    }


def build_design(panel: Panel, careers: Careers) -> Design:
    """Return the design of `careers`."""
    stages, trials = panel.stages, careers.select(panel.stages.trials)
    talent_sd = careers.select(panel.talent_sd[:, *panel.league.cells])
    binomial = careers.select(stages.league_rates * (1 - stages.league_rates))
    variance = divide(binomial, trials * talent_sd**2)
    share = careers.select(panel.shares)

    described = dict(describe_profile(panel))
    age = _describe_ageing(panel, careers, described.pop("age"))
    profile = {k: v[careers.line] for k, v in center_covariates(panel, described).items()}
    usage = {
        k: careers.select(v * panel.progress[panel.league.season_index])
        for k, v in center_covariates(panel, describe_usage(panel)).items()
    }
    context = {k: careers.select(v) for k, v in panel.context.items()}
    if panel.role == "pitching":
        context["starts"] = divide(
            usage["starts"], careers.select(panel.progress[panel.league.season_index])
        )
    ones, missed = np.ones(len(share)), 1.0 * ~careers.is_played
    censored = 1.0 * careers.is_censored
    novelty = 1 / (1 + careers.sum_history(share, 0.8))
    is_debut = careers.previous < 0
    debut_age = careers.sum_history(is_debut * age["age"] * (1 - censored), 1.0)
    blocks = {
        "debut": {"intercept": 3 * ones, "censored": 3 * censored}
        | {k: v * (1 - censored) for k, v in age.items()}
        | {"censored_age": censored * age["age"]}
        | profile,
        "context": context,
        "usage": usage | {f"new_{k}": 2 * novelty * v for k, v in usage.items()},
        "drift": {
            "intercept": 3 * ones,
            "missed": 2 * missed,
            "novelty": 3 * novelty,
            "debut_age": debut_age,
            "is_debut": is_debut * (1 - censored),
            "new_age": 2 * novelty * age["age"],
        }
        | age
        | profile,
        "volatility": {"age": age["age"], "missed": missed, "novelty": novelty, "share": share}
        | ({"starts": usage["starts"]} if panel.role == "pitching" else {}),
    }
    is_in_role = panel.league.is_in_role[careers.line]
    return Design(
        careers,
        divide(careers.select(stages.residuals), trials * talent_sd),
        np.where(variance > 0, variance, _MISSING_VARIANCE),
        share,
        {block: {k: v * is_in_role for k, v in named.items()} for block, named in blocks.items()},
    )

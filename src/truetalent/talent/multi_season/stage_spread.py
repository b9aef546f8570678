"""The spread of talent in a league, by moments, from each season and the ones before it."""

from dataclasses import replace

import numpy as np

from truetalent.arrays import BoolArray, FloatArray, divide
from truetalent.talent.multi_season.league_rates import LeagueIndex, StageCounts, sum_lookback
from truetalent.talent.multi_season.stages import compute_stage_values

# Squared errors are weighted by trials, less so below this many.
_SMALL_SAMPLE = 10
_SCALE_RANGE = (0.6, 2.0)


def _solve_variance(
    league: LeagueIndex, excess: FloatArray, trials: FloatArray, weights: FloatArray | float = 1.0
) -> tuple[FloatArray, FloatArray]:
    """Return each season's variance per squared trial that explains `excess`, and its weight."""
    total, information = (
        sum_lookback(league.sum_seasons(weights * values)) for values in (excess, trials**2)
    )
    return divide(total, information), information


def _estimate_stage_sd(stages: StageCounts, league: LeagueIndex) -> FloatArray:
    binomial = stages.league_rates * (1 - stages.league_rates)
    excess = divide(stages.residuals**2, binomial) - stages.trials
    estimate, information = np.stack(
        [_solve_variance(league, *stage) for stage in zip(excess, stages.trials, strict=True)], 1
    )
    # Positive, and equal to one standard error where no spread is detectable.
    variance = (estimate + np.sqrt(estimate**2 + 8 / np.maximum(information, 1))) / 2
    return np.asarray(np.sqrt(variance[:, None] * stages.rate_table * (1 - stages.rate_table)))


def estimate_talent_sd(
    stages: StageCounts, league: LeagueIndex, role: str, is_imputed: BoolArray
) -> FloatArray:
    """Return the SD of talent (stages by populations by seasons).

    Each stage's own SD is rescaled by the spread of overall value, which shows what the stages
    alone miss: skills that go together in this league, and weak players with few trials.
    Lines with imputed counts are left out, since their stages' errors are correlated.
    """
    residuals, trials = np.where(is_imputed, 0, [stages.residuals, stages.trials])
    stages = replace(stages, residuals=residuals, trials=trials)
    talent_sd = _estimate_stage_sd(stages, league)
    values = compute_stage_values(stages.rate_table[:, 1], role)
    per_success = divide(values, stages.reach)[:, league.season_index]
    noise = stages.trials * stages.league_rates * (1 - stages.league_rates)
    excess = (per_success * stages.residuals).sum(axis=0) ** 2 - (per_success**2 * noise).sum(
        axis=0
    )
    trials = stages.trials.max(axis=0)
    overall, _ = _solve_variance(league, excess, trials, 1 / (trials + _SMALL_SAMPLE))
    independent = ((values * talent_sd[:, 1]) ** 2).sum(axis=0)
    return np.asarray(talent_sd * np.sqrt(divide(overall, independent).clip(0)).clip(*_SCALE_RANGE))

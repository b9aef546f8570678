"""The evidence in lines whose counts are partly imputed."""

from dataclasses import replace

import numpy as np
import polars as pl

from truetalent.arrays import BoolArray, FloatArray, divide
from truetalent.data.imputation import Imputation
from truetalent.roles import COUNTS, TRIAL_COUNT
from truetalent.talent.multi_season.league_rates import StageCounts
from truetalent.talent.multi_season.stages import STAGES, count_successes, get_next_trials

# Below this share of a stage's variance, rounding errors outweigh the evidence.
_NEGLIGIBLE_SHARE = 0.02


def _build_stage_increments(imputation: Imputation, role: str) -> tuple[FloatArray, FloatArray]:
    """Return each event's contribution to each stage's successes and trials (stages by events)."""
    trials = imputation.increments[TRIAL_COUNT[role]]
    increments = dict.fromkeys(COUNTS[role], 0 * trials) | imputation.increments
    successes, stage_trials = count_successes(increments, role), [trials - increments["sh"]]
    for stage, row in zip(STAGES[role][:-1], successes, strict=False):
        stage_trials.append(get_next_trials(stage, stage_trials[-1], row, role))
    return successes, np.array(stage_trials)


def discount_imputed_stages(
    stages: StageCounts,
    imputation: Imputation,
    player_ids: pl.Series,
    is_imputed: BoolArray,
    role: str,
) -> StageCounts:
    """Keep of each stage only the trials and the residual that the recorded columns account for.

    A stage of which they explain a share of the variance counts as about that share of its trials.
    The rest of its imputed successes repeat the player's history, which the filter already has.
    """
    successes, trials = _build_stage_increments(imputation, role)
    prior_rates = divide(imputation.prior_mean @ successes.T, imputation.prior_mean @ trials.T)
    # Each stage's successes above the prior's rate, as a linear function of the events.
    contrasts = successes - prior_rates[..., None] * trials
    row_terms = [
        np.matvec(contrasts**2, imputation.prior_mean),
        np.matvec(contrasts**2, imputation.prior_variance),
        np.vecdot(contrasts @ imputation.covariance, contrasts),
        imputation.prior_mean @ successes.T,
        imputation.prior_mean @ trials.T,
        imputation.mean @ successes.T,
        imputation.mean @ trials.T,
    ]
    # The rows are stints. One of another league group has no line, and adds to a spare entry.
    lines = imputation.player_ids.replace_strict(
        player_ids.filter(is_imputed),
        np.flatnonzero(is_imputed),
        default=len(is_imputed),
        return_dtype=pl.Int64,
    )
    totals = np.zeros((len(is_imputed) + 1, len(row_terms), len(successes)))
    np.add.at(totals, lines.to_numpy(), np.stack(row_terms, axis=1))
    sampling, prior, posterior, prior_successes, prior_trials, counted, reached = totals[
        :-1
    ].transpose(1, 2, 0)
    unknown = divide(posterior, prior).clip(0, 1)
    # Talent's share of the variance makes partial evidence worth fewer trials than its share.
    weight = 1 / (1 + unknown * divide(prior - sampling, sampling))
    weight *= unknown < 1 - _NEGLIGIBLE_SHARE
    residuals = counted - stages.league_rates * reached
    repeated = unknown * reached * (divide(prior_successes, prior_trials) - stages.league_rates)
    is_discounted = (unknown > _NEGLIGIBLE_SHARE / 10) & (stages.trials > 0)
    # What remains of `stages` without the imputed rows is the postseason, or a rounding error.
    is_kept = stages.trials - reached > 1 + _NEGLIGIBLE_SHARE * reached
    kept_residuals, kept_trials = is_kept * [stages.residuals - residuals, stages.trials - reached]
    return replace(
        stages,
        residuals=np.where(
            is_discounted, kept_residuals + weight * (residuals - repeated), stages.residuals
        ),
        trials=np.where(
            is_discounted, kept_trials + weight * (1 - unknown) * reached, stages.trials
        ),
    )

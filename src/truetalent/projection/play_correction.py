"""The shift of filtered states that downloaded play-by-play counts predict."""

from dataclasses import replace

import numpy as np
import polars as pl

from truetalent.arrays import NamedArrays, divide
from truetalent.data.dataset import Dataset
from truetalent.data.lines import join_left
from truetalent.data.schema import PLAYER_SEASON
from truetalent.projection.advance import Histories
from truetalent.talent.multi_season.parameter_sets import (
    apply_coefficients,
    find_parameter_season,
    load_parameters,
)
from truetalent.talent.multi_season.stages import STAGES

PLAY_BLOCK = "plays"
# Earlier seasons are discounted by the first, and rates are regressed by the second, in trials.
_DECAY, _PRIOR_TRIALS = 0.3, 120


def get_play_table_name(role: str) -> str:
    """Return the name of the role's table of plays, which its coefficients share."""
    return f"{role}_plays"


def build_play_features(plays: pl.DataFrame, histories: Histories) -> NamedArrays:
    """Return each row's recent rates, relative to their own seasons, and 0 without plays.

    The stages' own rates and states are included, so that a fit can tell the plays' information
    from what the filter already has.
    """
    panel, careers = histories.panel, histories.design.careers
    totals = plays.drop("team", "league").group_by(PLAYER_SEASON).sum()
    lines = join_left(panel.lines.select(PLAYER_SEASON), totals, PLAYER_SEASON).drop(PLAYER_SEASON)
    counts = {column.name: column.to_numpy().astype(float) for column in lines}
    has_plays = ~np.isnan(counts["trials"]) & panel.league.is_in_role
    excess = dict(zip(STAGES[panel.role], panel.stages.residuals, strict=True))
    for name, count in counts.items():
        if "/" in name:
            exposure = counts[name.partition("/")[0]]
            excess[name] = count - exposure * panel.league.compute_rates(count, exposure)
    trials = panel.counts["trials"]
    values = np.where(has_plays, [*excess.values(), trials], 0)
    *sums, covered, total = careers.sum_history(careers.select(np.vstack([values, trials])), _DECAY)
    states = histories.states.next_mean * divide(covered, total)
    return {
        **{name: row / (total + _PRIOR_TRIALS) for name, row in zip(excess, sums, strict=True)},
        **{f"state/{name}": row for name, row in zip(STAGES[panel.role], states, strict=True)},
    }


def correct_histories(dataset: Dataset, histories: Histories, season: int) -> Histories:
    """Shift the states to project `season`, if `dataset` has the plays of the one before."""
    name = get_play_table_name(histories.panel.role)
    if not dataset.has_table(name):
        return histories
    plays, last_season = dataset.get_table(name), find_parameter_season(name, season - 1)
    if last_season is None or season - 1 not in plays["season"]:
        return histories
    features, states = build_play_features(plays, histories), histories.states
    shift = apply_coefficients(load_parameters(name, last_season), PLAY_BLOCK, features)
    shifted = replace(states, mean=states.mean + shift, next_mean=states.next_mean + shift)
    return replace(histories, states=shifted)

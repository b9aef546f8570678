"""Park, defence and league effects, measured from a player's teammates and opponents.

Lahman has no home and road splits. A park shows instead in both halves of its team: in what the
batters hit and in what the pitchers allow. The model learns how much of each is park.
"""

import numpy as np
import polars as pl

from truetalent.arrays import FloatArray, IntArray, divide
from truetalent.talent.multi_season.league_rates import (
    LOOKBACK_SEASONS,
    LeagueIndex,
    count_stages,
    extract_counts,
    sum_lookback,
)
from truetalent.talent.multi_season.stages import STAGES

CONTEXT_STAGES = {
    "batting": ("so", "bb", "hr", "hit", "extra_base", "triple"),
    "pitching": ("so", "bb", "hr", "hit", "gidp"),
}
_SEASON_DECAY = 0.75
# Regression of a team's rates toward the league's, in trials.
_PRIOR_TRIALS = 2000
# Brings deviations in binomial SDs, and differences in bunt rates, to about unit variance.
_DEVIATION_SCALE, _BUNT_SCALE = 50, 300


def _encode(keys: pl.DataFrame) -> IntArray:
    """Return a dense code for each distinct row."""
    return np.unique(keys.hash_rows().to_numpy(), return_inverse=True)[1]


def _measure_stints(stints: pl.DataFrame, role: str) -> FloatArray:
    """Return residuals in binomial SDs, then trials (2 by context stages by stints)."""
    codes = _encode(stints.select("league", "season"))
    is_counted = stints["is_in_role"].to_numpy()
    groups = np.arange(codes.max(initial=0) + 1)
    league = LeagueIndex(codes, is_counted, groups)
    stages = count_stages(extract_counts(stints, role), role, league)
    residuals = divide(stages.residuals, np.sqrt(stages.league_rates * (1 - stages.league_rates)))
    rows = [STAGES[role].index(stage) for stage in CONTEXT_STAGES[role]]
    return np.where(is_counted, [residuals[rows], stages.trials[rows]], 0)


def _sum_groups(values: FloatArray, groups: IntArray, group_count: int) -> FloatArray:
    sums = [np.bincount(groups, row, group_count) for row in np.concatenate(values)]
    return np.reshape(sums, (*values.shape[:-1], group_count))


def _sum_own_past(values: FloatArray, keys: IntArray) -> tuple[FloatArray, FloatArray]:
    """Return a player's totals with a team: this season's, and the lookback's.

    `keys` of one player and team differ by the difference in seasons.
    """
    unique_keys, inverse = np.unique(keys, return_inverse=True)
    current = _sum_groups(values, inverse, len(unique_keys))
    total = current.copy()
    for shift in range(1, LOOKBACK_SEASONS):
        lag = unique_keys[shift:] - unique_keys[:-shift]
        weight = _SEASON_DECAY ** np.minimum(lag, LOOKBACK_SEASONS) * (lag < LOOKBACK_SEASONS)
        total[..., shift:] += weight * current[..., :-shift]
    return current[..., inverse], total[..., inverse]


def measure_context(
    stints: pl.DataFrame, other_stints: pl.DataFrame, role: str
) -> dict[str, FloatArray]:
    """Return covariates of each stint. Both frames have `season_index` and `is_in_role`."""
    other_role = "pitching" if role == "batting" else "batting"
    keys = pl.concat(frame.select("team", "season_index") for frame in (stints, other_stints))
    teams, seasons = _encode(keys.select("team")), keys["season_index"].to_numpy()
    shape = (teams.max() + 1, seasons.max() + 1 + LOOKBACK_SEASONS)
    cells, other_cells = np.split(np.ravel_multi_index((teams, seasons), shape), [len(stints)])
    has_team = stints["team"].is_not_null().to_numpy()

    def sum_teams(values: FloatArray, groups: IntArray) -> tuple[FloatArray, FloatArray]:
        current = _sum_groups(values, groups, shape[0] * shape[1])
        total = sum_lookback(current.reshape(*values.shape[:2], *shape), _SEASON_DECAY)
        return current[..., cells], total.reshape(current.shape)[..., cells]

    measured = _measure_stints(stints, role)
    team = sum_teams(measured, cells)
    own = _sum_own_past(measured, stints["player_index"].to_numpy() * shape[0] * shape[1] + cells)
    sources = {"teammates": (team[0] - own[0], role), "team": (team[1] - own[1], role)}
    opponents = sum_teams(_measure_stints(other_stints, other_role), other_cells)
    sources["opponents"] = (opponents[1], other_role)
    sources["opponentsnow"] = (opponents[0], other_role)
    covariates = {
        f"{source}_{stage}": _DEVIATION_SCALE * has_team * residual / (trials + _PRIOR_TRIALS)
        for source, (sums, source_role) in sources.items()
        for stage, residual, trials in zip(CONTEXT_STAGES[source_role], *sums, strict=True)
    }
    return covariates | {"league_bunts": _measure_bunts(stints)}


def _measure_bunts(stints: pl.DataFrame) -> FloatArray:
    """Return the league's bunt rate above its season's, which marks pitchers batting."""
    rate = pl.col("sh").sum() / pl.col("trials").sum()
    difference = rate.over("season", "league") - rate.over("season")
    return stints.select(_BUNT_SCALE * difference.fill_nan(0)).to_series().to_numpy()

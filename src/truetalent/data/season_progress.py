"""How much of a season in progress has been played, and whether it lists the whole league."""

from statistics import median
from typing import NamedTuple

import polars as pl

from truetalent.data.dataset import Dataset, memoize
from truetalent.roles import PLAYING_TIME, ROLES

# The leader in each of these counts takes part in a fixed share of his team's games.
_PACE_COUNTS = {"batting": ("g", "pa", "ab"), "pitching": ("g", "gs", "outs")}
_REFERENCE_SEASONS = 3
_LIMITS = (0.01, 0.99)
# A leader's pace exceeds the league's progress by about this.
_LEADER_MARGIN = 0.015
# The whole league's playing time is at least this share of what its leaders' pace implies.
_COVERING_SHARE = 0.88
# A sample of the league has this share of a season's players. Unlike a list of leaders, a tenth
# of them have under a sixth of the leader's playing time.
_SAMPLE_SHARE, _PART_TIME_QUANTILE, _PART_TIME_SHARE = 0.25, 0.1, 1 / 6


class _Progress(NamedTuple):
    share: float
    is_whole_league: bool


@memoize
def _measure_role(dataset: Dataset, role: str) -> _Progress | None:
    """Compare the season in progress with the longest recent one. None if it has no lines."""
    season, names = dataset.season_in_progress or 0, _PACE_COUNTS[role]
    seasons = (
        dataset.get_imputed()
        .get_table(role)
        .filter(pl.col("season").is_between(season - _REFERENCE_SEASONS, season))
        .group_by("player_id", "season")
        .agg(pl.col(names).sum())
        .group_by("season")
        .agg(pl.col(names).max(), total=pl.sum(PLAYING_TIME[role]))
    )
    is_current, columns = pl.col("season") == season, pl.exclude("season")
    ratios = seasons.select(columns.filter(is_current).max() / columns.filter(~is_current).max())
    recorded = dataset.get_table(role).filter(is_current)
    paces = [
        pace
        for name in names
        if recorded[name].count() and (pace := ratios[name][0]) and pace < float("inf")
    ]
    if not paces:
        return None
    total = ratios["total"][0]
    if _COVERING_SHARE * (median(paces) - _LEADER_MARGIN) <= total < float("inf"):
        return _Progress(max(total, min(paces) - _LEADER_MARGIN), True)
    return _Progress(max(paces), False)


def measure_progress(dataset: Dataset, season: int) -> float:
    """Return the share of `season` played, from the league's playing time or else its leaders'."""
    if season != dataset.season_in_progress:
        return 1.0
    measures = [progress for role in ROLES if (progress := _measure_role(dataset, role))]
    best = max(measures, key=lambda p: (p.is_whole_league, p.share), default=_Progress(0, False))
    return float(min(max(best.share, _LIMITS[0]), _LIMITS[1]))


def represents_league(dataset: Dataset, role: str) -> bool:
    """Return whether the rates of the season in progress estimate the league's."""
    if (season := dataset.season_in_progress) is None:
        return False
    table, time = dataset.get_imputed().get_table(role), pl.col(PLAYING_TIME[role])
    previous, current = (
        table.filter(time > 0, season=year).group_by("player_id").agg(time.sum())
        for year in (season - 1, season)
    )
    has_part_timers = time.quantile(_PART_TIME_QUANTILE) < _PART_TIME_SHARE * time.max()
    is_large = current.height > _SAMPLE_SHARE * previous.height
    return lists_whole_league(dataset, role) or (
        is_large and current.select(has_part_timers).item()
    )


def lists_whole_league(dataset: Dataset, role: str) -> bool:
    """Return whether the season in progress has nearly all of the role's playing time."""
    progress = _measure_role(dataset, role)
    return progress is not None and progress.is_whole_league

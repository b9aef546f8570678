"""How much of a season in progress has been played."""

import polars as pl

from truetalent.data.dataset import Dataset

# The leader in each of these counts takes part in a fixed share of his team's games.
_PACE_COUNTS = {"batting": ("g", "pa", "ab"), "pitching": ("g", "gs", "outs")}
_REFERENCE_SEASONS = 3
_LIMITS = (0.01, 0.99)


def measure_progress(dataset: Dataset, season: int) -> float:
    """Return the share of `season` played: its leaders' totals over those of recent seasons."""
    if season != dataset.season_in_progress:
        return 1.0
    is_current = pl.col("season") == season
    for role, names in _PACE_COUNTS.items():
        paces = (
            dataset.get_table(role)
            .filter(pl.col("season").is_between(season - _REFERENCE_SEASONS, season))
            .group_by("player_id", "season")
            .agg(pl.col(names).sum())
            .select(
                pl.col(names).filter(is_current).max() / pl.col(names).filter(~is_current).max()
            )
        )
        if known := [pace for pace in paces.row(0) if pace and pace < float("inf")]:
            return float(min(max(*known, _LIMITS[0]), _LIMITS[1]))
    return _LIMITS[0]

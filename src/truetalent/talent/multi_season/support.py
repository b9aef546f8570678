"""Whether the multi-season model can serve a season."""

from functools import lru_cache

import polars as pl

from truetalent.lines import select_stints
from truetalent.schema import Dataset
from truetalent.talent.multi_season.baseline import LOOKBACK_SEASONS
from truetalent.talent.multi_season.parameters import list_parameter_seasons

_REQUIRED_COUNTS = {"batting": ("h", "hr", "bb"), "pitching": ("h", "bb", "so")}
_EXPOSURES = {"batting": ("ab", "pa"), "pitching": ("outs", "bf")}
# Below these, the error in the league's mean and spread is too large to ignore.
_MINIMUM_PLAYER_COUNT, _MINIMUM_EXPOSURE = 40, 3000
# Seasons are checked in blocks, which is quick for one season and for all of history.
_BLOCK_LENGTH = 20


@lru_cache(maxsize=32)
def _find_defects(dataset: Dataset, role: str, block: int) -> dict[tuple[int, str], str | None]:
    """Return the own defect, or None, of each season and league group in a block of seasons."""
    seasons = range(block * _BLOCK_LENGTH - LOOKBACK_SEASONS, (block + 1) * _BLOCK_LENGTH)
    exposure = pl.coalesce(_EXPOSURES[role])
    summary = (
        select_stints(dataset, role, seasons)
        .lazy()
        .filter(exposure > 0)
        .group_by("season", "league_group")
        .agg(
            pl.col(*_REQUIRED_COUNTS[role]).count() * 2 > pl.len(),
            player_count=pl.col("player_id").n_unique(),
            exposure=exposure.sum(),
        )
        .collect()
    )
    defects = {}
    for row in summary.iter_rows(named=True):
        defect = None
        is_small = (
            row["player_count"] < _MINIMUM_PLAYER_COUNT or row["exposure"] < _MINIMUM_EXPOSURE
        )
        if missing := [name.upper() for name in _REQUIRED_COUNTS[role] if not row[name]]:
            defect = f"it needs {', '.join(missing)}, which the data lacks"
        elif is_small:
            defect = (
                f"it needs {_MINIMUM_PLAYER_COUNT} players and {_MINIMUM_EXPOSURE:,} "
                f"{'at-bats' if role == 'batting' else 'outs'} to estimate the spread of talent"
            )
        defects[row["season"], row["league_group"]] = defect
    return defects


def find_season_defect(
    dataset: Dataset, role: str, season: int | None, league_group: str, *, needs_history: bool
) -> str | None:
    """Return why the model cannot filter a league group's `season`, or None if it can."""
    if season is None:
        return "the data has no seasons"
    if season < (first_season := list_parameter_seasons(role)[0]):
        return f"its first parameters were fitted through {first_season}"
    if season == dataset.season_in_progress:
        # It may list a few players or counts, or only the other role's: the rest is missing.
        return find_season_defect(dataset, role, season - 1, league_group, needs_history=False)
    defects = _find_defects(dataset, role, season // _BLOCK_LENGTH)
    if defect := defects.get((season, league_group), f"the data has no {role} lines for {season}"):
        return defect
    has_history = any((season - lag, league_group) in defects for lag in range(1, LOOKBACK_SEASONS))
    return "the data has no earlier seasons" if needs_history and not has_history else None

"""Whether the multi-season model can support a season."""

import polars as pl

from truetalent.data.dataset import Dataset, memoize
from truetalent.data.lines import select_stints
from truetalent.data.population import POPULATION_KEYS
from truetalent.errors import InsufficientDataError
from truetalent.talent.multi_season.league_rates import LOOKBACK_SEASONS
from truetalent.talent.multi_season.parameter_sets import list_parameter_seasons

_REQUIRED_COUNTS = {"batting": ("h", "hr", "bb"), "pitching": ("h", "bb", "so")}
_EXPOSURES = {"batting": ("ab", "pa"), "pitching": ("outs", "bf")}
# Below these, the error in the league's mean and spread is too large to ignore.
_MINIMUM_PLAYER_COUNT, _MINIMUM_EXPOSURE = 40, 3000


@memoize
def _find_limitations(dataset: Dataset, role: str) -> dict[tuple[int, str], str | None]:
    """Return the own limitation, or None, of each season and league group."""
    exposure = pl.coalesce(_EXPOSURES[role])
    summary = (
        select_stints(dataset, role)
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
    limitations = {}
    for row in summary.iter_rows(named=True):
        limitation = None
        is_small = (
            row["player_count"] < _MINIMUM_PLAYER_COUNT or row["exposure"] < _MINIMUM_EXPOSURE
        )
        if missing := [name.upper() for name in _REQUIRED_COUNTS[role] if not row[name]]:
            limitation = f"it needs {', '.join(missing)}, which the data lacks"
        elif is_small:
            limitation = (
                f"it needs {_MINIMUM_PLAYER_COUNT} players and {_MINIMUM_EXPOSURE:,} "
                f"{'at-bats' if role == 'batting' else 'outs'} to estimate the spread of talent"
            )
        limitations[row["season"], row["league_group"]] = limitation
    return limitations


def find_season_limitation(
    dataset: Dataset,
    role: str,
    season: int | None,
    league_group: str,
    *,
    needs_history: bool,
    look_ahead: bool = False,
) -> str | None:
    """Return why the model cannot filter a league group's `season`, or None if it can."""
    if season is None:
        return "the data has no seasons"
    if season < (first_season := list_parameter_seasons(role)[0]) and not look_ahead:
        return f"its first parameters were fitted through {first_season}"
    if season == dataset.season_in_progress:
        # It may list a few players or counts, or only the other role's: the rest is missing.
        return find_season_limitation(dataset, role, season - 1, league_group, needs_history=False)
    limitations = _find_limitations(dataset.get_imputed(), role)
    if limitation := limitations.get(
        (season, league_group), f"the data has no {role} lines for {season}"
    ):
        return limitation
    lags = range(1 - LOOKBACK_SEASONS if look_ahead else 1, LOOKBACK_SEASONS)
    has_history = any((season - lag, league_group) in limitations for lag in lags if lag)
    return "the data has no earlier seasons" if needs_history and not has_history else None


def find_history_limitation(
    dataset: Dataset, role: str, lines: pl.DataFrame, *, look_ahead: bool
) -> str | None:
    """Return why the model cannot estimate the talent of one population's `lines`, or None."""
    league_group, season, is_in_role = lines.select(POPULATION_KEYS).row(0)
    if not is_in_role:
        return "it covers players in their main role only"
    return find_season_limitation(
        dataset, role, season, league_group, needs_history=True, look_ahead=look_ahead
    )


def check_history(dataset: Dataset, role: str, lines: pl.DataFrame, *, look_ahead: bool) -> None:
    """Raise if the model cannot estimate the talent of one population's `lines`."""
    if reason := find_history_limitation(dataset, role, lines, look_ahead=look_ahead):
        raise InsufficientDataError(
            f'The multi-season method does not apply: {reason}. Use `method="multivariate"`.'
        )

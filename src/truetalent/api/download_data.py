"""The `download` command."""

from datetime import date

from truetalent.api.result_cache import remove_cache
from truetalent.errors import InputError
from truetalent.options import SeasonOption, describe_seasons, parse_seasons, refuse_options
from truetalent.presentation.parameters import document_parameters
from truetalent.presentation.result import Result
from truetalent.presentation.results.download_result import present_download, present_removal
from truetalent.providers.downloads.store import get_store_path
from truetalent.providers.lahman import find_last_season, load_lahman_dataset

# Earlier seasons lack the type and location of many batted balls.
_FIRST_SEASON = 2000
# A projection reads the plays of this many seasons.
_RECENT_SEASON_COUNT = 4


@document_parameters
def download_data(*, season: SeasonOption = None, remove: bool = False) -> Result:
    """Get Retrosheet's plays and box scores, and the Chadwick register of identifiers.

    The built-in database then has the seasons after Lahman's last, play-by-play counts, and MLBAM
    and FanGraphs identifiers. A second call requests only what changed, and keeps earlier seasons.
    """
    # The HTTP client and the parsers take time to import.
    from truetalent.providers.downloads.refresh import refresh_store, remove_store

    path = get_store_path()
    if remove:
        refuse_options("with `remove=True`", season=season)
        remove_cache()
        return present_removal(path, was_present=remove_store(path))
    last_season = find_last_season(load_lahman_dataset())
    latest = max(date.today().year, last_season + 1)
    recent = range(last_season - _RECENT_SEASON_COUNT + 1, latest + 1)
    seasons = parse_seasons(recent if season is None else season)
    if seasons[0] < _FIRST_SEASON or seasons[-1] > latest:
        raise InputError(
            f"`season` must be within {_FIRST_SEASON}-{latest}; got {describe_seasons(seasons)}."
        )
    store, changed_parts = refresh_store(path, seasons, last_season)
    return present_download(path, store, changed_parts, () if season is None else seasons)

"""`teams`: which teams were lucky?"""

from truetalent.api.result_cache import cache_result
from truetalent.api.selection import load_history, resolve_seasons
from truetalent.data.row_filter import RowFilter
from truetalent.options import (
    DEFAULT_INTERVAL,
    Names,
    SeasonOption,
    check_choice,
    check_interval,
    split_names,
)
from truetalent.presentation.parameters import document_parameters
from truetalent.presentation.result import Result
from truetalent.presentation.results.teams_result import present_teams
from truetalent.providers.arguments import ColumnMap
from truetalent.providers.sources import Data
from truetalent.roles import ROLES
from truetalent.talent.teams import TEAM_METHODS, estimate_teams


@document_parameters
@cache_result
def estimate_team_talent(
    *,
    season: SeasonOption = None,
    data: Data = None,
    method: str | None = None,
    league: Names = None,
    interval: float = DEFAULT_INTERVAL,
    team: Names = None,
    sort: str | None = None,
    column: ColumnMap = None,
    encoding: str | None = None,
) -> Result:
    """Estimate each team's true winning percentage, and its `win_luck` and `run_luck`."""
    check_interval(interval)
    method = None if method is None else check_choice("method", method, TEAM_METHODS)
    dataset = load_history(data, None, None, column, encoding)
    seasons = resolve_seasons(
        dataset, season, next(filter(dataset.has_table, ("teams", *ROLES)), "teams")
    )
    rows = estimate_teams(dataset, seasons, split_names(league), method, interval)
    return present_teams(
        dataset, rows, RowFilter(team).select_players(rows, dataset), sort, interval
    )

"""`player`: how good is he, and how sure are we?"""

from truetalent.api.result_cache import cache_result
from truetalent.api.selection import list_roles, load_history
from truetalent.data.player_roles import identify_player, list_player_roles
from truetalent.options import DEFAULT_INTERVAL, SeasonOption, check_interval
from truetalent.presentation.parameters import document_parameters
from truetalent.presentation.result import Result
from truetalent.presentation.results.career_result import present_career
from truetalent.providers.arguments import ColumnMap
from truetalent.providers.sources import Data
from truetalent.stats.support import StatOption
from truetalent.talent.partial_files import recognize_partial_file
from truetalent.value.player_career import build_career


@document_parameters
@cache_result
def get_player_summary(
    name: str,
    *,
    season: SeasonOption = None,
    data: Data = None,
    role: str | None = None,
    stat: StatOption = None,
    look_ahead: bool = True,
    interval: float = DEFAULT_INTERVAL,
    update: Data = None,
    column: ColumnMap = None,
    encoding: str | None = None,
) -> Result:
    """Return a player's career, talent, luck, WAR and projection, up to `season`.

    The rows are his seasons in each role, then the projection. `details` has each role's career
    and its last season's stats, with league percentiles. Talent is that of `estimate_talent`; the
    projection uses nothing after `season`.
    """
    check_interval(interval)
    dataset = load_history(data, role, update, column, encoding, estimated=stat)
    recognition = recognize_partial_file(dataset)
    dataset = recognition.dataset if recognition else dataset
    player_id = identify_player(dataset, name, season)
    roles = list_player_roles(dataset, player_id, list_roles(role, stat), season)
    rows, careers = build_career(
        dataset, player_id, roles, stat, season, interval, recognition, look_ahead=look_ahead
    )
    return present_career(dataset, rows, careers, interval, look_ahead=look_ahead)

"""`auction`: what should I bid for him in my fantasy league?"""

from truetalent.api.result_cache import cache_result
from truetalent.api.selection import load_history
from truetalent.data.row_filter import RowFilter
from truetalent.errors import InsufficientDataError
from truetalent.options import (
    DEFAULT_INTERVAL,
    Names,
    SeasonOption,
    check_choice,
    check_integer,
    check_interval,
    split_names,
)
from truetalent.presentation.parameters import document_parameters
from truetalent.presentation.result import Result
from truetalent.presentation.results.auction_result import present_auction
from truetalent.projection.revision import add_new_players
from truetalent.projection.season_projections import PROJECTION_METHODS
from truetalent.projection.user_inputs import read_user_inputs
from truetalent.providers.arguments import ColumnMap, Sources
from truetalent.providers.sources import Data
from truetalent.value.auction.auction_rows import price_players
from truetalent.value.auction.eligibility import select_priced_rows
from truetalent.value.auction.league_rules import (
    DEFAULT_BUDGET,
    DEFAULT_TEAMS,
    NamedNumbers,
    define_league,
)
from truetalent.value.projected_rows import ProjectionOptions, project_league


@document_parameters
@cache_result
def compute_auction_values(
    *,
    season: SeasonOption = None,
    data: Data = None,
    method: str | None = None,
    league: Names = None,
    playing_time: Sources | None = None,
    blend: Sources | None = None,
    blend_weight: float | None = None,
    teams: int = DEFAULT_TEAMS,
    budget: float = DEFAULT_BUDGET,
    hitter_share: float | None = None,
    roster: NamedNumbers = None,
    categories: Names = None,
    points: NamedNumbers = None,
    seed: int = 0,
    interval: float = DEFAULT_INTERVAL,
    team: Names = None,
    player: Names = None,
    position: Names = None,
    sort: str | None = None,
    update: Data = None,
    column: ColumnMap = None,
    encoding: str | None = None,
) -> Result:
    """Price hitters and pitchers above the replacement level of a fantasy league.

    The rows have `dollars`, each category's dollars, `dollars_lower`, `dollars_upper` and the
    projected categories. The drafted players have a `slot`, cost $1 or more, and spend the whole
    budget. An .xlsx file is a draft sheet.
    """
    check_interval(interval)
    check_integer("seed", seed, 0, 2**63)
    method = method and check_choice("method", method, PROJECTION_METHODS)
    rules = define_league(teams, budget, hitter_share, roster, categories, points)
    inputs = read_user_inputs(playing_time, blend, blend_weight, column, encoding)
    inputs.check_roles([*rules.slots])
    dataset = load_history(data, None, update, column, encoding, has_other_files=bool(inputs.roles))
    for role in (role for role in rules.slots if not dataset.has_table(role)):
        raise InsufficientDataError(
            f"{dataset.source} has no {role} lines. Add them, or omit their slots from `roster`."
        )
    options = ProjectionOptions(method, tuple(split_names(league)), inputs=inputs)
    projections = [project_league(dataset, role, season, options) for role in rules.slots]
    rows = price_players(dataset, projections, rules, options.leagues, interval, seed)
    row_filter = RowFilter(team, player, position)
    shown = select_priced_rows(add_new_players(dataset, projections), rows, row_filter)
    result = present_auction(dataset, shown, projections, rules, sort, interval)
    return result.add_sources(dataset, paths=inputs.paths)

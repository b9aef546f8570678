"""`project`: what will he do next?"""

from truetalent.api.result_cache import cache_result
from truetalent.api.selection import imply_selection, list_roles, load_history, resolve_role
from truetalent.data.row_filter import RowFilter
from truetalent.options import (
    DEFAULT_INTERVAL,
    Names,
    SeasonOption,
    check_choice,
    check_interval,
    check_one_season,
    check_playing_time,
    refuse_options,
    split_names,
)
from truetalent.presentation.parameters import document_parameters
from truetalent.presentation.result import Result
from truetalent.presentation.results.projection_result import present_ageing, present_projections
from truetalent.projection.ageing import compute_ageing_curves
from truetalent.projection.marcel import MARCEL
from truetalent.projection.projected_seasons import list_league_groups, resolve_projected_seasons
from truetalent.projection.season_projections import PROJECTION_METHODS
from truetalent.projection.user_inputs import read_user_inputs
from truetalent.providers.arguments import ColumnMap, Sources
from truetalent.providers.sources import Data
from truetalent.stats.support import StatOption
from truetalent.value.projected_rows import ProjectionOptions, project_rows


@document_parameters
@cache_result
def project_season(
    *,
    season: SeasonOption = None,
    data: Data = None,
    role: str | None = None,
    stat: StatOption = None,
    method: str | None = None,
    league: Names = None,
    pa: int | None = None,
    innings: float | None = None,
    playing_time: Sources | None = None,
    blend: Sources | None = None,
    blend_weight: float | None = None,
    ageing: bool = False,
    interval: float = DEFAULT_INTERVAL,
    team: Names = None,
    player: Names = None,
    position: Names = None,
    min_trials: int | None = None,
    sort: str | None = None,
    update: Data = None,
    column: ColumnMap = None,
    encoding: str | None = None,
) -> Result:
    """Project everyone who played in the three seasons before, using nothing later.

    The rows have every count and stat, `war`, and `<name>_lower` and `<name>_upper`. They are
    sorted by `stat` if it is given, else by WAR.
    """
    check_interval(interval)
    method = method and check_choice("method", method, PROJECTION_METHODS)
    inputs = read_user_inputs(playing_time, blend, blend_weight, column, encoding)
    dataset = load_history(data, role, update, column, encoding, has_other_files=bool(inputs.roles))
    leagues = tuple(split_names(league))
    if role is None and (pa is None) != (innings is None):
        role = "batting" if innings is None else "pitching"
    row_filter = RowFilter(team, player, position, min_trials)
    roles = inputs.imply_roles(list_roles(role, stat))
    role = resolve_role(dataset, imply_selection(dataset, roles, None, row_filter)[0])
    inputs.check_roles([role])
    if playing_time is not None:
        refuse_options("together with `playing_time`", pa=pa, innings=innings)
    check_playing_time(role, pa, innings)
    if role == "pitching":
        refuse_options("to pitchers, who take `innings`", pa=pa)
    if ageing:
        inputs.refuse("to `ageing`")
        unused = {"stat": stat, "pa": pa, "innings": innings, "sort": sort, **vars(row_filter)}
        refuse_options(
            "to `ageing`", method=method == MARCEL, interval=interval != DEFAULT_INTERVAL, **unused
        )
        seasons = resolve_projected_seasons(dataset, role, season)
        check_one_season(seasons)
        groups = list_league_groups(dataset, role, seasons, leagues)
        curves = compute_ageing_curves(
            dataset, role, seasons[0] - 1, max(filter(groups.get, groups))
        )
        return present_ageing(curves, role, seasons[0] - 1).add_sources(dataset)
    time = pa if innings is None else 3 * innings
    options = ProjectionOptions(method, leagues, time, interval, inputs)
    projected = project_rows(dataset, role, season, options, row_filter)
    result = present_projections(dataset, projected, stat, sort, interval)
    return result.add_sources(dataset, paths=inputs.paths)

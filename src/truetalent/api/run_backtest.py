"""`backtest`: why should I believe you?"""

from truetalent.api.result_cache import cache_result
from truetalent.api.selection import list_roles, load_history, resolve_role
from truetalent.options import (
    DEFAULT_INTERVAL,
    Names,
    SeasonOption,
    check_choice,
    check_interval,
    refuse_options,
    split_names,
)
from truetalent.presentation.parameters import document_parameters
from truetalent.presentation.result import Result
from truetalent.presentation.results.backtest_result import present_backtests
from truetalent.progress import track_progress
from truetalent.projection.backtest import GROUPINGS, walk_forward
from truetalent.projection.external import add_external_systems
from truetalent.projection.scored_rows import SCORED_TIME, resolve_scored_names
from truetalent.projection.scoring import SCORED_STATS
from truetalent.projection.season_projections import PROJECTION_METHODS
from truetalent.providers.arguments import ColumnMap, Sources, list_paths
from truetalent.providers.projection_files import read_projections
from truetalent.providers.sources import Data
from truetalent.stats.support import StatOption


@document_parameters
@cache_result
def run_backtest(
    *,
    season: SeasonOption = None,
    data: Data = None,
    role: str | None = None,
    stat: StatOption = None,
    method: str | None = None,
    league: Names = None,
    projections: Sources | None = None,
    by: str | None = None,
    by_season: bool = False,
    interval: float = DEFAULT_INTERVAL,
    column: ColumnMap = None,
    encoding: str | None = None,
) -> Result:
    """Project each season from the ones before it, and score the result against Marcel's.

    The rows have `rmse`, `marcel_ratio`, `coverage`, `actual_mean` and `bias` (projected less
    actual), by default for both roles, and with `by` for each `group`. With `projections`,
    `default_ratio` is the default method's ratio on each system's players, and each system has a
    row for its even blend with the default method.
    """
    check_interval(interval)
    method = method and check_choice("method", method, PROJECTION_METHODS)
    by = None if by is None else check_choice("by", by, GROUPINGS)
    names = resolve_scored_names(stat, list_roles(role, None))
    roles = list(names)
    if any(names[name] != [SCORED_STATS[name], SCORED_TIME[name]] for name in roles):
        refuse_options("to a `stat` other than woba and fip", projections=projections is not None)
    dataset = load_history(
        data, role, None, column, encoding, has_other_files=projections is not None
    )
    roles = list(filter(dataset.has_table, roles)) or [resolve_role(dataset, roles)]
    external = (
        None
        if projections is None
        else read_projections(projections, column=column, encoding=encoding)
    )
    if external is not None:
        roles = [name for name in roles if name in external["role"]] or roles
    backtests = [
        walk_forward(dataset, name, season, split_names(league), names[name], interval)
        for name in track_progress(roles, "Backtesting", minimum_step_count=1)
    ]
    if external is not None:
        backtests = [add_external_systems(backtest, external, dataset) for backtest in backtests]
    result = present_backtests(
        backtests, method, interval, by=by, by_season=by_season, has_external=external is not None
    )
    return result.add_sources(dataset, paths=list_paths(projections))

"""`compare`: is the first player really better than the second?"""

from truetalent.api.projected_players import ProjectionRequest, find_projected_season, is_marcel
from truetalent.api.result_cache import cache_result
from truetalent.api.selection import (
    list_roles,
    load_history,
    select_lines,
    select_player_line,
    select_shown,
)
from truetalent.data.row_filter import RowFilter
from truetalent.options import DEFAULT_INTERVAL, Names, SeasonOption, check_interval, refuse_options
from truetalent.presentation.parameters import document_parameters
from truetalent.presentation.result import Result
from truetalent.presentation.results.comparison_result import present_comparison
from truetalent.projection.user_inputs import read_user_inputs
from truetalent.providers.arguments import ColumnMap, Sources
from truetalent.providers.sources import Data
from truetalent.stats.support import StatOption, add_profile_stats, resolve_stats
from truetalent.talent.comparison import find_peak_season, identify_pair, lead_with_adjusted_stat
from truetalent.talent.estimator_options import MethodOption, choose_estimator
from truetalent.talent.partial_files import recognize_partial_file
from truetalent.talent.prior_files import PriorOption


@document_parameters
@cache_result
def compare_players(
    first: str,
    second: str,
    *,
    stat: StatOption = None,
    season: SeasonOption = None,
    data: Data = None,
    role: str | None = None,
    method: MethodOption = None,
    league: Names = None,
    population_min_trials: int | None = None,
    prior: PriorOption = None,
    prior_by: Names = None,
    park_adjust: bool = False,
    playing_time: Sources | None = None,
    blend: Sources | None = None,
    blend_weight: float | None = None,
    look_ahead: bool = True,
    interval: float = DEFAULT_INTERVAL,
    update: Data = None,
    column: ColumnMap = None,
    encoding: str | None = None,
) -> Result:
    """Estimate `first` minus `second` in talent, and the probability that `first` is better.

    A name may end in its season, as in "Babe Ruth 1927". The default is the last season that both
    played or, without one, each player's peak. Across seasons, leagues or parks, wRC+ or FIP-
    comes first. For the next `season`, or the rest of one in progress, it compares draws of their
    projected lines, counts and WAR included.
    """
    check_interval(interval)
    choice = choose_estimator(
        None if is_marcel(method) else method,
        prior=prior,
        prior_by=prior_by,
        population_min_trials=population_min_trials,
        look_ahead=look_ahead,
    )
    role, stat = choice.imply_stat(role, stat)
    inputs = read_user_inputs(playing_time, blend, blend_weight, column, encoding)
    dataset = load_history(
        data, role, update, column, encoding, estimated=stat, has_other_files=bool(inputs.roles)
    )
    if projected := find_projected_season(dataset, [first, second], season, inputs, method):
        unused = {"prior": prior, "prior_by": prior_by, "park_adjust": park_adjust}
        refuse_options(
            "to a projected season", population_min_trials=population_min_trials, **unused
        )
        request = ProjectionRequest(
            dataset, projected, role, stat, method, league, inputs, interval
        )
        return request.compare([first, second])
    sides = []
    recognition = recognize_partial_file(dataset) if choice.is_fitted and not prior_by else None
    dataset = recognition.dataset if recognition else dataset
    role, pair = identify_pair(dataset, [first, second], season, list_roles(role, stat))
    for player_id, years in pair:
        year = years[0]
        if len(years) > 1:
            lines = select_lines(dataset, [role], years, league, population_min_trials)
            career = select_shown(lines, RowFilter(player=player_id), recognition)
            year = find_peak_season(choice.estimator, *career, stat)
        lines = select_lines(dataset, [role], year, league, population_min_trials)
        lines, own = select_player_line(lines, player_id, recognition)
        frame = (own if recognition else lines).frame
        stats = resolve_stats(dataset, frame, role, stat)
        fit = choice.estimator.fit(lines, stats if stat else add_profile_stats(frame, stats))
        sides.append(fit.predict(own))
    return present_comparison(
        sides if stat else lead_with_adjusted_stat(sides), interval, park_adjust
    ).add_sources(dataset, paths=choice.input_paths)

"""`simulate`: what could his season, or the league's, have looked like?"""

from collections.abc import Mapping

from truetalent.api.projected_players import ProjectionRequest, find_projected_season, is_marcel
from truetalent.api.result_cache import cache_result
from truetalent.api.selection import (
    list_roles,
    load_history,
    select_lines,
    select_player_line,
    select_shown,
)
from truetalent.data.player_roles import identify_player, list_player_roles, select_career
from truetalent.data.row_filter import RowFilter
from truetalent.errors import InputError
from truetalent.options import (
    DEFAULT_INTERVAL,
    Names,
    SeasonOption,
    check_integer,
    check_interval,
    check_one_season,
    check_playing_time,
    list_names,
    refuse_options,
)
from truetalent.presentation.parameters import document_parameters
from truetalent.presentation.result import Result
from truetalent.presentation.results.simulation_result import present_simulation
from truetalent.projection.user_inputs import read_user_inputs
from truetalent.providers.arguments import ColumnMap, Sources
from truetalent.providers.hypothetical import parse_line
from truetalent.providers.sources import Data
from truetalent.stats.support import StatOption, resolve_stats
from truetalent.talent.estimator_options import MethodOption, choose_estimator
from truetalent.talent.partial_files import recognize_partial_file
from truetalent.talent.prior_files import PriorOption
from truetalent.talent.simulation import PLAYER_SEASON_LIMIT, replace_counts, simulate_estimate


@document_parameters
@cache_result
def simulate_season(
    name: str | None = None,
    *,
    season: SeasonOption = None,
    data: Data = None,
    role: str | None = None,
    stat: StatOption = None,
    method: MethodOption = None,
    league: Names = None,
    population_min_trials: int | None = None,
    prior: PriorOption = None,
    line: str | Mapping[str, int] | None = None,
    prior_only: bool = False,
    pa: int | None = None,
    innings: float | None = None,
    draws: int | None = None,
    seed: int = 0,
    playing_time: Sources | None = None,
    blend: Sources | None = None,
    blend_weight: float | None = None,
    look_ahead: bool = True,
    interval: float = DEFAULT_INTERVAL,
    update: Data = None,
    column: ColumnMap = None,
    encoding: str | None = None,
) -> Result:
    """Simulate the season of player `name`, a hypothetical `line`, the prior alone, or the league.

    The rows have each stat's `mean`, `median` and interval. The result's `fits` maps each stat to
    its simulated values, draws by players. A player's next `season`, or the rest of one in
    progress, is drawn from his projection, and `stat` may then be a count or "war".
    """
    check_interval(interval)
    check_integer("draws", draws, 1, PLAYER_SEASON_LIMIT)
    check_integer("seed", seed, 0, 2**63)
    if (name is not None) + (line is not None) + prior_only > 1:
        raise InputError("Give only one of a player's name, `line` and `prior_only`.")
    choice = choose_estimator(
        None if is_marcel(method) else method,
        prior=prior,
        population_min_trials=population_min_trials,
        one_season_options={"line": line, "prior_only": prior_only},
        look_ahead=look_ahead,
    )
    role, stat = choice.imply_stat(role, stat)
    inputs = read_user_inputs(playing_time, blend, blend_weight, column, encoding)
    dataset = load_history(data, role, update, column, encoding, has_other_files=bool(inputs.roles))
    if name is not None and season is None and method is None and prior is None:
        season = dataset.season_in_progress
    if year := find_projected_season(dataset, list_names(name), season, inputs, method):
        refuse_options(
            "to a projected season", prior=prior, population_min_trials=population_min_trials
        )
        request = ProjectionRequest(dataset, year, role, stat, method, league, inputs, interval)
        return request.simulate(str(name), pa, innings, draws, seed)
    roles = list_roles(role, stat)
    recognition = recognize_partial_file(dataset) if choice.is_fitted else None
    dataset = recognition.dataset if recognition else dataset
    if name is not None:
        player_id = identify_player(dataset, name, season)
        roles = list_player_roles(dataset, player_id, roles, season)[:1]
        season = (
            select_career(dataset, player_id, roles[0])["season"][-1] if season is None else season
        )
    lines = select_lines(
        dataset,
        ["pitching"] if innings and "pitching" in roles else roles,
        season,
        league,
        population_min_trials,
    )
    check_playing_time(lines.role, pa, innings)
    check_one_season(lines.population.seasons)
    if name is None:
        lines, shown = select_shown(lines, RowFilter(), recognition)
        subjects = max(shown.split_populations().values(), key=len)
        lines = lines.select_peers(subjects.frame)
    else:
        lines, subjects = select_player_line(lines, player_id, recognition)
    stats = resolve_stats(dataset, (subjects if recognition else lines).frame, lines.role, stat)
    subject = "the league" if name is None else subjects.frame["name"][0]
    if line is not None or prior_only:
        subjects = replace_counts(lines, stats[0], parse_line(line, lines.role))
        subject = "the prior alone" if prior_only else "a hypothetical line"
    (estimate,) = choice.estimator.fit(lines, stats[0]).predict(subjects).estimates
    simulation = simulate_estimate(
        estimate, lines, stats, pa=pa, innings=innings, draw_count=draws, seed=seed
    )
    return present_simulation(simulation, subject, interval).add_sources(
        dataset, paths=choice.input_paths
    )

"""`report`: one HTML file to browse a season or a user's data."""

from pathlib import Path
from typing import Any

from truetalent.api.compute_war import compute_war
from truetalent.api.report_plan import ReportPlan
from truetalent.api.selection import list_roles, load_history, resolve_role, resolve_seasons
from truetalent.data.league_coverage import find_partial_seasons
from truetalent.data.lines import select_stints
from truetalent.errors import InputError
from truetalent.options import (
    DEFAULT_INTERVAL,
    Names,
    SeasonOption,
    check_interval,
    check_one_season,
)
from truetalent.output_files import OutputPath, check_output_path, write_atomically
from truetalent.presentation.parameters import document_parameters
from truetalent.presentation.report.page import render_report
from truetalent.presentation.result import Result
from truetalent.providers.arguments import ColumnMap
from truetalent.providers.sources import Data
from truetalent.roles import ROLES
from truetalent.talent.estimator_options import choose_estimator
from truetalent.talent.partial_files import recognize_partial_file
from truetalent.talent.prior_files import PriorOption

_LINE_LIMIT = 20_000
# More lines without a team are a list of leaders, and not a roster.
_ROSTER_LIMIT = 70
_EXTENSIONS = (".html", ".htm")


@document_parameters
def write_report(
    output: OutputPath = "report.html",
    *,
    season: SeasonOption = None,
    data: Data = None,
    role: str | None = None,
    league: Names = None,
    prior: PriorOption = None,
    baseline: Data = None,
    look_ahead: bool = True,
    interval: float = DEFAULT_INTERVAL,
    update: Data = None,
    column: ColumnMap = None,
    encoding: str | None = None,
) -> Path:
    """Write one season's self-contained HTML report to `output`, and return its path."""
    check_interval(interval)
    choice = choose_estimator(None, prior=prior, look_ahead=look_ahead or prior is not None)
    given = load_history(data, role, update, column, encoding, has_other_files=baseline is not None)
    path = check_output_path(output, _EXTENSIONS, (*given.paths, *choice.input_paths))
    recognition = recognize_partial_file(given)
    dataset = recognition.dataset if recognition else given
    table_name = next(filter(dataset.has_table, (*ROLES, "teams")), "batting")
    check_one_season(seasons := resolve_seasons(dataset, season, table_name))
    stints = select_stints(dataset, table_name, seasons)
    if (row_count := stints.height) > _LINE_LIMIT:
        raise InputError(
            f"A report holds {_LINE_LIMIT:,} lines; the season has {row_count:,}. "
            "Export them from another command instead."
        )
    roles = [resolve_role(dataset, list_roles(role, None))] if role else ROLES
    roles = [name for name in roles if seasons[0] in dataset.list_seasons(name)]
    is_partial = bool(roles) and all(seasons[0] in find_partial_seasons(dataset, r) for r in roles)
    is_partial |= recognition is not None
    is_roster = (
        is_partial
        and not recognition
        and stints["team"].drop_nulls().n_unique() <= 1
        and row_count <= _ROSTER_LIMIT
    )
    prior_role = choice.imply_stat(None, None)[0] or next(iter(roles), None)
    if prior is not None and prior_role not in roles:
        raise InputError(f"`prior` is for {prior_role or 'player'} lines, which the report lacks.")
    default = choose_estimator(None, look_ahead=look_ahead)

    def get_war(**options: Any) -> Result:
        result = compute_war(role=role, baseline=baseline, look_ahead=look_ahead, **options)
        check_output_path(path, _EXTENSIONS, result.input_paths)
        return result

    choices = {name: choice if name == prior_role else default for name in roles}
    plan = ReportPlan(
        given, seasons[0], league, interval, choices, get_war, recognition, is_partial, is_roster
    )
    required = {"WAR": baseline, f"{prior_role} talent": prior or league}
    boards, omissions = plan.build_boards([name for name in required if required[name] is not None])
    page = render_report(dataset, seasons[0], boards, omissions, interval, is_roster=is_roster)
    write_atomically(path, page.encode())
    return path

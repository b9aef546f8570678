"""`report`: one HTML file to browse a season or a user's data."""

from collections.abc import Callable
from pathlib import Path

from truetalent.api.compute_war import compute_war
from truetalent.api.estimate_replacement_level import estimate_replacement_level
from truetalent.api.estimate_spread import estimate_spread
from truetalent.api.estimate_talent import estimate_talent
from truetalent.api.estimate_team_talent import estimate_team_talent
from truetalent.api.project_season import project_season
from truetalent.api.selection import list_roles, load_history, resolve_role, resolve_seasons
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
from truetalent.presentation.report_sections import Report
from truetalent.presentation.result import Result
from truetalent.providers.arguments import ColumnMap
from truetalent.providers.sources import Data
from truetalent.roles import ROLES

_LINE_LIMIT = 20_000
_COMMANDS: dict[str, Callable[..., Result]] = {
    "talent": estimate_talent,
    "teams": estimate_team_talent,
    "spread": estimate_spread,
    "replacement": estimate_replacement_level,
    "war": compute_war,
    "project": project_season,
}


@document_parameters
def write_report(
    output: OutputPath = "report.html",
    *,
    season: SeasonOption = None,
    data: Data = None,
    role: str | None = None,
    league: Names = None,
    interval: float = DEFAULT_INTERVAL,
    column: ColumnMap = None,
    encoding: str | None = None,
) -> Path:
    """Write one season's self-contained HTML report to `output`, and return its path."""
    check_interval(interval)
    dataset = load_history(data, role, None, column, encoding)
    path = check_output_path(output, (".html", ".htm"), dataset.paths)
    table_name = next(filter(dataset.has_table, (*ROLES, "teams")), "batting")
    check_one_season(seasons := resolve_seasons(dataset, season, table_name))
    if (row_count := select_stints(dataset, table_name, seasons).height) > _LINE_LIMIT:
        raise InputError(
            f"A report holds {_LINE_LIMIT:,} lines; the season has {row_count:,}. "
            "Export them from another command instead."
        )
    roles = list(filter(dataset.has_table, ROLES)) or ["batting"]
    roles = [resolve_role(dataset, list_roles(role, None))] if role else roles
    shared = {"data": dataset, "season": seasons[0], "league": league, "interval": interval}
    report = Report(
        dataset, seasons[0], lambda name, **options: _COMMANDS[name](**(shared | options))
    )
    write_atomically(path, report.render(roles, interval).encode())
    return path

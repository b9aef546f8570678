"""`stats`: what did they do, and what was read from my file?"""

import polars as pl

from truetalent.api.result_cache import cache_result
from truetalent.api.selection import list_career_seasons, list_roles, load_history, select_lines
from truetalent.data.row_filter import RowFilter
from truetalent.options import Names, SeasonOption, check_integer
from truetalent.presentation.parameters import document_parameters
from truetalent.presentation.result import Result
from truetalent.presentation.results.stats_result import present_stats
from truetalent.providers.arguments import ColumnMap
from truetalent.providers.sources import Data
from truetalent.roles import PLAYING_TIME, TRIAL_COUNT
from truetalent.stats.career_lines import MAXIMUM_PEAK, combine_seasons, describe_span, select_peaks
from truetalent.stats.columns import build_column, get_input_column
from truetalent.stats.support import StatOption, get_default_stat, match_recorded, resolve_stats


@document_parameters
@cache_result
def load_stats(
    *,
    season: SeasonOption = None,
    data: Data = None,
    role: str | None = None,
    stat: StatOption = None,
    league: Names = None,
    career: bool = False,
    peak: int | None = None,
    team: Names = None,
    player: Names = None,
    position: Names = None,
    min_trials: int | None = None,
    sort: str | None = None,
    update: Data = None,
    column: ColumnMap = None,
    encoding: str | None = None,
) -> Result:
    """Return each player's counts and stats by season, in every league unless `league` is given.

    Rows are sorted by `stat` if it is given, else by runs created or innings. With `career` or
    `peak`, the row filters select whole careers or peaks, and `season` is each one's last.
    """
    check_integer("peak", peak, 1, MAXIMUM_PEAK)
    dataset, row_filter = (
        load_history(data, role, update, column, encoding),
        RowFilter(team, player, position, min_trials),
    )
    roles = list_roles(role, stat)
    if (career or peak) and season is None:
        season = list_career_seasons(dataset, roles)
    lines = select_lines(dataset, roles, season, league, row_filter=row_filter)
    # Without a stat, lines that have no trials are still worth showing.
    stats = resolve_stats(dataset, lines.frame, lines.role, stat) if stat else []
    trials = build_column(stats[0].trials) if stats else get_input_column(TRIAL_COUNT[lines.role])
    rows = lines.frame
    if career or peak:
        # A stat's career is that of the seasons that record it.
        rows = rows.filter(match_recorded(rows, stats[0])) if stats else rows
        if peak:
            rows = select_peaks(
                rows, stats[0] if stats else get_default_stat(rows, lines.role), peak
            )
        rows = combine_seasons(rows, lines.role)
    rows = row_filter.select_players(rows, dataset)
    rows = row_filter.select_trials(rows, trials.fill_null(pl.col(PLAYING_TIME[lines.role])))
    return present_stats(
        lines,
        rows,
        stats,
        sort,
        describe_span(career, peak),
        is_unfiltered=not (min_trials or player),
    )

"""The result of `stats`."""

from collections.abc import Collection, Sequence
from functools import partial

import polars as pl

from truetalent.data.schema import EXTERNAL_IDENTIFIERS, IDENTITY_COLUMNS
from truetalent.options import describe_seasons, join_title
from truetalent.presentation.charts.style import StatStyle
from truetalent.presentation.charts.talent_charts import draw_rates_by_trials
from truetalent.presentation.notations import describe_sort_column
from truetalent.presentation.result import Result
from truetalent.presentation.results.shared_columns import (
    PLAYER_COLUMN,
    TEAM_COLUMN,
    build_count_column,
    build_rate_column,
    build_row_label,
    build_season_column,
)
from truetalent.presentation.sorting import list_lower_is_better, sort_rows
from truetalent.presentation.text_table import Column
from truetalent.roles import COUNTS, PLAYING_TIME, get_other_role
from truetalent.stats.career_lines import CAREER_COLUMNS
from truetalent.stats.columns import build_average
from truetalent.stats.player_seasons import PlayerSeasons
from truetalent.stats.registry import STATS, Stat
from truetalent.stats.support import describe_definition, get_default_stat

_SHOWN_STATS = {"batting": ("avg", "obp", "slg", "woba"), "pitching": ("era", "fip", "whip")}


def list_line_columns(seasons: Collection[int | None], span: str) -> tuple[Column, ...]:
    """Return the columns that identify a line, which combines seasons if it has a `span`."""
    if span:
        return (
            PLAYER_COLUMN,
            Column("first_season", "From", "integer"),
            Column("season", "To", "integer"),
        )
    return PLAYER_COLUMN, build_season_column(seasons), TEAM_COLUMN


def _choose_chart_stat(
    lines: PlayerSeasons, stat: Stat, sorted_column: Column | None
) -> tuple[StatStyle, float | None]:
    """Return what the rows are sorted by or else `stat`, and a rate's average in the league."""
    if sorted_column is not None:
        name, label, notation = sorted_column.name, sorted_column.label, sorted_column.notation
        if name not in STATS[lines.role]:
            return StatStyle(name, lines.role, label, notation, higher_is_better=True), None
        stat = STATS[lines.role][name]
    average = lines.frame.filter("is_in_role").select(build_average(stat)).item()
    return StatStyle.from_stat(stat), average


def present_stats(
    lines: PlayerSeasons,
    rows: pl.DataFrame,
    stats: Sequence[Stat],
    sort: str | None,
    span: str,
    *,
    is_unfiltered: bool,
) -> Result:
    """Return the `rows` of `lines`, sorted by the first of `stats` or else by production.

    `span` describes the seasons that each row combines, if it does.
    """
    dataset, role, seasons = lines.dataset, lines.role, lines.population.seasons
    rows = rows.select(
        *(*IDENTITY_COLUMNS, "league", "age", "position", *COUNTS[role], *STATS[role]),
        *("park_factor", *EXTERNAL_IDENTIFIERS, *(CAREER_COLUMNS if span else ())),
    )
    default_sort = "rc" if role == "batting" and rows["rc"].count() else PLAYING_TIME[role]
    rows = sort_rows(
        rows, sort, stats[0].name if stats else default_sort, list_lower_is_better(role)
    )
    requested, other_role = stats or [get_default_stat(lines.frame, role)], get_other_role(role)
    shown = dict.fromkeys((*(STATS[role][name] for name in _SHOWN_STATS[role]), *requested))
    style, average = _choose_chart_stat(
        lines, requested[0], describe_sort_column(rows, sort, (), [PLAYING_TIME[role]])
    )
    has_other_role = not dataset.is_builtin and dataset.has_table(other_role)
    return Result(
        frame=rows,
        sort=sort,
        title=join_title(f"{role.capitalize()} lines", describe_seasons(seasons), span),
        columns=(
            *list_line_columns(seasons, span),
            build_count_column(PLAYING_TIME[role]),
            *(build_count_column(name, is_optional=True) for name in ("h", "hr", "bb", "so")),
            *map(build_rate_column, shown),
        ),
        chart=partial(
            draw_rates_by_trials,
            rows=rows.with_columns(build_row_label(() if span else seasons)),
            stat=style,
            average=average,
            title=join_title(f"{style.label} by playing time", describe_seasons(seasons)),
        ),
        notes=(
            *dataset.reading_log,
            "Small samples lead any rate: see `min_trials=N`." if stats and is_unfiltered else "",
            f'The data also has {other_role} lines: see `role="{other_role}"`.'
            if has_other_role
            else "",
            *describe_definition(lines.frame, *shown),
        ),
    ).add_sources(dataset)

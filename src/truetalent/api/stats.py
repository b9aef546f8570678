"""`stats`: what did they do, and what was read from my file?"""

from functools import partial

import polars as pl

from truetalent.api.common.options import Names, SeasonOption, describe_seasons, join_title
from truetalent.api.common.request import load_selection
from truetalent.api.common.result import Result
from truetalent.api.common.rows import filter_rows, list_lower_is_better, sort_rows
from truetalent.api.common.selection import (
    EXTERNAL_IDENTIFIERS,
    IDENTITY_COLUMNS,
    label_players,
    load_lines,
)
from truetalent.api.common.support import describe_definition, get_default_stat, resolve_stat
from truetalent.output.charts.talent import draw_rates_by_trials
from truetalent.output.table import Column
from truetalent.readers.sources import ColumnMap, Data
from truetalent.schema import COUNTS, PLAYING_TIME
from truetalent.stats.columns import build_column
from truetalent.stats.registry import STATS

_COUNT_COLUMNS = {
    "batting": tuple(
        Column(name, name.upper(), "integer") for name in ("pa", "h", "hr", "bb", "so")
    ),
    "pitching": (
        Column("outs", "IP", "innings"),
        *(Column(name, name.upper(), "integer") for name in ("h", "hr", "bb", "so")),
    ),
}
_SHOWN_STATS = {"batting": ("avg", "obp", "slg", "woba"), "pitching": ("era", "fip", "whip")}


def load_stats(
    *,
    season: SeasonOption = None,
    data: Data = None,
    role: str | None = None,
    stat: str | None = None,
    league: Names = None,
    team: Names = None,
    player: Names = None,
    position: Names = None,
    min_trials: int | None = None,
    sort: str | None = None,
    column: ColumnMap = None,
    encoding: str | None = None,
) -> Result:
    """Return every player-season's counts and stats, in every league unless `league` is given.

    Rows are sorted by `stat` if it is given, else by runs created or innings.
    """
    dataset, role, seasons = load_selection(
        data, role, stat, season, None, column, encoding, player, position
    )
    lines = load_lines(dataset, role, seasons, league, all_groups=True)
    # Lines without any trials are still worth showing.
    definition = resolve_stat(dataset, lines, role, stat) if stat else get_default_stat(lines, role)
    playing_time = pl.col(PLAYING_TIME[role])
    trials = pl.coalesce(build_column(definition.trials), playing_time)
    if stat is None and role == "batting":
        trials = playing_time
    rows = filter_rows(
        lines,
        dataset,
        team=team,
        player=player,
        position=position,
        min_trials=min_trials,
        trials=trials,
    ).select(
        *IDENTITY_COLUMNS,
        *("league", "age", "position", *COUNTS[role], *STATS[role], "park_factor"),
        *EXTERNAL_IDENTIFIERS,
    )
    default_sort = "rc" if role == "batting" and rows["rc"].count() else PLAYING_TIME[role]
    rows = sort_rows(
        rows, sort, definition.name if stat else default_sort, list_lower_is_better(role)
    )
    shown = [STATS[role][name] for name in dict.fromkeys((*_SHOWN_STATS[role], definition.name))]
    title = join_title(f"{role.capitalize()} lines", describe_seasons(seasons))
    other_role = "pitching" if role == "batting" else "batting"
    has_other_role = data is not None and dataset.has_table(other_role)
    return Result(
        frame=rows,
        title=title,
        columns=(
            Column("name", "Player"),
            *[Column("season", "Year", "integer")] * (len(seasons) > 1),
            Column("team", "Team", is_optional=True),
            _COUNT_COLUMNS[role][0],
            *(
                Column(c.name, c.label, c.notation, is_optional=True)
                for c in _COUNT_COLUMNS[role][1:]
            ),
            *(Column(s.name, s.label, s.notation) for s in shown),
        ),
        chart=partial(
            draw_rates_by_trials,
            rows=rows.with_columns(label=label_players(seasons)),
            stat=definition,
            title=join_title(f"{definition.label} by playing time", describe_seasons(seasons)),
        ),
        notes=(
            *dataset.reading_log,
            *["Small samples lead any rate: see --min-trials N."]
            * (bool(stat) and not (min_trials or player)),
            *[f"The data also has {other_role} lines: see --role {other_role}."] * has_other_role,
            *describe_definition(lines, *shown),
            *dataset.notes,
        ),
        input_paths=dataset.paths,
    )

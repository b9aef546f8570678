"""One recognized table as rows of a schema table."""

from collections.abc import Collection
from dataclasses import dataclass, replace

import polars as pl

from truetalent.data.schema import conform_table
from truetalent.providers.lahman import normalize_lahman_table
from truetalent.providers.parsing.source_table import SourceTable, abbreviate_list, describe_rows
from truetalent.providers.recognition.aliases import normalize_header
from truetalent.providers.recognition.confirmation import (
    apply_conventions,
    check_relations,
    derive_counts,
)
from truetalent.providers.recognition.count_columns import read_counts, read_rates, resolve_blanks
from truetalent.providers.recognition.fields import (
    describe_impossible_ages,
    get_label,
    read_extra_columns,
    read_games,
    read_identity,
)
from truetalent.providers.recognition.layouts import PLAYER_FIELDS, Layout
from truetalent.providers.recognition.standings import read_standings
from truetalent.providers.recognition.summary_rows import drop_non_data_rows
from truetalent.roles import COUNTS, PLAYING_TIME, ROLES

_MAXIMUM_STINTS = 3
_NINE_INNING_NOTE = (
    "ERA is assumed to be per nine innings. For a league of seven or six, give "
    '`column="era7={0}"` or `column="era6={0}"`.'
)
_LAHMAN_KEYS = {"playerid", "yearid"}
# Columns of `stats` exports, which may hold Lahman's impossible rows.
_EXPORT_KEYS = {"playerid", "season", "bbrefid", "retroid"}


@dataclass(frozen=True)
class Part:
    """Rows for the schema table `table_name`, with what reading them logged."""

    table_name: str
    source: str
    frame: pl.DataFrame
    log: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()


def read_parts(table: SourceTable, layouts: dict[str, Layout], season: int | None) -> list[Part]:
    """Return one part for each of the table's `layouts`."""
    first_layout = next(iter(layouts.values()))
    recognized = {index for layout in layouts.values() for index in layout.values()}
    if "people" not in layouts:
        table = drop_non_data_rows(table, layouts.values())
    if table.cells.is_empty():
        return []
    parts = []
    for table_name, layout in layouts.items():
        if table_name == "teams":
            part = Part("teams", table.source, read_standings(table, layout, season))
        elif table_name == "people":
            hands = {field: get_label(table, layout, field) for field in ("bats", "throws")}
            identity = read_identity(table, layout, None).with_columns(**hands)
            part = Part("people", table.source, identity)
        else:
            part = _read_lines(table, layout, table_name, season, recognized)
        if layouts.keys() >= set(ROLES) and table_name in COUNTS:
            part = _keep_participants(part)
        columns = ", ".join(_describe_column(table.headers[i], f) for f, i in layout.items())
        summary = f"{table.source}: {part.frame.height:,} {table_name} rows. Columns: {columns}."
        shared_log = table.log if layout is first_layout else ()
        notes = (*table.notes, *part.notes)
        parts.append(replace(part, log=(summary, *shared_log, *part.log), notes=notes))
    return [part for part in parts if part.frame.height]


def _describe_column(header: str, field: str) -> str:
    name = field.removeprefix("reported_")
    return header if normalize_header(header) == normalize_header(name) else f"{header} as {name}"


def _read_lines(
    table: SourceTable, layout: Layout, role: str, season: int | None, recognized: Collection[int]
) -> Part:
    keys = {normalize_header(header) for header in table.headers}
    is_lahman = keys >= _LAHMAN_KEYS and "year" not in keys
    counts = read_counts(table, layout, role)
    log = []
    is_historical = is_lahman or keys >= _EXPORT_KEYS
    if not is_historical:
        counts, zeroed = resolve_blanks(table, layout, counts)
        if zeroed:
            log.append(f"Read blanks or dashes as 0, which is never written: {', '.join(zeroed)}.")
    values, notes = apply_conventions(counts.with_columns(**read_rates(table, layout)))
    values, formulas = derive_counts(table, layout, values, role)
    identity = read_identity(table, layout, season, role)
    seasons = identity["season"] if is_historical else None
    entries, disagreements = check_relations(table, layout, values, role, seasons)
    log += entries
    notes += disagreements + describe_impossible_ages(table, layout, identity)
    lines = _name_lines(table, layout, identity).hstack(
        values.drop("singles", "^.*_per_nine$", strict=False)
    )
    if is_lahman:
        lines, formulas = lines.with_columns(normalize_lahman_table(lines, role)), {}
    extras = read_extra_columns(table, recognized, role)
    if extras:
        log.append(f"Other columns: {abbreviate_list((extra.name for extra in extras), 12)}.")
    lines = conform_table(lines, role).with_columns(
        extra for extra in extras if extra.name not in lines
    )
    if "salary" in layout:
        lines = lines.with_columns(salary=table.parse_numbers(layout["salary"], strict=False))
    if formulas:
        listed = "; ".join(f"{name.upper()} = {formula}" for name, formula in formulas.items())
        notes.insert(0, f"Derived from other columns: {listed}.")
    if "er" in formulas and "reported_era" in layout:
        notes.append(_NINE_INNING_NOTE.format(table.headers[layout["reported_era"]]))
    lines = lines.with_columns(_game=read_games(table, layout))
    return Part(role, table.source, lines, tuple(log), tuple(notes))


def _name_lines(table: SourceTable, layout: Layout, identity: pl.DataFrame) -> pl.DataFrame:
    """Name the rows that have no name or identifier: by file, by team or by row number."""
    name = pl.format("Row {}", "_row")
    has_several_seasons = identity["season"].n_unique() > 1
    if "name" in layout and has_several_seasons:
        is_anonymous = identity["name"].is_null() & identity["player_id"].is_null()
        table.check_cells(layout["name"], is_anonymous, "is empty. Name the player in every row")
    if not layout.keys() & PLAYER_FIELDS:
        is_game_log = "game_date" in layout and identity["team"].n_unique() <= _MAXIMUM_STINTS
        if is_game_log or "split" in layout or ("age" in layout and has_several_seasons):
            # One player's game log or career page.
            name = pl.lit(table.source.rpartition(".")[0] or table.source)
        elif "game_date" in layout or identity.select("season", "team").is_unique().all():
            name = pl.coalesce("team", name)
    return identity.with_columns(
        name=pl.coalesce("name", pl.when(pl.col("player_id").is_null()).then(name))
    )


def _keep_participants(part: Part) -> Part:
    """In a table of both roles, keep the players who appeared in this one."""
    others = ["bf", "h", "bb"] if part.table_name == "pitching" else []
    has_appeared = pl.sum_horizontal(PLAYING_TIME[part.table_name], *others) > 0
    absent = part.frame.filter(~has_appeared)["_row"]
    entry = f"Left out of {part.table_name}, with no playing time: {describe_rows(absent)}."
    log = (*part.log, entry) if len(absent) else part.log
    return replace(part, frame=part.frame.filter(has_appeared), log=log)

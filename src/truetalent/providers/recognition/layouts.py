"""Recognition of what a table holds, and in which columns."""

import re
from collections.abc import Mapping, Sequence
from functools import lru_cache

from truetalent.errors import InputError
from truetalent.providers.arguments import ColumnMap
from truetalent.providers.parsing.numbers import NUMERIC_CELL
from truetalent.providers.parsing.source_table import SourceTable
from truetalent.providers.recognition.aliases import (
    SCOPES,
    get_aliases,
    normalize_header,
    split_role_affix,
)

# Field -> column index.
type Layout = dict[str, int]
# Field -> the indexes of the columns that may hold it, best first.
type Candidates = dict[str, list[int]]

OUTCOME_FIELDS = {
    *("h", "hr", "bb", "so", "er", "singles", "so_per_nine", "bb_per_nine"),
    *("reported_k_pct", "reported_bb_pct", "reported_woba", "reported_avg", "reported_era"),
}
TIME_FIELDS = {"batting": {"pa", "ab"}, "pitching": {"outs", "innings", "bf"}}
NAME_FIELDS = {"name", "first_name", "last_name"}
PLAYER_FIELDS = {"player_id", "bbref_id", "retro_id", *NAME_FIELDS}
# Sites repeat these headers with other meanings, such as games started in the field.
_REPEATABLE_FIELDS = {"g", "gs", "position", "team", "league", "game_date", "name"}
_SECTIONS = {
    "batting": "(batting|hitting|offense|bateo)( stats)?",
    "pitching": "(pitching|pitcheo)( stats)?",
    "fielding": "(fielding|defense|catching|innings played)( stats)?",
}


def parse_column_map(column: ColumnMap) -> dict[str, str]:
    """Return field -> header from a mapping or from "ab=AtBats" strings."""
    if isinstance(column, Mapping):
        pairs = list(column.items())
    else:
        entries = [column] if isinstance(column, str) else column or []
        pairs = [(entry.partition("=")[0], entry.partition("=")[2]) for entry in entries]
    known = {alias for table_name in SCOPES for alias in get_aliases(table_name, ())}
    for field, header in pairs:
        if not header or not {normalize_header(field), split_role_affix(field)[1]} & known:
            raise InputError(
                f"`column` {field}={header} is invalid. Write FIELD=HEADER, such as ab=AtBats, "
                "where FIELD is a usual column name: name, team, season, pa, ab, h, 2b, ip, ..."
            )
    return dict(pairs)


def recognize_layouts(
    table: SourceTable, column_map: Mapping[str, str], role: str | None
) -> dict[str, Layout]:
    """Return the layout of each schema table that `table` provides; `role` settles a tie."""
    candidates = {name: _find_candidates(table, name, column_map) for name in SCOPES}
    roles = _assign_roles(table, candidates, role)
    layouts = {name: _choose_columns(table, fields) for name, fields in roles.items()}
    layouts = {
        name: layout
        for name, layout in layouts.items()
        if layout.keys() & TIME_FIELDS[name] and layout.keys() & OUTCOME_FIELDS
    }
    teams = candidates["teams"].keys()
    has_results = teams >= {"wins", "losses"} or "record" in teams
    is_line = any(
        candidates[name].keys() & (fields | OUTCOME_FIELDS) for name, fields in TIME_FIELDS.items()
    )
    if has_results and not (is_line and teams & {*PLAYER_FIELDS, "age"}):
        layouts["teams"] = _choose_columns(table, candidates["teams"])
        if list(layouts) == ["pitching", "teams"] and "r" in layouts["pitching"]:
            layouts["teams"].pop("runs", None)
            layouts["teams"]["runs_allowed"] = layouts["pitching"]["r"]
    people = candidates["people"].keys()
    if not layouts and not is_line and people & PLAYER_FIELDS and len(people) > 1:
        layouts["people"] = _choose_columns(table, candidates["people"])
    return {name: _add_label_column(table, layout, name) for name, layout in layouts.items()}


def describe_missing_columns(table: SourceTable, column_map: Mapping[str, str]) -> str:
    """Return the message for a table that provides nothing."""
    fields = {field for name in TIME_FIELDS for field in _find_candidates(table, name, column_map)}
    missing = []
    if not fields & (TIME_FIELDS["batting"] | TIME_FIELDS["pitching"]):
        missing.append("playing time (AB or PA for batting, IP for pitching)")
    if not fields & OUTCOME_FIELDS or not missing:
        missing.append("outcomes (H, 2B, 3B, HR, BB, SO)")
    return (
        f"{table.source} lacks the columns for {' and '.join(missing)}. It has "
        f"{table.describe_headers()}. Export the standard table, or map a column, as in "
        '`column="ab=AtBats"`.'
    )


def get_section(table: SourceTable, index: int) -> str | None:
    """Return the role that the label above a column gives it, if the table has several labels."""
    sections = _classify_sections(table.sections)
    return sections[index] if len({*sections} - {None}) > 1 else None


@lru_cache(maxsize=8)
def _classify_sections(labels: tuple[str, ...]) -> list[str | None]:
    return [
        next((name for name, pattern in _SECTIONS.items() if re.fullmatch(pattern, label)), None)
        for label in map(str.lower, labels)
    ]


def _find_candidates(
    table: SourceTable, table_name: str, column_map: Mapping[str, str]
) -> Candidates:
    """Match headers to the fields of one table. Mapped and role-labelled headers rank first."""
    mapped = {normalize_header(header): field for field, header in column_map.items()}
    keys = [normalize_header(header) for header in table.headers]
    aliases = get_aliases(table_name, keys)
    identity = get_aliases("people", keys)
    ranks = {alias: rank for rank, alias in enumerate(aliases)}
    matches = []
    for index, header in enumerate(table.headers):
        name = mapped.get(keys[index], header)
        role, key = get_section(table, index), normalize_header(name)
        if key not in aliases:
            affix, key = split_role_affix(name)
            # Flattened JSON prefixes each key with its parents.
            key = key if affix else normalize_header(name.rpartition(".")[2])
            role = affix or role
        if key in aliases and (role in (None, table_name) or key in identity):
            is_mapped = keys[index] in mapped
            matches.append((not is_mapped, role is None, ranks[key], index, aliases[key]))
    candidates: Candidates = {}
    for *_, index, field in sorted(matches):
        candidates.setdefault(field, []).append(index)
    return candidates


def _assign_roles(
    table: SourceTable, candidates: Mapping[str, Candidates], role: str | None
) -> dict[str, Candidates]:
    """Return the candidate columns of each role, with no count shared between the two."""
    batting, pitching = candidates["batting"], candidates["pitching"]
    batting_time = [batting[field][0] for field in batting.keys() & TIME_FIELDS["batting"]]
    evidence = [
        index
        for field in ("innings", "bf", "er", "reported_era")
        for index in pitching.get(field, [])[:1]
        if index not in batting_time
    ]
    if not batting_time:
        return {"pitching": pitching}
    if not evidence:
        # PA may mean batters faced, but `role` never overrides a batter's column such as AB.
        has_batting_field = bool({"ab", "rbi", "sb"} & batting.keys())
        is_pitching = role == "pitching" and "bf" in pitching and not has_batting_field
        return {"pitching": pitching} if is_pitching else {"batting": batting}
    counts = [{*batting.get(field, []), *pitching.get(field, [])} for field in ("h", "bb", "so")]
    is_batting_first = min(batting_time) < min(batting.get("h", [0])) < min(evidence)
    if max(map(len, counts)) < 2 and not (is_batting_first and "rbi" in batting):
        # AB and PA are the opponents'.
        return {"pitching": pitching}
    first, second = ("batting", "pitching")[:: 1 if min(batting_time) < min(evidence) else -1]
    return _divide_columns(candidates, batting_time, first, second)


def _divide_columns(
    candidates: Mapping[str, Candidates], batting_time: Sequence[int], first: str, second: str
) -> dict[str, Candidates]:
    """Give each column that either role could own, such as H, to one of them."""
    batting, pitching = candidates["batting"], candidates["pitching"]
    columns = {
        name: {index for indexes in candidates[name].values() for index in indexes}
        for name in TIME_FIELDS
    }
    exclusive = {
        index: "batting" if index in columns["batting"] else "pitching"
        for index in (columns["batting"] ^ columns["pitching"]) | {*batting_time}
    }
    owners = dict(exclusive)
    for field in (batting.keys() & pitching.keys()) - {*get_aliases("people").values()}:
        shared = sorted({*batting[field]} & {*pitching[field]})
        if len(shared) > 1:
            owners |= dict.fromkeys(shared, second) | {shared[0]: first}
        elif shared:
            # A single column belongs with the nearest unambiguous column on its left.
            left = [index for index in exclusive if index < shared[0]]
            owners[shared[0]] = exclusive[max(left)] if left else first
    return {
        name: {
            field: owned
            for field, indexes in candidates[name].items()
            if (owned := [index for index in indexes if owners.get(index, name) == name])
        }
        for name in TIME_FIELDS
    }


def _choose_columns(table: SourceTable, candidates: Candidates) -> Layout:
    """Take each field's best column. Columns with one header must agree."""
    layout = {}
    for field, indexes in candidates.items():
        key = normalize_header(table.headers[indexes[0]])
        repeats = [index for index in indexes if normalize_header(table.headers[index]) == key]
        if field not in _REPEATABLE_FIELDS and not field.startswith("reported_"):
            table.check_identical(repeats)
        layout[field] = indexes[0]
        if field == "gs":
            # NCAA's tables have starts at any position too, which are never fewer.
            layout[field] = min(repeats, key=lambda i: table.parse_numbers(i, strict=False).sum())
    # "Year" may be a college class, and "Pos" a rank.
    if "season" in layout and not table.get_text(layout["season"]).str.contains("[0-9]{2}").any():
        del layout["season"]
    if "position" in layout:
        leading = table.get_text(layout["position"]).head(10).to_list()
        if leading == [str(rank) for rank in range(1, 11)]:
            del layout["position"]
    return dict(sorted(layout.items(), key=lambda item: item[1]))


def _add_label_column(table: SourceTable, layout: Layout, table_name: str) -> Layout:
    """Where no header names the rows, take the first column of mostly different words."""
    if layout.keys() & PLAYER_FIELDS:
        return layout
    is_team_label = "team" in layout and (
        table_name == "teams" or 2 * table.get_text(layout["team"]).n_unique() > table.cells.height
    )
    for index in range(0 if is_team_label else min(len(table.headers), 4)):
        text = table.get_text(index).drop_nulls()
        is_label = 2 * text.filter(~text.str.contains(NUMERIC_CELL)).n_unique() > table.cells.height
        if is_label and index not in layout.values():
            return {"team" if table_name == "teams" else "name": index} | layout
    return layout

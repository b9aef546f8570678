"""Recognition of what a table holds, and in which columns."""

import re
from collections.abc import Collection, Mapping, Sequence
from functools import lru_cache

import polars as pl

from truetalent.errors import InputError
from truetalent.providers.arguments import ColumnMap
from truetalent.providers.parsing.numbers import NUMERIC_CELL, match_missing
from truetalent.providers.parsing.source_table import SourceTable
from truetalent.providers.recognition.aliases import (
    SCOPES,
    get_aliases,
    normalize_header,
    split_role_affix,
)
from truetalent.providers.recognition.confirmation import RULES, measure_misfit
from truetalent.providers.recognition.count_columns import Layout as Layout
from truetalent.providers.recognition.count_columns import read_rates
from truetalent.roles import COUNTS

# Field -> the indexes of the columns that may hold it, best first.
type Candidates = dict[str, list[int]]

OUTCOME_FIELDS = {
    *("h", "hr", "bb", "so", "er", "singles", "so_per_nine", "bb_per_nine"),
    *("reported_k_pct", "reported_bb_pct", "reported_woba", "reported_avg", "reported_era"),
    "hits_and_at_bats",
}
TIME_FIELDS = {"batting": {"pa", "ab", "hits_and_at_bats"}, "pitching": {"outs", "innings", "bf"}}
NAME_FIELDS = {"name", "first_name", "last_name"}
PLAYER_FIELDS = {"player_id", "bbref_id", "retro_id", *NAME_FIELDS}
# Sites repeat these headers with other meanings, such as games started in the field.
_REPEATABLE_FIELDS = {"g", "gs", "position", "team", "league", "game_date", "name"}
_SAMPLE_ROWS = 300
_SPLIT_LABEL = f"(?i)^({'|'.join(RULES['splits'].values())})$"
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
    sample = table.sample_rows(_SAMPLE_ROWS)
    candidates = {name: _find_candidates(sample, name, column_map) for name in SCOPES}
    mapped = {normalize_header(header) for header in column_map.values()}
    layouts = {}
    for name, fields in _assign_roles(table, candidates, role).items():
        layout = _choose_columns(table, _confirm_counts(sample, fields, name, mapped))
        others = layout.keys() - {*get_aliases("people").values(), *TIME_FIELDS[name], "g", "gs"}
        if layout.keys() & TIME_FIELDS[name] and (others or "hits_and_at_bats" in layout):
            layouts[name] = _add_split_column(sample, layout)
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
        is_nested = False
        if key not in aliases:
            affix, key = split_role_affix(name)
            role = affix or role
            if not affix:
                # Flattened JSON prefixes each key with its parents: "team.name" is not a name.
                parent, leaf = map(normalize_header, ["", *name.split(".")][-2:])
                is_nested = parent + leaf not in aliases
                key = leaf if is_nested else parent + leaf
                if is_nested and identity.get(parent) in ("team", "league", "position"):
                    continue
        if key in aliases and (role in (None, table_name) or key in identity):
            is_mapped = keys[index] in mapped
            if is_mapped or _is_in_domain(table, index, aliases[key]):
                rank = (not is_mapped, role is None, is_nested, ranks[key])
                matches.append((*rank, index, aliases[key]))
    candidates: Candidates = {}
    for *_, index, field in sorted(matches):
        candidates.setdefault(field, []).append(index)
    return candidates


def _is_in_domain(table: SourceTable, index: int, field: str) -> bool:
    if field not in (*RULES["misfits"], "season") or table.get_text(index).is_null().all():
        return True
    text = table.cells.to_series(index).cast(pl.String)
    text = text.filter(~match_missing(text))
    # "Year" may be a college class, and "Pos" a rank.
    if field == "season":
        return text.str.contains("[0-9]{2}").any()
    is_rank = field == "position" and list(text.head(10)) == list(map(str, range(1, 11)))
    return not is_rank and 4 * text.str.contains(RULES["misfits"][field]).sum() <= len(text)


def _confirm_counts(
    table: SourceTable, candidates: Candidates, role: str, mapped: Collection[str]
) -> Candidates:
    """Put first the column that fits the other counts, and drop the ambiguous ones that do not."""
    layout = {field: indexes[0] for field, indexes in candidates.items()}
    fields = [field for field in layout if field in (*COUNTS[role], "singles")]
    columns = {field: table.parse_numbers(layout[field], strict=False) for field in fields}
    # A projection's counts are all fractional.
    is_whole = all((columns[f] % 1 == 0).all() for f in columns.keys() & {"h", "hr", "bb", "so"})
    if "innings" in layout:
        columns.setdefault("outs", 3 * table.parse_numbers(layout["innings"], strict=False))
    if "game_date" in layout:
        columns.setdefault("g", pl.ones(table.cells.height, eager=True))
    values, confirmed = pl.DataFrame(columns | read_rates(table, layout)), dict(candidates)
    for field in fields:
        keys = {index: normalize_header(table.headers[index]) for index in candidates[field]}
        misfits: dict[int, float] = {}
        for index in keys:
            is_ambiguous = split_role_affix(table.headers[index])[1] in RULES["ambiguous_headers"]
            if keys[layout[field]] in mapped or (len({*keys.values()}) == 1 and not is_ambiguous):
                break
            numbers = table.parse_numbers(index, strict=False)
            misfit, is_contradicted = measure_misfit(
                values.with_columns(numbers.alias(field)), role, field
            )
            is_count = (numbers >= 0) & ((numbers % 1 == 0) | (not is_whole))
            is_misfit = 2 * is_count.sum() < (~match_missing(table.get_text(index))).sum()
            if not (is_ambiguous and (is_misfit or is_contradicted)):
                # The better alias wins unless another column fits clearly better.
                misfits[index] = 0.03 * len(misfits) + misfit + is_misfit + (not numbers.count())
        else:
            confirmed[field] = sorted(misfits, key=misfits.__getitem__)
    return {field: indexes for field, indexes in confirmed.items() if indexes}


def _add_split_column(table: SourceTable, layout: Layout) -> Layout:
    """Find the column of labels such as "vs L" and "Home", under any header."""
    for index in [layout["split"]] if "split" in layout else range(len(table.headers)):
        if "split" in layout or index not in layout.values():
            labels = table.get_text(index).drop_nulls().unique()
            if len(labels) > 1 and (
                "split" in layout or 2 * labels.str.contains(_SPLIT_LABEL).sum() > len(labels)
            ):
                return layout | {"split": index}
    return {field: index for field, index in layout.items() if field != "split"}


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
    has_batting = "hits_and_at_bats" in batting or (is_batting_first and "rbi" in batting)
    if max(map(len, counts)) < 2 and not has_batting:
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
    return dict(sorted(layout.items(), key=lambda item: item[1]))


def _add_label_column(table: SourceTable, layout: Layout, table_name: str) -> Layout:
    """Where no header names the rows, take the first column of mostly different words."""
    if layout.keys() & {*PLAYER_FIELDS, "split"}:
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

"""A user's playing times, and other systems' projected lines."""

import re
from collections.abc import Iterator, Mapping

import polars as pl

from truetalent.errors import InputError
from truetalent.providers.arguments import ColumnMap, Sources, label_sources
from truetalent.providers.parsing.source_table import SourceTable
from truetalent.providers.projection_files import BLENDED_RATES, read_projected_counts
from truetalent.providers.recognition.aliases import get_aliases, normalize_header
from truetalent.providers.recognition.combination import read_source_tables
from truetalent.providers.recognition.fields import get_label, read_identity
from truetalent.providers.recognition.labels import parse_position
from truetalent.providers.recognition.layouts import (
    OUTCOME_FIELDS,
    PLAYER_FIELDS,
    Layout,
    parse_column_map,
    recognize_layouts,
)
from truetalent.providers.recognition.summary_rows import drop_non_data_rows
from truetalent.roles import COUNTS, ROLES, get_other_role

_TIME_FIELDS = {"batting": ("pa", "ab"), "pitching": ("outs", "innings", "bf")}
_POSITION_ALIASES = {"UT": "DH", "UTIL": "DH", "U": "DH", "SP": "SP", "RP": "RP", "CL": "RP"}
# No season since 1900 has had more than these.
_LIMITS = {"pa": 800, "ab": 800, "outs": 1400, "bf": 2000, "g": 170, "gs": 60, "sv": 80}
_LIMITS |= dict.fromkeys(("reported_avg", "reported_obp", "reported_k_pct", "reported_bb_pct"), 1)
_LIMITS |= {"reported_slg": 4}
# The sum of the first counts cannot exceed the last, apart from rounding.
_BOUNDS = {
    "batting": ("ab pa", "h so ab", "doubles triples hr h", "h bb so pa", "hr pa", "hr ab"),
    "pitching": ("hr h", "er r", "gs sv g", "gs sv outs", "h bb so bf"),
}
_ROUNDING = 1.5


def _match_headers(table: SourceTable, column_map: Mapping[str, str], role: str) -> Layout:
    """Return each field's best header, whatever the other columns are."""
    mapped = {normalize_header(header): field for field, header in column_map.items()}
    keys = [normalize_header(mapped.get(normalize_header(h), h)) for h in table.headers]
    aliases = reversed(get_aliases(role, keys).items())
    return {field: keys.index(alias) for alias, field in aliases if alias in keys}


def _find_layouts(table: SourceTable, column_map: Mapping[str, str]) -> dict[str, Layout]:
    """Return the roles' layouts. In a list of both roles, each row fills in PA or IP."""
    batting, pitching = (_match_headers(table, column_map, role) for role in ROLES)
    if pitching.get("bf") == batting.get("pa"):
        pitching.pop("bf", None)
    layouts = {"batting": batting, "pitching": pitching}
    times = {
        role: table.parse_numbers(layouts[role][field], strict=False).fill_null(0) > 0
        for role in ROLES
        for field in reversed(_TIME_FIELDS[role])
        if field in layouts[role]
    }
    is_list = len(times) == 2 and 2 * (times["batting"] & times["pitching"]).sum() <= len(
        table.cells
    )
    if OUTCOME_FIELDS & {*batting, *pitching}:
        recognized = {
            r: v for r, v in recognize_layouts(table, column_map, None).items() if r in ROLES
        }
        if len(recognized) == 2 or (recognized and not is_list):
            return recognized
    roles = {
        *times,
        *(["pitching"] if "sv" in pitching or ("gs" in pitching and not times) else []),
    }
    if not roles and batting.keys() & {"team", "position"}:
        roles = {*ROLES}
    return {role: layouts[role] for role in ROLES if role in roles}


def _read_positions(table: SourceTable, layout: Layout, role: str) -> pl.Series:
    """Return every position of each row in `role`, or null if it names none."""
    cells, positions = get_label(table, layout, "position"), {}
    for text in cells.drop_nulls().unique():
        words = [text] if re.fullmatch(r"[*/1-9DHO]+", text) else re.findall(r"\w+", text.upper())
        found = [_POSITION_ALIASES.get(word) or parse_position(word) for word in words]
        problem = "is not a position. Write C, 1B, 2B/SS, OF, DH, SP, RP or the like"
        table.check_cells(layout["position"], (cells == text) & (not any(found)), problem)
        is_pitching = role == "pitching"
        own = [p for p in found if p not in (None, "P") and (p in ("SP", "RP")) == is_pitching]
        positions[text] = own or None
    return pl.Series([positions.get(text) for text in cells], dtype=pl.List(pl.String))


def _check_counts(table: SourceTable, layout: Layout, counts: pl.DataFrame, role: str) -> None:
    indexes = {"outs": layout["innings"]} | layout if "innings" in layout else layout
    given = [name for name in counts.columns if name in indexes]
    for name in (name for name in given if name in _LIMITS):
        problem = "is more than a season can have. Correct the cell"
        table.check_cells(indexes[name], counts[name] > _LIMITS[name], problem)
    for *parts, whole in map(str.split, _BOUNDS[role]):
        if whole in given and (parts := [name for name in parts if name in given]):
            # A playing time of 0 makes a player inactive, whatever the other cells hold.
            is_excess = pl.sum_horizontal(parts) > pl.col(whole) + _ROUNDING
            is_active = pl.min_horizontal(1, pl.col("^(pa|ab|outs)$")) > 0
            terms = " + ".join(table.headers[indexes[name]] for name in parts)
            is_invalid = counts.select(is_excess & is_active).to_series()
            table.check_cells(indexes[whole], is_invalid, f"is less than {terms}. Correct the row")


def _read_rows(table: SourceTable, layout: Layout, role: str, season: int | None) -> pl.DataFrame:
    counts = read_projected_counts(table, layout, role)
    _check_counts(table, layout, counts, role)
    identity = read_identity(table, layout, season, role)
    numbers = {
        n: counts.get_column(n, default=pl.lit(None, pl.Float64))
        for n in (*COUNTS[role], *BLENDED_RATES)
    }
    return identity.with_columns(
        **numbers, positions=_read_positions(table, layout, role), source=pl.lit(table.source)
    )


def _read_roles(
    table: SourceTable, column_map: Mapping[str, str], season: int | None
) -> Iterator[tuple[str, pl.DataFrame]]:
    layouts = _find_layouts(table, column_map)
    layouts = {role: layout for role, layout in layouts.items() if layout.keys() & PLAYER_FIELDS}
    if any(layout.keys() & OUTCOME_FIELDS for layout in layouts.values()):
        table = drop_non_data_rows(table, layouts.values())
    frames = {role: _read_rows(table, layout, role, season) for role, layout in layouts.items()}
    times = {
        role: frame.select(pl.coalesce("^(pa|ab|outs|bf)$")).to_series()
        for role, frame in frames.items()
    }
    for role, frame in frames.items():
        other = times.get(get_other_role(role))
        is_own = True if other is None else times[role].is_not_null() | other.is_null()
        yield role, frame.filter(is_own, pl.coalesce("name", "player_id").is_not_null())


def read_forecast_files(
    parameter: str, sources: Sources, column: ColumnMap, encoding: str | None
) -> dict[str, list[pl.DataFrame]]:
    """Return each role's tables: identity, `positions`, `source` and fractional counts or nulls."""
    column_map, frames = parse_column_map(column), dict[str, list[pl.DataFrame]]()
    for season, source in label_sources(sources):
        tables = read_source_tables(source, column_map, encoding)
        found = [
            pair for t in tables for pair in _read_roles(t, column_map, season) if len(pair[1])
        ]
        if not found:
            raise InputError(
                f"`{parameter}` needs rows with a name or identifier, and PA or IP. "
                f"{tables[0].source} has {tables[0].describe_headers()}."
            )
        for role, frame in found:
            frames.setdefault(role, []).append(frame)
    if not frames:
        raise InputError(f"`{parameter}` is empty. Give a path or a frame.")
    return frames

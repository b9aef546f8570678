"""The columns that describe a row: who, when, where, and any that are not recognized."""

import re
from collections.abc import Collection

import polars as pl

from truetalent.data.lines import compute_birth_season
from truetalent.data.schema import SCHEMAS
from truetalent.providers.parsing.numbers import MONTHS, match_missing
from truetalent.providers.parsing.source_table import SourceTable, describe_rows
from truetalent.providers.recognition.aliases import get_aliases, normalize_header
from truetalent.providers.recognition.labels import FANTASY_NAME, clean_names, parse_position
from truetalent.providers.recognition.layouts import PLAYER_FIELDS, Layout, get_section

_YEAR = r"(?:^|[^0-9])((?:1[89]|2[01])[0-9]{2})(?:$|[^0-9]|[01][0-9][0-3][0-9]$)"
# 2024 as a spreadsheet may format it: "2024.0" or "2,024".
_FORMATTED_INTEGER = r"^(?:([0-9]+)\.00?|([0-9]{1,3})[,. ]([0-9]{3})(?:[,. ]([0-9]{3}))?)$"
# Exports put an apostrophe before text that a spreadsheet would evaluate.
_ESCAPED_FORMULA = "^'([-=+@])"
_MONTH_NUMBERS = {name: number for number, name in enumerate(MONTHS, 1)}
_DATE = r"^[0-9]{8}$|[0-9]\W+\w+\W+[0-9]|[0-9]{4}\W+[0-9]|[^\W\d]{3}\W+[0-9]{4}"
_SHORT_YEAR = r"^[0-9]{1,2}[-/.]\w{1,3}[-/.]([0-9]{2})$"
_MINIMUM_AGE, _MAXIMUM_AGE = 3, 99
_SITE_IDENTIFIERS = {
    "mlbam_id": ("mlbamid", "xmlbamid", "keymlbam", "mlbid"),
    "fangraphs_id": ("idfg", "keyfangraphs", "fangraphsid"),
}
_TEXT_FIELDS = (*PLAYER_FIELDS, "team", "league", "position", "age", "birth_date", "birth_month")
# The columns that a recognized row can have.
_RESERVED_NAMES = {*SCHEMAS["batting"], *SCHEMAS["pitching"], *SCHEMAS["people"], "salary"}


def get_label(table: SourceTable, layout: Layout, field: str) -> pl.Series:
    """Return a text field, null where it is absent or a placeholder."""
    if field not in layout:
        return pl.repeat(None, table.cells.height, dtype=pl.String, eager=True)
    cells = table.get_text(layout[field])
    # Composed accents, plain spaces and straight quotes make equal labels compare equal.
    text = cells.str.normalize("NFKC").str.replace_all("’", "'", literal=True)
    text = text.str.strip_chars().replace("", None)
    # "NA" is a league, "Na" a surname and "- - -" FanGraphs' several teams.
    if field in ("team", "league", "name", "last_name", "first_name"):
        return text
    if field in ("season", "player_id"):
        text = text.str.replace(_FORMATTED_INTEGER, "$1$2$3$4")
    return text.set(match_missing(text), None)


def find_sheet_season(table: SourceTable) -> int | None:
    """Return the year in the name of a workbook's sheet that has no season column."""
    year = re.search(_YEAR, table.title)
    has_column = any(
        get_aliases("people").get(normalize_header(h)) == "season" for h in table.headers
    )
    return int(year[1]) if year and not has_column else None


def read_games(table: SourceTable, layout: Layout) -> pl.Series:
    """Return the game or split of each row that is part of a season, and else null."""
    games = get_label(table, layout, "game_date")
    if "game_date" not in layout:
        return get_label(table, layout, "split")
    # Only a date means the same game in another source.
    return games.set(~games.str.contains(_DATE).fill_null(False), table.source)


def _read_game_years(table: SourceTable, layout: Layout) -> pl.Series:
    """Return the year of each row's date. A blank continues the row above."""
    dates = get_label(table, layout, "game_date")
    dates = dates.set(~dates.str.contains(_DATE).fill_null(False), None)
    # Two-digit years run from 1969 to 2068, as in POSIX.
    short_years = (dates.str.extract(_SHORT_YEAR).cast(pl.Int64) + 31) % 100 + 1969
    years = dates.str.extract(_YEAR).cast(pl.Int64).fill_null(short_years)
    return years.forward_fill().backward_fill()


def read_seasons(table: SourceTable, layout: Layout, season: int | None) -> pl.Series:
    """Return each row's season: the first year in its cell, else the label, else its date's."""
    if season is None and "season" not in layout and "game_date" in layout:
        return _read_game_years(table, layout)
    text = get_label(table, layout, "season")
    seasons = text.str.extract(_YEAR).cast(pl.Int64)
    if "season" in layout:
        is_invalid = seasons.is_null() & text.is_not_null()
        table.check_cells(layout["season"], is_invalid, "is not a season. Write the year in full")
        if season is None:
            problem = "is empty although other rows have a season. Fill it in"
            table.check_cells(layout["season"], seasons.is_null(), problem)
        else:
            problem = f"contradicts the label {season}=. Remove the label"
            table.check_cells(layout["season"], seasons != season, problem)
    return seasons if season is None else seasons.fill_null(season)


def _parse_birth_months(dates: pl.Series) -> pl.Series:
    """Return the month of "1995-07-04", "Jul 4, 1995", "7/4/1995" or "24/7/1995"."""
    numbers = dates.str.extract_groups(r"^([0-9]{1,4})[^0-9]+([0-9]{1,2})[^0-9]+[0-9]")
    first, second = (part.cast(pl.Int64) for part in numbers.struct.unnest())
    names = dates.str.to_lowercase().str.extract(f"({'|'.join(MONTHS)})")
    months = names.replace_strict(_MONTH_NUMBERS, default=None, return_dtype=pl.Int64)
    return months.fill_null(second if (first > 12).any() else first)


def read_identity(
    table: SourceTable, layout: Layout, season: int | None, role: str | None = None
) -> pl.DataFrame:
    """Return the identifiers, name, season, team, league, age and position of each row."""
    frame = pl.DataFrame({field: get_label(table, layout, field) for field in _TEXT_FIELDS})
    cell = frame["name"].str.extract_groups(FANTASY_NAME).struct.unnest()
    frame = frame.with_columns(
        name=pl.coalesce(cell["name"], "name"),
        team=pl.coalesce("team", cell["team"].str.strip_chars(" -"), cell["club"]),
        position=pl.coalesce("position", cell["position"], cell["slots"]),
    )
    keys = list(map(normalize_header, table.headers))
    site_identifiers = {
        name: get_label(table, {"player_id": keys.index(key)}, "player_id")
        for name, aliases in _SITE_IDENTIFIERS.items()
        for key in aliases
        if key in keys and name in SCHEMAS["people"]
    }
    spellings = frame["position"].drop_nulls().unique()
    positions = {text: parse_position(text, role) for text in spellings}
    parts = pl.concat_str("first_name", "last_name", separator=" ", ignore_nulls=True)
    # Spanish "Nombre" is the first name where "Apellido" stands beside it.
    has_last_name_only = "last_name" in layout and "first_name" not in layout
    if has_last_name_only and not frame["name"].str.contains(" ").any():
        frame = frame.with_columns(first_name="name", name=pl.lit(None, pl.String))
    birth_year = pl.col("birth_date").str.extract(_YEAR).cast(pl.Int64)
    birth_month = pl.col("birth_month").cast(pl.Int64, strict=False)
    birth_month = birth_month.fill_null(_parse_birth_months(frame["birth_date"]))
    stated_age = pl.col("age").str.extract(r"^([0-9]{1,2})(?:$|[^0-9])").cast(pl.Int64)
    age = pl.col("season") - compute_birth_season(birth_year, birth_month)
    # A stated age may be that on the day of the download.
    age = pl.when((age - stated_age).abs() > 1).then(age).otherwise(pl.coalesce(stated_age, age))
    # Older Baseball-Reference exports write "Bobby Abreu*\abreubo01".
    bbref_id = pl.coalesce("bbref_id", pl.col("name").str.extract(r"\\(\S+)$"))
    return frame.with_columns(season=read_seasons(table, layout, season)).select(
        "season",
        "league",
        "retro_id",
        team=pl.col("team").str.replace(_ESCAPED_FORMULA, "$1"),
        player_id=pl.coalesce(
            pl.col("player_id").str.replace(_ESCAPED_FORMULA, "$1"),
            bbref_id,
            "retro_id",
        ),
        bbref_id=bbref_id,
        name=clean_names(frame.select(pl.coalesce("name", parts)).to_series()),
        age=pl.when(age.is_between(_MINIMUM_AGE, _MAXIMUM_AGE)).then(age),
        position=pl.col("position").replace_strict(positions, default=None, return_dtype=pl.String),
        birth_year=pl.when((age >= _MINIMUM_AGE).fill_null(True)).then(birth_year),
        birth_month=birth_month,
        _row=table.row_numbers,
        **site_identifiers,
    )


def describe_impossible_ages(
    table: SourceTable, layout: Layout, identity: pl.DataFrame
) -> list[str]:
    """Return a note on the rows whose age or birth date `read_identity` discarded."""
    has_date = (
        get_label(table, layout, "birth_date").str.contains(_YEAR)
        & identity["season"].is_not_null()
    )
    has_age = get_label(table, layout, "age").str.contains("[1-9]") | has_date
    rows = table.row_numbers.filter(has_age & identity["age"].is_null())
    note = f"{table.source}, {describe_rows(rows)}: the age is impossible, so it is unknown."
    return [note] if len(rows) else []


def read_extra_columns(
    table: SourceTable, recognized: Collection[int], role: str
) -> list[pl.Series]:
    """Return the other columns under their lower-case headers, as floats or else as strings."""
    known = {table.headers[index] for index in recognized}
    columns: dict[str, pl.Series] = {}
    for index, header in enumerate(table.headers):
        # Polars reads "*" and "^...$" as patterns, and "_" marks the package's own columns.
        name = header.lower().strip().lstrip("_^*")
        if name in _RESERVED_NAMES:
            name = f"reported_{name}"
        is_other_section = get_section(table, index) not in (None, role)
        if header in known or not name or name in columns or is_other_section:
            continue
        values = table.parse_numbers(index, strict=False)
        if values.has_nulls():
            text = table.get_text(index)
            is_missing = match_missing(text)
            if (values.is_null() & ~is_missing).any():
                values = text.set(is_missing, None)
        columns[name] = values.alias(name)
    return list(columns.values())

"""The columns that describe a row: who, when, where, and any that are not recognized."""

from collections.abc import Collection

import polars as pl

from truetalent.readers.parsing.numbers import match_missing
from truetalent.readers.parsing.source_table import Table
from truetalent.readers.recognition.labels import SUMMARY_LABEL, clean_names, parse_position
from truetalent.readers.recognition.layouts import PLAYER_FIELDS, Layout
from truetalent.schema import SCHEMAS

_YEAR = r"(?:^|[^0-9])((?:1[89]|2[01])[0-9]{2})(?:$|[^0-9]|[01][0-9][0-3][0-9]$)"
_BIRTH_MONTH = r"^[0-9]{4}[^0-9]+([0-9]{1,2})"
_TEXT_FIELDS = (*PLAYER_FIELDS, "team", "league", "position", "age", "birth_date", "birth_month")
# Names that the package gives to columns of lines.
_RESERVED_NAMES = {
    *(*SCHEMAS["batting"], *SCHEMAS["pitching"], *SCHEMAS["people"]),
    *("stat", "league_group", "is_batter", "is_pitcher", "park_factor", "salary"),
    *("trials", "observed", "estimate", "lower", "upper"),
    *("avg", "obp", "slg", "ops", "iso", "woba", "babip", "era", "fip", "whip"),
}


def get_label(table: Table, layout: Layout, field: str) -> pl.Series:
    """Return a text field, null where it is absent or a placeholder."""
    if field not in layout:
        return pl.repeat(None, table.cells.height, dtype=pl.String, eager=True)
    text = table.get_text(layout[field]).str.strip_chars().replace("", None)
    # "NA" is a league, "Na" a surname and "- - -" FanGraphs' several teams.
    if field in ("team", "league", "name", "last_name", "first_name"):
        return text
    return text.set(match_missing(text), None)


def drop_summary_rows(table: Table, layout: Layout) -> Table:
    """Drop the rows labelled as totals or averages of other rows."""
    has_players = bool(layout.keys() & PLAYER_FIELDS)
    fields = {*PLAYER_FIELDS, "season"} if has_players else {"team", "season"}
    indexes = {layout[field] for field in fields & layout.keys()}
    if 0 not in layout.values():
        indexes.add(0)
    is_summary = pl.repeat(False, table.cells.height, eager=True)
    for index in indexes:
        is_summary |= table.get_text(index).str.contains(SUMMARY_LABEL).fill_null(False)
    return table.drop_rows(is_summary, "total or average")


def read_seasons(table: Table, layout: Layout, season: int | None) -> pl.Series:
    """Return each row's season: the first year in its cell, else the source's label."""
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


def read_identity(table: Table, layout: Layout, season: int | None) -> pl.DataFrame:
    """Return the identifiers, name, season, team, league, age and position of each row."""
    frame = pl.DataFrame({field: get_label(table, layout, field) for field in _TEXT_FIELDS})
    positions = {text: parse_position(text) for text in frame["position"].drop_nulls().unique()}
    parts = pl.concat_str("first_name", "last_name", separator=" ", ignore_nulls=True)
    # Spanish "Nombre" is the first name where "Apellido" stands beside it.
    is_first_name = "last_name" in layout and "first_name" not in layout and (
        not frame["name"].str.contains(" ").any()
    )  # fmt: skip
    if is_first_name:
        frame = frame.with_columns(first_name="name", name=pl.lit(None, pl.String))
    birth_year = pl.col("birth_date").str.extract(_YEAR).cast(pl.Int64)
    birth_month = pl.coalesce("birth_month", pl.col("birth_date").str.extract(_BIRTH_MONTH))
    birth_month = birth_month.cast(pl.Int64, strict=False)
    # Older Baseball-Reference exports write "Bobby Abreu*\abreubo01".
    bbref_id = pl.coalesce("bbref_id", pl.col("name").str.extract(r"\\(\S+)$"))
    return frame.with_columns(season=read_seasons(table, layout, season)).select(
        "season",
        "league",
        "retro_id",
        team=pl.col("team").str.replace("^'([-=+@])", "$1"),
        player_id=pl.coalesce(
            pl.col("player_id").str.replace(r"^'([-=+@].*)|^([0-9]+)\.0$", "$1$2"),
            bbref_id,
            "retro_id",
        ),
        bbref_id=bbref_id,
        name=clean_names(frame.select(pl.coalesce("name", parts)).to_series()),
        age=pl.coalesce(
            pl.col("age").str.extract(r"^([0-9]{1,2})(?:$|[^0-9])").cast(pl.Int64),
            pl.col("season") - birth_year - (birth_month > 6).fill_null(False),
        ),
        position=pl.col("position").replace_strict(positions, default=None, return_dtype=pl.String),
        birth_year=birth_year,
        birth_month=birth_month,
        _row=table.row_numbers,
    )


def read_extra_columns(table: Table, recognized: Collection[int]) -> list[pl.Series]:
    """Return the other columns under their lower-case headers, as floats or else as strings."""
    columns: dict[str, pl.Series] = {}
    for index, header in enumerate(table.headers):
        # Polars reads "*" and "^...$" as patterns, and "_" marks the package's own columns.
        name = header.lower().strip().lstrip("_^*")
        name = f"reported_{name}" if name in _RESERVED_NAMES else name
        if index in recognized or not name or name in columns:
            continue
        text = table.get_text(index)
        is_missing = match_missing(text)
        numbers = table.parse_numbers(index, strict=False)
        is_numeric = (numbers.is_not_null() | is_missing).all()
        columns[name] = (numbers if is_numeric else text.set(is_missing, None)).alias(name)
    return list(columns.values())

"""The Lahman database as a directory, as a SQLite file, or as single tables."""

import re
import sqlite3
from collections.abc import Callable
from contextlib import closing
from functools import partial
from pathlib import Path

import polars as pl

from truetalent.data.schema import SCHEMAS
from truetalent.errors import InputError
from truetalent.providers.lahman import TABLE_NAMES, normalize_lahman_table, rename_lahman_column
from truetalent.providers.parsing.headers import read_tables
from truetalent.providers.parsing.limits import check_size
from truetalent.providers.parsing.sheets import convert_frame
from truetalent.providers.parsing.source_table import SourceTable
from truetalent.providers.recognition.aliases import count_known_headers

type TableLoader = Callable[[], SourceTable]

_SQLITE_SIGNATURE = b"SQLite format 3\0"
# Schema table name -> the lower-case headers that identify a single Lahman table.
_SIGNATURES = {
    "people": {"playerid", "namelast", "birthyear"},
    "teams": {"yearid", "teamid", "w", "l"},
    "appearances": {"playerid", "yearid", "g_all"},
    "fielding": {"playerid", "yearid", "pos", "po"},
    "salaries": {"playerid", "yearid", "salary"},
    "awards": {"playerid", "awardid"},
    "college": {"playerid", "schoolid"},
    "pitching_postseason": {"playerid", "round", "ipouts"},
    "batting_postseason": {"playerid", "round", "ab"},
}


def open_database(path: Path, encoding: str | None) -> dict[str, tuple[Path, TableLoader]] | None:
    """Return each schema table's file and loader, or None if `path` is not a database."""
    if path.is_dir():
        # The Baseball Databank keeps its tables in core/ and contrib/.
        files = [*sorted(path.glob("*/*.*")), *sorted(path.glob("*.*"))]
        loaders = {
            TABLE_NAMES[file.stem.lower()]: (file, partial(_read_file, file, encoding))
            for file in files
            if file.stem.lower() in TABLE_NAMES and file.suffix.lower() in (".csv", ".parquet")
        }
    elif _is_sqlite(path):
        _, rows = _run_query(path, "SELECT name FROM sqlite_master WHERE type = 'table'")
        loaders = {
            TABLE_NAMES[name.lower()]: (path, partial(_read_sqlite_table, path, name))
            for (name,) in rows
            if name.lower() in TABLE_NAMES
        }
    else:
        return None
    if not loaders.keys() & {"batting", "pitching", "teams"}:
        raise InputError(
            f"{path} is not a Lahman database: it has no Batting, Pitching or Teams table. "
            "Give other files one by one as `data`."
        )
    return dict(loaders)


def _is_sqlite(path: Path) -> bool:
    try:
        if not path.is_file():
            return False
        with path.open("rb") as file:
            return file.read(len(_SQLITE_SIGNATURE)) == _SQLITE_SIGNATURE
    except OSError:
        # The file reader reports the cause.
        return False


def _read_file(path: Path, encoding: str | None) -> SourceTable:
    return read_tables(path, count_known_headers, encoding)[0]


def _run_query(path: Path, query: str) -> tuple[list[str], list[tuple[str, ...]]]:
    # A WAL database needs a writable directory unless immutable, which would ignore a pending log.
    has_log = any(Path(f"{path.resolve()}-{suffix}").exists() for suffix in ("wal", "journal"))
    # SQLite accepts a UNC path's server only within the path, after an empty authority.
    uri = re.sub("^file://(?!/)", "file:////", path.as_uri())
    uri += f"?mode=ro&immutable={int(not has_log)}"
    try:
        with closing(sqlite3.connect(uri, uri=True)) as connection:
            cursor = connection.execute(query)
            return [column[0] for column in cursor.description], cursor.fetchall()
    except sqlite3.Error as error:
        raise InputError(f"Cannot read {path} as SQLite: {error}. Download it again.") from error


def _read_sqlite_table(path: Path, name: str) -> SourceTable:
    source = f"{path.name}, table {name}"
    check_size(source, int(_run_query(path, f"SELECT count(*) FROM {name}")[1][0][0]), "rows")
    headers, rows = _run_query(path, f"SELECT * FROM {name}")
    # A SQLite column may mix types, such as integers and "".
    frame = pl.DataFrame(rows, headers, orient="row", strict=False, infer_schema_length=None)
    sheet = convert_frame(frame.drop("ID", "team_ID", strict=False), source)
    row_numbers = pl.int_range(1, frame.height + 1, eager=True)
    return SourceTable(source, sheet.headers or (), sheet.cells, row_numbers)


def identify_lahman_table(table: SourceTable) -> str | None:
    """Return the schema table name of a Lahman table other than Batting and Pitching."""
    headers = {header.lower() for header in table.headers}
    name = next((name for name, keys in _SIGNATURES.items() if keys <= headers), None)
    if name is None or name.endswith("postseason"):
        return name
    # Lines joined to People or Salaries remain lines.
    if "playerid" in headers and (name == "teams" or headers & {"ab", "ipouts"}):
        return None
    if name == "fielding":
        # FieldingPost and FieldingOFsplit have the columns of Fielding.
        if "round" in headers:
            return None
        positions = table.get_text(table.find_column("pos"))
        return "outfield" if positions.is_in(["LF", "CF", "RF"]).all() else name
    return name


def convert_lahman_table(table: SourceTable, table_name: str) -> pl.DataFrame:
    """Type a Lahman table's columns and normalize it as the built-in one is."""
    schema = {"namefirst": pl.String, "namelast": pl.String, **SCHEMAS[table_name]}
    columns = {}
    for index, header in enumerate(table.headers):
        name = rename_lahman_column(header, table_name)
        if schema.get(name) == pl.String:
            text = table.get_text(index)
            # R writes null as NA; normalization restores the league of that name.
            columns[name] = text.set((text == "NA") | (text == "") | text.is_null(), None)
        elif name in schema:
            numbers = table.parse_numbers(index, strict=table_name != "people")
            table.check_cells(index, numbers.abs() > 1e15, "is out of range. Correct the cell")
            columns[name] = numbers
    if "namelast" in columns:
        columns.setdefault("namefirst", pl.Series([None] * table.cells.height, dtype=pl.String))
    frame = normalize_lahman_table(pl.DataFrame(columns), table_name)
    return frame.unique(maintain_order=True) if table_name in ("people", "teams") else frame

"""Users' files and frames, combined into one `Dataset`."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

import polars as pl

from truetalent.data.dataset import Dataset
from truetalent.data.schema import EXTERNAL_IDENTIFIERS, SCHEMAS, conform_table
from truetalent.errors import InputError
from truetalent.providers.arguments import (
    STANDARD_INPUT,
    ColumnMap,
    Source,
    Sources,
    label_sources,
    list_paths,
)
from truetalent.providers.parsing.headers import read_tables
from truetalent.providers.parsing.source_table import SourceTable
from truetalent.providers.recognition.aliases import count_known_headers, normalize_header
from truetalent.providers.recognition.databases import (
    TableLoader,
    convert_lahman_table,
    identify_lahman_table,
    open_database,
)
from truetalent.providers.recognition.fields import find_sheet_season
from truetalent.providers.recognition.identity import identify_players
from truetalent.providers.recognition.layouts import (
    describe_missing_columns,
    parse_column_map,
    recognize_layouts,
)
from truetalent.providers.recognition.parts import Part, read_parts
from truetalent.roles import COUNTS, PLAYING_TIME

_PERSON_COLUMNS = (*EXTERNAL_IDENTIFIERS, "birth_year", "birth_month")
_POSTSEASON_TABLES = {f"{role}_postseason": role for role in COUNTS}


def read_source_tables(
    source: Source, column_map: Mapping[str, str], encoding: str | None
) -> list[SourceTable]:
    """Return the tables of `source`, found by their baseball column names."""
    mapped = {normalize_header(header) for header in column_map.values()}
    return read_tables(source, partial(count_known_headers, mapped=mapped), encoding)


@dataclass
class _Reading:
    """What the sources have provided so far."""

    column_map: Mapping[str, str]
    role: str | None
    encoding: str | None
    parts: list[Part] = field(default_factory=list)
    # Lahman's other tables, which most commands never load.
    deferred: dict[str, list[TableLoader]] = field(default_factory=dict)
    paths: list[Path] = field(default_factory=list)
    headers: set[str] = field(default_factory=set)
    log: list[str] = field(default_factory=list)

    def add_source(self, source: Source, season: int | None) -> None:
        database = (
            open_database(source, self.encoding)
            if isinstance(source, Path) and source.is_absolute()
            else None
        )
        if database is None:
            self.paths += list_paths(source)
            self.add_tables(read_source_tables(source, self.column_map, self.encoding), season)
            return
        self.log.append(f"{source}: Lahman database with {', '.join(sorted(database))}.")
        for table_name, (path, load_table) in database.items():
            self.paths.append(path)
            if table_name in COUNTS:
                self.add_tables([load_table()], season)
            else:
                self.deferred.setdefault(table_name, []).append(load_table)

    def add_tables(self, tables: Sequence[SourceTable], season: int | None) -> None:
        skipped = []
        for table in tables:
            self.headers.update(map(normalize_header, table.headers))
            if table_name := identify_lahman_table(table):
                self.log.append(f"{table.source}: {table.cells.height:,} Lahman {table_name} rows.")
                self.deferred.setdefault(table_name, []).append(partial(replace, table))
            elif layouts := recognize_layouts(table, self.column_map, self.role):
                parts = read_parts(table, layouts, season or find_sheet_season(table))
                self.parts += parts
                self.log += [entry for part in parts for entry in part.log]
            else:
                skipped.append(table)
        if len(skipped) == len(tables):
            widest = max(tables, key=lambda table: count_known_headers(table.headers))
            raise InputError(describe_missing_columns(widest, self.column_map))
        self.log += [
            f"Skipped {table.source} from row {table.row_numbers[0]}: no counts recognized."
            for table in skipped
        ]


def read_dataset(
    data: Sources, role: str | None, column: ColumnMap, encoding: str | None
) -> Dataset:
    """Read and combine every source in `data`."""
    reading = _Reading(parse_column_map(column), role, encoding)
    names: dict[object, str] = {}
    for season, source in label_sources(data):
        key = (season, source.resolve() if isinstance(source, Path) else id(source))
        if key in names:
            reading.log.append(f"Skipped {names[key]}: given twice.")
            continue
        names[key] = source.name if isinstance(source, Path) else "data frame"
        names[key] = "standard input" if source is STANDARD_INPUT else names[key]
        reading.add_source(source, season)
    description = ", ".join(dict.fromkeys(names.values()))
    for name, header in reading.column_map.items():
        if normalize_header(header) not in reading.headers:
            raise InputError(
                f"{description} has no column {header!r}, which `column` maps to {name}."
            )
    frames, log = _combine_parts(reading.parts)
    if not {*frames, *reading.deferred} & {*COUNTS, "teams", *_POSTSEASON_TABLES}:
        raise InputError(
            f"No batting lines (AB or PA, with H, HR, BB or SO), pitching lines (IP) or standings "
            f"(W and L) are in {description or 'data'}. Add a table that has them, or map a "
            'column, as in `column="ab=AtBats"`.'
        )
    loaders: dict[str, Callable[[], pl.DataFrame]] = {
        name: partial(_load_table, name, reading.deferred.get(name, []), frames.get(name))
        for name in (*frames, *reading.deferred)
    }
    if not loaders.keys() & COUNTS:
        # Without regular seasons, the postseason's lines are the data.
        loaders |= {
            role: loaders[name] for name, role in _POSTSEASON_TABLES.items() if name in loaders
        }
    return Dataset(
        description,
        loaders,
        tuple(dict.fromkeys(reading.paths)),
        (*reading.log, *log),
        tuple(dict.fromkeys(note for part in reading.parts for note in part.notes)),
    )


def _load_table(
    table_name: str, loaders: Sequence[TableLoader], frame: pl.DataFrame | None
) -> pl.DataFrame:
    frames = [convert_lahman_table(load_table(), table_name) for load_table in loaders]
    frames += [] if frame is None else [conform_table(frame, table_name)]
    combined = pl.concat(frames, how="diagonal_relaxed")
    if table_name != "people":
        return combined
    first_values = pl.all().first(ignore_nulls=True)
    return combined.group_by("player_id", maintain_order=True).agg(first_values)


def _combine_parts(parts: Sequence[Part]) -> tuple[dict[str, pl.DataFrame], list[str]]:
    """Return the schema tables that `parts` make up, and the log of combining them."""
    frames: dict[str, pl.DataFrame] = {}
    if standings := [part.frame for part in parts if part.table_name == "teams"]:
        frames["teams"] = _combine_standings(standings)
    parts = [part for part in parts if part.table_name != "teams"]
    if not any(part.table_name in COUNTS for part in parts):
        return frames, []
    rows = pl.concat(
        (
            part.frame.with_columns(
                _table=pl.lit(part.table_name),
                _source=index,
                _source_name=pl.lit(part.source),
                _time=PLAYING_TIME.get(part.table_name),
            )
            for index, part in enumerate(parts)
        ),
        how="diagonal_relaxed",
    )
    rows, log = identify_players(rows.with_row_index("_index"))
    return frames | _split_rows(rows, parts), log


def _split_rows(rows: pl.DataFrame, parts: Sequence[Part]) -> dict[str, pl.DataFrame]:
    """Return the batting, pitching, people and salaries tables within identified `rows`."""
    frames = {}
    is_person = pl.col("_table") == "people"
    described = rows.filter(is_person).unique("player_id", keep="none")
    for role in COUNTS:
        if columns := {
            name: None for p in parts if p.table_name == role for name in p.frame.columns
        }:
            lines = rows.filter(_table=role).select(list(columns))
            frames[role] = _fill_descriptions(lines, described).drop(
                "^_.*$", "salary", *_PERSON_COLUMNS, strict=False
            )
    has_details = pl.any_horizontal(pl.col(n).is_not_null() for n in _PERSON_COLUMNS if n in rows)
    people = rows.filter(is_person | has_details)
    if people.height:
        frames["people"] = people.select(name for name in SCHEMAS["people"] if name in people)
    if "salary" in rows and rows["salary"].count():
        salaries = rows.filter(~is_person).drop_nulls("salary")
        # Sites repeat the season's salary on every stint and in both roles.
        frames["salaries"] = salaries.unique(
            ["player_id", "season"], keep="first", maintain_order=True
        ).select(*SCHEMAS["salaries"])
    return frames


def _fill_descriptions(lines: pl.DataFrame, people: pl.DataFrame) -> pl.DataFrame:
    """Take position and age from a people table where the lines lack them."""
    people = people.select("player_id", _position="position", _age="age")
    has_one_season = pl.col("season").n_unique() == 1
    return lines.join(people, on="player_id", how="left", maintain_order="left").with_columns(
        position=pl.coalesce("position", "_position"),
        age=pl.coalesce("age", pl.when(has_one_season).then("_age")),
    )


def _combine_standings(frames: Sequence[pl.DataFrame]) -> pl.DataFrame:
    teams = pl.concat(frames, how="diagonal_relaxed")
    record_count = pl.struct("wins", "losses").n_unique().over("season", "team")
    for team in teams.filter(record_count > 1)["team"].head(1):
        raise InputError(
            f"The sources give different records for {team!r} in one season. Label each file "
            'with its season, as in `data="2024=PATH"`, or remove one.'
        )
    return teams.group_by("season", "team", maintain_order=True).agg(
        pl.all().first(ignore_nulls=True)
    )

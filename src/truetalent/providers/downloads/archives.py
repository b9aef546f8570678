"""Retrosheet's decade archives as tables of season totals. Nothing is extracted to disk."""

import io
import re
from collections.abc import Mapping
from pathlib import PureWindowsPath
from zipfile import ZipFile, ZipInfo

import polars as pl

from truetalent.providers.downloads.box_scores import parse_box_scores
from truetalent.providers.downloads.play_counts import count_plays
from truetalent.providers.downloads.plays import parse_plays
from truetalent.providers.downloads.records import read_records, select_records
from truetalent.providers.downloads.store import BOX_SCORES, PLAYS

ARCHIVE_PATHS = {PLAYS: "events/{}seve.zip", BOX_SCORES: "events/{}sbox.zip"}
_GAME_FILES = {PLAYS: r"({})\w{{3}}\.E[VD][AN]", BOX_SCORES: r"({})\w*\.EB[AN]"}
# A season's files have a fifth of this size.
_MAXIMUM_SEASON_BYTES = 64_000_000
_LEAGUES = {"A": "AL", "N": "NL"}
_GAME_COLUMNS = ("game_id", "side", "date", "site")


class Archive:
    """A zip file whose members are matched by base name, in any letter case and directory."""

    def __init__(self, content: bytes) -> None:
        self._file = ZipFile(io.BytesIO(content))
        paths = ((PureWindowsPath(info.filename), info) for info in self._file.infolist())
        self._members: Mapping[str, ZipInfo] = {
            path.name.upper(): info for path, info in paths if ".." not in path.parts
        }

    def list_seasons(self, kind: str) -> set[int]:
        """Return the seasons that have game files of `kind`."""
        pattern = re.compile(_GAME_FILES[kind].format("[0-9]{4}"))
        return {int(match[1]) for name in self._members if (match := pattern.fullmatch(name))}

    def read_members(self, pattern: str) -> bytes:
        """Return the concatenated members whose names match `pattern`."""
        members = [
            info for name, info in sorted(self._members.items()) if re.fullmatch(pattern, name)
        ]
        if sum(info.file_size for info in members) > _MAXIMUM_SEASON_BYTES:
            raise ValueError(f"a season's files exceed {_MAXIMUM_SEASON_BYTES:,} bytes")
        return b"\n".join(self._file.open(info).read(info.file_size + 1) for info in members)


def _read_list(archive: Archive, pattern: str, header: str) -> pl.DataFrame:
    """Return the text fields of roster or team files, one row per value of the first field."""
    records, names = read_records(archive.read_members(pattern)), header.split()
    rows = select_records(records, "", header, names).drop("game_id")
    return rows.drop_nulls().unique(names[0], keep="first", maintain_order=True)


def _sum_games(rows: pl.DataFrame) -> pl.DataFrame:
    """Return season totals, with each player's teams in the order in which he joined them."""
    keys = [name for name in ("retro_id", "season", "team", "position") if name in rows]
    counts = pl.exclude(*keys, *_GAME_COLUMNS)
    return (
        rows.sort("date", "game_id", *keys)
        .group_by(keys, maintain_order=True)
        .agg(pl.when(counts.count() > 0).then(counts.sum()))
    )


def _find_home_sites(rows: pl.DataFrame) -> pl.DataFrame:
    sites = rows.filter(side=1).group_by("season", "team")
    return sites.agg(pl.col("site").mode().min()).sort("team")


def parse_season(archive: Archive, kind: str, season: int) -> dict[str, pl.DataFrame]:
    """Return the tables of one season's plays or box scores, under Retrosheet's identifiers."""
    content = archive.read_members(_GAME_FILES[kind].format(season))
    rosters = _read_list(archive, rf"\w{{3}}{season}\.ROS", "retro_id last first bats throws")
    teams = _read_list(archive, f"TEAM{season}", "team league city nickname")
    if kind == PLAYS:
        games = parse_plays(content)
        tables = count_plays(games, rosters)
    else:
        rows = parse_box_scores(content)
        games, tables = rows["teams"], {name: _sum_games(table) for name, table in rows.items()}
    if any(table.is_empty() for table in tables.values()):
        raise ValueError(f"the files of {season} have no {kind}")
    tables["sites"] = _find_home_sites(games)
    tables["rosters"] = rosters.select(
        "retro_id", "bats", "throws", name=pl.format("{} {}", "first", "last")
    )
    tables["team_names"] = teams.select(
        "team",
        pl.col("league").replace(_LEAGUES),
        name=pl.format("{} {}", "city", "nickname"),
        season=pl.lit(season, pl.Int64),
    )
    return tables

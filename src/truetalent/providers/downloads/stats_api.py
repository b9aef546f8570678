"""A season so far, from the MLB Stats API."""

import json
from datetime import date
from functools import partial
from typing import Any

import polars as pl

from truetalent.data.dataset import Dataset
from truetalent.data.schema import FIELD_POSITIONS, SCHEMAS
from truetalent.errors import InputError, InsufficientDataError
from truetalent.providers.downloads.http_client import fetch_url

_SOURCE = "the MLB Stats API"
_PATH = "api/v1/stats?stats=season&group={}&season={}&sportId=1&playerPool=ALL&limit=3000&offset={}"
_GROUPS = {"batting": "hitting", "pitching": "pitching"}
# No season has had a fifth as many players.
_MAXIMUM_ROW_COUNT = 10_000
_FIELDS = {
    "g": "gamesPlayed", "pa": "plateAppearances", "ab": "atBats", "r": "runs", "h": "hits",
    "doubles": "doubles", "triples": "triples", "hr": "homeRuns", "rbi": "rbi",
    "sb": "stolenBases", "cs": "caughtStealing", "bb": "baseOnBalls", "so": "strikeOuts",
    "ibb": "intentionalWalks", "hbp": "hitByPitch", "sh": "sacBunts", "sf": "sacFlies",
    "gidp": "groundIntoDoublePlay", "gs": "gamesStarted", "gf": "gamesFinished", "w": "wins",
    "l": "losses", "sv": "saves", "outs": "outs", "bf": "battersFaced", "er": "earnedRuns",
    "age": "age",
}  # fmt: skip
# The API's identifiers of teams and leagues -> Lahman's codes.
_TEAMS = {
    **dict(enumerate("LAA ARI BAL BOS CHN CIN CLE COL DET HOU KCA LAN WAS NYN".split(), 108)),
    **dict(enumerate("ATH PIT SDN SEA SFN SLN TBA TEX TOR MIN PHI ATL CHA MIA NYA".split(), 133)),
    158: "MIL",
}
_LEAGUES = {103: "AL", 104: "NL"}
_POSITIONS = {"TWP": "DH", **{name: name for name in ("P", *FIELD_POSITIONS)}}


def _convert_split(split: Any, role: str) -> dict[str, Any]:
    team, league, position = (split.get(name) or {} for name in ("team", "league", "position"))
    values = {
        name: split["stat"].get(key) for name, key in _FIELDS.items() if name in SCHEMAS[role]
    }
    if any(value is not None and not 0 <= int(value) < 10_000 for value in values.values()):
        raise ValueError("a count is out of range")
    return {
        **{name: value if value is None else int(value) for name, value in values.items()},
        "player_id": str(int(split["player"]["id"])),
        "name": str(split["player"]["fullName"]),
        "season": int(split["season"]),
        "team": _TEAMS.get(team.get("id", 0)),
        "league": _LEAGUES.get(league.get("id", 0)),
        "position": _POSITIONS.get(position.get("abbreviation", "")),
    }


def _fetch_lines(role: str, season: int) -> pl.DataFrame:
    """Request pages until the role's `totalSplits` players have arrived."""
    rows: dict[str, dict[str, Any]] = {}
    offset, total = 0, 1
    while offset < total:
        response = fetch_url("MLB", _PATH.format(_GROUPS[role], season, offset))
        assert response is not None  # The request is unconditional.
        try:
            table = (json.loads(response.content)["stats"] or [{"splits": []}])[0]
            page = [_convert_split(split, role) for split in table["splits"]]
            total = int(table.get("totalSplits", len(page)))
        except (ValueError, LookupError, TypeError, AttributeError, OverflowError) as error:
            raise InputError(
                f"Cannot read {response.url}: it is not a table of {role} lines. Try again later."
            ) from error
        previous_count = len(rows)
        rows |= {row["player_id"]: row for row in page}
        if total > _MAXIMUM_ROW_COUNT or (offset < total and len(rows) == previous_count):
            raise InputError(
                f"Cannot read {response.url}: the server sent {len(rows):,} of {total:,} {role} "
                "lines. Try again later."
            )
        offset += len(page)
    return pl.DataFrame([*rows.values()], dict(SCHEMAS[role]))


def fetch_season(season: int | None, last_known_season: int) -> Dataset:
    """Return both roles' lines of `season`.

    The default is this year or, before its first game, the year before if that is after
    `last_known_season`.
    """
    year = season or date.today().year
    tables = {role: _fetch_lines(role, year) for role in _GROUPS}
    lines = pl.concat(tables.values(), how="diagonal")
    if lines.is_empty():
        if season is None and year - 1 > last_known_season:
            return fetch_season(year - 1, last_known_season)
        raise InsufficientDataError(f"The MLB Stats API has no games of {year} yet. Omit `update`.")
    if season is not None and (lines["season"] != season).any():
        raise InputError(f"The MLB Stats API sent {lines['season'][0]} in place of {season}.")
    tables["people"] = lines.select("player_id", "name", mlbam_id="player_id").unique(
        "player_id", keep="first", maintain_order=True
    )
    note = (
        f"{lines['season'][0]} is from {_SOURCE}: copyright MLB Advanced Media, L.P., for "
        "individual, non-commercial, non-bulk use."
    )
    loaders = {name: partial(pl.DataFrame.clone, table) for name, table in tables.items()}
    return Dataset(_SOURCE, loaders, notes=(note,))

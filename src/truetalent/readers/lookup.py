"""Players by name or identifier."""

import re
from collections.abc import Iterable
from functools import lru_cache

import polars as pl

from truetalent.errors import InputError
from truetalent.schema import COUNTS, Dataset

_SUFFIX = r"(?i)[\s,]+(jr|sr|ii|iii|iv)\b\.?"
_IDENTIFIER_COLUMNS = {"lahman": "player_id", "bbref": "bbref_id", "retro": "retro_id"}
_CANDIDATE_LIMIT = 12


def normalize_name(name: pl.Expr) -> pl.Expr:
    """Return a key that ignores accents, case, punctuation, suffixes and "Last, First" order."""
    return (
        name.str.replace(_SUFFIX, "")
        .str.replace(r"^([^,]+),(.+)$", "${2} ${1}")
        .str.normalize("NFKD")
        .str.to_lowercase()
        .str.replace_all(r"[^\p{L}\p{N}]", "")
    )


@lru_cache(maxsize=2)
def list_players(dataset: Dataset) -> pl.DataFrame:
    """Return everyone with a line: identifiers, name, and first and last season."""
    lines = pl.concat(
        dataset.get_table(role).select("player_id", "name", "season") for role in COUNTS
    )
    people = dataset.get_table("people").select("player_id", "bbref_id", "retro_id", _name="name")
    return (
        lines.group_by("player_id")
        .agg(pl.col("name").last(ignore_nulls=True), first=pl.min("season"), last=pl.max("season"))
        .join(people, on="player_id", how="left")
        .with_columns(name=pl.coalesce("name", "_name", "player_id"))
        .drop("_name")
        .sort("first", "player_id")
    )


def _match_identifier(players: pl.DataFrame, query: str) -> pl.DataFrame:
    # Lahman's identifier comes first: 149 of Baseball-Reference's equal another player's.
    prefix, _, identifier = query.partition(":")
    columns = list(_IDENTIFIER_COLUMNS.values())
    if prefix in _IDENTIFIER_COLUMNS:
        columns, query = [_IDENTIFIER_COLUMNS[prefix]], identifier
    for column in columns:
        for spelling in (query, query.lower()):
            if (matches := players.filter(pl.col(column) == spelling)).height:
                return matches
    return players.clear()


def _match_name(players: pl.DataFrame, query: str) -> pl.DataFrame:
    key = normalize_name(pl.lit(query))
    matches = players.filter(normalize_name(pl.col("name")) == key)
    if matches.is_empty():
        last_name = pl.col("name").str.replace(_SUFFIX, "").str.replace(r"^\S+\s+", "")
        return players.filter(normalize_name(last_name) == key)
    suffix = re.search(_SUFFIX, query)
    if suffix is None or matches.height == 1:
        return matches
    spelled = matches.filter(
        pl.col("name").str.extract(_SUFFIX).str.to_lowercase() == suffix[1].lower()
    )
    if spelled.height or matches.height > 2:
        return spelled if spelled.height else matches
    # Lahman omits suffixes; of two namesakes, the senior debuted first.
    return matches.head(1) if suffix[1].lower() == "sr" else matches.tail(1)


def _describe_candidates(candidates: pl.DataFrame) -> str:
    descriptions = [
        f"\n  {row['player_id']}  {row['name']}"
        + (f"  {row['first']}-{row['last']}" if row["first"] is not None else "")
        for row in candidates.head(_CANDIDATE_LIMIT).iter_rows(named=True)
    ]
    remainder = candidates.height - _CANDIDATE_LIMIT
    return "".join(descriptions) + (f"\n  and {remainder} more" if remainder > 0 else "")


def _suggest_players(players: pl.DataFrame, query: str) -> pl.DataFrame:
    from rapidfuzz import fuzz, process

    players = players.reverse()  # Among equal scores, recent players come first.
    keys = players.select(normalize_name(pl.col("name"))).to_series().to_list()
    key = pl.select(normalize_name(pl.lit(query))).item()
    nearest = process.extract(key, keys, scorer=fuzz.ratio, limit=3, score_cutoff=60)
    return players[[index for _, _, index in nearest]]


def find_player(dataset: Dataset, query: str, preferred_ids: Iterable[str] = ()) -> str:
    """Return the `player_id` that `query` names. Namesakes are narrowed to `preferred_ids`."""
    players, query = list_players(dataset), str(query).strip()
    matches = _match_identifier(players, query)
    if matches.is_empty():
        matches = _match_name(players, query)
    if matches.is_empty():
        nearest = _suggest_players(players, query)
        advice = (
            f"Nearest:{_describe_candidates(nearest)}" if nearest.height else "Check the spelling."
        )
        raise InputError(f"No player matches {query!r} in {dataset.source}. {advice}")
    preferred = matches.filter(pl.col("player_id").is_in(list(preferred_ids)))
    matches = preferred if preferred.height else matches
    if matches.height > 1:
        raise InputError(
            f"{query!r} matches {matches.height} players. Give one identifier:"
            + _describe_candidates(matches.reverse())
        )
    return str(matches["player_id"][0])

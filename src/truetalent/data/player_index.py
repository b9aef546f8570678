"""The index of a dataset's players, and lookup by name or identifier."""

import re
from collections.abc import Iterable

import polars as pl

from truetalent.data.dataset import Dataset, memoize
from truetalent.data.lines import compute_birth_season
from truetalent.data.names import SUFFIX, add_name_parts, normalize_name, pair_by_last_name
from truetalent.data.schema import EXTERNAL_IDENTIFIERS
from truetalent.errors import InputError
from truetalent.roles import ROLES

_IDENTIFIER_COLUMNS = {
    "lahman": "player_id",
    **{column.removesuffix("_id"): column for column in EXTERNAL_IDENTIFIERS},
}
_CANDIDATE_LIMIT = 12


@memoize
def build_player_index(dataset: Dataset) -> pl.DataFrame:
    """Return everyone with a line: identifiers, names, `birth_season`, `first` and `last` season.

    `name` is that of his latest line, `name_key` its normalized form, and `alias` the name in
    `people` where that differs.
    """
    lines = pl.concat(
        dataset.get_table(role).lazy().select("player_id", "name", "season", "age")
        for role in ROLES
    )
    people = dataset.get_table("people").select(
        *("player_id", *EXTERNAL_IDENTIFIERS, "given_name"),
        alias="name",
        born=compute_birth_season(pl.col("birth_year"), pl.col("birth_month")),
    )
    return (
        lines.group_by("player_id")
        .agg(
            pl.col("name").last(ignore_nulls=True),
            first=pl.min("season"),
            last=pl.max("season"),
            birth_season=(pl.col("season") - pl.col("age")).min(),
        )
        .join(people.lazy(), on="player_id", how="left")
        .with_columns(
            name=pl.coalesce("name", "alias", "player_id"),
            alias=pl.when(pl.col("alias") != pl.col("name")).then("alias"),
            birth_season=pl.coalesce("birth_season", "born"),
        )
        .with_columns(name_key=normalize_name(pl.col("name")))
        .drop("born")
        .sort("first", "player_id")
        .collect()
    )


def _find_identifier(players: pl.DataFrame, query: str) -> pl.DataFrame:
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


def _find_variant(players: pl.DataFrame, query: str) -> pl.DataFrame:
    """Match a last name alone, a legal first name, or a name that differs by a middle initial."""
    last_name = pl.col("name").str.replace(SUFFIX, "").str.replace(r"^\S+\s+", "")
    matches = players.filter(normalize_name(last_name) == normalize_name(pl.lit(query)))
    if matches.height:
        return matches
    queries = pl.select(name=pl.lit(query), given_name=pl.lit(None, pl.String))
    pairs = pair_by_last_name(add_name_parts(queries), add_name_parts(players))
    return players.join(
        pairs.filter("has_first_name"), on="player_id", how="semi", maintain_order="left"
    )


def _find_name(players: pl.DataFrame, query: str) -> pl.DataFrame:
    key = normalize_name(pl.lit(query))
    matches = players.filter((pl.col("name_key") == key) | (normalize_name(pl.col("alias")) == key))
    if matches.is_empty():
        return _find_variant(players, query)
    suffix = re.search(SUFFIX, query)
    if suffix is None or matches.height == 1:
        return matches
    spelled = matches.filter(
        pl.col("name").str.extract(SUFFIX).str.to_lowercase() == suffix[1].lower()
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
    keys = players["name_key"].to_list()
    key = pl.select(normalize_name(pl.lit(query))).item()
    nearest = process.extract(key, keys, scorer=fuzz.ratio, limit=3, score_cutoff=60)
    return players[[index for _, _, index in nearest]]


def find_player(dataset: Dataset, query: str, preferred_ids: Iterable[str] = ()) -> str:
    """Return the `player_id` that `query` names. Namesakes are narrowed to `preferred_ids`."""
    players, query = build_player_index(dataset), str(query).strip()
    matches = _find_identifier(players, query)
    if matches.is_empty():
        matches = _find_name(players, query)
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

"""Which rows are one player."""

import polars as pl

from truetalent.errors import InputError
from truetalent.providers.recognition.stints import (
    STINT,
    TABLE_PLAYER_SEASON,
    count_stints_once,
    describe_players,
    locate_row,
    update_repeated_rows,
)

# Minor-league tables may give the parent club as the team of each level's stint.
_LEVEL = pl.struct("league", pl.col("^(level|lev|lvl.?|level_id|stint)$")).alias("_level")
NAME_KEY = (
    pl.col("name")
    .str.normalize("NFKD")
    .str.replace_all("[\u0300-\u036f.'’]", "")
    .str.normalize("NFC")
    .str.to_lowercase()
    .str.replace_all(r"[^\w]+", "-")
    .str.strip_chars("-")
    .replace("", "player")
)
# More coincidences of name than this need another explanation.
_MAXIMUM_NAMESAKES = 3


def identify_players(rows: pl.DataFrame) -> tuple[pl.DataFrame, list[str]]:
    """Give every row a `player_id` and count each plate appearance once; return the log too.

    `rows` holds all sources' batting, pitching and people rows, with `_table`, `_source`, `_row`,
    `_time` (playing time) and `_game` (the game or split, in a row that is part of a season).
    """
    is_game = pl.when(pl.col("_table") != "people").then(pl.col("_game").is_not_null())
    rows = _discard_local_identifiers(rows.with_columns(_key=NAME_KEY, _is_game=is_game))
    rows, log = _unify_identifiers(rows)
    rows, age_log = _correct_download_ages(rows)
    rows = rows.with_columns(_is_generated=pl.col("player_id").is_null())
    if rows["_is_generated"].any():
        rows = update_repeated_rows(rows, ["_key"], "player_id", _generate_identifiers)
        rows = rows.with_columns(pl.col("player_id").fill_null(pl.col("_key")))
    rows, stint_log = count_stints_once(rows)
    log += age_log + stint_log
    _check_repeated_names(rows)
    if rows["_is_generated"].any():
        rows = update_repeated_rows(rows, TABLE_PLAYER_SEASON, "player_id", _separate_teammates)
    lines = rows.filter(pl.col("_table") != "people").select(
        *TABLE_PLAYER_SEASON, "name", "_key", "_is_generated"
    )
    split = lines.filter(pl.struct(TABLE_PLAYER_SEASON).is_duplicated())
    log += describe_players(split, f"Merged {split.height:,} rows as the stints of")
    namesakes = (
        lines.filter("_is_generated")
        .filter(pl.col("_key").is_duplicated())
        .filter(pl.col("player_id").n_unique().over("_key") > 1)
    )
    return rows, log + describe_players(namesakes, "Kept apart as namesakes:")


def _discard_local_identifiers(rows: pl.DataFrame) -> pl.DataFrame:
    """Ignore an "ID" that only numbers each file's or team's rows; else it must name one player."""
    named = rows.drop_nulls(["player_id", "_key"]).filter(pl.col("player_id").is_duplicated())
    name_counts = named.group_by("player_id").agg(pl.col("_key").n_unique())["_key"]
    if len(name_counts) > 2 and 2 * (name_counts > 1).sum() > len(name_counts):
        return rows.with_columns(player_id=pl.when(pl.col("_key").is_null()).then("player_id"))
    first_key = pl.col("_key").first().over(*TABLE_PLAYER_SEASON, "_source")
    for row in named.filter(pl.col("_key") != first_key).head(1).iter_rows(named=True):
        raise InputError(
            f"{locate_row(row)}: the player_id {row['player_id']!r} of {row['name']!r} also "
            "belongs to another name. Give each player one identifier and one spelling."
        )
    return rows


def _unify_identifiers(rows: pl.DataFrame) -> tuple[pl.DataFrame, list[str]]:
    """Where sites identify the same players differently, keep the first source's identifiers."""
    if rows["_source"].n_unique() == 1:
        return rows, []
    identifier = pl.col("player_id")
    shared = (
        rows.drop_nulls(["player_id", "_key"])
        .unique(["_key", "_source", "player_id"], maintain_order=True)
        .group_by("_key")
        .agg(
            _first=identifier.first(),
            _differs=identifier.n_unique() > 1,
            _is_shared=(pl.len() > 1) & pl.col("_source").is_unique().all(),
        )
        .filter("_is_shared")
    )
    # Under one kind of identifier, only the few namesakes differ.
    count = int(shared["_differs"].sum())
    if count <= max(_MAXIMUM_NAMESAKES, shared.height / 2):
        return rows, []
    first = pl.col("_key").replace_strict(shared["_key"], shared["_first"], default=None)
    entry = f"Matched {count:,} players by name, since the sources' identifiers differ."
    return rows.with_columns(player_id=pl.coalesce(first, identifier)), [entry]


def _correct_download_ages(rows: pl.DataFrame) -> tuple[pl.DataFrame, list[str]]:
    """Count back from the last season where players have one age in all their seasons."""
    season = pl.col("season")
    players = rows.drop_nulls(["age", "season"]).group_by(pl.coalesce("player_id", "_key"))
    spans = players.agg(season.max() - season.min(), pl.max("age") - pl.min("age")).filter(
        season > 0
    )
    if 2 * (spans["age"] == 0).sum() <= spans.height:
        return rows, []
    entry = "Ages do not change between seasons, so they are taken as those of the last season."
    return rows.with_columns(pl.col("age") - (season.max() - season).fill_null(0)), [entry]


def _generate_identifiers(rows: pl.DataFrame) -> pl.DataFrame:
    """Make identifiers from names. Birth years, as ages imply them, tell namesakes apart."""
    birth = pl.col("_birth")
    # Sites disagree by a year on a player's age, but one table does not.
    has_two_ages = birth.drop_nulls().n_unique().over("_key", "_source", "season") > 1
    tolerance = pl.when(pl.col("_has_two_ages").any().over("_key")).then(0).otherwise(1)
    is_new_player = (birth.diff() > pl.col("_tolerance")).fill_null(False)
    known = pl.col("player_id").drop_nulls()
    person = ["_key", "_number"]
    suffix = pl.when(pl.col("_number") > 1).then(pl.format(".{}", "_number")).otherwise(pl.lit(""))
    return (
        rows.with_columns(_birth=pl.coalesce(pl.col("season") - pl.col("age"), -pl.col("age")))
        .with_columns(_birth=pl.when(pl.col("_table") != "people").then(birth))
        .with_columns(_has_two_ages=has_two_ages & ~pl.col("_is_game").fill_null(False))
        .with_columns(_tolerance=tolerance)
        .with_columns(_number=1 + is_new_player.cum_sum().over("_key", order_by="_birth"))
        .with_columns(
            player_id=pl.coalesce(
                "player_id",
                pl.when(known.n_unique().over(person) == 1).then(known.first().over(person)),
                pl.col("_key") + suffix,
            )
        )
    )


def _check_repeated_names(rows: pl.DataFrame) -> None:
    """Raise if so many names repeat within a team and season that they cannot be namesakes."""
    named = rows.select(*STINT, _LEVEL, "^_(source.*|row|is_game)$", "name").filter(
        ~pl.col("_is_game")
    )
    repeats = named.filter(~pl.struct(*STINT, "_level", "_source").is_first_distinct())
    if repeats.height > max(_MAXIMUM_NAMESAKES, named.height / 3):
        row = repeats.row(0, named=True)
        raise InputError(
            f"{locate_row(row)}: {row['name'] or row['player_id']!r} is one of {repeats.height:,} "
            "names that repeat within a team and season. Add a Season, Date or ID column that "
            "tells the rows apart, or keep one row for each player."
        )


def _separate_teammates(rows: pl.DataFrame) -> pl.DataFrame:
    """Number same-named rows of one team and season, which cannot be stints."""
    # A traded player can return to a team, but then he has another team's row too.
    is_one_team = pl.col("team").n_unique().over(TABLE_PLAYER_SEASON) == 1
    number = (
        pl.struct("_time", "h", "bb", "so").rank("ordinal", descending=True).over(*STINT, _LEVEL)
    )
    is_namesake = pl.col("_is_generated") & ~pl.col("_is_game") & is_one_team & (number > 1)
    numbered = pl.format("{}:{}", "player_id", number)
    return rows.with_columns(player_id=pl.when(is_namesake).then(numbered).otherwise("player_id"))

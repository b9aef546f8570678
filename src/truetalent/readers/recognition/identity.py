"""Which rows are one player, and which of a player's rows count."""

from collections.abc import Callable

import polars as pl

from truetalent.errors import InputError
from truetalent.readers.parsing.source_table import abbreviate_list
from truetalent.readers.recognition.labels import MULTIPLE_TEAMS

_PLAYER_SEASON = ["_table", "player_id", "season"]
_STINT = [*_PLAYER_SEASON, "team"]
_NAME_KEY = (
    pl.col("name")
    .str.normalize("NFKD")
    .str.replace_all("[\u0300-\u036f.'’]", "")
    .str.normalize("NFC")
    .str.to_lowercase()
    .str.replace_all(r"[^\w]+", "-")
    .str.strip_chars("-")
    .replace("", "player")
)
_MAXIMUM_TEAMMATE_NAMESAKES = 3
_TIME = pl.col("_time").fill_null(0)
_IS_TOTAL = pl.col("team").str.contains(MULTIPLE_TEAMS).fill_null(False)


def identify_players(rows: pl.DataFrame) -> tuple[pl.DataFrame, list[str]]:
    """Give every row a `player_id` and count each plate appearance once; return the log too.

    `rows` holds all sources' batting, pitching and people rows, with `_table`, `_source`, `_row`
    and `_time` (playing time).
    """
    rows = _discard_local_identifiers(rows.with_columns(_key=_NAME_KEY))
    rows = rows.with_columns(_is_generated=pl.col("player_id").is_null())
    if rows["_is_generated"].any():
        rows = _update_repeated_rows(rows, "_key", _generate_identifiers)
        rows = rows.with_columns(pl.col("player_id").fill_null(pl.col("_key")))
    rows, log = _drop_repeated_totals(rows)
    if (rows.unique("_source")["_table"]).is_duplicated().any():
        rows, overlap_log = _merge_overlapping_sources(rows)
        log += overlap_log
    if rows["_is_generated"].any():
        _check_repeated_names(rows)
        rows = _update_repeated_rows(rows, "player_id", _separate_teammates)
    lines = rows.filter(pl.col("_table") != "people").select(
        *_PLAYER_SEASON, "name", "_key", "_is_generated"
    )
    split = lines.filter(pl.struct(_PLAYER_SEASON).is_duplicated())
    log += _describe_players(split, f"Merged {split.height:,} rows as the stints of")
    namesakes = (
        lines.filter("_is_generated")
        .filter(pl.col("_key").is_duplicated())
        .filter(pl.col("player_id").n_unique().over("_key") > 1)
    )
    return rows, log + _describe_players(namesakes, "Kept apart as namesakes:")


def _update_repeated_rows(
    rows: pl.DataFrame, key: str, update: Callable[[pl.DataFrame], pl.DataFrame]
) -> pl.DataFrame:
    """Take `player_id` from `update` where `key` repeats. Its windows are slow on unique rows."""
    indexes = rows[key].is_duplicated().arg_true()
    if indexes.is_empty():
        return rows
    return rows.with_columns(rows["player_id"].scatter(indexes, update(rows[indexes])["player_id"]))


def _describe_players(rows: pl.DataFrame, prefix: str) -> list[str]:
    names = rows.select(pl.coalesce("name", "player_id").unique(maintain_order=True)).to_series()
    return [f"{prefix} {abbreviate_list(names)}."] if len(names) else []


def _locate_row(row: dict[str, object]) -> str:
    return f"{row['_source_name']}, row {row['_row']}"


def _discard_local_identifiers(rows: pl.DataFrame) -> pl.DataFrame:
    """Ignore an "ID" that only numbers each file's or team's rows; else it must name one player."""
    named = rows.drop_nulls(["player_id", "_key"]).filter(pl.col("player_id").is_duplicated())
    name_counts = named.group_by("player_id").agg(pl.col("_key").n_unique())["_key"]
    if len(name_counts) > 2 and 2 * (name_counts > 1).sum() > len(name_counts):
        return rows.with_columns(player_id=pl.when(pl.col("_key").is_null()).then("player_id"))
    first_key = pl.col("_key").first().over(*_PLAYER_SEASON, "_source")
    for row in named.filter(pl.col("_key") != first_key).head(1).iter_rows(named=True):
        raise InputError(
            f"{_locate_row(row)}: the player_id {row['player_id']!r} of {row['name']!r} also "
            "belongs to another name. Give each player one identifier and one spelling."
        )
    return rows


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


def _drop_repeated_totals(rows: pl.DataFrame) -> tuple[pl.DataFrame, list[str]]:
    """Keep a player's stints if they add up to his total row, and else the total alone."""
    if not rows.select(_IS_TOTAL.any()).item():
        return rows, []
    total_time = pl.when(_IS_TOTAL).then(_TIME).max().over(_PLAYER_SEASON)
    stint_time = (_TIME * ~_IS_TOTAL).sum().over(_PLAYER_SEASON)
    has_stints = (~_IS_TOTAL).any().over(_PLAYER_SEASON)
    is_complete = has_stints & (stint_time >= total_time)
    # FanGraphs lists no stints beside "- - -", so a row of the same name is a namesake.
    is_namesake = (pl.col("_is_generated") & pl.col("team").str.contains(r"^\W") & has_stints) & (
        stint_time != total_time
    )
    rows = rows.with_columns(
        player_id=pl.when(is_namesake).then(pl.col("player_id") + ".multi").otherwise("player_id")
    )
    is_grand_total = _IS_TOTAL & (total_time == _TIME)
    is_kept = pl.when(total_time.is_null()).then(True).when(is_complete).then(~_IS_TOTAL)
    rows = rows.with_columns(_is_kept=is_kept.otherwise(is_grand_total))
    is_repeat = _IS_TOTAL & ~pl.struct(*_PLAYER_SEASON, "_source", "_is_kept").is_first_distinct()
    rows = rows.with_columns(_is_kept=pl.col("_is_kept") & ~is_repeat)
    dropped = rows.filter(~pl.col("_is_kept"))
    totals, stints = dropped.filter(_IS_TOTAL), dropped.filter(~_IS_TOTAL)
    return rows.filter("_is_kept"), [
        *_describe_players(totals, f"Dropped {totals.height} total rows that repeat the stints of"),
        *_describe_players(stints, f"Dropped {stints.height} stints included in the total row of"),
    ]


def _merge_overlapping_sources(rows: pl.DataFrame) -> tuple[pl.DataFrame, list[str]]:
    """Combine the columns of a stint that several sources describe."""
    # A source may list two stints with one team.
    rows = rows.with_columns(_stint=_TIME.rank("ordinal").over(*_STINT, "_source"))
    stint = [*_STINT, "_stint"]
    is_repeated = (pl.len().over(stint) > 1) & ~pl.col("_is_game").fill_null(False)
    differs = pl.col("_time", "h").drop_nulls().n_unique().over(stint) > 1
    rows = rows.with_columns(_is_repeated=is_repeated, _differs=pl.any_horizontal(differs))
    conflicts = rows.filter("_is_repeated", "_differs").sort(stint, maintain_order=True)
    # Two teams' rosters may share a few names; two seasons of one roster share most.
    smallest = rows.filter(pl.col("_table") != "people")["_source"].value_counts()["count"].sort()
    if conflicts.height and (
        conflicts.height > smallest[0] / 2 or not conflicts["_is_generated"].all()
    ):
        first, second = conflicts.head(2).iter_rows(named=True)
        raise InputError(
            f"{_locate_row(first)} and {_locate_row(second)} give different counts for "
            f"{first['name'] or first['player_id']!r} in one season. Label each file with its "
            "season, as in --data 2024=PATH, or remove one."
        )
    is_merged = pl.col("_is_repeated") & ~pl.col("_differs")
    repeated = rows.filter(is_merged)
    merged = repeated.group_by(stint).agg(pl.all().first(ignore_nulls=True))
    rows = pl.concat([rows.filter(~is_merged), merged.select(rows.columns)]).sort("_index")
    lines = merged.filter(pl.col("_table") != "people").sort("_index")
    return rows, _describe_players(lines, "Counted once although in several sources:")


def _check_repeated_names(rows: pl.DataFrame) -> None:
    """Raise if so many names repeat within a team and season that they cannot be namesakes."""
    named = rows.filter("_is_generated", ~pl.col("_is_game"))
    repeats = named.filter(~pl.struct(*_STINT, "_source").is_first_distinct())
    if repeats.height > max(_MAXIMUM_TEAMMATE_NAMESAKES, named.height / 3):
        row = repeats.row(0, named=True)
        raise InputError(
            f"{_locate_row(row)}: {row['name']!r} is one of {repeats.height:,} names that repeat "
            "within a team and season. Add a Season, Date or ID column that tells the rows apart."
        )


def _separate_teammates(rows: pl.DataFrame) -> pl.DataFrame:
    """Number same-named rows of one team and season, which cannot be stints."""
    # A traded player can return to a team, but then he has another team's row too.
    is_one_team = pl.col("team").n_unique().over(_PLAYER_SEASON) == 1
    number = pl.struct("_time", "h", "bb", "so").rank("ordinal", descending=True).over(_STINT)
    is_namesake = pl.col("_is_generated") & ~pl.col("_is_game") & is_one_team & (number > 1)
    numbered = pl.format("{}:{}", "player_id", number)
    return rows.with_columns(player_id=pl.when(is_namesake).then(numbered).otherwise("player_id"))

"""Which of a player's rows count: totals, stints, and stints that several sources repeat.

Functions take the rows of all sources, as `identity.identify_players` describes them.
"""

from collections.abc import Callable

import polars as pl

from truetalent.errors import InputError
from truetalent.providers.parsing.source_table import abbreviate_list
from truetalent.providers.recognition.labels import MULTIPLE_TEAMS

TABLE_PLAYER_SEASON = ["_table", "player_id", "season"]
STINT = [*TABLE_PLAYER_SEASON, "team"]
TIME = pl.col("_time").fill_null(0)
_IS_TOTAL = pl.col("_is_total")
_MINIMUM_RUNNING_STEPS = 10
# Plate appearances or outs.
_MAXIMUM_MONTH_TIME = 160


def count_stints_once(rows: pl.DataFrame) -> tuple[pl.DataFrame, list[str]]:
    """Return the rows that hold each plate appearance once, and the log."""
    _check_running_totals(rows)
    rows = _label_totals(rows)
    if rows.select("_source", "_table").unique()["_table"].is_unique().all():
        return _drop_repeated_totals(rows)
    rows, log = _drop_repeated_totals(_align_sources(rows))
    rows, overlap_log = _merge_overlapping_sources(rows)
    return rows, log + overlap_log


def update_repeated_rows(
    rows: pl.DataFrame, keys: list[str], name: str, update: Callable[[pl.DataFrame], pl.DataFrame]
) -> pl.DataFrame:
    """Take column `name` from `update` where `keys` repeat. Windows are slow on unique rows."""
    indexes = rows.select(keys).is_duplicated().arg_true()
    if indexes.is_empty():
        return rows
    return rows.with_columns(rows[name].scatter(indexes, update(rows[indexes])[name]))


def describe_players(rows: pl.DataFrame, prefix: str) -> list[str]:
    """Return a log entry that names the players of `rows`, if there are any."""
    names = rows.select(pl.coalesce("name", "player_id").unique(maintain_order=True)).to_series()
    return [f"{prefix} {abbreviate_list(names)}."] if len(names) else []


def locate_row(row: dict[str, object]) -> str:
    """Return the source and number of `row`, for a message."""
    return f"{row['_source_name']}, row {row['_row']}"


def _check_running_totals(rows: pl.DataFrame) -> None:
    """Raise if the dated rows are snapshots of the season so far, whose counts only grow."""
    player, game = [*TABLE_PLAYER_SEASON, "_source"], pl.col("_game")
    steps = (
        rows.filter(game.str.contains("[0-9]{2}"), game != pl.col("_source_name"))
        .select(
            "_source_name",
            "_row",
            TIME,
            _step=TIME.diff().over(player),
            _hits=pl.col("h").diff().over(player),
        )
        .drop_nulls("_step")
    )
    step, hits = pl.col("_step"), pl.col("_hits").fill_null(0)
    is_monotonic = ((step >= 0) & (hits >= 0)).all() | ((step <= 0) & (hits <= 0)).all()
    is_conclusive = (step != 0).sum() >= pl.when(TIME.max() > _MAXIMUM_MONTH_TIME).then(
        1
    ).otherwise(_MINIMUM_RUNNING_STEPS)
    if steps.select(is_monotonic & is_conclusive).item():
        raise InputError(
            f"{locate_row(steps.row(0, named=True))}: the counts only grow from date to date, so "
            "they are running totals. Keep each player's latest row."
        )


def _label_totals(rows: pl.DataFrame) -> pl.DataFrame:
    """Add `_is_total`: the team says so, or the row sums the player's other rows in its source."""
    group = [*TABLE_PLAYER_SEASON, "_source"]
    is_sum = pl.all_horizontal(
        2 * count == count.sum().over(group)
        for count in (TIME, pl.col("h", "bb", "so").fill_null(0))
    )
    # A stint can equal the other two by chance, but then it has a team of its own.
    has_own_team = pl.col("team").str.contains("^[^/,]+$") & (
        pl.col("team").n_unique().over(group) > 1
    )
    is_unlabelled_total = (
        is_sum
        & ((TIME > 0).sum().over(group) > 2)
        & ~has_own_team.fill_null(False)
        & ~pl.col("_is_game")
    )
    rows = rows.with_columns(_is_total=False)
    rows = update_repeated_rows(
        rows,
        group,
        "_is_total",
        lambda repeated: repeated.with_columns(_is_total=is_unlabelled_total),
    )
    is_total = _IS_TOTAL | pl.col("team").str.contains(MULTIPLE_TEAMS)
    return rows.with_columns(_is_total=is_total.fill_null(False))


def _align_sources(rows: pl.DataFrame) -> pl.DataFrame:
    """Reconcile sources that omit the team, spell it differently, or list no stints."""
    is_only_row = pl.len().over(*TABLE_PLAYER_SEASON, "_source") == 1
    rows = rows.with_columns(_is_only_row=is_only_row)
    team, is_only_row = pl.col("team"), pl.col("_is_only_row")
    has_stints = (~is_only_row).any().over(TABLE_PLAYER_SEASON)
    agrees = pl.all_horizontal(
        pl.col("_time", "h").drop_nulls().n_unique().over(TABLE_PLAYER_SEASON) <= 1
    )
    is_same_line = ~has_stints & (agrees | team.is_null())
    is_season_line = is_only_row & ~pl.col("_is_game").fill_null(True)
    stint_time = (TIME * ~is_only_row * ~_IS_TOTAL).sum().over(TABLE_PLAYER_SEASON)
    is_total = pl.when(has_stints).then(
        _IS_TOTAL | (is_season_line & (team.is_null() | (stint_time == TIME)))
    )
    return rows.with_columns(
        team=pl.when(is_same_line)
        .then(team.first(ignore_nulls=True).over(TABLE_PLAYER_SEASON))
        .otherwise(team),
        _is_total=is_total.otherwise(_IS_TOTAL & ~agrees),
    )


def _drop_repeated_totals(rows: pl.DataFrame) -> tuple[pl.DataFrame, list[str]]:
    """Keep a player's stints if they add up to his total row, and else the total alone."""
    if not rows.select(_IS_TOTAL.any()).item():
        return rows, []
    total_time = pl.when(_IS_TOTAL).then(TIME).max().over(TABLE_PLAYER_SEASON)
    stint_time = (TIME * ~_IS_TOTAL).sum().over(TABLE_PLAYER_SEASON)
    has_stints = (~_IS_TOTAL).any().over(TABLE_PLAYER_SEASON)
    is_complete = has_stints & (stint_time >= total_time)
    # FanGraphs lists no stints beside "- - -", so a row of the same name is a namesake.
    is_namesake = (pl.col("_is_generated") & pl.col("team").str.contains(r"^\W") & has_stints) & (
        stint_time != total_time
    )
    rows = rows.with_columns(
        player_id=pl.when(is_namesake).then(pl.col("player_id") + ".multi").otherwise("player_id")
    )
    is_grand_total = _IS_TOTAL & (total_time == TIME)
    is_kept = pl.when(total_time.is_null()).then(True).when(is_complete).then(~_IS_TOTAL)
    rows = rows.with_columns(_is_kept=is_kept.otherwise(is_grand_total))
    is_repeat = (
        _IS_TOTAL & ~pl.struct(*TABLE_PLAYER_SEASON, "_source", "_is_kept").is_first_distinct()
    )
    rows = rows.with_columns(_is_kept=pl.col("_is_kept") & ~is_repeat)
    dropped = rows.filter(~pl.col("_is_kept"))
    totals, stints = dropped.filter(_IS_TOTAL), dropped.filter(~_IS_TOTAL)
    return rows.filter("_is_kept"), [
        *describe_players(
            totals, f"Dropped the totals ({totals.height}) that repeat the stints of"
        ),
        *describe_players(
            stints, f"Dropped the stints ({stints.height}) included in the totals of"
        ),
    ]


def _merge_overlapping_sources(rows: pl.DataFrame) -> tuple[pl.DataFrame, list[str]]:
    """Combine the columns of a stint that several sources describe."""
    # A source may list two stints with one team.
    rows = rows.with_columns(_stint=TIME.rank("ordinal").over(*STINT, "_game", "_source"))
    stint = [*STINT, "_game", "_stint"]
    is_repeated = pl.len().over(stint) > 1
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
            f"{locate_row(first)} and {locate_row(second)} give different counts for "
            f"{first['name'] or first['player_id']!r} in one season. Label each file with its "
            'season, as in `data="2024=PATH"`, or remove one.'
        )
    is_merged = pl.col("_is_repeated") & ~pl.col("_differs")
    repeated = rows.filter(is_merged)
    merged = repeated.group_by(stint).agg(pl.all().first(ignore_nulls=True))
    rows = pl.concat([rows.filter(~is_merged), merged.select(rows.columns)]).sort("_index")
    lines = merged.filter(pl.col("_table") != "people").sort("_index")
    return rows, describe_players(lines, "Counted once although in several sources:")

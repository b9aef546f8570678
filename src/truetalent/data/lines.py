"""The one builder of player-seasons: stints selected, merged, flagged and identified."""

from collections.abc import Collection, Sequence

import polars as pl

from truetalent.data.dataset import Dataset
from truetalent.data.schema import EXTERNAL_IDENTIFIERS, FIELD_POSITIONS, PLAYER_SEASON, SCHEMAS
from truetalent.roles import COUNTS, OPTIONAL_COUNTS, PLAYING_TIME

type Seasons = Collection[int | None] | None

LINE_KEYS = [*PLAYER_SEASON, "league_group"]
# A file's other columns get this prefix, which no computed column has.
USER_PREFIX = "user:"

MAIN_GROUP = "main"
MAJOR_LEAGUES = ("AL", "NL", "NA", "AA", "UA", "PL")
# Contemporaries of the AL and NL with other schedules and run environments.
SEPARATE_LEAGUES = (
    *("FL", "NNL", "NN2", "NAL", "ECL", "ANL", "EWL", "NSL"),
    *("IND", "WES", "EAS", "NAC", "INT"),
)
# A later league may reuse one of those codes.
_LAST_SEPARATE_SEASON = 1948
# A position player with 20 innings or 2 starts is a two-way player, in both populations.
_TWO_WAY_OUTS, _TWO_WAY_STARTS = 60, 2
# So is a pitcher with this share of the plate appearances of the season's leader.
_REGULAR_SHARE = 0.5


def match_seasons(seasons: Seasons) -> pl.Expr:
    """Match rows of `seasons`, which may include the null season. None matches every row."""
    if seasons is None:
        return pl.lit(True)
    years = {season for season in seasons if season is not None}
    # A comparison is several times faster than a lookup.
    if years and len(years) == len(seasons) == max(years) - min(years) + 1:
        return pl.col("season").is_between(min(years), max(years)).fill_null(False)
    return pl.col("season").is_in(
        pl.Series(list(seasons), dtype=pl.Int64).implode(), nulls_equal=True
    )


def select_stints(dataset: Dataset, table_name: str, seasons: Seasons = None) -> pl.DataFrame:
    """Return a table's rows for `seasons`, with the `league_group` that shares their baseline.

    Batting has `reported_woba`, which is null unless a file gives its own wOBA.
    """
    table, schema = dataset.get_table(table_name), SCHEMAS[table_name]
    is_early = (pl.col("season") <= _LAST_SEPARATE_SEASON).fill_null(True)
    is_separate = pl.col("league").is_in(SEPARATE_LEAGUES) & is_early
    columns = {"league_group": pl.when(is_separate).then("league").otherwise(pl.lit(MAIN_GROUP))}
    if table_name == "batting":
        reported = pl.col("reported_woba") if "reported_woba" in table else pl.lit(None)
        columns["reported_woba"] = reported.cast(pl.Float64, strict=False)
    return table.filter(match_seasons(seasons)).select(
        *schema, pl.exclude(*schema).name.prefix(USER_PREFIX), **columns
    )


def sum_recorded_rows(column: pl.Expr) -> pl.Expr:
    """Aggregate the sum of `column`; null if every value is null."""
    return pl.when(column.count() > 0).then(column.sum())


def join_distinct(column: pl.Expr) -> pl.Expr:
    """Aggregate team or league codes, which may be joined already, as "BOS/LAN"."""
    codes = column.drop_nulls().str.join("/").str.split("/").list.unique(maintain_order=True)
    return pl.when(column.count() > 0).then(codes.list.join("/"))


def compute_weighted_mean(value: pl.Expr, weight: pl.Expr) -> pl.Expr:
    """Aggregate the rows where `value` is recorded; null if they have no weight."""
    return ((value * weight).sum() / (value.is_not_null() * weight).sum()).fill_nan(None)


def compute_rate(count: pl.Expr, exposure: pl.Expr) -> pl.Expr:
    """Aggregate `count` per `exposure` over the rows that record both; null without exposure."""
    total = (exposure * count.is_not_null()).sum()
    return pl.when(total > 0).then((count * exposure.is_not_null()).sum() / total)


def join_left(rows: pl.DataFrame, other: pl.DataFrame, keys: Sequence[str]) -> pl.DataFrame:
    """Add the columns of `other` to `rows`, in their order. The null season matches itself."""
    return rows.join(other, on=keys, how="left", nulls_equal=True, maintain_order="left")


def merge_stints(stints: pl.DataFrame, role: str) -> pl.DataFrame:
    """Sum stints into one line per player, season and league group."""
    is_split = pl.len().over(LINE_KEYS) > 1
    stints = stints.with_row_index("_index").with_columns(_is_split=is_split)
    weight = pl.col(PLAYING_TIME[role]).fill_null(0)
    aggregates = []
    for name, dtype in stints.drop(LINE_KEYS).schema.items():
        column = pl.col(name)
        merged: pl.Expr
        if name in OPTIONAL_COUNTS:
            merged = sum_recorded_rows(column)
        elif name in COUNTS[role]:
            # A partial sum would count an unrecorded stint as zero.
            is_complete = ~(column.is_null() & (weight > 0)).any() & (column.count() > 0)
            merged = pl.when(is_complete).then(column.sum())
        elif name in ("team", "league"):
            merged = join_distinct(column)
        elif name not in SCHEMAS[role] and dtype.is_float():
            # Extra numeric columns are rates, such as xwOBA or a park factor.
            merged = compute_weighted_mean(column, weight).fill_null(column.mean())
        else:
            merged = column.first(ignore_nulls=True)
        aggregates.append(merged.alias(name))
    # Nine lines in ten have one stint and skip the aggregation.
    split = stints.filter("_is_split").group_by(LINE_KEYS).agg(aggregates)
    single = stints.filter(~pl.col("_is_split"))
    merged_lines = pl.concat([single, split.select(stints.columns)], how="vertical_relaxed")
    return merged_lines.sort("_index").drop("_index", "_is_split")


def add_role_flags(dataset: Dataset, lines: pl.DataFrame, role: str) -> pl.DataFrame:
    """Add `is_batter` (pitched in at most half his games) and `is_in_role`.

    A two-way player is in both roles. The flags describe the player's whole season, so `lines` may
    also be stints.
    """
    is_selected = match_seasons(lines["season"].unique().to_list())
    games = sum_recorded_rows(pl.col("g"))
    is_two_way = (pl.sum("outs") >= _TWO_WAY_OUTS) | (pl.sum("gs") >= _TWO_WAY_STARTS)
    totals: dict[str, dict[str, pl.Expr]] = {
        "pitching": {"_games_pitched": games, "_is_two_way": is_two_way},
        "batting": {"_games": games, "_pa": pl.sum("pa")},
    }
    flagged = lines.lazy()
    for table_name, columns in totals.items():
        table = dataset.get_table(table_name).lazy().filter(is_selected)
        table = table.group_by(PLAYER_SEASON).agg(**columns)
        if table_name == "batting":
            is_regular = pl.col("_pa") > _REGULAR_SHARE * pl.max("_pa").over("season")
            table = table.with_columns(_is_regular=is_regular).drop("_pa")
        flagged = flagged.join(
            table,
            on=PLAYER_SEASON,
            how="left",
            nulls_equal=True,
            maintain_order="left",
        )
    is_batter = pl.coalesce(
        2 * pl.col("_games_pitched") <= pl.col("_games"),
        pl.col("position") != "P",
        pl.lit(role == "batting"),
    )
    is_pitcher = ~is_batter | pl.col("_is_two_way").fill_null(False)
    is_in_role = (
        is_batter | pl.col("_is_regular").fill_null(False) if role == "batting" else is_pitcher
    )
    return (
        flagged.with_columns(is_batter=is_batter, is_in_role=is_in_role)
        .drop("_games", "_games_pitched", "_is_two_way", "_is_regular")
        .collect()
    )


def compute_birth_season(year: pl.Expr, month: pl.Expr) -> pl.Expr:
    """Return the season in which a player's age, which is taken on June 30, is 0."""
    return year + (month > 6).fill_null(False)


def _add_identity(dataset: Dataset, lines: pl.DataFrame) -> pl.DataFrame:
    """Fill `name`, `age` (on June 30) and primary `position` in flagged lines; add identifiers."""
    people = dataset.get_table("people").select(
        "player_id", *EXTERNAL_IDENTIFIERS, "birth_year", "birth_month", _name="name"
    )
    game_columns = [f"g_{position.lower()}" for position in FIELD_POSITIONS]
    most_games = pl.max_horizontal(game_columns)
    positions = (
        dataset.get_table("appearances")
        .filter(match_seasons(lines["season"].unique().to_list()))
        .group_by(PLAYER_SEASON)
        .agg(pl.col(game_columns).sum())
        .filter(most_games > 0)
        .select(
            *PLAYER_SEASON,
            _position=pl.coalesce(
                pl.when(pl.col(column) == most_games).then(pl.lit(position))
                for position, column in zip(FIELD_POSITIONS, game_columns, strict=True)
            ),
        )
    )
    birth_season = compute_birth_season(pl.col("birth_year"), pl.col("birth_month"))
    return (
        lines.join(people, on="player_id", how="left", maintain_order="left")
        .join(positions, on=PLAYER_SEASON, how="left", maintain_order="left")
        .with_columns(
            name=pl.coalesce("name", "_name", "player_id"),
            age=pl.coalesce("age", pl.col("season") - birth_season),
            position=pl.when("is_batter")
            .then(pl.coalesce("position", "_position"))
            .otherwise(pl.lit("P")),
        )
        .drop("_name", "_position", "birth_year", "birth_month")
    )


def build_lines(dataset: Dataset, stints: pl.DataFrame, role: str) -> pl.DataFrame:
    """Merge, flag and identify `stints`."""
    return _add_identity(dataset, add_role_flags(dataset, merge_stints(stints, role), role))

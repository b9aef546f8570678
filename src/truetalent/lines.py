"""Player-season lines: stints selected by season and league, merged, and described."""

from collections.abc import Collection

import polars as pl

from truetalent.schema import COUNTS, FIELD_POSITIONS, PLAYING_TIME, SCHEMAS, Dataset

type Seasons = Collection[int | None] | None

MAIN_GROUP = "main"
MAJOR_LEAGUES = ("AL", "NL", "NA", "AA", "UA", "PL")
# Contemporaries of the AL and NL with other schedules and run environments.
SEPARATE_LEAGUES = (
    *("FL", "NNL", "NN2", "NAL", "ECL", "ANL", "EWL", "NSL"),
    *("IND", "WES", "EAS", "NAC", "INT"),
)
# A later league may reuse one of those codes.
_LAST_SEPARATE_SEASON = 1948
# Stat definitions omit these where they are unrecorded.
OPTIONAL_COUNTS = ("hbp", "sf", "sh", "ibb")
# A position player with 20 innings or 2 starts is a two-way player, in both populations.
_TWO_WAY_OUTS, _TWO_WAY_STARTS = 60, 2
PLAYER_SEASON = ["player_id", "season"]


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
    """Return a table's rows for `seasons`, with the `league_group` that shares their baseline."""
    is_early = pl.col("season") <= _LAST_SEPARATE_SEASON
    return (
        dataset.get_table(table_name)
        .filter(match_seasons(seasons))
        .with_columns(
            league_group=pl.when(
                pl.col("league").is_in(SEPARATE_LEAGUES) & is_early.fill_null(True)
            )
            .then("league")
            .otherwise(pl.lit(MAIN_GROUP))
        )
    )


def match_leagues(leagues: Collection[str] | None) -> pl.Expr:
    """Match stints of `leagues`, in any letter case. None matches the main league group."""
    if leagues is None:
        return pl.col("league_group") == MAIN_GROUP
    return pl.col("league").str.to_uppercase().is_in([league.upper() for league in leagues])


def merge_stints(stints: pl.DataFrame, role: str) -> pl.DataFrame:
    """Sum stints into one line per player and season; `team` joins the teams with "/"."""
    is_split = pl.len().over(PLAYER_SEASON) > 1
    stints = stints.with_row_index("_index").with_columns(_is_split=is_split)
    weight = pl.col(PLAYING_TIME[role]).fill_null(0)
    aggregates = []
    for name, dtype in stints.drop(PLAYER_SEASON).schema.items():
        column = pl.col(name)
        merged: pl.Expr
        if name in OPTIONAL_COUNTS:
            merged = pl.when(column.count() > 0).then(column.sum())
        elif name in COUNTS[role]:
            # A partial sum would count an unrecorded stint as zero.
            is_complete = ~(column.is_null() & (weight > 0)).any() & (column.count() > 0)
            merged = pl.when(is_complete).then(column.sum())
        elif name in ("team", "league"):
            joined = column.drop_nulls().unique(maintain_order=True).str.join("/")
            merged = pl.when(column.count() > 0).then(joined)
        elif name == "league_group":
            merged = column.get(weight.arg_max())
        elif name not in SCHEMAS[role] and dtype.is_float():
            # Extra numeric columns are rates, such as xwOBA or a park factor.
            mean = (column * weight).sum() / (column.is_not_null() * weight).sum()
            merged = mean.fill_nan(column.mean())
        else:
            merged = column.first(ignore_nulls=True)
        aggregates.append(merged.alias(name))
    # Nine lines in ten have one stint and skip the aggregation.
    split = stints.filter("_is_split").group_by(PLAYER_SEASON).agg(aggregates)
    single = stints.filter(~pl.col("_is_split"))
    merged_lines = pl.concat([single, split.select(stints.columns)], how="vertical_relaxed")
    return merged_lines.sort("_index").drop("_index", "_is_split")


def add_role_flags(dataset: Dataset, lines: pl.DataFrame, role: str) -> pl.DataFrame:
    """Add `is_batter` (pitched in at most half his games) and `is_pitcher`. Some are both.

    The flags describe the player's whole season, so `lines` may also be stints.
    """
    is_selected = match_seasons(lines["season"].unique().to_list())
    games = pl.when(pl.col("g").count() > 0).then(pl.sum("g"))
    is_two_way = (pl.sum("outs") >= _TWO_WAY_OUTS) | (pl.sum("gs") >= _TWO_WAY_STARTS)
    totals: dict[str, dict[str, pl.Expr]] = {
        "pitching": {"_games_pitched": games, "_is_two_way": is_two_way},
        "batting": {"_games": games},
    }
    flagged = lines.lazy()
    for table_name, columns in totals.items():
        table = dataset.get_table(table_name).lazy().filter(is_selected)
        flagged = flagged.join(
            table.group_by(PLAYER_SEASON).agg(**columns),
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
    return (
        flagged.with_columns(is_batter=is_batter, is_pitcher=is_pitcher)
        .drop("_games", "_games_pitched", "_is_two_way")
        .collect()
    )


def describe_players(dataset: Dataset, lines: pl.DataFrame) -> pl.DataFrame:
    """Fill `name`, `age` (on June 30) and primary `position` in flagged lines; add identifiers."""
    people = dataset.get_table("people").select(
        "player_id", "bbref_id", "retro_id", "birth_year", "birth_month", _name="name"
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
    is_born_late = (pl.col("birth_month") > 6).fill_null(False)
    return (
        lines.join(people, on="player_id", how="left", maintain_order="left")
        .join(positions, on=PLAYER_SEASON, how="left", maintain_order="left")
        .with_columns(
            name=pl.coalesce("name", "_name", "player_id"),
            age=pl.coalesce("age", pl.col("season") - pl.col("birth_year") - is_born_late),
            position=pl.when("is_batter")
            .then(pl.coalesce("position", "_position"))
            .otherwise(pl.lit("P")),
        )
        .drop("_name", "_position", "birth_year", "birth_month")
    )


def build_lines(dataset: Dataset, stints: pl.DataFrame, role: str) -> pl.DataFrame:
    """Merge, flag and describe `stints`."""
    return describe_players(dataset, add_role_flags(dataset, merge_stints(stints, role), role))


def match_role(role: str) -> pl.Expr:
    """Match the flagged lines that belong to the role's population."""
    return pl.col("is_batter" if role == "batting" else "is_pitcher")

"""The comma-separated records that Retrosheet's event, box score and roster files share."""

from collections.abc import Collection

import polars as pl

GAME_SIDE = ["game_id", "side"]


def read_records(content: bytes) -> pl.DataFrame:
    """Return each line as `record`, with the `game_id` of the last `id` record before it."""
    lines = pl.Series("record", content.decode("latin-1").splitlines(), pl.String)
    record = pl.col("record").str
    game_id = pl.when(record.starts_with("id,")).then(record.slice(3)).forward_fill()
    return lines.to_frame().with_columns(game_id=game_id)


def select_records(
    records: pl.DataFrame, prefix: str, header: str, text_fields: Collection[str] = ()
) -> pl.DataFrame:
    """Split the records that start with `prefix` into the fields of `header`, skipping "_".

    Fields are integers, null where Retrosheet has -1 or a blank, except `text_fields` and "*_id".
    """
    names = header.split()
    # A quoted name may contain a comma.
    text = pl.col("record").str.slice(len(prefix)).str.replace(r'"[^"]*"', "")
    rows = (
        records.filter(pl.col("record").str.starts_with(prefix))
        .select("game_id", fields=text.str.split_exact(",", len(names) - 1))
        .unnest("fields")
    )
    columns = {}
    for index, name in enumerate(names):
        field = pl.col(f"field_{index}")
        is_text = name in text_fields or name.endswith("_id")
        columns[name] = field if is_text else field.cast(pl.Int64, strict=False).replace(-1, None)
    columns.pop("_", None)
    return rows.select("game_id", **columns)


def read_games(records: pl.DataFrame) -> pl.DataFrame:
    """Return two rows per regular-season game, by `side`: 0 for the visitors and 1 for the hosts.

    `wp`, `lp` and `save` are the pitchers of record.
    """
    keys = ("visteam", "hometeam", "site", "date", "gametype", "wp", "lp", "save")
    games = (
        select_records(records, "info,", "key value", ("key", "value"))
        .filter(pl.col("key").is_in(keys))
        .group_by("game_id", maintain_order=True)
        .agg(pl.col("value").filter(pl.col("key") == key).last().alias(key) for key in keys)
        # A tiebreaker, which counts in the regular season, has the type "playoff".
        .filter(pl.col("gametype").fill_null("regular").is_in(["regular", "playoff"]))
        .with_columns(pl.col("date").str.to_date("%Y/%m/%d"))
    )
    return games.join(pl.DataFrame({"side": [0, 1]}), how="cross", maintain_order="left").select(
        *(*GAME_SIDE, "date", "site", "wp", "lp", "save"),
        season=pl.col("date").dt.year().cast(pl.Int64),
        team=pl.when(side=0).then("visteam").otherwise("hometeam"),
    )

"""The Chadwick Baseball Bureau's register of people and their identifiers."""

import polars as pl

REGISTER_PATHS = tuple(f"data/people-{digit:x}.csv" for digit in range(16))
_IDENTIFIERS = {f"key_{site}": f"{site}_id" for site in ("retro", "bbref", "mlbam", "fangraphs")}
_FACTS = ("name_first", "name_last", "name_given", "birth_year", "birth_month")


def parse_register(content: bytes) -> pl.DataFrame:
    """Return the major-leaguers of one of the register's files, in the columns of `people`."""
    if not content.endswith(b"\n"):
        raise ValueError("its last line is truncated")
    return (
        pl.read_csv(content, columns=[*_IDENTIFIERS, *_FACTS], infer_schema=False)
        .filter(pl.any_horizontal(pl.col("key_retro", "key_bbref").is_not_null()))
        .select(
            *(pl.col(key).alias(name) for key, name in _IDENTIFIERS.items()),
            pl.col("birth_year", "birth_month").cast(pl.Int64, strict=False),
            name=pl.concat_str("name_first", "name_last", separator=" ", ignore_nulls=True),
            given_name="name_given",
        )
    )

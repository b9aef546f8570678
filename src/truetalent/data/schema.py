"""The tables that every source becomes. A null count is unrecorded, never zero."""

import re
from collections.abc import Mapping

import polars as pl

from truetalent.roles import COUNTS

type Schema = Mapping[str, type[pl.DataType]]


def _declare_integers(names: str) -> Schema:
    return dict.fromkeys(names.split(), pl.Int64)


def _declare_strings(names: str) -> Schema:
    return dict.fromkeys(names.split(), pl.String)


PLAYER_SEASON = ["player_id", "season"]
TEAM_SEASON = ["season", "team"]
IDENTITY_COLUMNS = ("player_id", "name", "season", "team")
EXTERNAL_IDENTIFIERS = ("bbref_id", "retro_id", "mlbam_id", "fangraphs_id")
_DOWNLOADED_COLUMN_GROUPS = (
    "(mlbam|fangraphs)_id",
    "(ground|batted)_balls|swinging_strikes|pitch_count|(gb|swstr)_pct(_lower|_upper)?",
)

_COUNTS = {role: dict.fromkeys(names, pl.Int64) for role, names in COUNTS.items()}
_STINT: Schema = {"player_id": pl.String, "season": pl.Int64, **_declare_strings("team league")}
# `name`, `age` and `position` are null in a stint where `people` and `appearances` hold them.
_LINE: Schema = {**_STINT, "name": pl.String, "age": pl.Int64, "position": pl.String}
FIELD_POSITIONS = ("C", "1B", "2B", "3B", "SS", "LF", "CF", "RF", "DH")

SCHEMAS: Mapping[str, Schema] = {
    "batting": {**_LINE, **_COUNTS["batting"]},
    "pitching": {**_LINE, **_COUNTS["pitching"], "gf": pl.Int64},
    "batting_postseason": {**_STINT, **_COUNTS["batting"]},
    "pitching_postseason": {**_STINT, **_COUNTS["pitching"]},
    # Downloaded counts of contact and pitches follow these columns.
    "batting_plays": _STINT,
    "pitching_plays": _STINT,
    "people": {
        **_declare_strings("player_id name given_name bats throws birth_country"),
        **dict.fromkeys(EXTERNAL_IDENTIFIERS, pl.String),
        **_declare_integers("birth_year birth_month height weight"),
    },
    "teams": {
        "season": pl.Int64,
        **_declare_strings("team league name franchise park bbref_team retro_team"),
        **_declare_integers("g wins losses home_wins home_losses road_wins road_losses"),
        **dict.fromkeys(["runs", "runs_allowed"], pl.Float64),
        # As published. They average later seasons too, so no forecast may use them.
        **_declare_integers("published_batting_park_factor published_pitching_park_factor"),
    },
    "appearances": {
        **_STINT,
        **_declare_integers("g gs g_c g_1b g_2b g_3b g_ss g_lf g_cf g_rf g_dh"),
    },
    "fielding": {
        **_STINT,
        "position": pl.String,
        **_declare_integers("g gs outs po a e dp pb sb cs"),
    },
    "outfield": {**_STINT, "position": pl.String, **_declare_integers("g gs outs po a e dp")},
    "salaries": {**_STINT, "salary": pl.Float64},
    "awards": {**_declare_strings("player_id award"), "season": pl.Int64},
    "college": {**_declare_strings("player_id school"), "season": pl.Int64},
}


def drop_undownloaded_columns(frame: pl.DataFrame) -> pl.DataFrame:
    """Drop each group of columns that needs a download, if `frame` has none of its values."""
    for pattern in _DOWNLOADED_COLUMN_GROUPS:
        names = [name for name in frame.columns if re.fullmatch(pattern, name)]
        if names and not any(frame[name].count() for name in names):
            frame = frame.drop(names)
    return frame


def conform_table(frame: pl.DataFrame, table_name: str) -> pl.DataFrame:
    """Cast `frame` to the table's schema. Absent columns become null and extra ones follow."""
    schema = SCHEMAS[table_name]
    absent = (pl.lit(None).alias(name) for name in schema if name not in frame.columns)
    return frame.with_columns(absent).select(
        *(pl.col(name).cast(dtype) for name, dtype in schema.items()), pl.exclude(*schema)
    )

"""The tables that every source becomes. A null count is unrecorded, never zero."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from threading import Lock

import polars as pl

type Schema = Mapping[str, type[pl.DataType]]


def _declare_integers(names: str) -> Schema:
    return dict.fromkeys(names.split(), pl.Int64)


def _declare_strings(names: str) -> Schema:
    return dict.fromkeys(names.split(), pl.String)


COUNTS: Mapping[str, Schema] = {
    "batting": _declare_integers(
        "g pa ab r h doubles triples hr rbi sb cs bb so ibb hbp sh sf gidp"
    ),
    "pitching": _declare_integers("g gs w l sv outs bf h r er hr bb so ibb hbp sh sf gidp"),
}
PLAYING_TIME = {"batting": "pa", "pitching": "outs"}

_STINT: Schema = {"player_id": pl.String, "season": pl.Int64, **_declare_strings("team league")}
# `name`, `age` and `position` are null in a stint where `people` and `appearances` hold them.
_LINE: Schema = {**_STINT, "name": pl.String, "age": pl.Int64, "position": pl.String}
FIELD_POSITIONS = ("C", "1B", "2B", "3B", "SS", "LF", "CF", "RF", "DH")

SCHEMAS: Mapping[str, Schema] = {
    "batting": {**_LINE, **COUNTS["batting"]},
    "pitching": {**_LINE, **COUNTS["pitching"]},
    "batting_postseason": {**_STINT, **COUNTS["batting"]},
    "pitching_postseason": {**_STINT, **COUNTS["pitching"]},
    "people": {
        **_declare_strings("player_id name given_name bbref_id retro_id bats throws birth_country"),
        **_declare_integers("birth_year birth_month height weight"),
    },
    "teams": {
        "season": pl.Int64,
        **_declare_strings("team league name franchise park bbref_team"),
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


def conform_table(frame: pl.DataFrame, table_name: str) -> pl.DataFrame:
    """Cast `frame` to the table's schema. Absent columns become null and extra ones follow."""
    schema = SCHEMAS[table_name]
    absent = (pl.lit(None).alias(name) for name in schema if name not in frame.columns)
    return frame.with_columns(absent).select(
        *(pl.col(name).cast(dtype) for name, dtype in schema.items()), pl.exclude(*schema)
    )


@dataclass(frozen=True, eq=False)
class Dataset:
    """Conformed tables from one source, each loaded on first use.

    `batting` and `pitching` have one row per stint. `reading_log` says what the reader
    recognized, merged and dropped; `notes` are the caveats that every result repeats.
    `season_in_progress` is a partial season, which may cover only some of the league's players.
    """

    source: str
    loaders: Mapping[str, Callable[[], pl.DataFrame]] = field(repr=False)
    paths: tuple[Path, ...] = ()
    reading_log: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()
    season_in_progress: int | None = None
    _tables: dict[str, pl.DataFrame] = field(default_factory=dict, init=False, repr=False)
    _locks: dict[str, Lock] = field(default_factory=dict, init=False, repr=False)

    def has_table(self, table_name: str) -> bool:
        """Return whether the source provides the table, without loading it."""
        return table_name in self.loaders

    def get_table(self, table_name: str) -> pl.DataFrame:
        """Return the table, with no rows if the source does not provide it."""
        if table_name not in self.loaders:
            return pl.DataFrame(schema=SCHEMAS[table_name])
        with self._locks.setdefault(table_name, Lock()):
            if table_name not in self._tables:
                self._tables[table_name] = conform_table(self.loaders[table_name](), table_name)
        return self._tables[table_name]

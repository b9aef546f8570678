"""Other systems' projections, as one playing time and one rate for each player."""

from collections.abc import Mapping
from pathlib import Path

import polars as pl

from truetalent.errors import InputError
from truetalent.readers.arguments import ColumnMap, Sources, label_sources
from truetalent.readers.parsing.source_table import Table
from truetalent.readers.recognition.aliases import normalize_header
from truetalent.readers.recognition.combination import read_source_tables
from truetalent.readers.recognition.counts import read_outs, read_rates
from truetalent.readers.recognition.fields import read_identity
from truetalent.readers.recognition.layouts import (
    Layout,
    describe_missing_columns,
    parse_column_map,
    recognize_layouts,
)
from truetalent.readers.recognition.rows import drop_non_data_rows
from truetalent.schema import COUNTS

_COLUMNS = ("system", "role", "season", "player_id", "name", "team", "playing_time", "rate")
_SCORED_LAYOUT = {"playingtime", "rate", "role"}
_BATTING_WEIGHTS = {
    "bb": 0.69, "hbp": 0.72, "singles": 0.88, "doubles": 1.25, "triples": 1.58, "hr": 2.03,
}  # fmt: skip
_PITCHING_WEIGHTS = {"hr": 13.0, "bb": 3.0, "so": -2.0}


def read_projections(
    source: Sources, *, column: ColumnMap = None, encoding: str | None = None
) -> pl.DataFrame:
    """Return system, role, season, player_id, name, team, playing_time and rate.

    `playing_time` is PA or innings. `rate` is wOBA with fixed weights over AB + BB + HBP, or
    (13 HR + 3 BB - 2 SO) / IP. `season` is null without a column or label, and `player_id` is the
    file's own identifier, if any. Rows with no rate are left out.
    """
    column_map = parse_column_map(column)
    frames = []
    for season, item in label_sources(source):
        system = item.stem if isinstance(item, Path) else "projections"
        tables = read_source_tables(item, column_map, encoding)
        found = [f for table in tables for f in _read_table(table, column_map, season, system)]
        if not found:
            raise InputError(describe_missing_columns(tables[0], column_map))
        frames += found
    if not frames:
        raise InputError("projections is empty. Give a path or a frame.")
    return pl.concat(frames).filter(pl.col("rate").is_finite())


def _read_table(
    table: Table, column_map: Mapping[str, str], season: int | None, system: str
) -> list[pl.DataFrame]:
    indexes = {normalize_header(header): index for index, header in enumerate(table.headers)}
    if indexes.keys() >= _SCORED_LAYOUT:
        fields = {"player_id": "playerid", "season": "season", "name": "name", "team": "team"}
        layout = {field: indexes[key] for field, key in fields.items() if key in indexes}
        roles = table.get_text(indexes["role"]).str.to_lowercase()
        is_invalid = ~roles.is_in(list(COUNTS)).fill_null(False)
        table.check_cells(indexes["role"], is_invalid, "is not a role. Write batting or pitching")
        frames = [
            read_identity(table, layout, season).with_columns(
                role=roles,
                playing_time=table.parse_numbers(indexes["playingtime"]),
                rate=table.parse_numbers(indexes["rate"]),
            )
        ]
    else:
        layouts = recognize_layouts(table, column_map, None)
        if not (layouts := {role: layouts[role] for role in COUNTS if role in layouts}):
            return []
        table = drop_non_data_rows(table, layouts.values())
        frames = [
            read_identity(table, layout, season)
            .hstack(_compute_rates(table, layout, role))
            .with_columns(role=pl.lit(role))
            for role, layout in layouts.items()
        ]
    systems = table.get_text(indexes["system"]).fill_null(system) if "system" in indexes else None
    return [
        frame.with_columns(system=pl.lit(system) if systems is None else systems).select(_COLUMNS)
        for frame in frames
    ]


def _compute_rates(table: Table, layout: Layout, role: str) -> pl.DataFrame:
    """Return `playing_time` and `rate` from fractional counts."""
    counts = {}
    for field in layout.keys() & {*COUNTS[role], "singles", "doubles", "triples"}:
        counts[field] = table.parse_numbers(layout[field])
        table.check_cells(layout[field], counts[field] < 0, "is negative. Correct the cell")
    if "innings" in layout:
        counts.setdefault("outs", read_outs(table, layout["innings"], is_projection=True))
    for field, rate in read_rates(table, layout).items():
        if field.endswith("_per_nine") and "outs" in counts:
            counts.setdefault(field.removesuffix("_per_nine"), rate * counts["outs"] / 27)
    required = ("ab", "h", "doubles", "triples", "hr", "bb") if role == "batting" else (
        "outs", *_PITCHING_WEIGHTS
    )  # fmt: skip
    if missing := [name for name in required if name not in counts]:
        raise InputError(
            f"{table.source} lacks the projected {', '.join(missing)}. Export the standard "
            f"columns, or map one with --column {missing[0]}=HEADER."
        )
    if role == "pitching":
        weights, playing_time = _PITCHING_WEIGHTS, counts["outs"] / 3
        trials = playing_time
    else:
        counts["hbp"] = counts.get("hbp", 0 * counts["ab"]).fill_null(0)
        counts["singles"] = counts["h"] - counts["doubles"] - counts["triples"] - counts["hr"]
        weights, trials = _BATTING_WEIGHTS, counts["ab"] + counts["bb"] + counts["hbp"]
        playing_time = counts.get("pa", trials)
    points = sum(weight * counts[name] for name, weight in weights.items())
    return pl.DataFrame({"playing_time": playing_time, "rate": points / trials})

"""Other systems' projections, as one playing time and one rate for each player."""

from collections.abc import Mapping
from pathlib import Path

import polars as pl

from truetalent.errors import InputError
from truetalent.providers.arguments import ColumnMap, Sources, label_sources
from truetalent.providers.parsing.source_table import SourceTable
from truetalent.providers.recognition.aliases import normalize_header
from truetalent.providers.recognition.combination import read_source_tables
from truetalent.providers.recognition.count_columns import read_outs, read_rates
from truetalent.providers.recognition.fields import read_identity
from truetalent.providers.recognition.layouts import (
    Layout,
    describe_missing_columns,
    parse_column_map,
    recognize_layouts,
)
from truetalent.providers.recognition.summary_rows import drop_non_data_rows
from truetalent.roles import COUNTS, TRIAL_COUNT
from truetalent.stats.columns import build_column
from truetalent.stats.formulas import SCORED_RATES, WOBA_COUNTS

_SCORED_LAYOUT = {"playingtime", "rate", "role"}
BLENDED_RATES = ("reported_avg", "reported_obp", "reported_slg", "reported_whip")
_DERIVED_COUNTS = {f"{name}_per_nine": name for name in ("so", "bb", "hr", "h")} | {
    "reported_era": "er",
    "reported_k_pct": "so",
    "reported_bb_pct": "bb",
    "reported_hr_pct": "hr",
}


def read_projections(
    source: Sources, *, column: ColumnMap = None, encoding: str | None = None
) -> pl.DataFrame:
    """Return each row's identity, with `system`, `role`, `playing_time` and `rate`.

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
        raise InputError("`projections` is empty. Give a path or a frame.")
    return pl.concat(frames, how="diagonal").filter(pl.col("rate").is_finite())


def _read_table(
    table: SourceTable, column_map: Mapping[str, str], season: int | None, system: str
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
        frame.with_columns(system=pl.lit(system) if systems is None else systems)
        for frame in frames
    ]


def read_projected_counts(table: SourceTable, layout: Layout, role: str) -> pl.DataFrame:
    """Return the table's rates, and the fractional counts that it has or that they determine."""
    counts = read_rates(table, layout)
    for field in (field for field in layout if field in COUNTS[role]):
        counts[field] = table.parse_numbers(layout[field])
    for field, values in counts.items():
        if field in layout and field in (*COUNTS[role], *_DERIVED_COUNTS, *BLENDED_RATES):
            table.check_cells(layout[field], values < 0, "is negative. Correct the cell")
    if "innings" in layout:
        counts.setdefault("outs", read_outs(table, layout["innings"], is_projection=True))
    for field, name in _DERIVED_COUNTS.items():
        base, unit = (TRIAL_COUNT[role], 1) if field.endswith("_pct") else ("outs", 27)
        if field in counts and base in counts:
            counts.setdefault(name, counts[field] * counts[base] / unit)
    return pl.DataFrame(counts).cast(pl.Float64)


def _compute_rates(table: SourceTable, layout: Layout, role: str) -> pl.DataFrame:
    """Return `playing_time` and `rate` from fractional counts."""
    lines = read_projected_counts(table, layout, role)
    required = WOBA_COUNTS if role == "batting" else ("outs", "hr", "bb", "so")
    if missing := [name for name in required if name not in lines]:
        raise InputError(
            f"{table.source} lacks the projected {', '.join(missing)}. Export the standard "
            f'columns, or map one with `column="{missing[0]}=HEADER"`.'
        )
    lines = lines.with_columns(hbp=pl.col("hbp") if "hbp" in lines else 0)
    time = pl.col("outs") / 3 if role == "pitching" else build_column(lambda x: x.ab + x.bb + x.hbp)
    return lines.select(
        playing_time="pa" if "pa" in lines else time, rate=build_column(SCORED_RATES[role])
    )

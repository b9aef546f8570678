"""A table of the report, and its form in the page's data."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import polars as pl

from truetalent.presentation.display_names import TeamCodes, apply_display_names
from truetalent.presentation.text_table import Column, format_cells

# What identifies a row; the page stores each combination once.
ENTRY_COLUMNS = ("player_id", "name", "team", "position", "league")
# A regular has this share of the playing time of his league's leader.
_REGULAR_SHARE = 0.5


@dataclass(frozen=True, kw_only=True)
class Leaderboard:
    """Rows that the page sorts and filters.

    Attributes:
        section: The tab that shows the table.
        label: Its name among the section's tables.
        title: Its heading.
        explanation: What it answers, in a sentence or two.
        rows: Any of `ENTRY_COLUMNS`, the `columns`, and `league_group` if there are `groups`.
        columns: The numbers shown. One that has `<name>_lower` and `<name>_upper` is drawn.
        key: The column that sorts the rows at first.
        ascending: The columns in which lower is better.
        time: The column of playing time, by which the page filters.
        heading: What the rows are.
        groups: By league group, its `name` and formatted `average`.
        notes: Caveats.
        role: The role of a table of talent, careers or projections.
    """

    section: str
    label: str
    title: str
    explanation: str = ""
    rows: pl.DataFrame
    columns: Sequence[Column]
    key: str | None = None
    ascending: Sequence[str] = ()
    time: str | None = None
    heading: str = "Player"
    groups: Mapping[str, Mapping[str, str]] = field(default_factory=dict)
    notes: Sequence[str] = ()
    role: str | None = None

    def match_regulars(self) -> pl.Expr:
        """Match the rows with a regular's playing time."""
        if self.time is None:
            return pl.lit(True)
        leader = pl.max(self.time)
        leader = leader.over("league_group") if self.groups else leader
        return (pl.col(self.time) >= _REGULAR_SHARE * leader).fill_null(False)


def remove_parameters(note: str) -> str:
    """Drop the sentences that name a parameter, which a reader of the page cannot set."""
    return " ".join(part for part in re.split(r"(?<=\.) ", note) if "`" not in part)


def _format_column(rows: pl.DataFrame, column: Column, cells: list[str]) -> list[Any]:
    """Return each cell, with its bounds where it has them."""
    bounds = [Column(f"{column.name}_{side}", "", column.notation) for side in ("lower", "upper")]
    if len(formatted := format_cells(rows, bounds)) < len(bounds):
        return cells
    triples = zip(cells, *formatted.values(), strict=True)
    return [triple[0] if "-" in triple else triple for triple in triples]


def serialize_board(
    board: Leaderboard, codes: TeamCodes, entries: dict[tuple[Any, ...], int]
) -> dict[str, Any]:
    """Return the board for JSON, and add its rows' `entries`. Every number is formatted here.

    A row is [entry index, 1 for a regular, league group, *cells].
    """
    rows = apply_display_names(board.rows, codes)
    cells = format_cells(rows, board.columns)
    identities = rows.with_columns(
        pl.lit(None).alias(name) for name in ENTRY_COLUMNS if name not in rows
    ).select(ENTRY_COLUMNS)
    group_indexes = {group: index for index, group in enumerate(board.groups)}
    flags = rows.with_columns(
        _is_regular=board.match_regulars().cast(pl.Int8),
        _group=pl.col("league_group").replace_strict(group_indexes) if board.groups else 0,
    )
    values = (
        [entries.setdefault(identity, len(entries)) for identity in identities.iter_rows()],
        flags["_is_regular"].to_list(),
        flags["_group"].to_list(),
        *(_format_column(rows, column, texts) for column, texts in cells.items()),
    )
    names = ("section", "label", "title", "explanation", "key", "time", "heading", "role")
    return {name: getattr(board, name) for name in names} | {
        "columns": [
            {
                "name": column.name,
                "label": column.label,
                "isAscending": column.name in board.ascending,
            }
            for column in cells
        ],
        "rows": list(zip(*values, strict=True)),
        "groups": list(board.groups.values()),
        "notes": list(filter(None, map(remove_parameters, board.notes))),
    }

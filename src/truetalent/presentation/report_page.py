"""A self-contained HTML page of tables, charts and a view per player."""

import base64
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import polars as pl
from jinja2 import Environment, PackageLoader, StrictUndefined

from truetalent.presentation.charts.canvas import Chart, draw_chart
from truetalent.presentation.charts.style import serialize_figure
from truetalent.presentation.text_table import Column, format_cells

_VISIBLE_ROW_COUNT = 15


@dataclass(frozen=True)
class ReportTable:
    """A sortable table. Rows with a `player_id` link to that player's view."""

    title: str
    frame: pl.DataFrame
    columns: Sequence[Column]
    notes: Sequence[str] = ()


@dataclass(frozen=True)
class ReportFigure:
    """A chart and its text alternative."""

    description: str
    chart: Chart


@dataclass(frozen=True)
class Section:
    """`blocks` under a heading; a string among them says what was left out and why."""

    title: str
    explanation: str
    blocks: Sequence[ReportBlock]


type ReportBlock = ReportTable | ReportFigure | str


def _format_message(message: str) -> str:
    """Word a note for a reader of the page, who has no parameters to set."""
    return re.sub(r"`(\w+)[^`]*`", lambda match: match[1].replace("_", " "), message)


def _build_block(block: ReportBlock, player_indexes: dict[str, int]) -> dict[str, Any]:
    if isinstance(block, str):
        return {"kind": "omission", "text": _format_message(block)}
    if isinstance(block, ReportFigure):
        image = base64.b64encode(serialize_figure(draw_chart(block.chart), "svg")).decode()
        return {"kind": "figure", "description": block.description, "image": image}
    cells = format_cells(block.frame, block.columns)
    player_ids = block.frame.get_column("player_id", default=pl.Series([None] * block.frame.height))
    players = [i and player_indexes.setdefault(i, len(player_indexes) + 1) for i in player_ids]
    rows = list(zip(players, zip(*cells.values(), strict=True), strict=False))
    return {
        "kind": "table",
        "title": block.title,
        "columns": list(cells),
        "rows": rows,
        "notes": list(map(_format_message, block.notes)),
    }


def render_report(
    title: str,
    introduction: Sequence[str],
    sections: Sequence[Section],
    player_tables: Sequence[ReportTable],
) -> str:
    """Return the page. Each player's rows of `player_tables` appear only in his own view."""
    player_indexes: dict[str, int] = {}
    built = [(s, [_build_block(block, player_indexes) for block in s.blocks]) for s in sections]
    details = []
    for table in player_tables:
        block = _build_block(table, player_indexes)
        rows: dict[int, list[tuple[str, ...]]] = {}
        for player, cells in block["rows"]:
            rows.setdefault(player, []).append(cells)
        details.append(
            {"title": table.title, "labels": [c.label for c in block["columns"]], "rows": rows}
        )
    environment = Environment(
        loader=PackageLoader("truetalent.presentation"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    return environment.get_template("report.html").render(
        title=title,
        introduction=introduction,
        sections=built,
        details=details,
        visible_row_count=_VISIBLE_ROW_COUNT,
    )

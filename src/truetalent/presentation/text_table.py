"""Tables in the sport's notation, for terminals and notebooks."""

import html
import math
import re
import textwrap
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import polars as pl
from rich.cells import cell_len, set_cell_size

LINE_WIDTH = 80
_MINIMUM_TEXT_WIDTH = 7
# Terminal escapes and bidirectional overrides in a user's text must not take effect.
_CONTROL_CHARACTERS = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")
_FORMATS = {
    "integer": "z.0f",
    "tenths": "z.1f",
    "decimal": "z.2f",
    "precise": "z.4f",
    "average": "z.3f",
    "percent": "z.1%",
    "probability": "z.0%",
    "chance": "z.0%",
    "money": "z,.0f",
    "number": "z.4g",
}


@dataclass(frozen=True)
class Column:
    """A displayed column.

    `notation` is "text", "innings" (of outs), a key of `_FORMATS`, or "row" to read each row's
    notation from the column `_notation`. `is_optional` columns are omitted, last first, where the
    table is too wide.
    """

    name: str
    label: str
    notation: str = "text"
    is_optional: bool = False
    is_shown: bool = True


def sanitize_text(text: str) -> str:
    """Replace control characters with spaces."""
    return _CONTROL_CHARACTERS.sub(" ", text)


def format_value(value: Any, notation: str) -> str:
    """Format one cell: .312 for an average, 180.2 for 542 outs, "-" for null."""
    if value is None or (isinstance(value, float) and not math.isfinite(value)):
        return "-"
    if notation == "text":
        return sanitize_text(str(value))
    if notation == "innings":
        return "{}.{}".format(*divmod(round(value), 3))
    if notation == "chance" and not 0.005 <= value <= 0.995:
        return "<1%" if value < 0.5 else ">99%"
    if notation == "number" and abs(value) >= 1000:
        notation = "integer"
    text = format(value, _FORMATS[notation])
    return re.sub(r"^(-?)0\.", r"\1.", text) if notation in ("average", "precise") else text


def format_cells(frame: pl.DataFrame, columns: Sequence[Column]) -> dict[Column, list[str]]:
    """Return the formatted cells of each column that `frame` has a value for."""
    cells = {}
    for column in columns:
        if (
            column.is_shown
            and column.name in frame
            and (frame[column.name].count() or frame.is_empty())
        ):
            values = frame[column.name]
            is_per_row = column.notation == "row"
            notations = frame["_notation"] if is_per_row else [column.notation] * len(values)
            cells[column] = list(map(format_value, values, notations, strict=True))
    return cells


def _fit_widths(cells: dict[Column, list[str]]) -> dict[Column, int]:
    widths = {
        column: max(map(cell_len, [sanitize_text(column.label), *values]))
        for column, values in cells.items()
    }
    widths = {column: min(width, 24) for column, width in widths.items()}
    while sum(widths.values()) + len(widths) - 1 > LINE_WIDTH:
        optional = [column for column in widths if column.is_optional]
        texts = [c for c in widths if c.notation == "text" and widths[c] > _MINIMUM_TEXT_WIDTH]
        widest = max(texts, key=widths.__getitem__, default=None)
        if widest is not None and (widths[widest] > 18 or not optional):
            widths[widest] -= 1
        else:
            del widths[optional[-1] if optional else list(widths)[-1]]
    return widths


def _align_cell(text: str, width: int, column: Column) -> str:
    if cell_len(text) > width:
        return set_cell_size(text, width - 1) + "…"
    padding = " " * (width - cell_len(text))
    return text + padding if column.notation == "text" else padding + text


def format_table(frame: pl.DataFrame, columns: Sequence[Column]) -> str:
    """Return every row of `frame` as text of at most `LINE_WIDTH` columns."""
    cells = format_cells(frame, columns)
    widths = _fit_widths(cells)
    has_room = sum(widths.values()) + 2 * (len(widths) - 1) <= LINE_WIDTH
    aligned = (
        [
            _align_cell(text, width, column)
            for text in (sanitize_text(column.label), "-" * width, *cells[column])
        ]
        for column, width in widths.items()
    )
    separator = "  " if has_room else " "
    return "\n".join(separator.join(row).rstrip() for row in zip(*aligned, strict=True))


def wrap_text(text: str) -> str:
    """Wrap each line of `text` at `LINE_WIDTH` columns."""
    return "\n".join(
        textwrap.fill(sanitize_text(line), LINE_WIDTH, break_on_hyphens=False)
        for line in text.split("\n")
    )


def format_html_table(frame: pl.DataFrame, columns: Sequence[Column]) -> str:
    """Return every row of `frame` as an HTML table."""
    cells = format_cells(frame, columns)
    header = "".join(f"<th>{html.escape(column.label)}</th>" for column in cells)
    rows = "".join(
        "<tr>" + "".join(f"<td>{html.escape(cell)}</td>" for cell in row) + "</tr>"
        for row in zip(*cells.values(), strict=True)
    )
    return f"<table><thead><tr>{header}</tr></thead><tbody>{rows}</tbody></table>"

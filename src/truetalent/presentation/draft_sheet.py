"""The auction's workbook: sheets to print, then every row."""

import io
from collections.abc import Callable, Mapping, Sequence
from datetime import datetime
from functools import cache
from typing import Any

import polars as pl

from truetalent.presentation.result import Result
from truetalent.presentation.text_table import Column

_NUMBER_FORMATS = {"integer": "0", "average": ".000", "percent": "0.0%", "decimal": "0.00"}
_WIDTHS = {"name": 23, "position": 12, "rank": 4.5, "owner": 16}
# Other managers will draft some of the players below replacement level.
_LISTED_SHARE = 1.25
_GROUP_ROW_LIMIT = 60
_BLANK_COLUMNS = (Column("paid", "Paid"), Column("owner", "Owner"))

type StyleFactory = Callable[..., Any]


def _select_listed(rows: pl.DataFrame) -> pl.DataFrame:
    """Return the drafted players and the next best, in the order of `rows`."""
    count = max(_LISTED_SHARE * rows["slot"].count(), rows["slot"].count() + 5)
    return rows.filter(pl.col("dollars").rank("ordinal", descending=True) <= count)


def _write_table(
    sheet: Any, get_style: StyleFactory, rows: pl.DataFrame, columns: Sequence[Column], left: int
) -> None:
    rows = rows.with_row_index("rank", 1)
    for index, column in enumerate(columns, left):
        align = "left" if column.notation == "text" else "right"
        sheet.set_column(index, index, _WIDTHS.get(column.name, 6))
        header = get_style(bold=True, font_color="white", bg_color="#333333", align=align)
        sheet.write(0, index, column.label, header)
        values = rows.get_column(column.name, default=pl.Series([None] * rows.height))
        for row, (value, slot) in enumerate(zip(values, rows["slot"], strict=True), 1):
            style = get_style(
                num_format=_NUMBER_FORMATS.get(column.notation, "General"),
                align=align,
                bold=column.name == "dollars",
                italic=slot is None,
                shrink=True,
                border=1,
                border_color="#CCCCCC",
                bg_color="white" if row % 2 else "#F2F2F2",
            )
            sheet.write(row, index, value, style)


def _add_sheet(workbook: Any, name: str, title: str) -> Any:
    sheet = workbook.add_worksheet(name)
    sheet.add_write_handler(str, type(sheet).write_string)
    sheet.freeze_panes(1, 0)
    sheet.repeat_rows(0)
    sheet.fit_to_pages(1, 0)
    sheet.set_margins(0.4, 0.4, 0.7, 0.6)
    sheet.set_header(f"&L&B{name}&R{title}")
    sheet.set_footer("&LItalic: below replacement level&RPage &P of &N")
    return sheet


def write_draft_sheet(
    result: Result,
    *,
    common: Sequence[Column],
    by_role: Mapping[str, Sequence[Column]],
    groups: Mapping[str, Sequence[str]],
) -> bytes:
    """Return sheets of all players, each role's, each group of identifiers, and the raw rows."""
    import xlsxwriter

    rows, buffer, common = result.frame, io.BytesIO(), (Column("rank", "#", "integer"), *common)
    with xlsxwriter.Workbook(buffer, {"in_memory": True}) as workbook:
        workbook.set_properties({"created": datetime(2000, 1, 1)})
        get_style = cache(lambda **properties: workbook.add_format(properties))
        sheet = _add_sheet(workbook, "Draft", result.title)
        _write_table(sheet, get_style, _select_listed(rows), (*common, *_BLANK_COLUMNS), 0)
        for role, columns in by_role.items():
            sheet = _add_sheet(
                workbook, "Hitters" if role == "batting" else "Pitchers", result.title
            )
            has_role = pl.all_horizontal(pl.col(c.name).is_not_null() for c in columns)
            listed = _select_listed(rows.filter(has_role))
            _write_table(sheet, get_style, listed, (*common, *columns, _BLANK_COLUMNS[0]), 0)
        sheet = _add_sheet(workbook, "Positions", result.title)
        sheet.set_landscape()
        sheet.fit_to_pages(1, 1)
        for index, (label, player_ids) in enumerate(item for item in groups.items() if item[1]):
            listed = _select_listed(rows.filter(pl.col("player_id").is_in(player_ids)))
            columns = (Column("name", label), Column("dollars", "$", "integer"))
            _write_table(sheet, get_style, listed.head(_GROUP_ROW_LIMIT), columns, 2 * index)
            sheet.set_column(2 * index, 2 * index, 18)
            sheet.set_column(2 * index + 1, 2 * index + 1, 3.5)
        sheet = _add_sheet(workbook, "Notes", result.title)
        sheet.set_column(0, 0, 100, get_style(text_wrap=True))
        sheet.write_column(0, 0, [result.title, *result.list_notes()])
        sheet = _add_sheet(workbook, "All rows", result.title)
        for index, row in enumerate([rows.columns, *rows.iter_rows()]):
            sheet.write_row(index, 0, row)
    return buffer.getvalue()

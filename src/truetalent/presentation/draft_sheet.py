"""The auction's workbook: sheets to print, then every row."""

import io
from collections.abc import Mapping, Sequence
from functools import cache, partial
from typing import Any

import polars as pl

from truetalent.presentation.display_names import apply_display_names
from truetalent.presentation.export import add_rows_sheet, add_worksheet, open_workbook
from truetalent.presentation.result import Result
from truetalent.presentation.text_table import Column
from truetalent.value.auction.auction_rows import TIME_COLUMNS

_NUMBER_FORMATS = {"integer": "0", "average": ".000", "percent": "0.0%", "decimal": "0.00"}
_WIDTHS = {"name": 19, "dollars": 4, "position": 12, "rank": 4.5, "owner": 16}
# Other managers will draft some of the players below replacement level.
_LISTED_SHARE = 1.25
_ROLE_SHEETS = {"batting": "Hitters", "pitching": "Pitchers"}
# Blank, to fill in during the draft.
_PAID, _OWNER = Column("paid", "Paid"), Column("owner", "Owner")


def _get_alignment(column: Column) -> str:
    return "left" if column.notation == "text" else "center"


def _select_listed(rows: pl.DataFrame) -> pl.DataFrame:
    """Return the drafted players and the next best, in the order of `rows`."""
    count = max(_LISTED_SHARE * rows["slot"].count(), rows["slot"].count() + 5)
    return rows.filter(pl.col("dollars").rank("ordinal", descending=True) <= count)


def _add_sheet(
    workbook: Any, name: str, title: str, tables: Sequence[tuple[pl.DataFrame, Sequence[Column]]]
) -> Any:
    """Add a sheet that prints `tables` side by side, one page wide."""
    get_style = cache(lambda **properties: workbook.add_format(properties))
    sheet = add_worksheet(workbook, name)
    columns = [
        (column, rows.with_row_index("rank", 1).to_dicts())
        for rows, table_columns in tables
        for column in table_columns
    ]
    for index, (column, _) in enumerate(columns):
        sheet.set_column(index, index, _WIDTHS.get(column.name, 6))
        style = get_style(
            bold=True, font_color="white", bg_color="#333333", align=_get_alignment(column)
        )
        sheet.write(0, index, column.label, style)
    for row in range(max(rows.height for rows, _ in tables)):
        for index, (column, records) in enumerate(columns):
            if row < len(records):
                style = get_style(
                    num_format=_NUMBER_FORMATS.get(column.notation, "General"),
                    align=_get_alignment(column),
                    bold=column.name == "dollars",
                    italic=records[row]["slot"] is None,
                    shrink=True,
                    border=1,
                    border_color="#CCCCCC",
                    bg_color="#F2F2F2" if row % 2 else "white",
                )
                sheet.write(row + 1, index, records[row].get(column.name), style)
    sheet.freeze_panes(1, 0)
    sheet.repeat_rows(0)
    sheet.fit_to_pages(1, 0)
    sheet.set_margins(0.4, 0.4, 0.7, 0.6)
    sheet.set_header(f"&L&B{name}&R{title}")
    sheet.set_footer("&LItalic: below replacement level&RPage &P")
    return sheet


def write_draft_sheet(
    result: Result,
    *,
    common: Sequence[Column],
    by_role: Mapping[str, Sequence[Column]],
    groups: Mapping[str, Sequence[str]],
) -> bytes:
    """Return sheets of all players, each role's, each group of identifiers, and the raw rows."""
    rows, buffer = apply_display_names(result.frame, result.team_codes), io.BytesIO()
    common = (Column("rank", "#", "integer"), *common)
    with open_workbook(buffer) as workbook:
        add_sheet = partial(_add_sheet, workbook, title=result.title)
        add_sheet("Draft", tables=[(_select_listed(rows), (*common, _PAID, _OWNER))])
        for role, columns in by_role.items():
            listed = _select_listed(rows.drop_nulls(TIME_COLUMNS[role]))
            add_sheet(_ROLE_SHEETS[role], tables=[(listed, (*common, *columns, _PAID))])
        tables = [
            (
                _select_listed(rows.filter(pl.col("player_id").is_in(ids))),
                (Column("name", label), Column("dollars", "$", "integer")),
            )
            for label, ids in groups.items()
            if ids
        ]
        add_sheet("Positions", tables=tables).set_landscape()
        sheet = add_worksheet(workbook, "Notes")
        sheet.set_column(0, 0, 85, workbook.add_format({"text_wrap": True}))
        sheet.write_column(0, 0, [result.title, *result.list_notes()])
        add_rows_sheet(workbook, result.frame, "All rows")
    return buffer.getvalue()

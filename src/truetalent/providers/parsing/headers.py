"""Detection of the header rows that divide a sheet into tables."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

import polars as pl

from truetalent.errors import InputError
from truetalent.providers.arguments import Source
from truetalent.providers.parsing.delimited import HEADER_SEARCH_ROWS, HeaderScorer
from truetalent.providers.parsing.limits import check_size
from truetalent.providers.parsing.numbers import NUMERIC_CELL, detect_decimal_comma
from truetalent.providers.parsing.sheets import Sheet, read_sheets
from truetalent.providers.parsing.source_table import SourceTable, describe_rows

# A roster row such as "So, R, L" holds three known names; a second header needs more.
_MINIMUM_LATER_HEADER_SCORE = 4
_MAXIMUM_TEXT_ROWS = 20_000
_DECIMAL_SAMPLE_ROWS = 2_000


def read_tables(
    source: Source, score_header: HeaderScorer, encoding: str | None
) -> list[SourceTable]:
    """Return the tables of a file or frame: at least one, and each with at least one row."""
    sheets = read_sheets(source, score_header, encoding)
    tables: list[SourceTable] = []
    for sheet in sheets:
        tables += (replace(table, notes=sheet.notes) for table in split_sheet(sheet, score_header))
        check_size(sheet.source, len(tables), "tables")
    if not (tables := [table for table in tables if table.cells.height]):
        name = sheets[0].source if len(sheets) == 1 else source
        raise InputError(f"{name} has no rows of data. Give a header row and rows beneath it.")
    return tables


def split_sheet(sheet: Sheet, score_header: HeaderScorer) -> list[SourceTable]:
    """Return one table for each different header in `sheet`."""
    if sheet.cells.is_empty():
        return []
    row_numbers = pl.int_range(1, sheet.cells.height + 1, eager=True)
    if sheet.headers is not None:
        return [
            _detect_number_format(
                SourceTable(sheet.source, sheet.headers, sheet.cells, row_numbers)
            )
        ]
    cells = sheet.cells.select(pl.all().str.strip_chars().replace("", None))
    sheet = replace(sheet, cells=cells)
    starts, repeats = _find_headers(cells, score_header)
    check_size(sheet.source, len(starts), "tables")
    tables = []
    for start, end in pairwise([*starts, cells.height]):
        headers = _get_row(cells, start)
        body = slice(start + 1, end)
        table = SourceTable(sheet.source, headers, cells[body], row_numbers[body], sheet.title)
        if start > 0:
            # A label spans the columns up to the next label.
            labels = pl.Series(_get_row(cells, start - 1)).replace("", None).forward_fill()
            table = replace(table, sections=tuple(labels.fill_null("")))
        if start == starts[0] > 0:
            table = table.add_log(
                f"Skipped {describe_rows(row_numbers[:start])}: above the header."
            )
        is_blank = table.cells.select(pl.all_horizontal(pl.all().is_null())).to_series()
        table = table.drop_rows(is_blank, "blank")
        table = table.drop_rows(table.row_numbers.is_in(repeats), "repeated header")
        if sheet.cell_counts is not None:
            _check_cell_counts(table, sheet.cell_counts, start)
        tables.append(_detect_number_format(_drop_empty_columns(table), sheet.separator))
    return tables


def _get_row(cells: pl.DataFrame, index: int) -> tuple[str, ...]:
    return tuple(" ".join((cell or "").split()) for cell in cells.row(index))


def find_text_rows(cells: pl.DataFrame) -> pl.Series:
    """Return the indexes of the rows that hold no number."""
    indexes = pl.int_range(cells.height, eager=True)
    # Each column shortens the search for the next. Those numeric in the middle row go first.
    middle = [not re.match(NUMERIC_CELL, (c or "")[:40]) for c in cells.row(len(cells) // 2)]
    for _, index in sorted(zip(middle, range(cells.width), strict=True)):
        if indexes.is_empty():
            break
        is_number = cells.to_series(index).gather(indexes).str.contains(NUMERIC_CELL)
        indexes = indexes.filter(~is_number.fill_null(False))
    return indexes


def _find_headers(cells: pl.DataFrame, score_header: HeaderScorer) -> tuple[list[int], list[int]]:
    """Return the indexes of the different headers, and the row numbers of their repetitions."""

    def rank_row(row: Sequence[str]) -> tuple[int, int]:
        number_count = sum(bool(re.match(NUMERIC_CELL, cell[:40])) for cell in row)
        score = score_header(row)
        is_plausible = score > number_count or 4 * number_count < sum(map(bool, row))
        return score * is_plausible, sum(map(bool, row)) - 2 * number_count

    ranks = [rank_row(_get_row(cells, i)) for i in range(min(cells.height, HEADER_SEARCH_ROWS))]
    best = ranks.index(max(ranks))
    first = next((i for i in range(best) if ranks[i][0] >= _MINIMUM_LATER_HEADER_SCORE), best)
    starts, repeats = [first], []
    header = _get_row(cells, first)
    text_rows = find_text_rows(cells)
    for index in text_rows.filter(text_rows > first).head(_MAXIMUM_TEXT_ROWS):
        row = _get_row(cells, index)
        # The first label may differ: standings put the division there.
        differences = [a for a, b in zip(row, header, strict=True) if a.lower() != b.lower() and a]
        is_similar = len(differences) <= 1 < sum(map(bool, row)) - len(differences)
        if is_similar and (row[1:] == header[1:] or not score_header(differences)):
            repeats.append(index + 1)
        elif score_header(row) >= max(_MINIMUM_LATER_HEADER_SCORE, sum(map(bool, row)) / 4):
            starts.append(index)
            header = row
    return starts, repeats


def _check_cell_counts(table: SourceTable, cell_counts: pl.Series, header_index: int) -> None:
    """Raise if a row of numbers has a cell too many, or lacks one and so shifts a number."""
    width = cell_counts[header_index]
    counts = cell_counts.gather(table.row_numbers - 1)
    if not (counts != width).any():
        return
    last_column = table.cells.to_series(width - 1)
    is_last_required = 2 * last_column.str.contains(NUMERIC_CELL).sum() > len(last_column)
    is_shifted = (counts < width) & (2 * counts > width) & is_last_required
    for column in table.cells.get_columns()[width:]:
        is_shifted |= column.is_not_null()
    if not is_shifted.any():
        return
    suspects = table.filter_rows(is_shifted)
    text_rows = set(find_text_rows(suspects.cells))
    for row, row_number in enumerate(suspects.row_numbers):
        if row not in text_rows:
            count = cell_counts[row_number - 1]
            value = next(cell for cell in reversed(suspects.cells.row(row)) if cell)
            raise InputError(
                f"{table.source}, row {row_number} has {count} cells and ends with {value[:60]!r}, "
                f"but the header has {width} and ends with column {table.headers[width - 1]!r}. "
                "Give the row one cell for each column, and quote cells that hold the separator."
            )


def _drop_empty_columns(table: SourceTable) -> SourceTable:
    indexes = [
        index
        for index, column in enumerate(table.cells.iter_columns())
        if table.headers[index] or column.null_count() < len(column)
    ]
    return replace(
        table,
        headers=tuple(table.headers[index] for index in indexes),
        sections=tuple(table.sections[index] for index in indexes if table.sections),
        cells=table.cells.select(pl.nth(old).alias(str(new)) for new, old in enumerate(indexes)),
    )


def _detect_number_format(table: SourceTable, separator: str | None = None) -> SourceTable:
    text = table.cells.head(_DECIMAL_SAMPLE_ROWS).select(pl.col(pl.String)).get_columns()
    has_decimal_comma = bool(text) and detect_decimal_comma(pl.concat(text), separator)
    return replace(table, has_decimal_comma=has_decimal_comma)

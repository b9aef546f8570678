"""Any table with its own rows and columns, as `shrink` needs it."""

import re
from collections.abc import Sequence

import polars as pl

from truetalent.readers.parsing.headers import read_tables
from truetalent.readers.parsing.numbers import NUMERIC_CELL
from truetalent.readers.parsing.sheets import Source
from truetalent.readers.parsing.source_table import Table, describe_rows
from truetalent.readers.recognition.labels import MULTIPLE_TEAMS, TOTAL_LABEL

__all__ = ["Table", "describe_repeated_totals", "read_table"]

_FOOTER_SEARCH_ROWS = 100


def read_table(source: Source, *, required: Sequence[str], encoding: str | None = None) -> Table:
    """Return the first table of `source` that has the `required` columns, in any letter case."""
    names = {name.strip().casefold() for name in required}

    def score_header(row: Sequence[str]) -> int:
        return len(names & {cell.strip().casefold() for cell in row})

    tables = read_tables(source, score_header, encoding)
    table = max(tables, key=lambda candidate: score_header(candidate.headers))
    for name in required:
        table.find_column(name)
    skipped = (f"Skipped {other.source}." for other in tables if other is not table)
    return _drop_footer(table).add_log(*skipped)


def _drop_footer(table: Table) -> Table:
    """Drop the notes and totals after the last row of data. Typed sources have no footer."""
    if any(dtype != pl.String for dtype in table.cells.dtypes):
        return table
    footer_count = 0
    for row in table.cells.tail(min(_FOOTER_SEARCH_ROWS, table.cells.height - 1)).reverse().rows():
        text = [cell for cell in row if cell and not re.match(NUMERIC_CELL, cell[:40])]
        has_numbers = len(text) < sum(map(bool, row))
        is_note = not has_numbers and (len(text) == 1 or len(text) < len(row))
        if not (is_note or (text and re.match(TOTAL_LABEL, text[0]))):
            break
        footer_count += 1
    indexes = pl.int_range(table.cells.height, eager=True)
    return table.drop_rows(indexes >= table.cells.height - footer_count, "footer or total")


def describe_repeated_totals(table: Table) -> str | None:
    """Return a warning if multi-team total rows ("2TM", "TOT") stand beside their stints."""
    text = table.cells.select(pl.col(pl.String))
    for index in map(int, text.columns):
        if not re.fullmatch("(?i)(tm|team|club)(.?(id|name|abbr.*))?", table.headers[index]):
            continue
        is_total = table.get_text(index).str.contains(MULTIPLE_TEAMS).fill_null(False)
        if not is_total.any():
            continue
        for other, header in enumerate(table.headers):
            if re.search("(?i)player|name", header) and other != index:
                names = table.get_text(other)
                is_repeated = is_total & names.is_in(names.filter(~is_total).implode())
                if is_repeated.any():
                    return (
                        f"{is_repeated.sum()} multi-team total rows repeat their players' stint "
                        f"rows ({describe_rows(table.row_numbers.filter(is_repeated))}), so those "
                        "players count twice. Keep either the totals or the stints."
                    )
    return None

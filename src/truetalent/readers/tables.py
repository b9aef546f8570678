"""Any table with its own rows and columns, as `shrink` needs it."""

import re
from collections.abc import Sequence

import polars as pl

from truetalent.readers.arguments import Source
from truetalent.readers.parsing.headers import read_tables
from truetalent.readers.parsing.numbers import NUMERIC_CELL
from truetalent.readers.parsing.source_table import Table, describe_rows
from truetalent.readers.recognition.labels import MULTIPLE_TEAMS, TOTAL_LABEL

__all__ = ["Table", "describe_repeated_totals", "read_table"]

_FOOTER_SEARCH_ROWS = 100
_PROSE = r"^\W|:|(\S+ ){4}|(?i:^(source|notes?|generated|provided|updated)\b)"


def read_table(source: Source, *, required: Sequence[str], encoding: str | None = None) -> Table:
    """Return the first table of `source` that has the `required` columns, in any letter case."""
    names = {name.strip().casefold() for name in required}

    def score_header(row: Sequence[str]) -> int:
        return len(names & {cell.strip().casefold() for cell in row})

    tables = read_tables(source, score_header, encoding)
    table = max(tables, key=lambda candidate: score_header(candidate.headers))
    indexes = [table.find_column(name) for name in required]
    table = table.add_log(*(f"Skipped {other.source}." for other in tables if other is not table))
    # A typed source, such as a frame, has no footer.
    if all(dtype == pl.String for dtype in table.cells.dtypes):
        table = _drop_totals(_drop_notes(table), indexes)
    return table


def _drop_notes(table: Table) -> Table:
    """Drop the prose after the last row that has a number. A name alone is a row of data."""
    tail_length = min(_FOOTER_SEARCH_ROWS, table.cells.height - 1)
    first_note = None
    for index in reversed(range(table.cells.height - tail_length, table.cells.height)):
        cells = [cell[:200] for cell in table.cells.row(index) if cell]
        if any(re.match(NUMERIC_CELL, cell) for cell in cells):
            break
        follows_gap = table.row_numbers[index] > table.row_numbers[index - 1] + 1
        if follows_gap or re.search(_PROSE, cells[0]):
            first_note = table.row_numbers[index]
    return table if first_note is None else table.drop_rows(table.row_numbers >= first_note, "note")


def _drop_totals(table: Table, indexes: Sequence[int]) -> Table:
    """Drop the rows labelled as totals, and an unlabelled last row that sums the others."""
    label = next((c for c in table.cells if not c.head().str.contains(NUMERIC_CELL).all()), None)
    if label is None:
        label = table.cells.to_series()
    is_total = label.str.contains(TOTAL_LABEL).fill_null(False)
    last_text = [c for c in table.cells.row(-1) if c and not re.match(NUMERIC_CELL, c[:200])]
    if last_text:
        is_total[-1] = bool(re.match(TOTAL_LABEL, last_text[0]))
    elif label[-1] is None and table.cells.height > 2:
        columns = [table.parse_numbers(index, strict=False) for index in indexes[:2]]
        is_total[-1] = all(c[-1] and 2 * c[-1] == c.sum() for c in columns)
    return table if is_total.all() else table.drop_rows(is_total, "total")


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

"""Delimited text as a grid of cells."""

import csv
import io
import re
from collections.abc import Callable, Sequence
from itertools import islice

import polars as pl

from truetalent.errors import InputError
from truetalent.providers.parsing.limits import check_shape, check_size

# Returns how many of a row's cells are known column names.
type HeaderScorer = Callable[[Sequence[str]], int]

HEADER_SEARCH_ROWS = 100
_HEADER_SEARCH_CHARACTERS = 100_000
_SEPARATORS = ",\t;|"


def choose_separator(text: str, score_header: HeaderScorer) -> str:
    """Return the separator that yields the most known column names in one row."""

    def score_separator(separator: str) -> tuple[int, int]:
        head = io.StringIO(text[:_HEADER_SEARCH_CHARACTERS])
        reader = csv.reader(head, delimiter=separator, skipinitialspace=True)
        rows = list(islice(reader, HEADER_SEARCH_ROWS))
        return max(map(score_header, rows), default=0), sum(map(len, rows))

    return max(_SEPARATORS, key=score_separator)


def split_cells(text: str, separator: str, source: str) -> tuple[pl.DataFrame, pl.Series]:
    """Return every row of `text` as strings, and the number of cells that each row has."""
    check_size(source, text.count("\n"), "rows")
    content = unquoted = text.encode()
    if '"' in text:
        quoted_cell = f'(^|[\n{re.escape(separator)}])"(?:[^"]|"")*"'
        # The marker "\0" exposes text that follows a closing quote.
        marked = pl.Series([text]).str.replace_all(quoted_cell, "$1\0")
        if marked.str.contains(f'"|\0[^\n{re.escape(separator)}]').item():
            return split_cells(_repair_quotes(text, separator, source), separator, source)
        unquoted = marked.item().encode()
    count = pl.first().str.count_matches(separator, literal=True) + 1
    cell_counts = pl.scan_lines(unquoted).select(count).collect(engine="streaming").to_series()
    column_count = max(cell_counts.top_k(1), default=1)
    check_shape(source, len(cell_counts) - 1, column_count, len(content))
    # Polars takes the width from the first row, which may be a title.
    header = separator.join(map(str, range(column_count)))
    content = b"\n".join((header.encode(), content, b""))
    del unquoted
    cells = pl.read_csv(content, separator=separator, infer_schema=False)
    return cells.head(len(cell_counts)), cell_counts


def _repair_quotes(text: str, separator: str, source: str) -> str:
    """Quote cells such as 6'2" as RFC 4180 requires, since Polars accepts nothing else."""
    output = io.StringIO()
    writer = csv.writer(output, delimiter=separator, lineterminator="\n")
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)
    for row_number, row in enumerate(reader, 1):
        if any("\n" in cell and cell.count(separator) > 1 for cell in row):
            raise InputError(f"{source}, row {row_number}: a quote is not closed. Remove it.")
        writer.writerow(row)
    return output.getvalue()

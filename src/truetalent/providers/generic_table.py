"""Any table with its own rows and columns, as `shrink` needs it."""

import re
from collections.abc import Sequence

import polars as pl

from truetalent.providers.arguments import Source
from truetalent.providers.parsing.headers import read_tables
from truetalent.providers.parsing.numbers import NUMERIC_CELL
from truetalent.providers.parsing.source_table import SourceTable, describe_rows
from truetalent.providers.recognition.labels import MULTIPLE_TEAMS, TOTAL_LABEL

_FOOTER_SEARCH_ROWS = 100
_AVERAGE_LABEL = "(?i)average|avg"
_PROSE = r"^\W|:|(\S+ ){4}|(?i:^(source|notes?|generated|provided|updated)\b)"


def read_table(
    source: Source, *, required: Sequence[str], encoding: str | None = None
) -> SourceTable:
    """Return the first table of `source` that has the `required` columns, in any letter case."""
    names = {name.strip().casefold() for name in required}

    def score_header(row: Sequence[str]) -> int:
        return len(names & {cell.strip().casefold() for cell in row})

    tables = read_tables(source, score_header, encoding)
    table = max(tables, key=lambda candidate: score_header(candidate.headers))
    indexes = [table.find_column(name) for name in required]
    table = table.add_log(
        *table.notes, *(f"Skipped {other.source}." for other in tables if other is not table)
    )
    # A typed source, such as a frame, has no footer.
    if all(dtype == pl.String for dtype in table.cells.dtypes):
        table = _drop_totals(_drop_notes(table), indexes)
    return table


def _drop_notes(table: SourceTable) -> SourceTable:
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


def _drop_totals(table: SourceTable, indexes: Sequence[int]) -> SourceTable:
    """Drop the rows labelled as totals, and an unlabelled last row, if they sum other rows."""
    label = next((c for c in table.cells if not c.head().str.contains(NUMERIC_CELL).all()), None)
    label = (table.cells.to_series() if label is None else label).clone()
    last_text = [c for c in table.cells.row(-1) if c and not re.match(NUMERIC_CELL, c[:200])]
    if last_text:
        label[-1] = last_text[0]
    is_labelled = label.str.contains(TOTAL_LABEL).fill_null(False)
    is_candidate = is_labelled.clone()
    is_candidate[-1] = is_labelled[-1] or (label[-1] is None and table.cells.height > 2)
    if is_candidate.all() or not is_candidate.any():
        return table
    columns = [table.parse_numbers(index, strict=False) for index in indexes[:2]]
    is_sum = pl.select(pl.all_horizontal(_match_sums(c, is_candidate) for c in columns)).to_series()
    # Means and averages cannot be checked as sums, so their label decides.
    has_means = any((column.filter(~is_candidate) % 1 != 0).any() for column in columns)
    is_average = label.str.contains(_AVERAGE_LABEL).fill_null(False)
    is_unlabelled_total = is_candidate & is_sum & (columns[0] > 0).fill_null(False)
    is_total = is_unlabelled_total | (is_labelled & (is_sum | is_average | has_means))
    if len(kept := table.row_numbers.filter(is_labelled & ~is_total)):
        entry = f"Kept {describe_rows(kept)}: labelled as a total, but not the sum of other rows."
        table = table.add_log(entry)
    return table.drop_rows(is_total, "total")


def _match_sums(values: pl.Series, is_candidate: pl.Series) -> pl.Series:
    """Flag the values that are null, or sum all data rows or the block above or below them."""
    value, flag = pl.col("value"), pl.col("is_candidate")
    data = pl.when(~flag).then(value)
    blocks = (flag.cum_sum(), flag.cum_sum(reverse=True))
    sums = (data.sum(), *(data.sum().over(block) for block in blocks))
    is_sum = pl.any_horizontal(value.is_null(), *(value.is_close(total) for total in sums))
    return pl.DataFrame({"value": values, "is_candidate": is_candidate}).select(is_sum).to_series()


def describe_repeated_totals(table: SourceTable) -> str | None:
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

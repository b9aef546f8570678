"""A table under its header, with the row numbers and the log that messages need."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import polars as pl

from truetalent.errors import InputError
from truetalent.options import pluralize
from truetalent.providers.parsing.numbers import DASH_CELL, match_missing, parse_numbers

_LISTED_ITEM_COUNT = 6
# Sums of the largest table stay within Int64.
_MAXIMUM_COUNT = 10**12
_PLAIN_NUMBER = r"^-?((0|[1-9][0-9]{0,14})(\.[0-9]+)?|\.[0-9]+)([eE]-[0-9]+)?$"


def abbreviate_list(items: Iterable[object], limit: int = _LISTED_ITEM_COUNT) -> str:
    """Join the first `limit` items and count the rest."""
    values = items if isinstance(items, pl.Series) else list(items)
    listed = ", ".join(map(str, values[:limit]))
    return listed if len(values) <= limit else f"{listed} and {len(values) - limit:,} more"


def describe_rows(row_numbers: pl.Series) -> str:
    """Return "row 3" or "rows 3, 7"."""
    return f"{pluralize('row', len(row_numbers))} {abbreviate_list(row_numbers)}"


@dataclass(frozen=True, eq=False)
class SourceTable:
    """Rows of one source. Methods take a column's index, since `headers` may repeat."""

    source: str
    headers: tuple[str, ...]
    # Stripped strings, or the source's own types; the columns are named by their index.
    cells: pl.DataFrame
    row_numbers: pl.Series
    # The sheet's name, in a workbook of several sheets.
    title: str = ""
    # The label above each header, such as "Pitching", where the source has two header rows.
    sections: tuple[str, ...] = ()
    has_decimal_comma: bool = False
    log: tuple[str, ...] = ()
    # Assumptions that every result repeats.
    notes: tuple[str, ...] = ()

    @cached_property
    def frame(self) -> pl.DataFrame:
        """The rows under unique header names, numeric where that loses nothing."""
        columns: dict[str, pl.Series] = {}
        for index, header in enumerate(self.headers):
            name = header or f"column_{index + 1}"
            while name in columns:
                name = f"{name}_{index + 1}"
            columns[name] = self._infer_type(self.cells.to_series(index))
        return pl.DataFrame(columns)

    def _infer_type(self, cells: pl.Series) -> pl.Series:
        if cells.dtype != pl.String or cells.null_count() == len(cells):
            return cells
        plain = _PLAIN_NUMBER.replace(r"\.", ",") if self.has_decimal_comma else _PLAIN_NUMBER
        if not (cells.head().str.contains(plain).all() and cells.str.contains(plain).all()):
            return cells
        integers = cells.cast(pl.Int64, strict=False)
        if integers.null_count() == cells.null_count():
            return integers
        return parse_numbers(cells, self.has_decimal_comma)

    def find_column(self, name: str) -> int:
        """Return the index of the one column called `name`, in any letter case."""
        indexes = [index for index, header in enumerate(self.headers) if header == name] or [
            index
            for index, header in enumerate(self.headers)
            if header.casefold() == name.strip().casefold()
        ]
        if not indexes:
            raise InputError(
                f"{self.source} has no column {name!r}. Choose from: {self.describe_headers()}."
            )
        self.check_identical(indexes)
        return indexes[0]

    def describe_headers(self) -> str:
        """List the headers for a message."""
        return abbreviate_list((repr(header[:40]) for header in self.headers if header), 40)

    def check_identical(self, indexes: list[int]) -> None:
        """Raise if columns that share a name differ."""
        for index in indexes[1:]:
            self.check_cells(
                index,
                self.get_text(index).ne_missing(self.get_text(indexes[0])),
                f"differs from another column called {self.headers[indexes[0]]!r}. Rename one",
            )

    def check_cells(self, index: int, is_invalid: pl.Series, problem: str) -> None:
        """Raise with the row, column and value of the first invalid cell."""
        if is_invalid.any():
            row = is_invalid.arg_true()[0]
            value = (self.get_text(index)[row] or "")[:60]
            raise InputError(
                f"{self.source}, row {self.row_numbers[row]}, column {self.headers[index]!r}: "
                f"{value!r} {problem}."
            )

    def get_text(self, index: int) -> pl.Series:
        """Return a column as strings. A nested or binary column has none."""
        cells = self.cells.to_series(index)
        if cells.dtype.is_nested() or cells.dtype in (pl.Binary, pl.Object, pl.Duration):
            return pl.repeat(None, len(cells), dtype=pl.String, eager=True)
        if cells.dtype.is_float():
            return cells.fill_nan(None).cast(pl.String).str.strip_suffix(".0")
        return cells.cast(pl.String)

    def parse_numbers(self, index: int, *, strict: bool = True) -> pl.Series:
        """Return a column as floats. Text is an error if `strict`, else null."""
        cells = self.cells.to_series(index)
        cells = cells if cells.dtype.is_numeric() else self.get_text(index)
        numbers = parse_numbers(cells, self.has_decimal_comma)
        if strict and numbers.null_count() > cells.null_count():
            is_invalid = numbers.is_null() & ~match_missing(cells)
            self.check_cells(index, is_invalid, "is not a number. Correct or clear the cell")
        return numbers

    def parse_counts(self, index: int) -> pl.Series:
        """Return a column as integers. In one without zeros, a dash is the accounting zero."""
        cells = self.cells.to_series(index)
        if cells.dtype.is_integer() and cells.cast(pl.Float64).is_between(0, _MAXIMUM_COUNT).all():
            return cells.cast(pl.Int64)
        numbers = self.parse_numbers(index)
        self.check_cells(
            index,
            (numbers < 0) | (numbers > _MAXIMUM_COUNT) | ((numbers - numbers.round()).abs() > 1e-6),
            "is not a count (a whole number, 0 or more). "
            "Correct it, or check that the header lines up with the cells",
        )
        if numbers.has_nulls() and not (numbers == 0).any():
            numbers = numbers.set(self.get_text(index).str.contains(DASH_CELL).fill_null(False), 0)
        return numbers.round().cast(pl.Int64)

    def filter_rows(self, is_kept: pl.Series) -> Self:
        """Return the rows flagged by `is_kept`."""
        return replace(
            self, cells=self.cells.filter(is_kept), row_numbers=self.row_numbers.filter(is_kept)
        )

    def sample_rows(self, count: int) -> Self:
        """Return the first `count` rows, and as many spread evenly over the rest."""
        indexes = pl.int_range(self.cells.height, eager=True)
        return self.filter_rows((indexes < count) | (indexes % (1 + len(indexes) // count) == 0))

    def drop_rows(self, is_dropped: pl.Series, reason: str) -> Self:
        """Return the table without the flagged rows, which the log lists."""
        is_dropped = is_dropped.fill_null(False)
        if not is_dropped.any():
            return self
        entry = f"Dropped {describe_rows(self.row_numbers.filter(is_dropped))}: {reason}."
        return self.filter_rows(~is_dropped).add_log(entry)

    def add_log(self, *entries: str) -> Self:
        """Return the table with `entries` appended to its log."""
        return replace(self, log=(*self.log, *entries))

"""The size limits of one input."""

from truetalent.errors import InputError

LIMITS = {
    "bytes": 500_000_000,
    "uncompressed bytes": 1_000_000_000,
    "rows": 5_000_000,
    "columns": 2_000,
    "cells": 100_000_000,
}


def check_size(source: str, size: int, unit: str) -> None:
    """Raise if `size` exceeds the limit for `unit`."""
    if size > LIMITS[unit]:
        raise InputError(
            f"{source} exceeds the limit of {LIMITS[unit]:,} {unit}. "
            "Split it or remove the rows and columns that are not needed."
        )


def check_shape(source: str, row_count: int, column_count: int) -> None:
    """Raise if a table of this shape exceeds a limit."""
    check_size(source, row_count, "rows")
    check_size(source, column_count, "columns")
    check_size(source, row_count * column_count, "cells")

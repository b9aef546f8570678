"""The size limits of one input."""

from truetalent.errors import InputError

LIMITS = {
    "bytes": 500_000_000,
    "uncompressed bytes": 1_000_000_000,
    "rows": 5_000_000,
    "columns": 2_000,
    "cells": 100_000_000,
    "tables": 100,
}
# Compression or sparse notation lets a small file describe a huge table.
# Unit -> the size that any file may reach, and the further size allowed for each of its bytes.
_EXPANSION_LIMITS = {"cells": (1_000_000, 10), "uncompressed bytes": (5_000_000, 50)}


def check_size(source: str, size: int, unit: str, byte_count: int | None = None) -> None:
    """Raise if `size` exceeds the limit for `unit`, or for a file of `byte_count` bytes."""
    limit, scope = LIMITS[unit], ""
    base, ratio = _EXPANSION_LIMITS.get(unit, (limit, 0))
    if byte_count is not None and base + ratio * byte_count < limit:
        limit, scope = base + ratio * byte_count, " for a file of its size"
    if size > limit:
        raise InputError(
            f"{source} exceeds the limit of {limit:,} {unit}{scope}. Split it, or remove stray "
            "cells and the rows and columns that are not needed."
        )


def check_shape(source: str, row_count: int, column_count: int, byte_count: int | None) -> None:
    """Raise if a table of this shape, its header aside, exceeds a limit."""
    check_size(source, row_count, "rows")
    check_size(source, column_count, "columns")
    check_size(source, row_count * column_count, "cells", byte_count)

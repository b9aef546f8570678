"""The order of a result's rows."""

from collections.abc import Sequence

import polars as pl

from truetalent.errors import InputError
from truetalent.options import check_choice
from truetalent.stats.registry import STATS, resolve_stat_name


def resolve_sort_column(rows: pl.DataFrame, sort: str) -> str:
    """Return the column that `sort` names, in any spelling of a stat."""
    name = sort.partition(":")[0]
    if name not in rows.columns:
        try:
            name = resolve_stat_name(name)
        except InputError:
            name = name.lower()
    if name not in rows.columns:
        raise InputError(f"Unknown sort column {sort!r}. Choose from: {', '.join(rows.columns)}.")
    return name


def sort_rows(
    rows: pl.DataFrame, sort: str | None, default: str, ascending_columns: Sequence[str] = ()
) -> pl.DataFrame:
    """Sort best first by `sort` or `default`; a ":asc" or ":desc" suffix sets the direction.

    Numbers descend, except in `ascending_columns`, where lower is better. Text and seasons ascend.
    """
    sort = sort or default
    name, direction = resolve_sort_column(rows, sort), sort.partition(":")[2]
    is_descending = rows.schema[name].is_numeric() and name not in (*ascending_columns, "season")
    if direction:
        is_descending = check_choice("sort direction", direction, ("asc", "desc")) == "desc"
    keys = [key for key in ("season", "player_id", "team") if key in rows.columns and key != name]
    descending = [is_descending, *[False] * len(keys)]
    return rows.sort(name, *keys, descending=descending, nulls_last=True, maintain_order=True)


def list_lower_is_better(role: str) -> list[str]:
    """Return the role's stats that sort in ascending order."""
    return [stat.name for stat in STATS[role].values() if not stat.higher_is_better]

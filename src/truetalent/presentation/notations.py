"""The label and notation of any column of a result, shown or not."""

from collections.abc import Sequence

import polars as pl

from truetalent.presentation.sorting import resolve_sort_column
from truetalent.presentation.text_table import Column
from truetalent.roles import COUNTS, ROLES, get_count_label
from truetalent.stats.registry import STATS


def describe_column(frame: pl.DataFrame, name: str, shown: Sequence[Column]) -> Column:
    """Return the column `name`, in the notation of a related one of `shown`, a stat or a count."""
    base = name.removesuffix("_lower").removesuffix("_upper")
    label, dtype = name.replace("_", " ").capitalize(), frame.schema[name]
    related = "estimate" if name in ("luck", "sd") else base
    if not dtype.is_numeric():
        return Column(name, label)
    for column in shown:
        if column.name == related and column.notation != "row":
            return Column(name, column.label if column.name == name else label, column.notation)
    for role in ROLES:
        if stat := STATS[role].get(base):
            return Column(name, stat.label if base == name else label, stat.notation)
        if base in COUNTS[role]:
            label = get_count_label(name) if base == name else label
            return Column(name, label, "innings" if base == "outs" else "integer")
    if dtype.is_integer():
        return Column(name, label, "integer")
    return Column(name, label, "tenths" if base.endswith(("war", "runs", "ip")) else "number")


def describe_sort_column(
    frame: pl.DataFrame, sort: str | None, shown: Sequence[Column], drawn: Sequence[str]
) -> Column | None:
    """Return the numeric column that `sort` names, unless a chart has `drawn` it already."""
    name = sort and resolve_sort_column(frame, sort)
    if not name or name in (*drawn, "season") or not frame.schema[name].is_numeric():
        return None
    return describe_column(frame, name, shown)

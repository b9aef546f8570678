"""Registry formulas as Polars columns."""

import polars as pl

from truetalent.lines import OPTIONAL_COUNTS
from truetalent.stats.registry import STATS, Formula, Line, Stat, get_inputs


def get_input_column(name: str) -> pl.Expr:
    """Return a count as formulas read it: optional counts omitted, batters faced estimated."""
    if name in OPTIONAL_COUNTS:
        return pl.col(name).fill_null(0)
    if name == "bf":
        return pl.coalesce(
            "bf", pl.col("outs") + pl.col("h") + pl.col("bb") + get_input_column("hbp")
        )
    return pl.col(name)


def build_column(formula: Formula) -> pl.Expr:
    """Return `formula` as an expression that is null where undefined."""
    column: pl.Expr = formula(Line(get_input_column))
    return pl.when(column.is_finite()).then(column)


def add_stats(lines: pl.DataFrame, role: str) -> pl.DataFrame:
    """Add every stat of the role to lines that carry their run environment and park factor.

    Where the counts for wOBA are absent, a file's own `reported_woba` stands in.
    """
    stats = STATS[role].values()
    lines = lines.with_columns(
        build_column(stat.formula).alias(stat.name) for stat in stats if stat.base is None
    )
    if role == "batting" and "reported_woba" in lines.columns:
        lines = lines.with_columns(
            pl.col("woba").fill_null(pl.when(pl.col("pa") > 0).then("reported_woba"))
        )
    return lines.with_columns(
        build_column(stat.formula).alias(stat.name) for stat in stats if stat.base is not None
    )


def get_stat_inputs(stat: Stat) -> tuple[str, ...]:
    """Return the counts and constants behind `stat`, through its base stat if it has one."""
    names = (*get_inputs(stat.formula), *get_inputs(stat.trials))
    if stat.base is not None:
        names = (*get_stat_inputs(STATS[stat.role][stat.base]), *names)
    return tuple(name for name in dict.fromkeys(names) if name != stat.base)

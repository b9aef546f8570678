"""Registry formulas as Polars columns."""

import numpy as np
import polars as pl

from truetalent.arrays import FloatArray
from truetalent.data.lines import compute_weighted_mean
from truetalent.roles import OPTIONAL_COUNTS, PLAYING_TIME
from truetalent.stats.formulas import Formula, Line
from truetalent.stats.registry import STATS, Stat


def get_input_column(name: str) -> pl.Expr:
    """Return a count as formulas read it: optional counts omitted, batters faced estimated."""
    if name in OPTIONAL_COUNTS:
        return pl.col(name).fill_null(0)
    if name == "bf":
        return pl.coalesce(
            "bf", pl.col("outs") + pl.col("h") + pl.col("bb") + get_input_column("hbp")
        )
    return pl.col(name)


def _null_undefined(column: pl.Expr) -> pl.Expr:
    return pl.when(column.is_finite()).then(column)


def build_column(formula: Formula) -> pl.Expr:
    """Return `formula` as an expression that is null where undefined."""
    return _null_undefined(formula(Line(get_input_column)))


def build_stat_column(stat: Stat, base_value: pl.Expr | None = None) -> pl.Expr:
    """Return `stat` of lines with their run environment, or its value at `base_value`.

    Where the counts for wOBA are absent, a file's own `reported_woba` stands in.
    """
    if stat.base is not None and base_value is None:
        base_value = build_stat_column(stat.base_stat)
    column = _null_undefined(stat.evaluate(get_input_column, base_value))
    if stat.name == "woba":
        column = column.fill_null(pl.when(pl.col("pa") > 0).then("reported_woba"))
    return column.alias(stat.name)


def add_stats(lines: pl.DataFrame, role: str) -> pl.DataFrame:
    """Add every stat of the role to lines that carry their run environment and park factor."""
    stats = STATS[role].values()
    lines = lines.with_columns(build_stat_column(stat) for stat in stats if stat.base is None)
    return lines.with_columns(build_stat_column(s, pl.col(s.base)) for s in stats if s.base)


def convert_base_values(lines: pl.DataFrame, stat: Stat, values: FloatArray) -> FloatArray:
    """Return `stat` where its base stat has `values`, whose last axis follows `lines`."""
    if stat.base is None:
        return values
    with np.errstate(divide="ignore", invalid="ignore"):
        converted = stat.evaluate(lambda name: read_input(lines, name), values)
    return np.where(np.isfinite(converted), converted, np.nan)


def convert_base_bounds(
    lines: pl.DataFrame, stat: Stat, lower: FloatArray, upper: FloatArray
) -> tuple[FloatArray, FloatArray]:
    """Return the bounds of `stat` from those of its base stat. NaN is unbounded."""
    lower, upper = (convert_base_values(lines, stat, bound) for bound in (lower, upper))
    is_decreasing = (lower > upper) | np.isnan(lower)
    return np.where(is_decreasing, upper, lower), np.where(is_decreasing, lower, upper)


def read_input(lines: pl.DataFrame, name: str) -> FloatArray:
    """Return a count or constant as formulas read it, NaN where it is unrecorded."""
    return lines.select(get_input_column(name).cast(pl.Float64)).to_series().to_numpy()


def build_quality_sign(role: str) -> pl.Expr:
    """Return 1 where a higher value of the row's `stat` is better, else -1."""
    signs = {name: 1 if stat.higher_is_better else -1 for name, stat in STATS[role].items()}
    return pl.col("stat").replace_strict(signs)


def build_average(stat: Stat) -> pl.Expr:
    """Aggregate the lines' `stat`, weighted by its trials or else by playing time."""
    weight = build_column(stat.trials).fill_null(pl.col(PLAYING_TIME[stat.role]))
    return compute_weighted_mean(pl.col(stat.name), weight)

"""Daub's marginal utility: salary above the minimum, per win above replacement."""

import polars as pl

from truetalent.data.dataset import Dataset
from truetalent.data.schema import PLAYER_SEASON

# The lowest few salaries in a season are partial payments or typing errors.
_MINIMUM_QUANTILE = 0.02


def add_salaries(dataset: Dataset, rows: pl.DataFrame) -> pl.DataFrame:
    """Add `salary` and `marginal_salary`, its excess over the season's minimum; null if unknown."""
    salary = pl.col("salary")
    salaries = (
        dataset.get_table("salaries")
        .filter(salary > 0)
        .with_columns(minimum=salary.quantile(_MINIMUM_QUANTILE, "nearest").over("season"))
        .group_by(PLAYER_SEASON)
        # Each of a traded player's teams lists his whole salary.
        .agg(salary.max(), marginal_salary=(salary.max() - pl.first("minimum")).clip(0))
    )
    return rows.join(
        salaries, on=PLAYER_SEASON, how="left", nulls_equal=True, maintain_order="left"
    )


def compute_cost_per_win() -> pl.Expr:
    """Aggregate marginal salary per win over the rows with a salary; null without a net win."""
    wins = (pl.col("war") * pl.col("salary").is_not_null()).sum()
    return pl.when(wins > 0).then(pl.sum("marginal_salary") / wins)

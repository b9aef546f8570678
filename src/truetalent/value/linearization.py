"""Each player's rate, linearized so that means weighted by playing time equal pooled rates."""

import polars as pl

from truetalent.schema import COUNTS, PLAYING_TIME
from truetalent.stats.columns import get_input_column
from truetalent.stats.environment import compute_weighted_mean
from truetalent.stats.registry import Line
from truetalent.value.population import LevelRequest

_STEP = 1e-4


def add_linear_rates(request: LevelRequest) -> pl.DataFrame:
    """Return the population with `time` and `linear_rate`, the stat's first-order expansion.

    Runs created per out is convex, so a mean of small samples' own rates is biased upward.
    """

    def evaluate_pooled_rate(step: float) -> pl.Expr:
        """Evaluate the stat on the season's totals plus `step` times the player's line."""

        def get_total(name: str) -> pl.Expr:
            if name not in COUNTS[request.role]:
                return pl.mean(name).over("season")
            return get_input_column(name).sum().over("season") + step * get_input_column(name)

        rate: pl.Expr = request.stat.formula(Line(get_total))
        return rate

    time, pooled = pl.col("time"), evaluate_pooled_rate(0)
    slope = (evaluate_pooled_rate(_STEP) - pooled) / _STEP
    return (
        request.lines.lazy()
        .with_columns(time=pl.col(PLAYING_TIME[request.role]))
        .select(
            "season",
            "league_group",
            "player_id",
            "time",
            linear_rate=pooled + slope * time.sum().over("season") / time,
        )
        .collect()
    )


def compute_standard_error() -> pl.Expr:
    """Aggregate the sandwich standard error of the mean of `linear_rate`, weighted by `time`."""
    rate, time = pl.col("linear_rate"), pl.col("time")
    return (time * (rate - compute_weighted_mean(rate, time))).pow(2).sum().sqrt() / time.sum()

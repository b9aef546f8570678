"""Each player's rate, linearized so that means weighted by playing time equal pooled rates."""

import numpy as np
import polars as pl

from truetalent.data.lines import LINE_KEYS, compute_weighted_mean
from truetalent.inference.gradient import differentiate_named
from truetalent.roles import COUNTS, PLAYING_TIME
from truetalent.stats.columns import read_input
from truetalent.value.replacement.level_request import LevelRequest


def add_linear_rates(request: LevelRequest) -> pl.DataFrame:
    """Return the population with `time` and `linear_rate`, the stat's first-order expansion.

    Runs created per out is convex, so a mean of small samples' own rates is biased upward.
    """
    lines, league, stat = request.lines, request.league, request.stat
    totals = {name: league[f"total_{name}"].to_numpy() for name in stat.inputs}
    slopes = differentiate_named(
        stat.evaluate, totals, [n for n in totals if n in COUNTS[stat.role]]
    )
    index = np.repeat(np.arange(league.height), league["player_count"])
    change = sum(
        slope[index] * np.nan_to_num(read_input(lines, name)) for name, slope in slopes.items()
    )
    time = pl.col(PLAYING_TIME[request.role])
    rate = (
        pl.lit(league["league_rate"].gather(index))
        + pl.lit(pl.Series(np.asarray(change))) * time.sum().over("season") / time
    )
    return lines.select(*LINE_KEYS, time=time, linear_rate=rate)


def compute_standard_error() -> pl.Expr:
    """Aggregate the sandwich standard error of the mean of `linear_rate`, weighted by `time`."""
    rate, time = pl.col("linear_rate"), pl.col("time")
    return (time * (rate - compute_weighted_mean(rate, time))).pow(2).sum().sqrt() / time.sum()

"""Fits as rows: observed value, estimate and interval, optionally in a neutral park."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from truetalent.api.common.selection import EXTERNAL_IDENTIFIERS, IDENTITY_COLUMNS
from truetalent.api.estimation.fits import SeasonFit
from truetalent.arrays import FloatArray
from truetalent.output.table import ESTIMATE_COLUMNS, Column
from truetalent.stats.columns import build_column
from truetalent.stats.registry import STATS, get_inputs

# The display of a table with one row per stat; see `describe_stats`.
LUCK_COLUMNS = tuple(
    Column(name, "Talent" if name == "estimate" else name.capitalize(), "row")
    for name in (*ESTIMATE_COLUMNS, "luck")
)


def _compute_park_effect(fit: SeasonFit) -> FloatArray:
    """Return what each line's park adds to a league-average player's stat."""
    observations = fit.observations
    events, rates = observations.events, observations.league.rates
    # Runs vary with about the square of the rate of hits; outs in play, event 0, absorb the change.
    change = np.outer(
        np.sqrt(fit.lines["park_factor"].to_numpy()) - 1, rates * events.increments["h"]
    )
    change[:, 0] = -change.sum(axis=1)
    formula = observations.stat.formula
    return np.nan_to_num(events.evaluate(formula, rates + change) - events.evaluate(formula, rates))


def _tabulate_fit(fit: SeasonFit, interval: float, park_adjust: bool) -> pl.DataFrame:
    stat, base = fit.stat, fit.observations.stat.name
    lower, upper = fit.posterior.compute_interval(interval)
    values = {
        "observed": fit.lines[base].to_numpy(),
        "estimate": fit.posterior.mean,
        "lower": lower,
        "upper": upper,
        "_one_sd_above": fit.posterior.mean + np.sqrt(fit.posterior.variance),
    }
    # wRC+ and FIP- are park-adjusted by definition.
    if park_adjust and "park_factor" not in get_inputs(stat.formula):
        limits = {"beta": (0, 1), "gamma": (0, np.inf), "normal": (-np.inf, np.inf)}
        effect = _compute_park_effect(fit)
        values = {
            name: (v - effect).clip(*limits[fit.posterior.shape]) for name, v in values.items()
        }
    columns = [pl.Series(name, column, nan_to_null=True) for name, column in values.items()]
    if stat.base is not None:
        inputs = fit.lines.select(get_inputs(stat.formula))
        columns = [
            inputs.with_columns(column.alias(base))
            .select(build_column(stat.formula).alias(column.name))
            .to_series()
            for column in columns
        ]
    return fit.lines.select(
        *IDENTITY_COLUMNS, "league", "position", "age", "park_factor", *EXTERNAL_IDENTIFIERS
    ).with_columns(
        *columns,
        stat=pl.lit(stat.name),
        trials=pl.Series(fit.observations.sample.trials).cast(pl.Int64),
        method=pl.lit(fit.method),
    )


def tabulate_fits(
    fits: Sequence[SeasonFit], interval: float, park_adjust: bool = False
) -> pl.DataFrame:
    """Return one row per line and stat. `sd` is the posterior standard deviation."""
    rows = pl.concat(_tabulate_fit(fit, interval, park_adjust) for fit in fits)
    return rows.select(
        *IDENTITY_COLUMNS,
        "stat",
        "trials",
        *ESTIMATE_COLUMNS,
        (pl.col("_one_sd_above") - pl.col("estimate")).alias("sd"),
        (pl.col("observed") - pl.col("estimate")).alias("luck"),
        *("method", "league", "position", "age", "park_factor", *EXTERNAL_IDENTIFIERS),
    )


def describe_stats(role: str) -> list[pl.Expr]:
    """Return the `label` and `_notation` columns of a table with one row per `stat`."""
    stats = STATS[role].values()
    return [
        pl.col("stat").replace({stat.name: stat.label for stat in stats}).alias("label"),
        pl.col("stat").replace({stat.name: stat.notation for stat in stats}).alias("_notation"),
    ]


def build_quality_sign(role: str) -> pl.Expr:
    """Return 1 where a higher value of the row's `stat` is better, else -1."""
    signs = {name: 1 if stat.higher_is_better else -1 for name, stat in STATS[role].items()}
    return pl.col("stat").replace_strict(signs)

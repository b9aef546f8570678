"""The luck in the rate that values each role: wOBA, FIP or runs allowed."""

from collections.abc import Iterator
from functools import partial

import polars as pl

from truetalent.api.estimation.fits import estimate_stat
from truetalent.api.valuation.context import Context, load_line_batches
from truetalent.lines import PLAYER_SEASON, match_role
from truetalent.schema import PLAYING_TIME, Dataset
from truetalent.stats.environment import ENVIRONMENT_KEYS, compute_rate, compute_weighted_mean

# PA or outs to regress by outside a player's main role; the best for the next season up to 2014.
_SECONDARY_PRIOR_TIME = {"batting": 150, "pitching": 60}


def _add_observed_rates(lines: pl.DataFrame, role: str, basis: str) -> pl.DataFrame:
    """Add the `observed` rate and the `stat` that estimates its talent."""
    if role == "batting":
        return lines.with_columns(observed="woba", stat=pl.lit("woba"))
    unearned = pl.col("league_ra9") - pl.col("league_era")
    allowed = (27 * pl.col("r") / pl.col("outs") - unearned).fill_null(pl.col("era"))
    has_outs = pl.col("outs").fill_null(0) > 0
    is_fip = (pl.col("fip").is_not_null() | ~has_outs) & (basis == "fip")
    return lines.with_columns(
        observed=pl.when(has_outs).then(pl.when(is_fip).then("fip").otherwise(allowed)),
        stat=pl.when(is_fip).then(pl.lit("fip")).otherwise(pl.lit("era")),
    )


def _regress_secondary_role(lines: pl.DataFrame, role: str) -> pl.DataFrame:
    """Add the talent `mean` and `sd` of pitchers as batters, or of position players as pitchers."""
    time, prior_time = pl.col(PLAYING_TIME[role]), _SECONDARY_PRIOR_TIME[role]
    observed, excess, luck_share = (
        pl.col("observed"),
        pl.col("excess"),
        prior_time / (time + prior_time),
    )
    talent_variance = compute_rate((time * excess) ** 2, time * (time + prior_time))
    return lines.with_columns(
        excess=observed - compute_weighted_mean(observed, time).over(ENVIRONMENT_KEYS)
    ).with_columns(
        mean=observed - luck_share * excess,
        sd=(luck_share * talent_variance.over(ENVIRONMENT_KEYS)).sqrt(),
    )


def _estimate_batch(
    dataset: Dataset, role: str, lines: pl.DataFrame, rows: pl.DataFrame
) -> Iterator[pl.DataFrame]:
    """Yield the lines of `rows` with the `mean` and `sd` of their talent."""
    select = partial(pl.DataFrame.join, other=rows, on=PLAYER_SEASON, how="semi", nulls_equal=True)
    yield select(_regress_secondary_role(lines.filter(~match_role(role)), role))
    for (stat_name,), part in select(lines.filter(match_role(role))).group_by("stat"):
        mean, sd = estimate_stat(dataset, role, part, stat_name)
        yield part.with_columns(mean=mean, sd=sd)


def estimate_luck(context: Context, role: str, basis: str, rows: pl.DataFrame) -> pl.DataFrame:
    """Return `<role>_luck` and `<role>_sd` in runs per PA or out, for player-season `rows`."""
    scale = 1 / pl.col("woba_scale") if role == "batting" else -1 / (27 * pl.col("park_factor"))
    return pl.concat(
        estimates.select(
            *PLAYER_SEASON,
            (scale * (pl.col("observed") - pl.col("mean"))).fill_nan(None).alias(f"{role}_luck"),
            (scale * pl.col("sd")).fill_nan(None).alias(f"{role}_sd"),
        )
        for lines in load_line_batches(context, role)
        for estimates in _estimate_batch(
            context.combined, role, _add_observed_rates(lines, role, basis), rows
        )
    )

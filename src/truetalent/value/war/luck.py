"""The luck in the rate that values each role: wOBA, FIP or runs allowed."""

from contextlib import suppress
from dataclasses import replace

import polars as pl

from truetalent.data.lines import LINE_KEYS, compute_rate, compute_weighted_mean, join_left
from truetalent.data.population import POPULATION_KEYS
from truetalent.errors import InsufficientDataError
from truetalent.inference.distributions import compute_luck_share
from truetalent.roles import FIP_PARK_ELASTICITY, PLAYING_TIME
from truetalent.stats.environment import ENVIRONMENT_KEYS
from truetalent.stats.player_seasons import PlayerSeasons
from truetalent.talent.estimators import DefaultEstimator

# PA or outs to regress by outside a player's main role; the best for the next season up to 2014.
_SECONDARY_PRIOR_TIME = {"batting": 150, "pitching": 60}
# Lines per posterior, which holds a covariance matrix for each.
_CHUNK_SIZE = 50_000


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
    """Return the `estimate` and `sd` of pitchers as batters, or of position players as pitchers."""
    time, prior_time = pl.col(PLAYING_TIME[role]), _SECONDARY_PRIOR_TIME[role]
    observed, excess = pl.col("observed"), pl.col("excess")
    luck_share = compute_luck_share(time, prior_time)
    spread = compute_rate((time * excess) ** 2, time * (time + prior_time)).over(ENVIRONMENT_KEYS)
    return lines.with_columns(
        excess=observed - compute_weighted_mean(observed, time).over(ENVIRONMENT_KEYS)
    ).select(*LINE_KEYS, estimate=observed - luck_share * excess, sd=(luck_share * spread).sqrt())


def estimate_luck(
    lines: PlayerSeasons, basis: str, player_ids: pl.Series, *, look_ahead: bool
) -> pl.DataFrame:
    """Return the players' `luck` and its `sd` in each of their lines, in runs per PA or out."""
    role, frame = lines.role, _add_observed_rates(lines.frame, lines.role, basis)
    estimates = [_regress_secondary_role(frame.filter(~pl.col("is_in_role")), role)]
    is_selected = pl.col("player_id").is_in(player_ids.implode()) & pl.col("is_in_role")
    index = frame.select(*POPULATION_KEYS, "player_id", "stat").with_row_index().filter(is_selected)
    for (stat,), part in index.sort("player_id").group_by("stat"):
        with suppress(InsufficientDataError):
            fit = DefaultEstimator(look_ahead=look_ahead).fit(lines.select_peers(part), stat)
            for chunk in part.iter_slices(_CHUNK_SIZE):
                posterior = fit.predict(replace(lines, frame=lines.frame[chunk["index"]]))
                estimates += (
                    item.lines.select(
                        *LINE_KEYS, estimate=item.value.mean, sd=item.value.variance**0.5
                    )
                    for item in posterior.estimates
                )
    elasticity = pl.when(stat="fip").then(FIP_PARK_ELASTICITY).otherwise(1)
    park_factor = pl.col("park_factor") ** elasticity
    scale = 1 / pl.col("woba_scale") if role == "batting" else -1 / (27 * park_factor)
    return (
        join_left(frame, pl.concat(estimates), LINE_KEYS)
        .select(
            *LINE_KEYS,
            luck=scale * (pl.col("observed") - pl.col("estimate")),
            sd=scale.abs() * pl.col("sd"),
        )
        .fill_nan(None)
    )

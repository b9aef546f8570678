"""Where talent ranks: percentiles in a league, and how sure the order of a few players is."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import polars as pl

from truetalent.stats.columns import build_quality_sign
from truetalent.stats.player_seasons import PlayerSeasons
from truetalent.stats.registry import Stat
from truetalent.stats.support import is_supported
from truetalent.talent.fit import TalentEstimator
from truetalent.talent.members import select_reference_lines
from truetalent.talent.posterior import Posterior

# Percentiles rank a player among those with at least this share of the leader's trials.
_PEER_SHARE = 0.15
_DRAW_COUNT = 4000


def add_percentiles(rows: pl.DataFrame, role: str) -> pl.DataFrame:
    """Add each estimate's `percentile` among the other lines of its stat and league group."""
    quality = build_quality_sign(role) * pl.col("estimate")
    is_peer = pl.col("trials") >= _PEER_SHARE * pl.max("trials")
    worse_count = quality.filter(is_peer).sort().search_sorted(quality, "left")
    share = worse_count / (is_peer.sum() - is_peer.cast(pl.UInt32))
    return rows.with_columns(percentile=100 * share.over("stat", "league_group").fill_nan(None))


def estimate_percentiles(
    estimator: TalentEstimator, peers: PlayerSeasons, stats: Sequence[Stat], interval: float
) -> tuple[Posterior, pl.DataFrame]:
    """Return the talent of one season's whole populations, and its rows with their percentiles.

    A season in progress may list few players, so the season before joins the comparison.
    """
    posterior = estimator.fit(peers, stats).predict(peers)
    rows, season = posterior.summarize_stats(interval), peers.frame["season"][0]
    if (reference := select_reference_lines(peers)) is not peers.frame:
        previous = replace(peers, frame=reference)
        fit = estimator.fit(previous, [stat for stat in stats if is_supported(reference, stat)])
        rows = pl.concat([rows, fit.predict(previous).summarize_stats(interval)])
    return posterior, add_percentiles(rows, peers.role).filter(pl.col("season").eq_missing(season))


def summarize_order(posterior: Posterior, interval: float) -> pl.DataFrame:
    """Return the bounds of each line's rank and its chance of being the best, for every stat.

    The rows are in the order of `summarize_stats`.
    """
    frames = []
    for stat in posterior.stats:
        draws = posterior.draw_stat(_DRAW_COUNT, stat=stat)
        ranks = 1 + np.argsort(np.argsort(-draws if stat.higher_is_better else draws))
        bounds = np.quantile(ranks, [(1 - interval) / 2, (1 + interval) / 2], 0, method="nearest")
        chances = (ranks == 1).mean(axis=0)
        frames.append(
            pl.DataFrame({"best_rank": bounds[0], "worst_rank": bounds[1], "chance_best": chances})
        )
    return pl.concat(frames)

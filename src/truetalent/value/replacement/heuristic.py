"""The conventional replacement level: a fixed share of the players' mean rate."""

import polars as pl

from truetalent.inference.distributions import get_normal_quantile
from truetalent.value.replacement.level_request import LevelRequest


def estimate_heuristic_level(request: LevelRequest) -> pl.DataFrame:
    """Return `share` times the unweighted mean (for FIP, the mean over `share`)."""
    factor = request.share if request.stat.higher_is_better else 1 / request.share
    rate = factor * pl.col("rate")
    margin = get_normal_quantile(request.interval) * rate.std() / pl.len().sqrt()
    return request.lines.group_by("season", maintain_order=True).agg(
        level=rate.mean(), lower=(rate.mean() - margin).clip(0), upper=rate.mean() + margin
    )

"""The luck in the rate that values each role: wOBA, FIP or runs allowed."""

import polars as pl

from truetalent.api.estimation import estimate_stat
from truetalent.api.war_context import Context, load_line_batches
from truetalent.schema import Dataset
from truetalent.value.wins import PLAYER_SEASON


def _estimate_stat_luck(
    dataset: Dataset, role: str, lines: pl.DataFrame, stat_name: str, observed: pl.Expr
) -> pl.DataFrame:
    mean, sd = estimate_stat(dataset, role, lines, stat_name)
    scale = 1 / pl.col("woba_scale") if role == "batting" else -1 / (27 * pl.col("park_factor"))
    return lines.with_columns(mean=mean, sd=sd).select(
        *PLAYER_SEASON,
        (scale * (observed - pl.col("mean"))).fill_nan(None).alias(f"{role}_luck"),
        (scale * pl.col("sd")).fill_nan(None).alias(f"{role}_sd"),
    )


def _estimate_batch(dataset: Dataset, role: str, basis: str, lines: pl.DataFrame) -> pl.DataFrame:
    if role == "batting":
        return _estimate_stat_luck(dataset, role, lines, "woba", pl.col("woba"))
    unearned = pl.col("league_ra9") - pl.col("league_era")
    allowed = (27 * pl.col("r") / pl.col("outs") - unearned).fill_null(pl.col("era"))
    if basis != "fip" or lines["fip"].count() == 0:
        return _estimate_stat_luck(dataset, role, lines, "era", allowed)
    luck = _estimate_stat_luck(dataset, role, lines, "fip", pl.col("fip"))
    lacks_fip = lines["fip"].is_null() & (lines["outs"].fill_null(0) > 0)
    if not lacks_fip.any():
        return luck
    others = _estimate_stat_luck(dataset, role, lines.filter(lacks_fip), "era", allowed)
    return pl.concat([luck.filter(~lacks_fip), others])


def estimate_luck(context: Context, role: str, basis: str, rows: pl.DataFrame) -> pl.DataFrame:
    """Return `<role>_luck` and `<role>_sd` in runs per PA or out, for player-season `rows`."""
    return pl.concat(
        _estimate_batch(
            context.combined,
            role,
            basis,
            lines.join(rows, on=PLAYER_SEASON, how="semi", nulls_equal=True),
        )
        for lines in load_line_batches(context, role)
    )

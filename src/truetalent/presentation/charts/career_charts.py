"""The chart of `player`."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import polars as pl

from truetalent.presentation.charts.canvas import Axes, Canvas
from truetalent.presentation.charts.style import (
    BLUE,
    GREY,
    ORANGE,
    VERMILION,
    StatStyle,
    format_axis,
)

_VISIBLE_SHARE = 0.15


def _draw_role(axes: Axes, rows: pl.DataFrame, stat: StatStyle, averages: pl.DataFrame) -> None:
    has_seasons = rows["season"].count() > 0
    rows = rows.with_columns(pl.col("season").fill_null(0)).drop_nulls("estimate")
    career = rows.filter(is_projection=False).unique("season", keep="first", maintain_order=True)
    projection = rows.filter("is_projection")
    if rows.is_empty():
        return
    if career.height > 1:
        axes.fill_between(
            career["season"], career["lower"], career["upper"], color=BLUE, alpha=0.2, lw=0
        )
    else:
        axes.vlines(career["season"], career["lower"], career["upper"], color=BLUE, alpha=0.3, lw=8)
    axes.plot(career["season"], career["estimate"], "o-", color=BLUE, ms=3, label="Talent")
    style: dict[str, Any] = {"color": GREY, "lw": 1, "linestyle": "--", "label": "League average"}
    if averages.height > 1:
        axes.plot(averages["season"], averages["average"], **style)
    elif averages["average"].count():
        axes.axhline(averages["average"][0], **style)
    sizes = 12 + 50 * career["trials"].to_numpy() / career["trials"].to_numpy().max(initial=1)
    axes.scatter(
        career["season"],
        career["observed"],
        sizes,
        ORANGE,
        marker="D",
        zorder=3,
        label="Observed (size: playing time)",
    )
    if projection.height:
        axes.vlines(
            projection["season"],
            *projection.select("lower", "upper").to_numpy().T,
            color=VERMILION,
            lw=2,
        )
        axes.plot(
            projection["season"], projection["estimate"], "s", color=VERMILION, label="Projection"
        )
    # A few trials' observed rate would flatten the band.
    is_visible = pl.col("trials") >= _VISIBLE_SHARE * pl.max("trials")
    values = pl.concat(
        [rows["lower"], rows["upper"], career.filter(is_visible)["observed"], averages["average"]]
    )
    if margin := 0.08 * np.ptp(visible := values.drop_nulls().to_numpy()):
        axes.set_ylim(visible.min() - margin, visible.max() + margin)
    axes.set(
        xlabel="Season" if has_seasons else "",
        ylabel=stat.label if stat.higher_is_better else f"{stat.label} (lower is better)",
    )
    format_axis(axes.xaxis, "integer")
    format_axis(axes.yaxis, stat.notation)
    if not has_seasons:
        axes.set_xticks([])


def draw_career(
    canvas: Canvas,
    *,
    rows: pl.DataFrame,
    stats: Sequence[StatStyle],
    averages: Sequence[pl.DataFrame],
    title: str,
    subtitle: str,
) -> None:
    """Draw each role's observed seasons, talent band and projection."""
    panels = canvas.add_panels((8, 2.2 + 2.8 * len(stats)), len(stats), sharex=True)
    for axes, stat, league in zip(panels, stats, averages, strict=True):
        _draw_role(axes, rows.filter(role=stat.role), stat, league)
    panels[0].legend(loc="lower left", bbox_to_anchor=(0, 1), ncols=4, borderaxespad=0)
    canvas.add_titles(title, subtitle)

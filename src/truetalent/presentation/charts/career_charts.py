"""The chart of `player`."""

from collections.abc import Sequence

import polars as pl

from truetalent.presentation.charts.canvas import Axes, Canvas
from truetalent.presentation.charts.style import BLUE, ORANGE, VERMILION, StatStyle, format_axis


def _draw_role(axes: Axes, rows: pl.DataFrame, stat: StatStyle) -> None:
    has_seasons = rows["season"].count() > 0
    rows = rows.with_columns(pl.col("season").fill_null(0)).drop_nulls("estimate")
    career = rows.filter(is_projection=False).unique("season", keep="first", maintain_order=True)
    projection = rows.filter("is_projection")
    if career.height > 1:
        axes.fill_between(
            career["season"], career["lower"], career["upper"], color=BLUE, alpha=0.2, lw=0
        )
    else:
        axes.vlines(career["season"], career["lower"], career["upper"], color=BLUE, alpha=0.3, lw=8)
    axes.plot(career["season"], career["estimate"], "o-", color=BLUE, ms=3, label="Talent")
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
    axes.set(
        xlabel="Season" if has_seasons else "",
        ylabel=stat.label if stat.higher_is_better else f"{stat.label} (lower is better)",
    )
    format_axis(axes.xaxis, "integer")
    format_axis(axes.yaxis, stat.notation)
    if not has_seasons:
        axes.set_xticks([])


def draw_career(
    canvas: Canvas, *, rows: pl.DataFrame, stats: Sequence[StatStyle], title: str, subtitle: str
) -> None:
    """Draw each role's observed seasons, talent band and projection."""
    panels = canvas.add_panels((8, 2.2 + 2.8 * len(stats)), len(stats), sharex=True)
    for axes, stat in zip(panels, stats, strict=True):
        _draw_role(axes, rows.filter(role=stat.role), stat)
    panels[0].legend(loc="lower left", bbox_to_anchor=(0, 1), ncols=3, borderaxespad=0)
    canvas.add_titles(title, subtitle)

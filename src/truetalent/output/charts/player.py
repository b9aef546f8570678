"""The chart of `player`."""

from typing import TYPE_CHECKING

import polars as pl

from truetalent.output.charts.style import BLUE, ORANGE, VERMILION, add_titles, format_axis
from truetalent.stats.registry import STATS

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure


def _draw_role(axes: Axes, rows: pl.DataFrame) -> None:
    stat = STATS[rows["role"][0]][rows["stat"][0]]
    has_seasons = rows["season"].count() > 0
    rows = rows.with_columns(pl.col("season").fill_null(0)).drop_nulls("estimate")
    career, projection = rows.filter(~pl.col("is_projection")), rows.filter("is_projection")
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
            projection["season"], projection["lower"], projection["upper"], color=VERMILION, lw=2
        )
        axes.plot(
            projection["season"], projection["estimate"], "s", color=VERMILION, label="Projection"
        )
    axes.set(
        xlabel="Season" * has_seasons,
        ylabel=stat.label + " (lower is better)" * (not stat.higher_is_better),
    )
    format_axis(axes.xaxis, "integer")
    format_axis(axes.yaxis, stat.notation)
    if not has_seasons:
        axes.set_xticks([])


def draw_career(figure: Figure, *, rows: pl.DataFrame, title: str, subtitle: str) -> None:
    """Draw each role's observed seasons, talent band and projection."""
    roles = rows.partition_by("role")
    figure.set_size_inches(8, 2.2 + 2.8 * len(roles))
    panels = figure.subplots(len(roles), squeeze=False, sharex=True)[:, 0]
    for axes, role_rows in zip(panels, roles, strict=True):
        _draw_role(axes, role_rows)
        axes.label_outer()
    panels[0].legend(loc="lower left", bbox_to_anchor=(0, 1), ncols=3, borderaxespad=0)
    add_titles(figure, title, subtitle)

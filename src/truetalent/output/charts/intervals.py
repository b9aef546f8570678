"""Ranked estimates with their intervals."""

from typing import TYPE_CHECKING

import polars as pl

from truetalent.output.charts.style import BLUE, ORANGE, add_titles, format_axis, shorten_label

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_ROW_LIMIT = 30


def draw_ranked_intervals(
    figure: Figure,
    *,
    rows: pl.DataFrame,
    title: str,
    subtitle: str,
    axis_label: str,
    notation: str,
    estimate_label: str = "Talent estimate",
    observed_label: str = "Observed",
) -> None:
    """Draw the first rows' `label`, `estimate`, `lower`, `upper` and, if present, `observed`."""
    if rows.height > _ROW_LIMIT:
        subtitle = f"First {_ROW_LIMIT} of {rows.height:,} rows. {subtitle}"
    rows = rows.head(_ROW_LIMIT)
    figure.set_size_inches(8, 2.1 + 0.23 * rows.height)
    axes = figure.subplots()
    positions = range(rows.height)
    axes.hlines(positions, rows["lower"], rows["upper"], color=BLUE, alpha=0.35, linewidth=5)
    axes.plot(rows["estimate"], positions, "o", color=BLUE, label=estimate_label)
    if "observed" in rows.columns:
        axes.plot(rows["observed"], positions, "D", color=ORANGE, ms=4.5, label=observed_label)
    axes.set_yticks(positions, [shorten_label(label) for label in rows["label"]])
    axes.set(xlabel=shorten_label(axis_label) if len(axis_label) > 80 else axis_label)
    axes.set_ylim(rows.height - 0.3, -0.7)
    axes.tick_params(axis="y", length=0)
    axes.legend(loc="lower left", bbox_to_anchor=(0, 1), ncols=2, borderaxespad=0)
    format_axis(axes.xaxis, notation)
    add_titles(figure, title, subtitle)

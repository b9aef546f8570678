"""Ranked estimates with their intervals."""

from collections.abc import Sequence
from typing import NamedTuple

import polars as pl

from truetalent.presentation.charts.canvas import Canvas
from truetalent.presentation.charts.style import BLUE, GREY, ORANGE, format_axis, shorten_label
from truetalent.presentation.text_table import Column, format_value

_ROW_LIMIT = 30


class IntervalPanel(NamedTuple):
    """Rows with `label`, `estimate`, `lower`, `upper` and, optionally, `observed`.

    `reference` is the average that the rows are compared with.
    """

    rows: pl.DataFrame
    axis_label: str
    notation: str
    reference: float | None = None


def draw_ranked_intervals(
    canvas: Canvas,
    *,
    panels: Sequence[IntervalPanel],
    title: str,
    subtitle: str,
    estimate_label: str = "Talent estimate",
    bars: Column | None = None,
) -> None:
    """Draw each panel's first rows and, beside a single panel, the column `bars` of its rows."""
    limit, row_count = (
        canvas.get_row_limit(max(_ROW_LIMIT // len(panels), 10)),
        max(panel.rows.height for panel in panels),
    )
    if row_count > limit:
        subtitle = f"First {limit} of {row_count:,} rows. {subtitle}"
    size = (8, 1.6 + len(panels) * (0.7 + 0.23 * min(row_count, limit)))
    if bars is None or len(panels) > 1:
        all_axes = canvas.add_panels(size, len(panels))
    else:
        *all_axes, side = canvas.add_panels((10, size[1]), 2, 2, sharey=True)
        values = panels[0].rows[bars.name].head(limit)
        container = side.barh(range(len(values)), values.fill_null(0), 0.65, color=ORANGE)
        side.bar_label(
            container, [format_value(v, bars.notation) for v in values], padding=3, size=8
        )
        side.axvline(0, color=GREY, linewidth=1)
        side.use_sticky_edges = False
        side.set(xlabel=bars.label, xmargin=0.15)
        side.tick_params(axis="y", length=0, labelleft=False)
        format_axis(side.xaxis, bars.notation)
    for axes, (all_rows, axis_label, notation, reference) in zip(all_axes, panels, strict=True):
        rows = all_rows.head(limit)
        positions = range(rows.height)
        axes.hlines(
            positions,
            rows["lower"].to_numpy(),
            rows["upper"].to_numpy(),
            color=BLUE,
            alpha=0.35,
            linewidth=5,
        )
        axes.plot(rows["estimate"], positions, "o", color=BLUE, label=estimate_label)
        if "observed" in rows.columns:
            axes.plot(rows["observed"], positions, "D", color=ORANGE, ms=4.5, label="Observed")
        if reference is not None:
            axes.axvline(reference, color=GREY, linestyle="--", linewidth=1, label="Average")
        axes.set_yticks(positions, [shorten_label(label) for label in rows["label"]])
        axes.set(xlabel=shorten_label(axis_label) if len(axis_label) > 80 else axis_label)
        axes.set_ylim(rows.height - 0.3, -0.7)
        axes.tick_params(axis="y", length=0)
        format_axis(axes.xaxis, notation)
    all_axes[0].legend(loc="lower left", bbox_to_anchor=(0, 1), ncols=3, borderaxespad=0)
    canvas.add_titles(title, subtitle)

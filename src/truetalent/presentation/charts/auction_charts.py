"""Auction prices by position."""

from collections.abc import Mapping, Sequence

import polars as pl

from truetalent.presentation.charts.canvas import Canvas
from truetalent.presentation.charts.style import BLUE, GREY, shorten_label
from truetalent.presentation.display_names import build_display_name

_DEFAULT_ROW_COUNT, _ROW_LIMIT = 12, 60


def draw_prices(
    canvas: Canvas,
    *,
    rows: pl.DataFrame,
    groups: Mapping[str, Sequence[str]],
    title: str,
    basis: str,
) -> None:
    """Draw the most expensive players of each group of player identifiers, on one scale."""
    rows = rows.sort("dollars", descending=True, maintain_order=True)
    limit = min(canvas.get_row_limit(_DEFAULT_ROW_COUNT), _ROW_LIMIT)
    parts = {
        label: rows.filter(pl.col("player_id").is_in(player_ids)).head(limit)
        for label, player_ids in groups.items()
        if player_ids
    }
    column_count, length = min(len(parts), 3), max(map(len, parts.values()))
    height = 1.3 + -(-len(parts) // column_count) * (0.6 + 0.19 * length)
    size = (max(8, 3.8 * column_count), height)
    panels = canvas.add_panels(size, len(parts), column_count, sharex=True)
    for axes, (label, part) in zip(panels, parts.items(), strict=True):
        positions, bounds = range(part.height), part.select("dollars_lower", "dollars_upper")
        axes.axvline(0, color=GREY, lw=0.8)
        axes.hlines(positions, *bounds.to_numpy().T, color=BLUE, alpha=0.3, linewidth=5)
        axes.plot(part["dollars"], positions, "o", color=BLUE, ms=5)
        names = part.select(build_display_name(), "dollars").iter_rows()
        axes.set_yticks(positions, [f"{shorten_label(n)}  {d:z.0f}" for n, d in names], size=8)
        axes.set(title=label, ylim=(length - 0.3, -0.7))
        axes.tick_params(axis="y", length=0)
    canvas.label_panels(panels, "Dollars", "Player and price")
    canvas.add_titles(
        title, f"The best at each position, and what their seasons may earn. {basis}."
    )
